"""Changes made offline to an annotation that the server did not save under its id."""

import pytest

from annotator.models import Annotation
from tests.annotator.annotating.test_outbox import GOUT, MEASLES, altering, answers, linking, passage, send
from tests.builders import annotate, suggest

__all__ = ["passage"]
WHOLE = {"flag": "none", "comment": "", "removed": False}


@pytest.mark.parametrize(
    "fields",
    [{"removed": True}, {"concept": MEASLES}, {"comment": "mine"}, {"start": 3, "end": 11, "text": "had gout"}],
)
def test_a_change_to_what_another_device_also_linked_is_a_conflict_about_that_one(expert, passage, fields):
    other = annotate(expert, passage, "gout", GOUT)
    made = linking(passage, **WHOLE)
    merged, conflict = answers(expert, made, altering(passage, made["state"], **fields))
    assert (merged["outcome"], conflict["outcome"]) == ("saved", "conflict")
    assert conflict["state"]["id"] == str(other.pk)
    assert fields.items() <= conflict["wanted"].items()
    assert Annotation.objects.get().revision == 1


def test_it_is_still_known_by_its_suggestion_after_the_other_device_has_changed_it(expert, passage):
    suggest(passage, {"gout": GOUT})
    source = passage.suggestions.get().pk
    send(expert, linking(passage, concept=MEASLES, suggestion=source))
    shown = linking(passage, **WHOLE, suggestion=source)["state"]
    assert send(expert, altering(passage, shown, removed=True)) == ["conflict"]


def test_a_teammate_s_annotation_is_never_taken_for_it(expert, teammate, passage):
    annotate(teammate, passage, "gout", GOUT)
    assert send(expert, altering(passage, linking(passage, **WHOLE)["state"], removed=True)) == ["saved"]
    assert not Annotation.objects.get().removed


def test_a_wrong_id_is_named_as_the_fault_and_can_be_removed(expert, passage):
    made = linking(passage, **WHOLE, concept="DOID:0")
    refused, removed = answers(expert, made, altering(passage, made["state"], removed=True))
    assert (refused["field"], removed["outcome"]) == ("concept", "saved")
