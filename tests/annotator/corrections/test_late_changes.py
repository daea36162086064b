"""Changes that were made on the old text, and that arrive after the correction."""

import pytest

from annotator.models import Annotation, Reading, Rejection, UnplacedWork
from tests.annotator.annotating.test_outbox import altering, answers, linking, other_change, send
from tests.builders import make_passages
from tests.corrections import GOUT, MEASLES, MUMPS, correct, quotes, replace, take_back, unplaced
from tests.visiting import Visitor

MEASLES_SPAN = {"start": 16, "end": 23, "text": "measles", "concept": MEASLES}


@pytest.fixture
def old(corpus):
    return make_passages(corpus, "He had gont and measles.")[0]


def on_gout(passage, **state):
    return linking(passage, **{"text": "gont", "typo": "gout", "removed": False, **state})


def finishing(passage):
    return other_change("reading", passage, status="finished")


def test_they_follow_their_words_through_several_corrections_and_count_once(expert, old):
    new = correct(correct(old, "But he had gont and measles."), "And so he had gout and measles.")
    changes = [on_gout(old), other_change("rejection", old, **MEASLES_SPAN, rejected=True), finishing(old)]
    assert send(expert, *changes, *changes) == ["saved"] * 6
    assert Annotation.objects.values_list("passage", "start", "text", "typo").get() == (new.pk, 14, "gout", "")
    assert Rejection.objects.values_list("start", "text").get() == (23, "measles")
    assert Reading.objects.get().status == "finished"


def test_an_annotation_that_was_carried_can_be_changed_moved_and_removed(expert, old):
    shown = answers(expert, on_gout(old))[0]["state"]
    correct(old, "But he had gout and measles.")
    assert send(expert, altering(old, shown, comment="Sure.")) == ["saved"]
    shown["comment"] = "Sure."
    moved = {"start": 16, "end": 23, "text": "measles", "typo": ""}
    assert send(expert, altering(old, shown, **moved)) == ["saved"]
    assert (quotes(), Annotation.objects.get().comment) == (["measles"], "Sure.")
    assert send(expert, altering(old, shown | moved, removed=True)) == ["saved"]
    assert quotes() == []


def test_a_conflict_is_told_in_the_terms_of_the_new_passage(expert, old):
    shown = answers(expert, on_gout(old))[0]["state"]
    send(expert, altering(old, shown, concept=MEASLES))
    new = correct(old, "But he had gout and measles.")
    (answer,) = answers(expert, altering(old, shown, concept=MUMPS))
    assert (answer["outcome"], answer["passage"], answer["state"]["start"]) == ("conflict", new.pk, 11)


def test_one_on_words_that_are_gone_is_kept_as_unplaced_with_what_follows_it(expert, old):
    send(expert, finishing(old))
    correct(old, "He had gont.")
    made = linking(old, **MEASLES_SPAN, comment="", removed=False)
    commented = altering(old, made["state"], comment="As a boy.")
    assert send(expert, made, commented, made, finishing(old)) == ["saved", "saved", "saved", "refused"]
    assert (quotes(), unplaced(), Reading.objects.get().status) == ([], ["measles"], "in_progress")
    take_back(old.document)
    assert Annotation.objects.values_list("text", "comment", "revision").get() == ("measles", "As a boy.", 2)


def test_removing_one_that_is_unplaced_ends_its_wait(expert, teammate, old):
    shown = answers(expert, linking(old, **MEASLES_SPAN))[0]["state"]
    correct(old, "He had gont and mumps.")
    assert send(teammate, altering(old, shown, removed=True)) == ["refused"]
    assert unplaced() == ["measles"]
    assert send(expert, altering(old, shown, removed=True)) == ["saved"]
    assert not UnplacedWork.objects.waiting().exists()


def test_it_is_never_put_on_other_words_that_stand_at_the_same_offsets(expert, old):
    shown = answers(expert, on_gout(old))[0]["state"]
    correct(old, "He had gout and rubella.")
    assert send(expert, altering(old, shown, start=16, end=23, text="measles")) == ["refused"]
    assert send(expert, linking(old, start=16, end=23, text="rubella")) == ["refused"]
    assert quotes() == ["gout"]


def test_finishing_is_refused_where_there_are_words_that_they_have_not_seen(expert, old):
    correct(old, "He had gout, mumps and measles.")
    (answer,) = answers(expert, finishing(old))
    assert answer["outcome"] == "refused" and "words that you have not seen" in answer["message"]
    assert not Reading.objects.finished().exists()


def test_finishing_a_passage_that_was_split_finishes_both_parts(expert, outsider, old):
    replace(old.document, "He had gout", "and measles.")
    assert send(outsider, linking(old, **MEASLES_SPAN)) == ["refused"]
    assert send(expert, linking(old, **MEASLES_SPAN), on_gout(old, concept=GOUT), finishing(old)) == ["saved"] * 3
    assert (quotes(), Reading.objects.finished().count()) == (["gout", "measles"], 2)


def test_a_page_of_the_old_text_is_given_no_offsets_of_the_new(corpus, expert, old):
    new = correct(old, "But he had gout and measles.")
    for route in ("passage_work", "passage_repeats"):
        asked = [Visitor(expert).open(route, corpus.pk, 1, passage=each.pk, start=0, end=3) for each in (old, new)]
        assert [answer.status_code for answer in asked] == [410, 200]
