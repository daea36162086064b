"""The one scorer, for `benchmark` and `metrics`: the three figures of the paper's section 6.1.

A prediction is right when its span equals a gold span and its concept is that span's. Beyond that:

- Several acceptable concepts: any one of them is right. Concepts are compared after `canonical`.
- Broader: scored like any other mention, so only the concept that the expert chose is right.
- Unsure: the mention counts neither way, nor does a prediction that has its span, or that overlaps only such mentions.
  A file's optional mention is read as unsure, and text that a file leaves unlabelled is one unsure mention.
- No suitable concept: nothing is missed by leaving the span alone; linking it to a concept is a false positive.
- The historical subset holds the flagged gold mentions. Its false positives are the wrong predictions that overlap
  one of them, and the predictions that the linker itself flagged where there is no gold mention.
- A figure with nothing to divide by is None, never 0 or 1.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Literal

from linking.spans import LinkedSpan, Prediction
from ontology.grouping import group_by_key

OutcomeKind = Literal["right", "wrong_concept", "wrong_span", "spurious", "missed", "ignored"]


@dataclass(frozen=True, slots=True)
class Outcome:
    """What became of one prediction, or of one gold mention whose exact span nothing predicted.

    So a prediction that only overlaps a gold mention gives two: "wrong_span" for it, and "missed" for the mention.
    """

    kind: OutcomeKind
    gold: LinkedSpan | None
    predicted: Prediction | None

    @property
    def historical(self) -> bool:
        span = self.gold or self.predicted
        return span is not None and span.historical

    @property
    def is_error(self) -> bool:
        return self.kind not in ("right", "ignored")


@dataclass(frozen=True, slots=True)
class Counts:
    gold: int = 0
    predicted: int = 0
    spans_right: int = 0
    links_right: int = 0

    @property
    def ner_f1(self) -> float | None:
        return ratio(2 * self.spans_right, self.gold + self.predicted)

    @property
    def disambiguation_accuracy(self) -> float | None:
        return ratio(self.links_right, self.spans_right)

    @property
    def full_f1(self) -> float | None:
        return ratio(2 * self.links_right, self.gold + self.predicted)

    @property
    def precision(self) -> float | None:
        return ratio(self.links_right, self.predicted)

    @property
    def recall(self) -> float | None:
        return ratio(self.links_right, self.gold)


@dataclass(frozen=True, slots=True)
class ConfidenceBin:
    """The predictions whose confidence is from `low` up to `high`."""

    low: float
    high: float
    count: int
    right: int
    confidence: float  # their mean

    @property
    def accuracy(self) -> float:
        return self.right / self.count


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def is_required(mention: LinkedSpan) -> bool:
    """Whether a linker that leaves this gold mention alone has missed it."""
    return bool(mention.concepts) and not mention.unsure


def count_outcomes(outcomes: Iterable[Outcome], historical_only: bool = False) -> Counts:
    kinds = [outcome.kind for outcome in outcomes if not historical_only or outcome.historical]
    links_right = kinds.count("right")
    spans_right = links_right + kinds.count("wrong_concept")
    gold = spans_right + kinds.count("missed")
    predicted = spans_right + kinds.count("wrong_span") + kinds.count("spurious")
    return Counts(gold, predicted, spans_right, links_right)


def match_predictions(
    gold: Iterable[LinkedSpan], predicted: Iterable[Prediction], canonical: Callable[[str], str]
) -> list[Outcome]:
    """Pair one passage's predictions with its gold mentions, each at most once, whatever their order."""
    mentions = sorted(gold, key=lambda span: (span.start, span.end, len(span.concepts), span.concepts))
    predictions = sorted(predicted, key=lambda span: (span.start, span.end, -span.confidence, span.concept))
    unpaired: defaultdict[tuple[int, int], list[LinkedSpan]] = defaultdict(list)
    for mention in filter(is_required, mentions):
        unpaired[mention.offsets].append(mention)

    outcomes, not_right = [], []
    for prediction in predictions:
        same_span, concept = unpaired[prediction.offsets], canonical(prediction.concept)
        for index, mention in enumerate(same_span):
            if concept in map(canonical, mention.concepts):
                outcomes.append(Outcome("right", same_span.pop(index), prediction))
                break
        else:
            not_right.append(prediction)
    for prediction in not_right:
        if same_span := unpaired[prediction.offsets]:
            outcomes.append(Outcome("wrong_concept", same_span.pop(0), prediction))
        else:
            outcomes.append(_unpaired_outcome(prediction, mentions))
    for missed in unpaired.values():
        outcomes += [Outcome("missed", mention, None) for mention in missed]
    return sorted(outcomes, key=_offsets)


def confidences(outcomes: Iterable[Outcome]) -> list[tuple[float, bool]]:
    """Each scored prediction's confidence, and whether it was right."""
    return [
        (outcome.predicted.confidence, outcome.kind == "right")
        for outcome in outcomes
        if outcome.predicted and outcome.kind != "ignored"
    ]


def bin_bounds(confidence: float) -> tuple[float, float]:
    """Bins lie around the tenths, so that one is "near 0.9"."""
    tenth = int(round(confidence * 10, 6) + 0.5)
    return max(0.0, (2 * tenth - 1) / 20), min(1.0, (2 * tenth + 1) / 20)


def calibration(outcomes: Iterable[Outcome]) -> list[ConfidenceBin]:
    """The scored predictions, grouped by their confidence. No bin is empty."""
    groups = group_by_key((bin_bounds(confidence), (confidence, right)) for confidence, right in confidences(outcomes))
    return [
        ConfidenceBin(
            low,
            high,
            count=len(group),
            right=sum(right for _, right in group),
            confidence=sum(confidence for confidence, _ in group) / len(group),
        )
        for (low, high), group in sorted(groups.items())
    ]


def _unpaired_outcome(prediction: Prediction, mentions: list[LinkedSpan]) -> Outcome:
    overlapping = [span for span in mentions if span.start < prediction.end and prediction.start < span.end]
    for mention in overlapping:
        if mention.unsure and mention.offsets == prediction.offsets:
            return Outcome("ignored", mention, prediction)
    if required := list(filter(is_required, overlapping)):
        return Outcome("wrong_span", max(required, key=lambda mention: mention.historical), prediction)
    for mention in overlapping:
        if mention.unsure or not prediction.concept:
            return Outcome("ignored", mention, prediction)
    return Outcome("spurious", overlapping[0] if overlapping else None, prediction)


def _offsets(outcome: Outcome) -> tuple[int, int]:
    span = outcome.predicted or outcome.gold
    return span.offsets if span else (0, 0)
