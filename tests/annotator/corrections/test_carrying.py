"""What a correction does to the work on a text, and what taking it back does."""

import pytest
from django.db import connection

from annotator.annotating import actions
from annotator.annotating.actions import moving_work
from annotator.annotating.actions.related_rows import foreign_keys_to
from annotator.annotating.exposure import record_help
from annotator.gold.votes import votes_for_curator
from annotator.models import (
    Annotation,
    Coverage,
    Decision,
    DroppedCandidate,
    ExportedPassage,
    Exposure,
    GoldMention,
    Help,
    Passage,
    Reading,
    Rejection,
    Reply,
    ReviewedLine,
    Suggestion,
    UnplacedWork,
)
from annotator.runs.pending import left_to_do
from linking.spans import LinkedSpan
from ontology.errors import InputError
from tests.builders import annotate, change, make_passages, read, suggest
from tests.corrections import FEVER, GOUT, MEASLES, MUMPS, TUBERCULOSIS, correct, quotes, replace, take_back, unplaced


@pytest.fixture(autouse=True)
def every_key_leads_somewhere(db):
    yield
    connection.check_constraints()


def statuses():
    return list(Reading.objects.order_by("passage__line", "user").values_list("passage__line", "status"))


def gold():
    return list(GoldMention.objects.order_by("passage__line", "start").values_list("text", "concept"))


def settle(curator, passage, quote, like):
    votes = votes_for_curator(curator, passage)
    at = passage.text.index(quote)
    spans = [each.as_span() for each in Annotation.objects.filter(user=like, passage=passage, start=at)]
    return actions.decide(curator, passage, at, votes.version_token(votes.result_at(at)), spans)


def test_a_corrected_passage_is_a_new_one_with_the_same_number_settings_and_gold(corpus, expert, teammate):
    first, second = make_passages(corpus, "Tbe boy had tubercnlosis.", "He got well.")
    kept = {"draw": 0.123, "in_sample": False, "rank": 7, "page": 3, "box": [0, 0, 1, 1], "columns": {"id": "a"}}
    Passage.objects.filter(pk=first.pk).update(**kept)
    note = annotate(expert, first, "tubercnlosis", TUBERCULOSIS, typo="tuberculosis", comment="Lungs?")
    read(expert, first)
    read(teammate, first, {"tubercnlosis": TUBERCULOSIS})

    new = correct(first, "The boy had tuberculosis.")
    new = correct(new, "And the boy had tuberculosis.")

    assert new.pk != first.pk and (new.number, new.line, new.standing) == (1, 1, "gold")
    assert {name: getattr(new, name) for name in kept} == kept
    assert Passage.objects.get(pk=second.pk).offset == len(new.text) + 1
    assert gold() == [("tuberculosis", TUBERCULOSIS)]
    note = Annotation.objects.get(pk=note.pk)
    assert (note.text, note.term, note.typo, note.comment) == ("tuberculosis", "tuberculosis", "", "Lungs?")
    assert [each.state["text"] for each in note.history.all()] == ["tubercnlosis", "tuberculosis", "tuberculosis"]


def test_help_rejections_suggestions_and_the_export_log_go_to_both_parts_of_a_split(corpus, expert):
    (passage,) = make_passages(corpus, "Cases of measlcs rose. Gout was rare in the town.")
    suggest(passage, {"measlcs": MEASLES, "Gout": GOUT})
    actions.reject(expert, passage, 23, 27, GOUT)
    record_help(expert, [passage.pk], [Help.HINTS])
    ExportedPassage.objects.create(passage=passage, format="hf", use="training")
    Passage.objects.update(is_excluded=True, draw=0.5)

    one, two = replace(passage.document, "Cases of measles rose.", "Gout was rare in the town.")

    assert [(each.number, each.is_excluded, each.draw) for each in (one, two)] == [(1, True, 0.5), (2, True, 0.5)]
    assert list(Suggestion.objects.order_by("pk").values_list("passage", "start", "text")) == [
        (one.pk, 9, "measles"),
        (two.pk, 0, "Gout"),
    ]
    assert Rejection.objects.values_list("passage", "start", "end").get() == (two.pk, 0, 4)
    for model in (Exposure, ExportedPassage, Coverage, Reading):
        assert sorted(model.objects.values_list("passage", flat=True)) == [one.pk, two.pk]
    assert all(reading.saw_hints for reading in Reading.objects.all())


def test_a_run_has_not_done_a_passage_of_which_it_did_only_half(corpus):
    first, _ = make_passages(corpus, "Cases of measles rose.", "Gout was rare.")
    suggest(first, {"measles": MEASLES})
    replace(first.document, "Cases of measles rose. Gout was rare.")
    assert not Coverage.objects.exists() and not Suggestion.objects.exists()
    take_back(first.document)
    assert (Coverage.objects.get().passage_id, Suggestion.objects.get().passage_id) == (first.pk, first.pk)


def test_a_run_that_is_started_again_adds_what_it_finds_in_the_corrected_words(corpus):
    passage, other = make_passages(corpus, "He had gout and rncaslcs.", "She had gout.")
    run = suggest(other, {}, suggest(passage, {"gout": GOUT}))
    new = correct(passage, "But he had gout and measles.")
    assert list(left_to_do(run, corpus.passages.all())) == [new]
    suggest(new, {"gout": GOUT, "measles": MEASLES}, run)
    assert [each.text for each in new.suggestions.order_by("start")] == ["gout", "measles"]
    assert not left_to_do(run, corpus.passages.all()).exists()


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("The boy had gout.", "finished"),
        ("12 And the boy had gout!", "finished"),
        ("The boy had gout and mumps.", "in_progress"),
        ("The boy had ague.", "in_progress"),
        ("The boy had.", "in_progress"),
    ],
)
def test_a_reading_stays_finished_only_if_it_is_still_a_vote_on_every_word(corpus, expert, teammate, text, status):
    (passage,) = make_passages(corpus, "Tbe boy had gout.")
    for reader in (expert, teammate):
        read(reader, passage, {"gout": GOUT})
    new = correct(passage, text)
    assert statuses() == [(1, status)] * 2
    assert (new.standing, bool(gold())) == (("gold", True) if status == "finished" else ("waiting", False))
    assert UnplacedWork.objects.reopened_readings().count() == 2 * (status != "finished")


def test_after_a_join_only_someone_who_read_both_parts_has_finished(corpus, expert, teammate):
    first, second, _ = make_passages(corpus, "Cases of measles rose.", "Gout was rare.", "12")
    Passage.objects.filter(pk=first.pk).update(draw=0.9)
    Passage.objects.filter(pk=second.pk).update(draw=0.1)
    read(expert, first, {"measles": MEASLES})
    read(expert, second, {"Gout": GOUT})
    read(teammate, second, {"Gout": GOUT})
    (joined,) = replace(first.document, "Cases of measles rose. Gout was rare. 12")
    assert (statuses(), joined.draw) == ([(1, "finished"), (1, "in_progress")], 0.1)
    assert quotes() == ["measles", "Gout", "Gout"]
    take_back(first.document)
    assert statuses() == [(1, "finished"), (2, "finished"), (2, "finished")]
    assert gold() == [("Gout", GOUT)]


def test_a_settled_dispute_stays_settled_when_its_votes_move(corpus, expert, teammate, curator):
    (passage,) = make_passages(corpus, "He had scarlet fcver.")
    curator.memberships.update(takes_passages=False)
    annotate(expert, passage, "fcver", FEVER, typo="fever")
    read(expert, passage)
    read(teammate, passage, {"scarlet fcver": MEASLES})
    settle(curator, passage, "fcver", like=expert)

    new = correct(passage, "But he had scarlet fever.")
    assert (new.standing, new.disputes.get().state, gold()) == ("gold", "settled", [("fever", FEVER)])
    assert GoldMention.objects.get().typo == ""

    # Twice more, while the readings are open again.
    new = correct(correct(new, "Later he had scarlet fever."), "Much later he had scarlet fever.")
    assert new.standing == "waiting"
    for reader in (expert, teammate):
        read(reader, new)
    assert (new.disputes.get().state, gold()) == ("settled", [("fever", FEVER)])


def test_a_decision_without_a_place_withholds_gold_and_comes_back(corpus, expert, teammate, curator):
    (passage,) = make_passages(corpus, "He had gout gout badly.")
    curator.memberships.update(takes_passages=False)
    theirs = annotate(expert, passage, "gout", GOUT)
    read(expert, passage)
    read(teammate, passage)
    settle(curator, passage, "gout", like=expert)

    new = correct(passage, "He had gout badly.")
    assert (new.standing, statuses()) == ("waiting", [(1, "in_progress")] * 2)
    assert list(UnplacedWork.objects.waiting().values_list("kind", "user")) == [
        ("annotation", expert.pk),
        ("decision", curator.pk),
    ]
    assert not Decision.objects.exists()

    take_back(passage.document)
    assert (Passage.objects.get().disputes.get().state, gold()) == ("settled", [("gout", GOUT)])
    assert Annotation.objects.get().pk == theirs.pk and not UnplacedWork.objects.exists()


def test_a_mention_that_a_curator_added_follows_its_words_or_withholds_gold(corpus, expert, teammate, lead):
    (passage,) = make_passages(corpus, "He had gont and a fever.")
    for reader in (expert, teammate):
        read(reader, passage)
    seen = votes_for_curator(lead, passage).passage_token
    actions.edit_gold(lead, passage, seen, [LinkedSpan(7, 11, "gont", (GOUT,), "gout")])
    new = correct(passage, "But he had gout and a fever.")
    assert gold() == [("gout", GOUT)]
    assert (correct(new, "But he had a fever.").standing, unplaced()) == ("waiting", ["gout"])


def test_a_curator_whose_reading_is_reopened_has_seen_the_others_labels(corpus, expert, curator):
    (passage,) = make_passages(corpus, "He had gout.")
    for reader in (expert, curator):
        read(reader, passage, {"gout": GOUT})
    correct(passage, "He had gout and mumps.")
    assert dict(Reading.objects.values_list("user", "saw_others")) == {expert.pk: False, curator.pk: True}


def test_work_on_a_dropped_paragraph_is_kept_and_leaves_its_neighbour_alone(corpus, expert, curator):
    first, second = make_passages(corpus, "Cases of measles rose.", "Gout was rare in the town.")
    run = suggest(second, {"Gout": GOUT})
    read(expert, first, {"measles": MEASLES})
    note = annotate(expert, second, "Gout", GOUT, comment="Is it?")
    Annotation.objects.filter(pk=note.pk).update(suggestion=run.suggestions.get())
    Reply.objects.create(annotation=note, comment="Is it?", curator=curator, text="Yes.")
    read(expert, second)

    assert replace(first.document, first.text) == [first]
    assert (quotes(), unplaced(), statuses()) == (["measles"], ["Gout"], [(1, "finished")])
    assert corpus.last_given_number() == 2

    take_back(first.document)
    assert (quotes(), unplaced(), statuses()) == (["measles", "Gout"], [], [(1, "finished"), (2, "finished")])
    assert Reply.objects.get().annotation.suggestion.run == run
    assert Passage.objects.get(pk=second.pk).number == 2


def test_unplaced_work_follows_later_corrections_and_can_be_placed_with_its_history(corpus, expert, curator):
    (passage,) = make_passages(corpus, "He had measles.")
    note = change(annotate(expert, passage, "measles", MEASLES), comment="Sure?", flag="historical")
    Reply.objects.create(annotation=note, comment="Sure?", curator=curator, text="Yes.")
    new = correct(correct(passage, "He had morbilli."), "She had morbilli.")
    work = UnplacedWork.objects.waiting().get(passage=new)

    placed = actions.place_again(expert, work, new, 8, 16)

    assert (placed.pk, placed.comment, placed.flag, placed.replies.count()) == (note.pk, "Sure?", "historical", 1)
    assert [each.state["text"] for each in placed.history.all()] == ["measles", "measles", "morbilli"]
    assert (quotes(), unplaced()) == (["morbilli"], [])
    with pytest.raises(InputError, match="has its place already"):
        actions.place_again(expert, work, new, 8, 16)


def test_taking_back_restores_typos_and_carries_later_work_back(corpus, expert, teammate):
    (passage,) = make_passages(corpus, "He had gont, and then measles.")
    annotate(expert, passage, "gont", GOUT, typo="gout")
    read(expert, passage, {"measles": MEASLES})
    new = correct(passage, "Then he had gout, and then mumps.")
    actions.dismiss_unplaced(UnplacedWork.objects.waiting().get())
    read(teammate, new, {"gout": GOUT, "mumps": MUMPS})

    undoing = take_back(passage.document)

    assert Passage.objects.values_list("pk", "text").get() == (passage.pk, passage.text)
    assert (quotes(), unplaced()) == (["gont", "gont", "measles"], ["mumps"])
    assert Annotation.objects.get(user=expert, concept=GOUT).typo == "gout"
    assert statuses() == [(1, "finished"), (1, "in_progress")]

    actions.take_back_correction(None, undoing)
    assert (quotes(), unplaced()) == (["gout", "gout", "mumps"], ["measles"])


def test_corrections_are_taken_back_latest_first_and_once(corpus):
    first, second = make_passages(corpus, "He had gont.", "She had rnumps.")
    one = actions.correct_passage(None, first, "He had gout.")
    correct(second, "She had mumps.")
    two = actions.correct_passage(None, Passage.objects.get(number=1), "He had the gout.")
    with pytest.raises(InputError, match="later changes back first"):
        actions.take_back_correction(None, one)
    actions.take_back_correction(None, two)
    actions.take_back_correction(None, one)
    with pytest.raises(InputError, match="taken back already"):
        actions.take_back_correction(None, one)
    rows = Passage.objects.order_by("line").values_list("text", "offset")
    assert list(rows) == [("He had gont.", 0), ("She had mumps.", 13)]


def test_a_write_to_a_passage_that_was_just_corrected_is_refused(corpus, expert):
    (passage,) = make_passages(corpus, "He had gont.")
    correct(passage, "He had gout.")
    for write in (lambda: annotate(expert, passage, "gont", GOUT), lambda: correct(passage, "He had ague.")):
        with pytest.raises(InputError, match="corrected or removed"):
            write()
    assert not suggest(passage, {"gont": GOUT}).coverage.exists()


def test_a_correction_that_fails_half_way_changes_nothing(corpus, expert, monkeypatch):
    (passage,) = make_passages(corpus, "He had gont.")
    read(expert, passage, {"gont": GOUT})
    monkeypatch.setattr(moving_work.WorkMover, "_save_unplaced", lambda self: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        replace(passage.document, "Preface.", "He had gout.")
    assert (Passage.objects.get().pk, quotes()) == (passage.pk, ["gont"])


def test_it_has_been_decided_for_every_model_what_a_correction_does_to_it():
    """Rows with offsets must be aligned, and those that are unique to a passage must be merged or copied."""
    treated = {*moving_work.ALIGNED, *moving_work.WORKED_OUT_AGAIN, *moving_work.COPIED_TO_EVERY_PART}

    def others(model):
        return {key.model.__name__ for key in foreign_keys_to(model) if key.model not in treated}

    assert others(Passage) == {"RemovedWork", "ReplacedPassage", "UnplacedWork"}  # which go to its successor
    assert others(Annotation) == {"Reply", "Revision"}  # which are kept with one that is unplaced
    assert others(Reading) == {"ContinuedReading"}  # which is copied to every reading that comes of it
    assert others(Decision) | others(Rejection) | others(Suggestion) == set()
    assert others(DroppedCandidate) | others(ReviewedLine) == set()
