"""Two readings of one passage, on plain records."""

from dataclasses import astuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotator.metrics.comparison import Hierarchy, MatchCounts, compare_readings, count_overlapping, where_both_read
from linking.scope import ScoringScope
from linking.spans import LinkedSpan
from ontology.release import build_release

PARENTS = {"X:fever": "X:disease", "X:typhus": "X:fever", "X:gout": "X:disease"}


@pytest.fixture(scope="module")
def hierarchy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ontology")
    terms = [f"[Term]\nid: {id_}\nname: {id_[2:]}\nis_a: {parent}\n" for id_, parent in PARENTS.items()]
    (folder / "x.obo").write_text(
        "\n".join(["format-version: 1.2\n", "[Term]\nid: X:disease\nname: disease\n", *terms])
    )
    return Hierarchy(ScoringScope(build_release(folder / "x.obo", folder / "releases")))


def span(start, end, *concepts, **fields):
    return LinkedSpan(start, end, concepts=concepts, **fields)


def test_a_case_worked_by_hand(hierarchy):
    first = [span(0, 5, "X:gout"), span(10, 15, "X:typhus", flag="obsolete"), span(20, 25, "X:gout"), span(30, 35)]
    second = [span(0, 5, "X:gout"), span(10, 15, "X:fever", flag="historical"), span(22, 25, "X:gout")]
    counts, aligned = compare_readings(first, second, hierarchy)
    assert list(aligned) == [(0, 5), (10, 15)]
    assert counts == MatchCounts(
        spans=7,
        distinct_spans=5,
        spans_matched=2,
        links=7,
        links_matched=1,
        concepts_matched=1,
        flags_matched=1,
        spans_overlapping=3,
        hierarchy_credit=pytest.approx(1 + 4 / 5),
        readings_alike=0,
    )


@pytest.mark.parametrize(
    ("other", "similarity"), [("X:typhus", 1), ("X:fever", 4 / 5), ("X:disease", 2 / 4), ("X:gout", 2 / 5), ("Y:1", 0)]
)
def test_similarity_is_the_share_of_two_lineages_that_is_common(hierarchy, other, similarity):
    assert hierarchy.similarity(frozenset(["X:typhus"]), frozenset([other])) == similarity


def test_two_readers_who_found_nothing_are_alike(hierarchy):
    counts, _ = compare_readings([], [], hierarchy)
    assert (counts.spans, counts.readings_alike, counts.pairs_of_readings) == (0, 1, 1)


def test_no_suitable_concept_matches_only_itself(hierarchy):
    same, _ = compare_readings([span(0, 5)], [span(0, 5)], hierarchy)
    different, _ = compare_readings([span(0, 5)], [span(0, 5, "X:gout")], hierarchy)
    assert (same.links_matched, different.spans_matched, different.hierarchy_credit) == (1, 1, 0)


def test_a_span_marked_twice_is_two_links_and_one_category(hierarchy):
    twice = [span(0, 5, "X:gout", flag="historical"), span(0, 5, "X:fever")]
    counts, _ = compare_readings(twice, [span(0, 5, "X:fever", "X:gout", flag="historical")], hierarchy)
    assert (counts.spans, counts.concepts_matched, counts.flags_matched) == (2, 1, 1)
    assert (counts.links, counts.links_matched) == (3, 0)


@pytest.mark.parametrize(
    ("first", "second", "pairs"),
    [
        pytest.param([(0, 5)], [(5, 9)], 0, id="touching"),
        pytest.param([(0, 9)], [(0, 3), (5, 9)], 1, id="each span is used once"),
        pytest.param([(0, 9), (1, 2)], [(0, 3), (8, 9)], 2, id="a long span leaves a partner for a short one"),
    ],
)
def test_as_many_overlapping_spans_are_paired_as_can_be(first, second, pairs):
    assert count_overlapping(first, second) == count_overlapping(second, first) == pairs


def test_text_that_one_reader_left_unlabelled_is_compared_for_neither():
    unlabelled, doubted = span(10, 20, unsure=True, type="Unlabelled"), span(0, 5, unsure=True)
    inside, after = span(18, 22, "X:gout"), span(20, 22, "X:gout")
    assert where_both_read([doubted, unlabelled], [inside, after]) == ([doubted], [after])


READINGS = st.lists(
    st.builds(
        lambda start, length, concept: span(start, start + length, concept),
        st.integers(0, 12),
        st.integers(1, 4),
        st.sampled_from(list(PARENTS)),
    ),
    max_size=6,
)


@given(READINGS, READINGS)
def test_comparing_is_symmetric_ignores_order_and_finds_a_reading_equal_to_itself(hierarchy, one, other):
    def counted(first, second):
        return astuple(compare_readings(first, second, hierarchy)[0])

    assert counted(other, one) == pytest.approx(counted(one, other))
    assert counted(one[::-1], other[::-1]) == pytest.approx(counted(one, other))
    same, _ = compare_readings(one, one, hierarchy)
    assert 2 * same.spans_matched == same.spans
    assert 2 * same.links_matched == 2 * same.hierarchy_credit == same.links
