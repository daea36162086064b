"""The rules that a process remembers are those that the database holds."""

from annotator.annotating import actions
from annotator.checking.rules_in_force import rules_in_force
from tests.reviewing import decide_name

LUNG, MEASLES = "DOID:2957", "DOID:8622"


def keys(corpus):
    return [rule.key for rule in rules_in_force(corpus)]


def test_they_follow_each_decision_withdrawal_and_restoring(corpus):
    assert keys(corpus) == []
    first = decide_name(None, corpus, "phthisis", LUNG)
    other = decide_name(None, corpus, "measles", MEASLES)
    assert keys(corpus) == [first.key, other.key]
    second = decide_name(None, corpus, "phthisis", LUNG, None)
    assert keys(corpus) == [other.key, second.key]
    actions.withdraw_term_decision(None, second)
    assert keys(corpus) == [first.key, other.key]
    actions.restore_term_decision(None, second)
    actions.withdraw_term_decision(None, other)
    assert keys(corpus) == [second.key]


def test_they_are_not_read_again_while_nothing_changes(corpus, django_assert_num_queries):
    decision = decide_name(None, corpus, "phthisis", LUNG)
    keys(corpus)
    with django_assert_num_queries(1):
        assert keys(corpus) == [decision.key]
