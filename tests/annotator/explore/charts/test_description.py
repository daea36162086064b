from itertools import pairwise

import pytest

from annotator.counting.records import Measure, Tier
from annotator.explore.charts.axes import value_axis
from annotator.explore.charts.description import describe
from annotator.explore.charts.measures import number
from tests.annotator.explore.charts.invented import counts, one, series

PLENTY = (10, 10_000)


def test_years_stand_as_far_apart_as_they_are():
    first, second, third = describe(one(dict.fromkeys((1885, 1921, 1925), PLENTY))).places
    assert (second - first) / (third - second) == pytest.approx(36 / 4)


@pytest.mark.parametrize(("by", "step"), [("year", 1), ("decade", 10)])
def test_a_line_bridges_neither_a_year_with_no_text_nor_one_with_none_counted(by, step):
    groups = {1800 + step * index: PLENTY for index in (0, 1, 2, 4, 5, 6, 7)} | {1800 + step * 5: (0, 0), "": PLENTY}
    chart = describe(one(groups, by))
    joined = [[chart.places.index(x) for x, _ in line.positions] for line in chart.lines_of(0)]
    assert joined == [[0, 1, 2], [5, 6]]
    assert chart.series[0].points[4] is None
    assert chart.notes == [f"A {by} with no counted text is a gap, not a zero."]


def test_a_real_zero_is_a_point_on_an_axis_that_starts_at_zero():
    chart = describe(one({1885: (0, 10_000), 1886: (95, 10_000)}))
    assert [point.value for point in chart.series[0].points] == [0, 95]
    assert (chart.values.ticks[0], chart.values.ticks[-1], chart.notes) == ((0, "0"), (1, "100"), [])


def test_a_stray_year_is_cut_off_and_leaves_the_others_most_of_the_axis():
    chart = describe(one(dict.fromkeys((1066, 1885, 1931), PLENTY)))
    assert chart.places[0] < chart.time.cuts[0] < chart.places[1] < 0.25
    assert chart.time.ticks(0.1)[0].label == "1066"
    assert "The time axis is cut (//) where over 150 years have no text." in chart.notes


@pytest.mark.parametrize("years", [[1929], [1, 9999], range(1820, 1940), range(1, 9999, 200), [1066, 1921, 1922]])
def test_any_years_have_labels_that_keep_apart_and_places_within_the_axis(years):
    chart = describe(one(dict.fromkeys([*years, ""], PLENTY)))
    ticks = chart.time.ticks(0.15)
    assert ticks
    assert all(after.position - before.position > 0.149 for before, after in pairwise(ticks))
    assert all(before < after for before, after in pairwise([0, *chart.places, 1]))
    (_, dated_end), (undated_start, _) = chart.time.parts
    assert chart.places[-2] < dated_end < undated_start < chart.places[-1]


def test_text_that_is_all_undated_has_a_point_and_no_years():
    chart = describe(one({"": PLENTY}))
    assert (chart.places, chart.time.ticks(0.1), chart.notes) == ([0.5], [], [])


@pytest.mark.parametrize("nothing", [counts(), one({}), one({1885: (0, 0)}), one({}, "journal")])
def test_there_is_no_chart_of_no_text(nothing):
    assert describe(nothing) is None


def test_a_point_on_little_text_is_thin_and_the_line_to_it_faint():
    chart = describe(one({1924: PLENTY, 1925: PLENTY, 1926: (1, 670)}))
    assert [point.is_thin for point in chart.series[0].points] == [False, False, True]
    assert [line.is_faint for line in chart.lines_of(0)] == [False, True]
    assert chart.notes == ["Hollow markers rest on fewer than 2,000 words."]


def test_no_line_is_faint_where_every_point_is_thin():
    assert [line.is_faint for line in describe(one({1925: (2, 500), 1926: (1, 670)})).lines_of(0)] == [False]


def test_a_share_of_few_hits_is_thin_and_of_none_a_gap():
    phthisis = series("phthisis", {1885: (30, 9000), 1886: (1, 9000), 1887: (0, 9000)})
    scrofula = series("scrofula", {1885: (10, 9000), 1886: (1, 9000), 1887: (0, 9000)})
    chart = describe(counts(phthisis, scrofula, measure=Measure.SHARE_OF_SERIES))
    many, few, none = chart.series[0].points
    assert chart.in_words(many) == "75.0% (30 of 40 hits, in 9,000 words)."
    assert (many.is_thin, few.is_thin, none) == (False, True, None)


def test_series_with_different_text_name_their_tiers_and_have_a_strip_each():
    chart = describe(counts(series("gout", {1885: (1, 4000)}, tier=Tier.GOLD), series("ague", {1885: (1, 9000)})))
    assert [each.label for each in chart.series] == ["gout (gold)", "ague (text)"]
    assert chart.strips == [("gold", [4000]), ("text", [9000])]


def test_six_equal_series_differ_in_marker_dashes_and_place():
    chart = describe(counts(*(series(name, {1885: PLENTY}) for name in "abcdef")))
    assert len({each.style.marker for each in chart.series}) == len({each.style.dashes for each in chart.series}) == 6
    assert len({chart.places_of(index)[0] for index in range(6)}) == 6


def test_the_axis_holds_an_interval_which_never_goes_below_zero():
    chart = describe(one({1885: (10, 20_000, 14, -3, 190)}))
    (point,) = chart.series[0].points
    assert chart.values.top == 100
    assert chart.in_words(point) == (
        "5.0 per 10,000 words (10 hits in 20,000 words), uncorrected. "
        "Corrected: 7.0 per 10,000 words (95% interval 0 to 95.0)."
    )


def test_a_share_is_not_corrected():
    assert not describe(one({1885: (10, 20_000, 14, 9, 19)}, measure=Measure.SHARE_OF_PASSAGES)).has_corrected


def test_of_many_groups_those_with_most_hits_are_shown_with_the_unknown():
    groups = {f"j{hits}": (hits, 10_000) for hits in range(30)} | {"tiny": (1, 5), "": (0, 10_000)}
    chart = describe(one(groups, "journal"))
    assert chart.labels == [*(f"j{hits}" for hits in range(29, 9, -1)), "Not known"]
    assert chart.notes == ["Of 31 groups, the 20 with most hits are shown."]


def test_of_many_groups_those_with_no_hits_get_no_bars():
    chart = describe(one({f"j{number}": (int(number == 7), 10_000) for number in range(30)}, "journal"))
    assert (chart.labels, chart.notes) == (["j7"], ["Of 30 groups, the one with most hits is shown."])


@pytest.mark.parametrize(
    ("highest", "is_whole", "labels"),
    [
        (0, True, ["0", "1"]),
        (2, True, ["0", "1", "2"]),
        (0.003, False, ["0", "0.0005", "0.0010", "0.0015", "0.0020", "0.0025", "0.0030"]),
        (19_300, True, ["0", "5,000", "10,000", "15,000", "20,000"]),
    ],
)
def test_the_value_axis_has_round_ticks(highest, is_whole, labels):
    assert [tick.label for tick in value_axis("", highest, is_whole=is_whole).ticks] == labels


def test_only_zero_reads_zero():
    assert [number(value) for value in (0.0, 0.00042, 19.34, 20.0, 1200)] == ["0", "0.00042", "19.3", "20.0", "1,200"]
