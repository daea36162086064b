from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.gold.rule import GroupDecision, Vote, apply_rule
from linking.spans import LinkedSpan

A, B = LinkedSpan(0, 5, concepts=("A",)), LinkedSpan(0, 5, concepts=("B",))
LONGER, OLD = LinkedSpan(0, 9, concepts=("A",)), LinkedSpan(0, 5, concepts=("A",), flag="historical")


def decided(*spans, decisions=(), canonical=str):
    """One span, or None, for each reader."""
    votes = [Vote(reader, span) for reader, span in enumerate(spans) if span]
    (result,) = apply_rule(votes, range(len(spans)), decisions, canonical)
    return result


@pytest.mark.parametrize(
    ("spans", "kind", "state", "gold"),
    [
        ((A, A), "agreed", "", [A]),
        ((A, B), "concept", "open", None),
        ((A, LONGER), "span", "open", None),
        ((A, None), "missed", "open", None),
        ((A, OLD), "flag", "open", [OLD]),
        ((A, A, B), "concept", "outvoted", [A]),
        ((A, None, None), "missed", "outvoted", []),
        ((A, A, B, B), "concept", "open", None),
    ],
)
def test_a_majority_decides(spans, kind, state, gold):
    result = decided(*spans)
    assert (result.kind, result.state, result.gold) == (kind, state, gold)


def test_namesakes_are_no_disagreement():
    assert decided(A, B, canonical=lambda concept: "A").kind == "agreed"


def test_a_ruling_holds_until_a_vote_changes():
    both = LinkedSpan(0, 5, concepts=("A", "B"))
    decisions = [GroupDecision(0, 5, decided(A, B).group.digest, (both,))]
    assert decided(A, B, decisions=decisions).gold == (both,)
    for changed in ((A, A), (A, None), (None, None)):
        result = decided(*changed, decisions=decisions)
        assert (result.state, result.gold) == ("reopened", None)


@given(st.lists(st.sampled_from([A, B, LONGER, OLD, None]), min_size=1, max_size=5).filter(any), st.randoms())
def test_the_order_of_readers_does_not_matter(spans, chance):
    one, other = decided(*spans), decided(*chance.sample(spans, len(spans)))
    assert (one.kind, one.state, one.gold) == (other.kind, other.state, other.gold)


@pytest.mark.parametrize(
    ("typos", "expected"),
    [
        (("gout", "gout", "goût"), "gout"),
        (("goût", "gout", "goût"), "goût"),
        (("gout", ""), "gout"),
        (("x", "", ""), ""),
    ],
)
def test_the_majority_decides_a_typo(typos, expected):
    (gold,) = decided(*(replace(A, typo=typo) for typo in typos)).gold
    assert gold.typo == expected


def test_reopening_a_dispute_about_a_flag_leaves_the_gold():
    decisions = [GroupDecision(0, 5, decided(A, OLD).group.digest, (A,))]
    result = decided(OLD, OLD, decisions=decisions)
    assert (result.state, result.gold, result.is_by_curator) == ("reopened", [OLD], False)


def test_a_changed_flag_does_not_withdraw_a_settled_concept():
    group = decided(A, B).group
    decisions = [GroupDecision(0, 5, group.digest, (B,), links_digest=group.links_digest)]
    result = decided(OLD, B, decisions=decisions)
    assert (result.state, result.gold, result.is_by_curator) == ("reopened", (B,), True)
    assert decided(LONGER, B, decisions=decisions).gold is None
