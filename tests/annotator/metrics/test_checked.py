"""The checked tier's score, and the passages that it may rest on."""

import json

import pytest

from annotator import vocabulary
from annotator.annotating.exposure import record_help
from annotator.checking.records import Name, Scope
from annotator.metrics.report import report
from annotator.models import Help, Passage, Source
from annotator.review.concordance import concordance
from tests.builders import make_passages, read, suggest
from tests.commands import run
from tests.corrections import correct
from tests.reviewing import decide_name, line
from tests.visiting import Visitor

MEASLES, ASTHMA, GOUT, COUGH = "DOID:8622", "DOID:2841", "DOID:13189", "SYMP:0000614"


@pytest.fixture
def passages(corpus, expert, teammate):
    """All with gold, each in its own document. The first is open to review, and the others are unassisted."""
    corpus.unassisted_share = 0.5
    corpus.save()
    found, shown = [], None
    for name, draw in (("a", 0.9), ("b", 0.3), ("c", 0.1)):
        (passage,) = make_passages(corpus, "measles, asthma, cough, milk", name=name)
        Passage.objects.filter(pk=passage.pk).update(draw=draw)
        shown = suggest(passage, {"measles": MEASLES, "asthma": GOUT, "milk": GOUT}, shown, dropped={"cough": COUGH})
        for user in (expert, teammate):
            read(user, passage, {"measles": MEASLES, "asthma": ASTHMA, "cough": COUGH})
        found.append(Passage.objects.get(pk=passage.pk))
    return found


@pytest.fixture
def reviewed(corpus, passages):
    decide_name(None, corpus, "asthma", GOUT, ASTHMA, lines=[line(passages[0], "asthma")])
    decide_name(None, corpus, "cough", COUGH, source=Source.DROPPED)


def checked(corpus, viewer=None):
    (figures,) = report(corpus.documents.all(), viewer)["checked"]
    return figures


def counts(corpus):
    return {kind: count for kind, count in checked(corpus)["passages"].items() if count}


def set_share(corpus, share):
    corpus.unassisted_share = share
    corpus.save()


def test_both_tiers_are_scored_on_the_same_unassisted_passages(corpus, reviewed):
    figures = checked(corpus)
    assert (counts(corpus), figures["reason"]) == ({"scored": 2, "assisted": 1}, None)
    assert figures["suggested"]["full_f1"]["counts"] == {"links_right": 2, "gold": 6, "predicted": 6}
    assert figures["checked"]["full_f1"]["counts"] == {"links_right": 6, "gold": 6, "predicted": 8}
    assert figures["runs"] == [corpus.runs.get().pk]


def test_decisions_change_no_other_figure(corpus, passages):
    before = report(corpus.documents.all())
    assert before["checked"][0]["reason"].startswith("No name has been decided")
    decide_name(None, corpus, "asthma", GOUT, ASTHMA)
    assert report(corpus.documents.all()) | {"checked": None} == before | {"checked": None}


@pytest.mark.parametrize("how", ["decided", "only shown", "shown and corrected"])
def test_a_passage_that_review_showed_before_the_share_was_raised_is_left_out(corpus, curator, passages, reviewed, how):
    set_share(corpus, 0.2)
    if how == "decided":
        decide_name(None, corpus, "milk", GOUT, lines=[line(passages[1], "milk", is_exception=True)])
    else:
        concordance(curator, corpus, Scope(Name("milk", Source.SUGGESTED, GOUT)))
    if how == "shown and corrected":
        correct(passages[1], f"{passages[1].text}.")
    set_share(corpus, 0.5)
    assert counts(corpus) == {"scored": 1, "assisted": 1, "seen_in_review": 1}


def test_suggestions_that_a_curator_saw_outside_review_cost_no_passage(corpus, curator, passages, reviewed):
    record_help(curator, [passage.pk for passage in passages], [Help.SUGGESTIONS])
    assert counts(corpus)["scored"] == 2


def test_what_the_run_learned_from_or_did_not_cover_is_left_out(corpus, passages, reviewed):
    corpus.runs.get().learned_from.add(passages[1].document)
    passages[2].coverage.all().delete()
    assert counts(corpus) == {"assisted": 1, "learned_from": 1, "not_covered": 1}
    figure = checked(corpus)["checked"]["full_f1"]
    assert figure["value"] is None and figure["reason"].startswith("No gold passage is both unassisted")


def test_each_passage_is_scored_with_the_run_that_is_shown_for_it(corpus, passages, reviewed):
    newer = suggest(passages[2], {"measles": MEASLES, "asthma": ASTHMA, "cough": COUGH})
    figures = checked(corpus)
    assert len(figures["runs"]) == 2 and newer.pk in figures["runs"]
    assert figures["suggested"]["full_f1"]["counts"] == {"links_right": 4, "gold": 6, "predicted": 6}


def test_a_corpus_with_no_unassisted_share_is_told_why_it_has_no_score(corpus, reviewed):
    set_share(corpus, 0)
    assert "has no unassisted passages" in " ".join(run("metrics", corpus.name).split())


def test_the_command_the_page_and_the_api_say_the_same(corpus, curator, reviewed):
    visitor, said = Visitor(curator), "Scored on 2 gold passages that term review has never shown."
    assert said in run("metrics", corpus.name)
    assert said in visitor.get(f"/corpora/{corpus.pk}/metrics/").text
    from_api = visitor.get(f"/api/v1/corpora/{corpus.pk}/metrics/").json()["checked"]
    assert from_api == json.loads(run("metrics", corpus.name, "--json"))["checked"]


def test_documents_that_a_file_of_names_may_have_been_made_from_are_left_out(corpus, reviewed, settings, tmp_path):
    (tmp_path / "releases").symlink_to(settings.DATA_DIR / "releases")
    settings.DATA_DIR = tmp_path
    vocabulary.lexicon_folder().mkdir()
    (vocabulary.lexicon_folder() / "ours.csv").write_text(f"name,concept\ncough,{COUGH}\n")
    assert counts(corpus) == {"assisted": 1, "learned_from": 2}
