"""The experts' own agreement on a run's passages. Disputed ones count, or it would be 1."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations
from typing import Any, NamedTuple

from annotator.metrics import agreement
from annotator.metrics.campaign import HELP, FinishedReading, ReadPassage, help_given
from annotator.metrics.comparison import Marking, Matches, compare, flagged_by_either
from annotator.metrics.figures import Tally
from annotator.metrics.judging import JudgedRun

# Each figure of agreement goes by the name of the run's figure that it is the ceiling of.
NAMES = {"span_f1": "ner_f1", "concept_agreement": "disambiguation_accuracy", "link_f1": "full_f1"}
MEASURES = [
    measure._replace(name=NAMES[name]) for name in NAMES for measure in agreement.MEASURES if measure.name == name
]


class Pair(NamedTuple):
    passage: ReadPassage
    first: FinishedReading
    second: FinishedReading
    historical: bool


def pairs(judged: JudgedRun) -> Iterator[Pair]:
    """Pairs of readings, cut down to the run's namespaces; and once more, to the spans that either flagged."""
    for passage in judged.passages:
        for first, second in combinations([_within(judged, reading) for reading in passage.readings], 2):
            yield Pair(passage, first, second, historical=False)
            one, other = flagged_by_either(first.marking, second.marking)
            if one.marks or other.marks:
                yield Pair(passage, first._replace(marking=one), second._replace(marking=other), historical=True)


def ceiling(judged: JudgedRun) -> dict[str, Any]:
    tallies: dict[tuple[str, bool], Tally] = defaultdict(lambda: Tally(Matches))
    for passage, first, second, historical in pairs(judged):
        matches = compare(first.marking, second.marking, judged.concepts.similarity)
        for given in ("", help_given(first, second)):
            tallies[given, historical].add(passage.document, matches, passage.pk)

    def figures(given: str, historical: bool) -> dict[str, Any]:
        reason = agreement.NOTHING_SHARED.get(given, "No passage has been finished by two readers.")
        reason = reason.replace("No passage", "No passage of this run")
        if tallies[given, False]:
            reason = "Neither reader flagged anything historical or obsolete."
        tally = tallies[given, historical]
        return {"passages": tally.passages, **tally.figures(MEASURES, reason)}

    whole, *by_help = ({**figures(given, False), "historical": figures(given, True)} for given in ("", *HELP))
    return {**whole, **dict(zip(HELP, by_help, strict=True))}


def _within(judged: JudgedRun, reading: FinishedReading) -> FinishedReading:
    marks = judged.looked_for(reading.marking.marks)
    return reading if len(marks) == len(reading.marking.marks) else reading._replace(marking=Marking(marks))
