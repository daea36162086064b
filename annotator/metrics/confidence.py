"""What a run's confidence is worth: precision and recall above each threshold τ, and calibration."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from annotator.metrics.figures import Measure, Tally
from annotator.metrics.judging import Judgement
from linking.scoring import Counts, Outcome, calibration, count_outcomes

THRESHOLDS = [step / 20 for step in range(21)]
CURVE = (
    Measure("precision", "links_right", ("predicted",), "The run suggested nothing with this confidence."),
    Measure("recall", "links_right", ("gold",), "The experts linked nothing here."),
)


def curve(judgements: Sequence[Judgement]) -> list[dict[str, Any]]:
    tallies = {threshold: Tally(Counts) for threshold in THRESHOLDS}
    for document, outcomes in _by_document(judgements).items():
        gold, guesses = count_outcomes(outcomes).gold, _guesses(outcomes)
        for threshold, kept in tallies.items():
            above = [right for confidence, right in guesses if confidence >= threshold]
            kept.add(document, Counts(gold=gold, predicted=len(above), links_right=sum(above)))
    return [{"threshold": threshold, **kept.figures(CURVE)} for threshold, kept in tallies.items() if kept]


def bins(judgements: Sequence[Judgement]) -> list[dict[str, Any]]:
    tallies: dict[float, Tally] = defaultdict(lambda: Tally(Counts))
    guesses = []
    for document, outcomes in _by_document(judgements).items():
        guesses += outcomes
        for group in calibration(outcomes):
            tallies[group.low].add(document, Counts(predicted=group.count, links_right=group.right))
    return [
        {
            "low": group.low,
            "high": group.high,
            "confidence": round(group.confidence, 6),
            **tallies[group.low].figures(CURVE[:1]),
        }
        for group in calibration(guesses)
    ]


def _by_document(judgements: Sequence[Judgement]) -> dict[int, list[Outcome]]:
    outcomes: dict[int, list[Outcome]] = defaultdict(list)
    for judgement in judgements:
        outcomes[judgement.passage.document] += judgement.outcomes
    return outcomes


def _guesses(outcomes: Sequence[Outcome]) -> list[tuple[float, bool]]:
    return [(o.predicted.confidence, o.kind == "right") for o in outcomes if o.predicted and o.kind != "ignored"]
