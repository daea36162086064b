"""What the server makes of an outbox. The browser tests cover what the page sends."""

import uuid

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.models import Annotation, Reading, Rejection, Revision
from tests.builders import annotate, make_passages, suggest
from tests.visiting import Visitor

GOUT, MEASLES = "DOID:13189", "DOID:8622"
WORDS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]


@pytest.fixture
def passage(corpus):
    return make_passages(corpus, f"He had gout. {' '.join(WORDS)}")[0]


def linking(passage, **state):
    state = {"id": str(uuid.uuid4()), "start": 7, "end": 11, "text": "gout", "concept": GOUT, **state}
    return {"id": str(uuid.uuid4()), "kind": "annotation", "passage": passage.pk, "state": state, "before": {}}


def answers(user, *changes, visitor=None):
    body = {"account": user.pseudonym, "changes": changes}
    answer = (visitor or Visitor(user)).post("/changes/", body, content_type="application/json")
    return answer.json()["results"]


def send(user, *changes, visitor=None):
    return [result["outcome"] for result in answers(user, *changes, visitor=visitor)]


def altering(passage, shown, **fields):
    """What a window that shows this state sends when its user changes these fields."""
    return linking(passage, **shown | fields) | {"before": {name: shown[name] for name in fields}}


def other_change(kind, passage, before=None, **state):
    return {"id": str(uuid.uuid4()), "kind": kind, "passage": passage.pk, "state": state, "before": before or {}}


@pytest.fixture
def shown(expert, passage):
    """A saved annotation, as two windows both show it."""
    (answer,) = answers(expert, linking(passage))
    return answer["state"]


def test_a_change_sent_twice_is_applied_once(expert, passage):
    change = linking(passage)
    assert send(expert, change, change) == ["saved", "saved"]
    assert Revision.objects.count() == 1


@pytest.mark.parametrize(
    "wrong", [{"text": "ague"}, {"end": 999}, {"concept": "DOID:0"}, {"flag": "odd"}, {"comment": "\0"}, {"id": 1.5}]
)
def test_a_wrong_change_is_refused_and_holds_up_no_other(expert, passage, wrong):
    assert send(expert, linking(passage, **wrong), "nonsense", linking(passage)) == ["refused", "refused", "saved"]
    assert Annotation.objects.count() == 1


def test_nobody_changes_anothers_annotation_or_annotates_outside_their_corpus(expert, lead, outsider, passage):
    theirs = annotate(expert, passage, "gout", GOUT)
    change = linking(passage, id=str(theirs.pk), concept=MEASLES) | {"before": {"concept": GOUT}}
    assert send(lead, change) + send(outsider, linking(passage)) == ["refused", "refused"]
    assert Annotation.objects.get().concept == GOUT


def test_signing_in_is_required(passage):
    assert Visitor().get(passage.get_absolute_url()).url.startswith("/sign-in/")


def test_queries_do_not_grow_with_annotations(corpus, expert, teammate, passage):
    def counts(word):
        visitor.open("passage", corpus.pk, 1)
        start = passage.text.index(word)
        with CaptureQueriesContext(connection) as saving:
            send(expert, linking(passage, start=start, end=start + len(word), text=word), visitor=visitor)
        return len(saving), visitor.queries("passage", corpus.pk, 1)

    visitor = Visitor(expert)
    suggest(passage, {"gout": GOUT})
    for user in (expert, teammate):
        annotate(user, passage, "gout", GOUT)
    few = counts("He")
    for word in WORDS:
        for user in (expert, teammate):
            annotate(user, passage, word, MEASLES)
    assert counts("had") == few


@pytest.mark.parametrize(
    ("first", "second", "stored"),
    [
        ({"flag": "historical"}, {"comment": "see above"}, {"flag": "historical", "comment": "see above"}),
        ({"concept": MEASLES}, {"unsure": True}, {"concept": MEASLES, "label": "measles", "unsure": True}),
        ({"flag": "obsolete"}, {"flag": "obsolete"}, {"flag": "obsolete"}),
        ({"removed": True}, {"removed": True}, {"removed": True}),
    ],
)
def test_changes_from_two_windows_that_do_not_clash_both_hold(expert, passage, shown, first, second, stored):
    assert send(expert, altering(passage, shown, **first), altering(passage, shown, **second)) == ["saved", "saved"]
    assert Annotation.objects.values(*stored).get() == stored


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"flag": "historical"}, {"flag": "obsolete"}),
        ({"comment": "one"}, {"comment": "other"}),
        ({"concept": MEASLES}, {"concept": ""}),
        ({"removed": True}, {"comment": "see above"}),
        ({"comment": "see above"}, {"removed": True}),
    ],
)
def test_a_change_that_would_undo_one_unseen_writes_nothing_and_shows_both(expert, passage, shown, first, second):
    saved, conflict = answers(expert, altering(passage, shown, **first), altering(passage, shown, **second))
    assert (saved["outcome"], conflict["outcome"]) == ("saved", "conflict")
    assert conflict["state"] == saved["state"]
    assert second.items() <= conflict["wanted"].items()
    assert Revision.objects.count() == 2


def test_a_conflict_is_overruled_by_a_change_to_the_state_that_it_showed(expert, passage, shown):
    _, conflict = answers(expert, altering(passage, shown, comment="one"), altering(passage, shown, comment="other"))
    assert send(expert, altering(passage, conflict["state"], **conflict["wanted"])) == ["saved"]
    assert [each.state["comment"] for each in Revision.objects.all()] == ["", "one", "other"]


def test_removing_what_another_window_changed_and_removed_is_no_conflict(expert, passage, shown):
    changes = [altering(passage, shown, comment="gone", removed=True), altering(passage, shown, removed=True)]
    assert send(expert, *changes) == ["saved", "saved"]
    assert Annotation.objects.values_list("comment", "removed").get() == ("gone", True)


def test_the_same_link_from_two_windows_is_one_annotation_and_another_flag_is_a_conflict(expert, passage, shown):
    same, flagged = answers(expert, linking(passage), linking(passage, flag="historical"))
    assert (same["outcome"], same["state"]["id"]) == ("saved", shown["id"])
    assert (flagged["outcome"], flagged["wanted"]["flag"]) == ("conflict", "historical")
    assert Annotation.objects.get().flag == "none"


def test_a_passage_finished_in_one_window_is_not_skipped_by_another(expert, passage):
    open_ = {"status": "in_progress", "skip_reason": ""}
    finishing = [other_change("reading", passage, open_, status="finished") for _ in range(2)]
    skipping = other_change("reading", passage, open_, status="skipped", skip_reason="unreadable")
    assert send(expert, *finishing, skipping, skipping) == ["saved", "saved", "conflict", "conflict"]
    assert Reading.objects.get().status == "finished"


def test_late_copies_undo_nothing_that_came_after_them(expert, passage):
    span = {"start": 7, "end": 11, "concept": MEASLES}
    finished = {"status": "finished", "skip_reason": ""}
    early = [
        linking(passage),
        other_change("rejection", passage, **span, rejected=True),
        other_change("reading", passage, **finished),
    ]
    later = [
        other_change("rejection", passage, **span, rejected=False),
        other_change("reading", passage, finished, status="skipped", skip_reason="unreadable"),
    ]
    assert set(send(expert, *early, *later, *early)) == {"saved"}
    assert (Reading.objects.get().status, Rejection.objects.get().withdrawn) == ("skipped", True)
