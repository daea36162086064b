"""The page on which a curator adds, splits and joins mentions, and the ways to it and to a document's gold."""

import pytest
from django.urls import reverse
from lxml import html

from annotator.metrics.report import report
from annotator.models import Corpus, Decision, GoldMention, Passage, Token
from tests.builders import annotate, make_passages, read, suggest
from tests.commands import run
from tests.visiting import Visitor, texts

MEASLES, GOUT, ASTHMA = "DOID:8622", "DOID:13189", "DOID:2841"
TEXT = "Of gout, and of measles and asthma."


@pytest.fixture
def passage(corpus, expert, teammate):
    (passage,) = make_passages(corpus, TEXT)
    for reader in (expert, teammate):
        read(reader, passage, {"measles and asthma": MEASLES})
    return passage


@pytest.fixture
def judge(lead):
    return Visitor(lead)


def draft(visitor, passage, **step):
    """What the form holds after this step."""
    page = visitor.open("curate", passage.corpus_id, passage.number, **step)
    values = {}
    for name, value in html.fromstring(page.text).get_element_by_id("decision").form_values():
        values.setdefault(name, []).append(value)
    return values


def send(visitor, passage, form):
    return visitor.send("curate", passage.corpus_id, passage.number, **form)


def gout(visitor, passage):
    return draft(visitor, passage, choose="3-7") | {"new-1-concepts": GOUT}


def test_a_second_click_saves_nothing_twice(passage, judge):
    form = gout(judge, passage)
    assert [send(judge, passage, form).status_code for _ in range(2)] == [302, 302]
    assert Decision.objects.count() == 1
    back = draft(judge, passage) | {"take_back": 3}
    assert [send(judge, passage, back).status_code for _ in range(2)] == [302, 409]
    assert Decision.objects.count() == 2


def test_a_page_left_open_keeps_its_draft_but_saves_nothing(passage, judge, expert):
    form = gout(judge, passage) | {"comment": "plain enough"}
    annotate(expert, passage, "gout", ASTHMA)
    page = send(judge, passage, form)
    assert (page.status_code, Decision.objects.count()) == (409, 0)
    assert "plain enough" in page.text
    assert "These words are in an open dispute." in page.text


def test_a_draft_from_another_text_is_never_put_on_other_words(passage, judge):
    form = gout(judge, passage)
    Passage.objects.update(text=TEXT.replace("Of gout", "Of a go"))
    page = send(judge, passage, form)
    assert (page.status_code, texts(page, "//*[@id='draft']")) == (409, [])


@pytest.mark.parametrize(
    ("change", "error"),
    [
        ({"new-1-concepts": []}, "Tick a concept for “gout”"),
        ({"new-1-concepts": [GOUT, "none"]}, "not both"),
        ({"new-1-concepts": "DOID:0"}, "not a concept"),
        ({"new-1-flag": "ancient"}, "See the note"),
        ({"comment": "x" * 20_001}, "comment was refused"),
        *(({"new-1-offsets": offsets}, "Select some words") for offsets in ("7-3", "3-999", "2-3", "²-3", "")),
    ],
)
def test_a_wrong_draft_is_refused_with_a_sentence(passage, judge, change, error):
    page = send(judge, passage, gout(judge, passage) | change)
    assert (page.status_code, error in page.text, Decision.objects.count()) == (400, True, 0)


def test_a_draft_keeps_its_ticks_from_step_to_step(passage, judge):
    form = draft(judge, passage, **gout(judge, passage), split="16-34")
    form = draft(judge, passage, **form, resize="1:0-7")
    form = draft(judge, passage, **form, drop="2")
    assert [form[f"new-{row}-offsets"] for row in form["row"]] == [["0-7"], ["28-34"]]
    assert form["new-1-concepts"] == [GOUT]


def test_only_curators_edit_and_not_what_is_in_their_own_queue(passage, judge, expert, curator, outsider):
    form = gout(judge, passage)
    annotate(curator, passage, "gout", GOUT)
    assert [send(Visitor(user), passage, form).status_code for user in (expert, curator, outsider)] == [403, 403, 404]
    assert not Decision.objects.exists()


def test_only_a_curator_whose_vote_is_not_needed_is_led_to_curating(corpus, passage, judge, lead, expert):
    waiting = make_passages(corpus, TEXT)[0]
    assert judge.open("passage", corpus.pk, 1).url == reverse("curate", args=[corpus.pk, 1])
    assert "curate this passage" in judge.open("passage", corpus.pk, waiting.number).text
    assert "curate this passage" in judge.open("passage", corpus.pk, 1, read="").text
    assert "curate this passage" not in Visitor(expert).open("passage", corpus.pk, 1).text
    read(lead, passage)
    assert judge.open("passage", corpus.pk, 1).status_code == 200


def test_an_added_mention_is_the_curators_in_the_api_exports_and_metrics(corpus, passage, judge, lead, tmp_path):
    send(judge, passage, gout(judge, passage))
    headers = {"Authorization": f"Bearer {Token.objects.issue(lead, 'a')}"}
    first = Visitor().get("/api/v1/gold/", headers=headers).json()["results"][0]
    assert (first["text"], first["experts"], first["settled"]) == ("gout", 0, True)
    run("export_dataset", corpus.name, "--format", "csv", "--out", tmp_path / "all.csv")
    assert any(",gout," in line and ",curator," in line for line in (tmp_path / "all.csv").read_text().splitlines())
    assert report(corpus.documents.all())["gold_mentions"] == {"total": 2, "by_curator": 1, "curator_only": 1}
    assert "curators alone stand behind 1" in judge.open("metrics", corpus.pk).text
    assert "Edited by lead" in judge.open("disputes", corpus.pk, state="settled").text


def test_a_document_shows_gold_only_to_those_who_may_see_it(corpus, passage, judge, expert, curator):
    send(judge, passage, gout(judge, passage))
    annotate(curator, passage, "Of", None)
    pages = [Visitor(user).open("document", corpus.pk, passage.document_id, gold=1) for user in (expert, curator)]
    assert [texts(page, "//p/mark") for page in pages] == [["measles and asthma"], []]
    assert "gold is hidden" in pages[1].text
    shown = judge.open("document", corpus.pk, passage.document_id, gold=1)
    assert texts(shown, "//p/mark") == [each.text for each in GoldMention.objects.order_by("start")]


@pytest.mark.parametrize("setting", [{"unassisted_share": 1}, {"suggestions": "never"}])
def test_withheld_help_is_told_alike_whether_or_not_there_was_any(corpus, expert, judge, setting):
    first, _ = make_passages(corpus, TEXT, "Nothing here.")
    suggest(first, {"gout": GOUT})
    place = corpus.pk, first.document_id
    assert "withheld" not in Visitor(expert).open("document", *place, suggestions=1).text
    Corpus.objects.update(**setting)
    assert len(texts(Visitor(expert).open("document", *place, suggestions=1), "//p[contains(., 'withheld')]")) == 2
    assert "withheld" not in judge.open("document", *place, suggestions=1).text
    for number in (1, 2):
        assert "without suggestions" in Visitor(expert).open("passage", corpus.pk, number).text
