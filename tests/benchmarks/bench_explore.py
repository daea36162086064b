"""Exploring a million invented passages: whole requests to a running server, by the clock and by its processor."""

import re
import statistics
import time
import uuid
from contextlib import ExitStack, contextmanager
from itertools import accumulate, cycle
from pathlib import Path

from tests.benchmarks import campaign
from tests.benchmarks.bench_review import Reviewer
from tests.benchmarks.campaign import CORPUS
from tests.benchmarks.invented_archive import CONCEPT, Density, fill
from tests.sites import Site, wait_for

# The real texts have a suggestion to 40 words, and a fifth as many dropped candidates.
DENSITY = Density(suggestions=1, passages_a_dropped_candidate=5)
WORDS_A_STRETCH, STRETCHES = 31, 1.2  # one stands before each name, so that a passage has 40 words
UNASSISTED_SHARE = 0.2
DISEASE = "DOID:399"  # tuberculosis, which `CONCEPT` is narrower than
NAMES_TO_ONE_OF_THE_DISEASE = 20
# The share of passages that has each. The other words are as common as they are in everyday English.
PLANTED = {
    "quinsy": 0.001,
    "measles": 0.03,
    "smallpox": 0.01,
    "small-pox": 0.02,
    "scarlet fever": 0.02,
    "hæmorrhage": 0.02,
}
WORD = "measles"
DECIDED_LINKS = 300  # roughly: a request does so many itself, and leaves over a thousand to a job
SEARCHES = {
    "a rare word": "quinsy",
    "a middling word": WORD,
    "a common word": "consumption",
    "a word that is mostly hyphenated": "smallpox",
    "a word that a space always parts": "scarletfever",
    "a phrase": "scarlet fever",
    "a prefix": "measl*",
    "a prefix in another spelling": "haemorrh*",
}
CATEGORY = "Nervous diseases", "DOID:863", "quinsy", "measles", "-DOID:9471"
PARTS = ("offers", "facets", "company-words", "company-diseases")
TOTAL = re.compile(r'#lines">([\d,]+ hit)')


def fill_with_english(passages):
    """Runs in the site."""
    from wordfreq import get_frequency_dict

    from annotator import vocabulary

    frequencies = get_frequency_dict("en")
    frequencies |= {words: share / STRETCHES / WORDS_A_STRETCH for words, share in PLANTED.items()}
    words, weights = list(frequencies), list(accumulate(frequencies.values()))

    def stretch(rng):
        return " ".join(rng.choices(words, cum_weights=weights, k=WORDS_A_STRETCH)) + rng.choice(["", ",", "."])

    release = vocabulary.current_release()
    concepts = sorted(each for each in release if each.startswith("DOID:"))
    narrower = cycle(sorted({DISEASE, *release.descendants(DISEASE)}))
    for place in range(0, len(concepts), NAMES_TO_ONE_OF_THE_DISEASE):
        concepts[place] = next(narrower)
    fill(passages * DENSITY.suggestions, stretch, DENSITY, UNASSISTED_SHARE, concepts)


def add_visitors():
    """Runs in the site. A lead's and an annotator's logins, and the query of a category."""
    from annotator.counting.queries import interpret
    from annotator.models import CategoryVersion, Corpus, Role
    from tests.categories import make_category

    corpus, logins = Corpus.objects.get(name=CORPUS), campaign.add_experts(2)
    lead = corpus.memberships.order_by("-pk")[1]
    lead.role, lead.takes_passages = Role.LEAD, False
    lead.save()
    if not CategoryVersion.objects.exists():
        make_category(lead.user, corpus, *CATEGORY)
    return *logins, interpret(CATEGORY[0], corpus).text


def decided_sense():
    """Runs in the site."""
    from annotator.models import IndexedName

    names = IndexedName.objects.filter(source="suggested", count__lte=DECIDED_LINKS * (1 - UNASSISTED_SHARE))
    return names.order_by("-count", "term").values("term", "source", "suggested")[0]


def prepare_counts():
    """Runs in the site."""
    from annotator.counting.link_index.preparing import refresh
    from annotator.models import Corpus

    refresh(Corpus.objects.get(name=CORPUS))


@contextmanager
def timed(what):
    began = time.monotonic()
    yield
    print(f"{what}: {time.monotonic() - began:.0f} s", flush=True)


@contextmanager
def large_site(options):
    with ExitStack() as stack:
        if options.site:
            site = Site(options.site.resolve(), NOSOGRAPH_ONTOLOGY=options.ontology)
            is_new = not site.data.exists()
            site.run(*(("setup", "--no-demo") if is_new else ("migrate",)))
        else:
            site, is_new = stack.enter_context(campaign.scratch_site(options)), True
        if is_new:
            with timed("storing and indexing the passages"):
                site.call(fill_with_english, options.passages)
            with timed("preparing the names and the counts"):
                site.call(prepare_counts)
        yield site


def report(visitor, kind, path, repeats, **parameters):
    for _ in range(1 + repeats):
        page = visitor.request(kind, "GET", path, params=parameters)
        assert page.status_code == 200 and "being prepared" not in page.text, kind
    (first, *again), (first_processor, *processor) = visitor.times.pop(kind), visitor.processor_times.pop(kind)
    said = f"first {first:.0f} ms (processor {first_processor:.0f})"
    if again:
        said += f", then {statistics.median(again):.0f} ms (processor {statistics.median(processor):.0f})"
    if "q" in parameters and "/parts/" not in path:
        assert "<svg" in page.text, f"{kind} has no chart"
        kind += f", {TOTAL.search(page.text)[1]}s"
    print(f"{kind}: {said}", flush=True)


def time_pages(lead, annotator, category, repeats):
    explore = f"/corpora/{lead.corpus}/explore/"
    report(lead, "a disease, straight after the start", explore, 0, q=DISEASE)
    for who, visitor in (("a lead", lead), ("an annotator", annotator)):
        report(visitor, f"the home page, for {who}", "/", repeats)
        report(visitor, f"a disease by year, for {who}", explore, repeats, q=DISEASE)
        report(visitor, f"a disease by name, for {who}", explore, repeats, q=DISEASE, names="on")
    for kind, query in (SEARCHES | {"a category": category}).items():
        report(lead, kind, explore, repeats, q=query)
    report(lead, "the empty page", explore, repeats)
    report(lead, "its list of diseases", f"{explore}parts/commonest/", repeats)
    for part in PARTS:
        for kind, query in (("a word", WORD), ("a disease", DISEASE)):
            report(lead, f"{part} of {kind}", f"{explore}parts/{part}/", 0, q=query)


def time_decision(lead, sense):
    """It is taken back, so that the site stays as it was."""
    explore, decision = f"/corpora/{lead.corpus}/explore/", {"id": str(uuid.uuid4())}
    linking = {"withdrawn": False, "text": sense["term"], "verdict": "link", "concept": CONCEPT, "lines": [], **sense}
    for kind, state in (("a decision", linking), ("its withdrawal", {"withdrawn": True})):
        lead.post("decision", decision | state)
        report(lead, f"a disease, straight after {kind}", explore, 0, q=DISEASE)


def main():
    parser = campaign.parser(__doc__)
    parser.add_argument("--passages", type=int, default=1_000_000)
    parser.add_argument("--site", type=Path, help="a folder in which the site is kept, on SQLite, for the next trial")
    parser.add_argument("--repeats", type=int, default=5, help="requests after the first, whose median is given")
    options = parser.parse_args()
    if options.site and (options.postgres or options.releases):
        parser.error("--site goes with neither --postgres nor --releases")
    with large_site(options) as site:
        *logins, category = site.call(add_visitors)
        sense = site.call(decided_sense)
        site.log.write_text("")
        with site.serving() as server:
            wait_for(lambda: "Search by name is ready" in site.log.read_text())
            lead, annotator = (Reviewer(site, server, *login) for login in logins)
            time_pages(lead, annotator, category, options.repeats)
            time_decision(lead, sense)


if __name__ == "__main__":
    main()
