"""The scorer's rules, one by one."""

from itertools import permutations

import pytest

from linking.scope import ScoringScope
from linking.scoring import Counts, Outcome, calibration, count_outcomes, match_predictions
from linking.spans import LinkedSpan, Prediction

GOUT, BRONCHITIS, BRONCHITIS_SYMPTOM, COUGH = "DOID:13189", "DOID:6132", "SYMP:0000324", "SYMP:0000614"


def gold(start, end, *concepts, **fields):
    return LinkedSpan(start, end, concepts=concepts, **fields)


def predicted(start, end, *concepts, **fields):
    return Prediction(start, end, concepts=concepts, **fields)


def score(mentions, predictions, canonical):
    return count_outcomes(match_predictions(mentions, predictions, canonical))


def kinds(mentions, predictions):
    return [outcome.kind for outcome in match_predictions(mentions, predictions, str.upper)]


@pytest.mark.parametrize(
    ("mention", "outcomes", "counts"),
    [
        pytest.param(gold(0, 5, "A"), ["right"], Counts(1, 1, 1, 1), id="the same"),
        pytest.param(gold(0, 5, "B", "A"), ["right"], Counts(1, 1, 1, 1), id="one of several concepts"),
        pytest.param(gold(0, 5, "a"), ["right"], Counts(1, 1, 1, 1), id="the same canonical concept"),
        pytest.param(gold(0, 5, "B"), ["wrong_concept"], Counts(1, 1, 1, 0), id="another concept"),
        pytest.param(gold(0, 5, "B", broader=True), ["wrong_concept"], Counts(1, 1, 1, 0), id="broader"),
        pytest.param(gold(0, 9, "A"), ["wrong_span", "missed"], Counts(1, 1, 0, 0), id="overlapping"),
        pytest.param(gold(5, 9, "A"), ["spurious", "missed"], Counts(1, 1, 0, 0), id="only touching"),
        pytest.param(gold(0, 5, "A", unsure=True), ["ignored"], Counts(), id="unsure and the same"),
        pytest.param(gold(0, 5, "B", unsure=True), ["ignored"], Counts(), id="unsure with another concept"),
        pytest.param(gold(0, 9, "B", unsure=True), ["ignored"], Counts(), id="unsure and overlapping"),
        pytest.param(gold(6, 9, "B", unsure=True), ["spurious"], Counts(0, 1, 0, 0), id="unsure elsewhere"),
        pytest.param(gold(0, 5), ["spurious"], Counts(0, 1, 0, 0), id="no suitable concept"),
    ],
)
def test_how_a_prediction_counts_against_each_kind_of_gold(mention, outcomes, counts):
    assert kinds([mention], [predicted(0, 5, "A")]) == outcomes
    assert score([mention], [predicted(0, 5, "A")], str.upper) == counts


@pytest.mark.parametrize("predictions", [[], [predicted(0, 5)]], ids=["left alone", "marked without a concept"])
def test_no_suitable_concept_is_not_missed(predictions):
    assert score([gold(0, 5)], predictions, str) == Counts()


def test_a_prediction_without_a_concept_finds_the_span_of_a_linked_mention():
    assert kinds([gold(0, 5, "A")], [predicted(0, 5)]) == ["wrong_concept"]


def test_an_unsure_mention_excuses_its_own_span_but_no_other_that_overlaps_a_sure_one():
    mentions = [gold(0, 9, "A", unsure=True), gold(4, 9, "B")]
    assert kinds(mentions, [predicted(0, 9, "C")]) == ["ignored", "missed"]
    assert kinds(mentions, [predicted(2, 9, "C")]) == ["wrong_span", "missed"]


def test_a_gold_mention_is_matched_once():
    assert score([gold(0, 5, "A", "B")], [predicted(0, 5, "A"), predicted(0, 5, "B")], str) == Counts(1, 2, 1, 1)


def test_the_right_prediction_takes_the_mention_from_a_more_confident_wrong_one():
    predictions = [predicted(0, 5, "B", confidence=0.9), predicted(0, 5, "A", confidence=0.1)]
    assert kinds([gold(0, 5, "A")], predictions) == ["right", "wrong_span"]


def test_the_order_of_mentions_and_predictions_changes_nothing():
    for mentions in permutations([gold(0, 5, "A", "B"), gold(0, 5, "A")]):
        for predictions in permutations([predicted(0, 5, "A"), predicted(0, 5, "B")]):
            assert score(mentions, predictions, str) == Counts(2, 2, 2, 2)


def test_the_historical_subset_takes_the_errors_near_flagged_mentions_and_those_that_the_linker_flagged():
    mentions = [gold(0, 9, "A", flag="obsolete"), gold(10, 15, "A")]
    predictions = [
        predicted(0, 5, "A"),
        predicted(10, 15, "A", flag="historical"),
        predicted(20, 25, "A", flag="historical"),
        predicted(30, 35, "A"),
    ]
    outcomes = match_predictions(mentions, predictions, str)
    assert count_outcomes(outcomes, historical_only=True) == Counts(1, 2, 0, 0)


def test_the_figures_follow_from_the_counts():
    counts = Counts(gold=6, predicted=4, spans_right=3, links_right=2)
    assert (counts.ner_f1, counts.disambiguation_accuracy, counts.full_f1) == (6 / 10, 2 / 3, 4 / 10)
    assert (counts.precision, counts.recall) == (2 / 4, 2 / 6)


def test_an_undefined_figure_is_none():
    assert (Counts().full_f1, Counts(gold=1).precision, Counts(gold=1).recall) == (None, None, 0)


def test_calibration_groups_the_scored_predictions_by_the_nearest_tenth():
    cases = [("right", 0.85), ("spurious", 0.94), ("ignored", 0.9), ("right", 0.95), ("wrong_span", 0.04)]
    outcomes = [Outcome(kind, None, predicted(0, 5, "A", confidence=confidence)) for kind, confidence in cases]
    bins = calibration([*outcomes, Outcome("missed", gold(0, 5, "A"), None)])
    assert [(each.low, each.high, each.count, each.accuracy) for each in bins] == [
        (0, 0.05, 1, 0),
        (0.85, 0.95, 2, 0.5),
        (0.95, 1, 1, 1),
    ]
    assert bins[1].confidence == pytest.approx(0.895)


@pytest.mark.parametrize(
    ("labels", "concept", "outcomes"),
    [
        pytest.param([gold(0, 5, BRONCHITIS_SYMPTOM)], BRONCHITIS, ["right"], id="the symptom of the same name"),
        pytest.param([gold(0, 5, COUGH)], GOUT, ["spurious"], id="a label in another namespace is no mention"),
        pytest.param([gold(0, 5, GOUT)], COUGH, ["missed"], id="a prediction in another namespace is dropped"),
        pytest.param([gold(0, 5, "MESH:D1")], GOUT, ["ignored"], id="an unknown id of another vocabulary"),
        pytest.param([gold(0, 5, "DOID:0")], GOUT, ["wrong_concept"], id="an unknown id of this vocabulary"),
        pytest.param([gold(0, 5, "MESH:D1", type="Chemical")], GOUT, ["spurious"], id="a chemical is no mention"),
        pytest.param([gold(0, 5, "CHEBI:1")], GOUT, ["spurious"], id="a chemical without a type"),
        pytest.param([gold(0, 5, GOUT, type="Gene")], GOUT, ["right"], id="a known concept, whatever its type"),
        pytest.param([gold(0, 5, GOUT), gold(0, 5, GOUT)], GOUT, ["right"], id="a repeated label"),
    ],
)
def test_what_is_scored_for_a_linker_that_looked_for_diseases(starter_release, labels, concept, outcomes):
    found = ScoringScope(starter_release).outcomes(labels, [predicted(0, 5, concept)], ["DOID"])
    assert [outcome.kind for outcome in found] == outcomes


def test_another_systems_link_to_a_labelled_chemical_is_not_scored(starter_release):
    labels = [gold(0, 5, "MESH:D1", type="Chemical")]
    predictions = [predicted(0, 5, "MESH:D1"), predicted(6, 9, "MESH:D1")]
    found = ScoringScope(starter_release).outcomes(labels, predictions, [])
    assert [(outcome.kind, outcome.predicted.start) for outcome in found] == [("spurious", 6)]
