from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.gold.rule import GroupDecision, Vote, apply_rule, merged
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


def test_a_decision_holds_until_a_vote_changes():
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


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        (("none", "none", "historical"), "none"),
        (("none", "historical"), "historical"),
        (("historical", "obsolete"), "historical"),
        (("none", "obsolete"), "obsolete"),
        (("none", "none", "historical", "obsolete"), "historical"),
        (("historical", "obsolete", "obsolete"), "obsolete"),
    ],
)
def test_half_the_readers_flag_a_term_and_a_tie_goes_to_the_weaker_claim(flags, expected):
    assert merged([replace(A, flag=flag) for flag in flags]).flag == expected


@pytest.mark.parametrize(
    ("mark", "setters", "readers", "holds"),
    [
        ("broader", 1, 3, False),
        ("broader", 1, 2, True),
        ("unsure", 1, 2, False),
        ("unsure", 2, 3, True),
        ("unsure", 1, 1, True),
    ],
)
def test_a_mark_needs_half_the_readers_but_doubt_needs_more(mark, setters, readers, holds):
    spans = [replace(A, **{mark: reader < setters}) for reader in range(readers)]
    assert merged(spans).marks == merged(spans[::-1]).marks == ((mark,) if holds else ())


def test_of_two_ids_that_are_no_disagreement_gold_has_the_commoner_with_its_label():
    disease, symptom = replace(A, label="disease", release="old"), replace(B, label="symptom", release="new")
    assert decided(disease, symptom, symptom, canonical=lambda concept: "A").gold == [symptom]


def test_those_who_were_outvoted_have_no_say_on_flags_and_marks():
    dissent = replace(B, flag="obsolete", broader=True, typo="gout")
    assert decided(A, A, dissent).gold == [A]


def test_spans_that_overlap_in_a_chain_are_one_group_and_spans_that_touch_are_not():
    spans = [LinkedSpan(start, end, concepts=("A",)) for start, end in [(0, 5), (4, 9), (8, 12), (12, 15)]]
    results = apply_rule([Vote(0, span) for span in spans], [0], [], str)
    assert [(result.group.start, result.group.end) for result in results] == [(0, 12), (12, 15)]
    assert [span for result in results for span in result.gold] == spans


def test_backers_are_the_readers_with_the_same_words_and_a_concept_in_common():
    group = decided(A, B, LONGER, LinkedSpan(0, 5), None).group
    counts = [group.backers(replace(A, concepts=concepts), str) for concepts in [("A",), ("A", "B"), ("C",), ()]]
    assert counts == [1, 2, 0, 1]


def test_the_digest_that_stored_decisions_hold_never_changes():
    marked = LinkedSpan(0, 9, "any words", ("A", "B"), "any label", flag="obsolete", broader=True, typo="goût")
    group = decided(marked, replace(A, unsure=True)).group
    assert group.digest == "5176209a545eb9cff7351b889ffc45510ceb35a69b0136efb9aa12d340b79996"
    assert group.links_digest == "594c4f85196de3b1c9d95af75efd23a512a3f39b8ead2c17a8f519574e18052d"
