"""Which places "Link all" ticks, and what its undo leaves behind."""

import pytest

from annotator.annotating import actions, repeats
from annotator.annotating.repeats import count_occurrences, show_occurrences
from annotator.models import Annotation, Exposure, Reading, Revision
from tests.annotator.annotating.test_outbox import GOUT, MEASLES, altering, linking, send
from tests.builders import annotate, change, make_passages, read

MENINGITIS = "DOID:9471"


def doubts(user, passage, concept=MENINGITIS):
    """For the term that is the whole of this passage."""
    return [place.doubt for place in show_occurrences(user, passage, 0, len(passage.text), concept)]


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("He had an acute bacterial meningitis of late.", "bacterial meningitis"),
        ("Meningococcal\nMeningitis", "Meningococcal\nMeningitis"),
        ("It was bacterial. Meningitis followed.", None),
        ("Of the meningitis of the week.", None),
        ("A sudden meningitis came.", None),
    ],
)
def test_a_place_inside_a_known_name_is_unticked(corpus, expert, text, name):
    first, _ = make_passages(corpus, "meningitis", text)
    assert doubts(expert, first) == [f"It is inside the longer name “{name}”." if name else ""]


def test_only_their_own_standing_work_on_that_link_unticks_a_place(corpus, expert, teammate):
    first, *others = make_passages(corpus, "meningitis", *["meningitis again"] * 4)
    actions.reject(expert, others[0], 0, 10, GOUT)
    actions.reject(expert, others[1], 0, 10, MENINGITIS, rejected=False)
    actions.reject(teammate, others[2], 0, 10, MENINGITIS)
    read(teammate, others[2], {"meningitis again": GOUT})
    change(annotate(expert, others[3], "meningitis again", GOUT), removed=True)
    assert doubts(expert, first) == [""] * 4
    assert doubts(expert, first, GOUT)[0] == "You rejected this link here."


def test_unticked_places_never_crowd_out_the_others(corpus, expert, monkeypatch):
    monkeypatch.setattr(repeats, "LIMIT", 2)
    first, finished, _ = make_passages(corpus, "gout", "gout, gout, gout", "gout, gout, gout")
    read(expert, finished)
    assert count_occurrences(expert, first, 0, 4) == 6
    assert not Exposure.objects.exists()
    assert list(map(bool, doubts(expert, first))) == [True, True, False, False]


@pytest.fixture
def passage(corpus):
    return make_passages(corpus, "He had gout.")[0]


@pytest.fixture
def link(passage):
    return linking(passage, origin="repeat", removed=False) | {"before": {"removed": True}}


@pytest.fixture
def undo(passage, link):
    return altering(passage, link["state"], removed=True)


def test_late_copies_of_a_link_and_of_its_undo_change_nothing(expert, passage, link, undo):
    assert send(expert, link, undo, link) == ["saved"] * 3
    assert not any(model.objects.exists() for model in (Reading, Annotation, Revision))
    redo = altering(passage, undo["state"], removed=False)
    assert send(expert, redo, undo) == ["saved"] * 2
    assert Annotation.objects.current().count() == 1


@pytest.mark.parametrize("status", Reading.Status.values)
def test_a_reading_that_was_there_is_left_as_it_was(expert, passage, link, undo, status):
    actions.set_status(expert, passage, status, "unreadable")
    before = Reading.objects.values().get()
    send(expert, link, undo)
    assert Reading.objects.values().get() == before
    votes_kept_as_history = [True] if status == "finished" else []
    assert list(Annotation.objects.values_list("removed", flat=True)) == votes_kept_as_history


def test_undo_keeps_a_reading_that_they_have_since_worked_on(expert, passage, link, undo):
    send(expert, link)
    assert not Reading.objects.get().is_opened
    annotate(expert, passage, "He", MEASLES)
    send(expert, undo)
    assert list(Annotation.objects.values_list("text", "reading__is_opened")) == [("He", True)]


def test_undo_erases_no_link_that_was_changed_and_none_of_anothers(expert, teammate, outsider, link, undo):
    send(expert, link)
    assert send(teammate, undo) + send(outsider, undo) == ["refused", "refused"]
    change(Annotation.objects.get(), concept=MEASLES)
    assert send(expert, undo) == ["conflict"]
    assert Annotation.objects.current().get().concept == MEASLES
