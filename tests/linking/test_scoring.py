import pytest

from linking.scoring import Counts, Labelled, Predicted, calibration, score

GUESS = Predicted(0, 5, "A")


@pytest.mark.parametrize(
    ("gold", "counts"),
    [
        (Labelled(0, 5, ("A",)), Counts(1, 1, 1, 1)),
        (Labelled(0, 5, ("B", "A")), Counts(1, 1, 1, 1)),
        (Labelled(0, 5, ("a",)), Counts(1, 1, 1, 1)),  # a namesake
        (Labelled(0, 5, ("B",), broader=True), Counts(1, 1, 1, 0)),
        (Labelled(0, 9, ("A",)), Counts(1, 1, 0, 0)),
        (Labelled(0, 9, ("B",), optional=True), Counts()),
        (Labelled(0, 5, ("B",), unsure=True), Counts()),
        (Labelled(0, 5, ()), Counts(0, 1, 0, 0)),
    ],
)
def test_how_each_kind_of_gold_counts(gold, counts):
    assert score([gold], [GUESS], str.upper) == counts


def test_a_gold_mention_is_matched_once():
    assert score([Labelled(0, 5, ("A", "B"))], [GUESS, Predicted(0, 5, "B")], str) == Counts(1, 2, 1, 1)


def test_the_historical_subset_takes_the_errors_near_flagged_mentions_and_those_that_the_linker_flagged():
    gold = [Labelled(0, 9, ("A",), historical=True), Labelled(10, 15, ("A",))]
    guesses = [GUESS, Predicted(10, 15, "A"), Predicted(20, 25, "A", historical=True), Predicted(30, 35, "A")]
    assert score(gold, guesses, str, historical_only=True) == Counts(1, 2, 0, 0)


def test_an_undefined_figure_is_none():
    assert (Counts().full_f1, Counts(gold=1).precision, Counts(gold=1).recall) == (None, None, 0)


def test_calibration_groups_by_the_nearest_tenth():
    bins = calibration([(0.85, True), (0.94, False), (0.95, True)])
    assert [(each.low, each.count, each.accuracy) for each in bins] == [(0.85, 2, 0.5), (0.95, 1, 1)]
