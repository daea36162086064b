"""The parts of a run's report, on plain records."""

import pytest

from annotator.metrics.readings import ReadPassage
from annotator.metrics.report import SubsetScores, calibration_bins, commonest_errors, confidence_curve
from annotator.metrics.run_scoring import ScoredPassage
from linking.scoring import match_predictions
from linking.spans import LinkedSpan, Prediction

TEXT = "Gout, chronic asthma, cough, milk"


def span(record, quote, concept, **fields):
    start = TEXT.index(quote)
    return record(start, start + len(quote), quote, (concept,), **fields)


def scored(number, gold, predicted, year=1929, help_kind="unassisted"):
    passage = ReadPassage(number, 1, number, number, year, "gold", document=number)
    return ScoredPassage(passage, help_kind, "", gold, match_predictions(gold, predicted, str))


GOLD = [
    span(LinkedSpan, "Gout", "DOID:1", flag="historical"),
    span(LinkedSpan, "chronic asthma", "DOID:2"),
    span(LinkedSpan, "cough", "SYMP:3"),
]
FIRST = scored(
    1,
    GOLD,
    [
        span(Prediction, "Gout", "DOID:1", confidence=0.92),
        span(Prediction, "asthma", "DOID:2", confidence=0.88),
        span(Prediction, "cough", "SYMP:3", confidence=0.5),
        span(Prediction, "milk", "DOID:4", confidence=0.2),
    ],
)
SECOND = scored(
    2,
    [GOLD[1], span(LinkedSpan, "milk", "DOID:4", unsure=True)],
    [span(Prediction, "asthma", "DOID:2", confidence=0.9), span(Prediction, "milk", "DOID:4", confidence=0.7)],
    year=None,
    help_kind="assisted",
)


def full_counts(figures):
    counts = figures["full_f1"]["counts"]
    return counts["gold"], counts["predicted"], counts["links_right"]


def test_each_breakdown_adds_up_to_the_whole():
    figures = SubsetScores([FIRST, SECOND]).with_breakdowns("gold")
    assert (figures["passages"], full_counts(figures)) == (2, (4, 5, 2))
    assert [full_counts(figures[kind]) for kind in ("unassisted", "assisted")] == [(3, 4, 2), (1, 1, 0)]
    assert {row["decade"]: full_counts(row) for row in figures["by_decade"]} == {
        "1920s": (3, 4, 2),
        "undated": (1, 1, 0),
    }
    assert {row["namespace"]: full_counts(row) for row in figures["by_namespace"]} == {
        "DOID": (3, 4, 1),
        "SYMP": (1, 1, 1),
    }
    assert (figures["historical"]["passages"], full_counts(figures["historical"])) == (1, (1, 1, 1))


def test_an_empty_subset_says_what_is_lacking():
    figures = SubsetScores([SECOND]).with_breakdowns("gold")
    assert "has gold made without help" in figures["unassisted"]["full_f1"]["reason"]
    assert "Nothing here is flagged" in figures["historical"]["full_f1"]["reason"]


@pytest.mark.parametrize(
    ("threshold", "precision", "recall"),
    [(0, 2 / 5, 2 / 4), (0.5, 2 / 4, 2 / 4), (0.55, 1 / 3, 1 / 4), (0.9, 1 / 2, 1 / 4), (0.95, None, 0)],
)
def test_the_curve_keeps_the_suggestions_from_each_threshold_upward(threshold, precision, recall):
    (point,) = (point for point in confidence_curve([FIRST, SECOND]) if point["threshold"] == threshold)
    assert (point["precision"]["value"], point["recall"]["value"]) == pytest.approx((precision, recall))


def test_calibration_joins_the_documents_and_leaves_out_what_is_not_scored():
    bins = calibration_bins([FIRST, SECOND])
    assert [(each["low"], each["high"], each["confidence"]) for each in bins] == [
        (0.15, 0.25, 0.2),
        (0.45, 0.55, 0.5),
        (0.85, 0.95, 0.9),
    ]
    assert [each["precision"]["value"] for each in bins] == pytest.approx([0, 1, 1 / 3])
    assert [each["precision"]["documents"] for each in bins] == [1, 1, 2]


def test_nothing_scored_gives_no_curve_bins_or_errors():
    assert confidence_curve([]) == calibration_bins([]) == commonest_errors([], str) == []


def test_the_commonest_error_comes_first_and_wrong_ends_are_one_error():
    commonest, rarer = commonest_errors([FIRST, SECOND], {"DOID:2": "asthma", "DOID:4": "milk fever"}.get)
    assert commonest == {
        "key": commonest["key"],
        "kind": "wrong_span",
        "text": "asthma",
        "suggested": [{"id": "DOID:2", "label": "asthma"}],
        "expected_text": "chronic asthma",
        "expected": [{"id": "DOID:2", "label": "asthma"}],
        "count": 2,
        "examples": [1, 2],
    }
    assert (rarer["kind"], rarer["text"], rarer["expected"], rarer["count"]) == ("spurious", "milk", [], 1)


def test_errors_that_differ_in_capitals_or_spaces_are_one_with_five_examples_at_most():
    spellings = ["Whooping cough", "whooping\ncough"] * 4
    passages = [scored(number, [LinkedSpan(0, 14, text, ("X:1",))], []) for number, text in enumerate(spellings, 1)]
    (error,) = commonest_errors(passages, str)
    assert (error["kind"], error["text"], error["suggested"]) == ("missed", "whooping cough", [])
    assert (error["count"], error["examples"]) == (8, [1, 2, 3, 4, 5])
    assert error["key"] == commonest_errors(passages[:1], str)[0]["key"]
