import threading
import uuid

import pytest
from django.core.exceptions import PermissionDenied
from django.db import connection, transaction

from annotator.annotating import actions
from annotator.checking.history import histories, reviewers_differ
from annotator.checking.records import Line
from annotator.models import Corpus, Exposure, Passage, ReviewedLine, Source, TermDecision, Verdict
from ontology.errors import InputError
from tests.builders import make_corpus, make_passages
from tests.reviewing import RIGHT, checked, decide_name, line, suggested

TUBERCULOSIS, GOUT = "DOID:399", "DOID:13189"
NAME = "phthisis"


@pytest.fixture
def passage(corpus):
    return suggested(corpus, NAME, "Of phthisis and gout.")[0]


@pytest.fixture
def decide(corpus, passage):
    return lambda user, concept=RIGHT, **more: decide_name(user, corpus, NAME, TUBERCULOSIS, concept, **more)


def concept_in(passage):
    return [concept for _, concept, _ in checked(passage)]


def is_disputed(corpus):
    return any(map(reviewers_differ, histories(corpus).values()))


def test_only_reviewers_decide_and_only_curators_settle(corpus, decide, expert, outsider):
    for user in (expert, outsider):
        with pytest.raises(PermissionDenied):
            decide(user)
    corpus.memberships.filter(user=expert).update(may_review=True)
    decision = decide(expert)
    with pytest.raises(PermissionDenied):
        actions.settle_term(expert, decision)


def test_a_key_is_stored_once_even_after_undo(passage, decide, curator):
    first = decide(curator, GOUT, key=uuid.uuid4(), lines=[line(passage, NAME)])
    actions.withdraw_term_decision(curator, first)
    assert decide(curator, GOUT, key=first.key, lines=[line(passage, NAME)], seen=[]) == first
    assert (TermDecision.objects.count(), ReviewedLine.objects.count()) == (1, 1)
    assert concept_in(passage) == [TUBERCULOSIS]


def test_a_key_is_not_taken_for_another_persons_or_another_names(decide, curator, lead):
    key = decide(curator).key
    for user, after in [(lead, ""), (curator, "and")]:
        with pytest.raises(InputError, match="Another decision has the key"):
            decide(user, key=key, after=after)


def test_undo_brings_back_the_earlier_decision_and_redo_the_later(passage, decide, curator):
    decide(curator, GOUT)
    later = decide(curator, None)
    for _ in range(2):
        actions.withdraw_term_decision(curator, later)
    assert concept_in(passage) == [GOUT]
    for _ in range(2):
        actions.restore_term_decision(curator, later)
    assert concept_in(passage) == []


def test_a_reviewer_can_neither_withdraw_anothers_decision_nor_overrule_a_curator(corpus, decide, expert, curator):
    corpus.memberships.filter(user=expert).update(may_review=True)
    own = decide(expert)
    actions.withdraw_term_decision(curator, own)
    with pytest.raises(PermissionDenied):
        actions.restore_term_decision(expert, own)
    with pytest.raises(PermissionDenied):
        actions.withdraw_term_decision(expert, decide(curator))


def test_a_late_decision_that_differs_waits_for_a_curator(corpus, passage, decide, curator, lead):
    decide(curator, GOUT)
    late = decide(lead, None, seen=[])
    assert late.is_late and is_disputed(corpus) and concept_in(passage) == [GOUT]
    actions.settle_term(curator, late)
    assert not is_disputed(corpus) and concept_in(passage) == []


def test_a_late_decision_that_agrees_is_no_conflict(corpus, decide, curator, lead):
    decide(curator, GOUT)
    assert not decide(curator, GOUT, seen=[]).is_late
    assert not decide(lead, GOUT, broader=False, seen=[]).is_late
    assert not is_disputed(corpus)


def test_what_has_no_effect_is_no_difference(corpus, decide, curator, lead):
    decide(curator, None, flags={"": "historical"}, broader=True)
    decide(lead, None)
    assert not is_disputed(corpus)


def test_a_tab_left_open_does_not_replace_ones_own_decision(decide, curator, lead):
    decide(curator, GOUT)
    decide(lead, None, seen=[])
    for user in (curator, lead):
        with pytest.raises(actions.TermConflict, match="in another window"):
            decide(user, seen=[])
    assert TermDecision.objects.count() == 2


def test_a_curator_does_not_settle_a_decision_that_they_have_not_seen(decide, curator, lead):
    first = decide(curator, GOUT)
    decide(lead, None, seen=[])
    with pytest.raises(actions.TermConflict, match="Another reviewer"):
        actions.settle_term(curator, first, seen=[first.key])
    actions.withdraw_term_decision(curator, first)
    with pytest.raises(InputError, match="no longer stands"):
        actions.settle_term(curator, first)


def test_only_settling_makes_anothers_name_undecided(passage, decide, curator, lead):
    decide(curator, GOUT)
    with pytest.raises(InputError, match="only a curator"):
        decide(lead, verdict=Verdict.OPEN)
    decide(lead, verdict=Verdict.OPEN, settles=True)
    assert checked(passage) == [(NAME, TUBERCULOSIS, "suggested")]


def test_a_flag_can_be_changed_on_a_concept_that_the_release_has_lost(decide, curator):
    TermDecision.objects.filter(pk=decide(curator).pk).update(concept="DOID:0", label="lost", release="earlier")
    changed = decide(curator, "DOID:0", flags={"": "obsolete"})
    assert (changed.label, changed.release) == ("lost", "earlier")


def test_a_concept_must_be_in_a_namespace_that_the_corpus_annotates(corpus, decide, curator):
    corpus.namespaces = ["DOID"]
    with pytest.raises(InputError, match="annotated with DOID alone"):
        decide(curator, "SYMP:0000002")


def test_a_line_that_is_sent_twice_is_stored_once_and_recorded_as_help(passage, decide, curator):
    decision = decide(curator, lines=[line(passage, NAME), line(passage, NAME, is_exception=True)])
    assert [each.is_exception for each in decision.lines.all()] == [True]
    assert Exposure.objects.filter(user=curator, passage=passage).exists()


def test_lines_that_review_does_not_show_are_not_stored(corpus, passage, decide, curator):
    (unassisted,) = make_passages(corpus, "In phthisis and gout.")
    (foreign,) = make_passages(make_corpus("Other"), "In phthisis and gout.")
    (other_part,) = make_passages(corpus, "In phthisis too.")
    Passage.objects.update(draw=0.9)
    Passage.objects.filter(pk=unassisted.pk).update(draw=0.1)
    corpus.unassisted_share = 0.5
    corpus.save()
    decide(curator, lines=[line(foreign, NAME, is_exception=True)])
    for stray in (line(unassisted, NAME), line(other_part, NAME), line(passage, "gout")):
        decide(curator, after="and", lines=[stray])
        with pytest.raises(InputError, match="A line that you unticked"):
            decide(curator, after="and", lines=[stray._replace(is_exception=True)])
    assert not ReviewedLine.objects.exists() and not Exposure.objects.exists()


def test_a_lines_quote_is_checked(passage, decide, curator):
    with pytest.raises(InputError, match="does not read"):
        decide(curator, lines=[Line(passage.pk, 0, 8, NAME)])


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"comment": "a\0"}, "comment holds a character"),
        ({"comment": "a" * 20_001}, "up to 20,000"),
        ({"flags": {"\ud800": "none"}}, "name holds a character"),
        ({"flags": {"": "old"}}, "A flag is one of"),
        ({"concept": "DOID:\0"}, "concept holds a character"),
        ({"concept": "DOID:0"}, "no concept"),
        ({"after": "a" * 150 + " " + "b" * 150}, "up to 200"),
        ({"after": "one two three four"}, "up to 3 words"),
        ({"words_after": 1}, "only the neighbours"),
        ({"words_before": -1}, "at least one of its words"),
        ({"verdict": "maybe"}, "no known kind"),
        ({"source": Source.ADDED}, "no known kind"),
        ({"lines": [Line(2**63, 0, 8, NAME)]}, "names no passage"),
        ({"lines": [Line(1, 0, 8, NAME)] * 5001}, "up to 5,000 lines"),
    ],
)
def test_a_faulty_decision_is_refused_with_its_cause(decide, curator, wrong, message):
    with pytest.raises(InputError, match=message):
        decide(curator, **wrong)
    assert not TermDecision.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_a_decision_does_not_need_the_row_that_the_queue_locks(corpus, decide, curator):
    """SQLite has no row locks, so there it only shows that the row is free afterwards."""
    locked = []

    def lock_as_the_queue_does():
        with transaction.atomic():
            locked.append(Corpus.objects.select_for_update(no_key=True, nowait=True).get(pk=corpus.pk))
        connection.close()

    thread = threading.Thread(target=lock_as_the_queue_does)
    with transaction.atomic():
        decide(curator)
        thread.start()
        if connection.vendor == "postgresql":
            thread.join()
    thread.join()
    assert locked == [corpus]
