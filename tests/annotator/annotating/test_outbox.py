"""What the server makes of an outbox. The browser tests cover what the page sends."""

import uuid

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.models import Annotation, Revision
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


def send(user, *changes, visitor=None):
    body = {"account": user.pseudonym, "changes": changes}
    answer = (visitor or Visitor(user)).post("/changes/", body, content_type="application/json")
    return [result["outcome"] for result in answer.json()["results"]]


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
