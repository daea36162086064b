"""A small journal in which tuberculosis changes its name, and reading the page's links."""

from lxml import html

from tests.builders import make_passages, suggest

TB, LUNG_TB, MEASLES = "DOID:399", "DOID:2957", "DOID:8622"
NAMES = {"phthisis": LUNG_TB, "consumption": LUNG_TB, "tuberculosis": TB, "measles": MEASLES}
VOLUMES = [
    (1885, "Lancet", ["Of phthisis and consumption in the milk trade.", "Then measles came to town."]),
    (1900, "Lancet", ["Some phthisis came from bad milk.", "But tuberculosis is its name."]),
    (1920, "Gazette", ["Now tuberculosis and measles are notified."]),
]


def make_journal(corpus):
    """Its passages, all covered by one run."""
    passages, run = [], None
    for year, journal, texts in VOLUMES:
        passages += make_passages(corpus, *texts, name=f"{journal} {year}", year=year, journal=journal)
    for passage in passages:
        run = suggest(passage, {name: id_ for name, id_ in NAMES.items() if name in passage.text}, run)
    return passages


def links(response, xpath):
    """The text and the address of each link that is found."""
    found = html.fromstring(response.text).xpath(xpath)
    return [(" ".join(link.text_content().split()), link.get("href")) for link in found]


def follow(visitor, address):
    return visitor.get(address.partition("#")[0])
