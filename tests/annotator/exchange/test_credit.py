import pytest
import yaml
from lxml import html
from markdown_it import MarkdownIt

from annotator.annotating import actions
from annotator.formats.annotations.credit import bibtex
from annotator.gold.votes import votes_for_curator
from annotator.models import Corpus, User
from tests.builders import make_member, make_passages, read
from tests.commands import run
from tests.visiting import Visitor, texts

MARKUP = [
    "# 1 <b>Roe</b> & [Co](http://example.org)",
    "1. *Ann* `x` $y$",
    "- {a}: b # c",
    "---",
    "```",
    "+ ![picture](x) \\",
]


def name(user, credit_name):
    User.objects.filter(pk=user.pk).update(credit_name=credit_name)


@pytest.fixture
def card(tmp_path):
    def card(*flags):
        run("export_dataset", "Journal", "--out", tmp_path / "out", *flags)
        return (tmp_path / "out" / "README.md").read_text()

    return card


def section(card, heading):
    """The text of its paragraphs and list items, as a Markdown reader shows them."""
    page = html.fromstring(MarkdownIt().render(card.partition("\n---\n")[2]))
    found = page.xpath(f"//*[self::p or self::li][ancestor-or-self::*/preceding-sibling::h2[1][.='{heading}']]")
    assert not any(len(element) for element in found)
    return [element.text for element in found]


def test_only_those_who_chose_it_and_have_work_in_the_export_are_named(campaign, corpus, expert, teammate, lead, card):
    assert "Acknowledgements" not in card()
    curator, browser, excluded = (make_member(corpus, each, "curator") for each in ("curator", "browser", "excluded"))
    for user, chosen in ((expert, "Zoë Z"), (curator, "Émile E"), (browser, "Only Opened"), (excluded, "Left Out")):
        name(user, chosen)
    actions.start_or_resume(browser, campaign[3])
    (left_out,) = make_passages(corpus, "Gout.")
    read(excluded, left_out)
    corpus.passages.filter(pk=left_out.pk).update(is_excluded=True)
    curator.memberships.get().take_passages(False)
    votes = votes_for_curator(curator, campaign[1])
    actions.decide(curator, campaign[1], 7, votes.version_token(votes.result_at(7)), [])

    assert section(card(), "Acknowledgements")[1:] == ["Émile E", "Zoë Z"]
    listed = texts(Visitor(lead).open("export", corpus.pk), "//tr[th='Volunteers']/td")
    assert listed == ["Émile E; Zoë Z · 1 stays unnamed"]
    assert "Acknowledgements" not in card("--annotator", "teammate")
    name(expert, "")
    assert "Zoë" not in card()


def test_the_lead_is_told_where_a_name_can_be_tied_to_labels(campaign, corpus, expert, teammate, lead, card):
    name(expert, "Ann Roe")
    assert "says nothing of which pseudonym" in card()
    assert "tell their labels" not in Visitor(lead).open("export", corpus.pk).text
    assert "only one reader, so a name here can be tied" in card("--annotator", "expert")
    User.objects.filter(pk=expert.pk).update(expertise="doctor")
    assert "Nobody else in the dataset has the expertise of Ann Roe" in Visitor(lead).open("export", corpus.pk).text
    assert "expertise of" not in card()


def test_a_volunteer_s_name_is_in_no_file_but_the_card(campaign, expert, tmp_path):
    name(expert, "Ann Roe")
    for format in ("jsonl", "csv"):
        run("export_dataset", "Journal", "--format", format, "--out", tmp_path / f"out.{format}")
        assert "Roe" not in (tmp_path / f"out.{format}").read_text()


def test_what_people_typed_stays_text_on_the_card(campaign, expert, card):
    Corpus.objects.update(authors="\n".join(MARKUP), acknowledgements="\n\n".join(MARKUP))
    name(expert, MARKUP[0])
    written = card()
    assert yaml.safe_load(written.partition("\n---\n")[0])["authors"] == MARKUP
    assert section(written, "Authors") == MARKUP
    *thanks, _, volunteer = section(written, "Acknowledgements")
    assert (thanks, volunteer) == (MARKUP, MARKUP[0])


def test_what_people_typed_stays_text_in_the_citation():
    authors = ["Roe, Jane", "Åsa Öberg", "Smith and Sons", "others", "A, B, C", "} \\input{x} 5%"]
    assert bibtex("BMJ_1929 & Läkare", authors, 2026, "v#1").splitlines() == [
        "@misc{bmj_1929_lakare_2026,",
        "  author = {Roe, Jane and Åsa Öberg and {Smith and Sons} and {others} and {A, B, C} and "
        r"\textbraceright{} \textbackslash{}input\textbraceleft{}x\textbraceright{} 5\%},",
        r"  title = {{BMJ\_1929 \& Läkare}},",
        "  year = {2026},",
        r"  note = {Dataset, version v\#1},",
        "}",
    ]


def test_authors_and_acknowledgements_travel_in_json_lines(campaign, tmp_path):
    Corpus.objects.update(authors="Ann Roe\nBo Ek", acknowledgements="To the library.")
    run("export_dataset", "Journal", "--format", "jsonl", "--out", tmp_path / "all.jsonl")
    run("import_annotations", "Copy", tmp_path / "all.jsonl")
    copy = Corpus.objects.get(name="Copy")
    assert (copy.authors, copy.acknowledgements) == ("Ann Roe\nBo Ek", "To the library.")


@pytest.mark.parametrize(
    ("sent", "error"),
    [
        ({"is_named": "on", "credit_name": " "}, "Give your name"),
        ({"credit_name": "Ann Roe"}, "Tick the box"),
        ({"is_named": "on", "credit_name": "Ann \u202eRoe"}, "control character"),
    ],
)
def test_an_unclear_choice_names_nobody(expert, sent, error):
    assert error in Visitor(expert).send("profile", expertise="doctor", **sent).text
    assert User.objects.get().credit_name == ""


def test_a_profile_that_was_left_open_does_not_undo_a_withdrawal(expert):
    name(expert, "Ann Roe")
    visitor = Visitor(expert)
    left_open = visitor.form_on("profile", holding="expertise")
    name(expert, "")
    visitor.send("profile", **left_open | {"expertise": "doctor"})
    assert User.objects.values_list("expertise", "credit_name").get() == ("doctor", "")


def test_settings_that_were_left_open_do_not_undo_newer_authors(corpus, lead):
    Corpus.objects.update(authors="Ann Roe\nBo Ek")
    visitor = Visitor(lead)
    left_open = visitor.form_on("corpus_settings", corpus.pk, holding="authors")
    Corpus.objects.update(authors="Cy Young")
    visitor.send("corpus_settings", corpus.pk, **left_open | {"authors": "Ann Roe\r\nBo Ek", "licence": "mit"})
    assert Corpus.objects.values_list("authors", "licence").get() == ("Cy Young", "mit")
