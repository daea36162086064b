import pytest

from annotator.annotating import actions
from annotator.checking.history import differing_lines, disputed, histories, reviewers_differ
from annotator.models import Verdict
from tests.builders import suggest
from tests.reviewing import RIGHT, checked, decide_name, line, suggested

TUBERCULOSIS, GOUT = "DOID:399", "DOID:13189"
NAME = "consumption"


@pytest.fixture
def milk(corpus):
    return suggested(corpus, NAME, "The consumption of milk.")[0]


@pytest.fixture
def decide(corpus, milk):
    def decide(user, concept=RIGHT, ticked=None, instead="", **more):
        """`ticked` is None if the line was not before them."""
        lines = [] if ticked is None else [line(milk, NAME, is_exception=not ticked, concept=instead)]
        return decide_name(user, corpus, NAME, TUBERCULOSIS, concept, lines=lines, **more)

    return decide


def history_of(corpus):
    (history,) = histories(corpus).values()
    return history


def test_an_exception_outlives_a_change_of_flag(milk, decide, curator):
    decide(curator, ticked=False)
    decide(curator, flags={"": "historical"})
    assert checked(milk) == []


def test_an_exception_outlives_the_agreement_of_one_who_did_not_see_it(corpus, milk, decide, curator, lead):
    decide(curator, ticked=False)
    decide(lead)
    assert checked(milk) == []
    assert not reviewers_differ(history_of(corpus))


def test_an_exception_holds_under_a_narrower_part(milk, decide, curator):
    decide(curator, ticked=False)
    decide(curator, after="of")
    assert checked(milk) == []


@pytest.mark.parametrize(("concept", "links"), [(RIGHT, []), (None, [(NAME, TUBERCULOSIS, "seen")])])
def test_an_exception_means_the_same_after_a_later_run(corpus, milk, decide, curator, concept, links):
    decide(curator, concept, ticked=False)
    suggest(milk, {NAME: GOUT})
    assert checked(milk) == links
    decide_name(curator, corpus, NAME, GOUT)
    assert checked(milk) == links


def test_an_exception_may_be_another_concept(milk, decide, curator):
    decide(curator, ticked=False, instead=GOUT)
    assert checked(milk) == [(NAME, GOUT, "seen")]


def test_an_exception_to_a_part_follows_the_whole_name(milk, decide, curator):
    decide(curator, GOUT)
    decide(curator, None, ticked=False, after="of")
    assert checked(milk) == [(NAME, GOUT, "rule")]


def test_an_exception_to_a_longer_span_keeps_its_words(milk, decide, curator):
    decide(curator, ticked=False, after="of", words_after=1)
    assert checked(milk) == [(NAME, TUBERCULOSIS, "seen")]


def test_ticking_a_line_again_ends_its_exception_for_good(milk, decide, curator):
    decide(curator, ticked=False)
    decide(curator, ticked=True)
    assert checked(milk) == [(NAME, TUBERCULOSIS, "seen")]
    decide(curator, GOUT)
    assert checked(milk) == [(NAME, GOUT, "rule")]


def test_an_exception_goes_and_returns_with_its_decision(milk, decide, curator):
    decide(curator)
    second = decide(curator, ticked=False)
    actions.withdraw_term_decision(curator, second)
    assert checked(milk) == [(NAME, TUBERCULOSIS, "rule")]
    actions.restore_term_decision(curator, second)
    assert checked(milk) == []


def test_making_a_name_undecided_ends_its_exceptions(milk, decide, curator):
    decide(curator, ticked=False)
    decide(curator, verdict=Verdict.OPEN)
    assert checked(milk) == [(NAME, TUBERCULOSIS, "suggested")]
    decide(curator)
    assert checked(milk) == [(NAME, TUBERCULOSIS, "rule")]


def test_a_line_is_seen_only_while_its_link_is_the_one_that_was_seen(milk, decide, curator, lead):
    decide(curator, ticked=True)
    decide(lead, flags={"": "historical"})
    assert checked(milk) == [(NAME, TUBERCULOSIS, "seen")]
    decide(lead, GOUT)
    assert checked(milk) == [(NAME, GOUT, "rule")]


@pytest.mark.parametrize(("winner", "links"), [(0, []), (1, [(NAME, TUBERCULOSIS, "seen")])])
def test_a_curator_settles_a_difference_on_one_line(corpus, milk, decide, curator, lead, winner, links):
    decisions = [decide(curator, ticked=False), decide(lead, ticked=True)]
    assert disputed(histories(corpus)) == set(histories(corpus))
    (place,) = differing_lines(history_of(corpus))
    assert [(each.decision.user, each.is_exception) for each in place] == [(curator, True), (lead, False)]
    actions.settle_term(lead, decisions[winner], seen=[decision.key for decision in decisions])
    assert checked(milk) == links
    assert not reviewers_differ(history_of(corpus))


def test_settling_keeps_the_exceptions_of_the_chosen_decision_alone(milk, decide, curator, lead):
    first = decide(curator, ticked=False)
    decide(lead, GOUT)
    settled = actions.settle_term(lead, first)
    assert checked(milk) == []
    actions.settle_term(lead, settled)
    assert checked(milk) == []
    actions.settle_term(lead, decide(lead, GOUT))
    assert checked(milk) == [(NAME, GOUT, "rule")]


def test_a_late_tick_does_not_end_an_exception_that_it_did_not_know(corpus, milk, decide, curator, lead):
    decide(curator, ticked=False)
    decide(curator, flags={})
    assert decide(lead, ticked=True, seen=[]).is_late
    assert checked(milk) == []
    assert reviewers_differ(history_of(corpus))


def test_a_tab_left_open_does_not_end_ones_own_exception(milk, decide, curator):
    decide(curator, ticked=False)
    with pytest.raises(actions.TermConflict):
        decide(curator, ticked=True, seen=[])
    assert checked(milk) == []


def test_the_exceptions_of_a_late_decision_wait_with_it(milk, decide, curator, lead):
    decide(curator, GOUT)
    decide(lead, ticked=False, seen=[])
    assert checked(milk) == [(NAME, GOUT, "rule")]
