"""Agreement between experts, over the passages that both of a pair finished."""

from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterable
from itertools import count
from typing import Any, NamedTuple

from annotator.metrics.comparison import Hierarchy, MatchCounts, Offsets, compare_readings
from annotator.metrics.figures import CountsByDocument, Ratio
from annotator.metrics.kappa import AlignedSpan, kappa_and_alpha
from annotator.metrics.readings import HELP_KINDS, FinishedReading, ReadPassage, help_kind

NOTHING_MARKED = "Neither reader marked anything in the passages that they share."
NOTHING_ALIGNED = "The readers marked no span alike."
NOTHING_SHARED = {
    "unassisted": "No passage has been finished by two readers who both had no help.",
    "assisted": "No passage has been finished by two readers of whom at least one had help.",
}
AGREEMENT_RATIOS = (
    Ratio("span_f1", "spans_matched", ("spans",), NOTHING_MARKED),
    Ratio("overlap_f1", "spans_overlapping", ("spans",), NOTHING_MARKED),
    Ratio("link_f1", "links_matched", ("links",), NOTHING_MARKED),
    Ratio("hierarchy_f1", "hierarchy_credit", ("links",), NOTHING_MARKED),
    Ratio("passage_agreement", "readings_alike", ("pairs_of_readings",), ""),
    Ratio("aligned_share", "spans_matched", ("distinct_spans",), NOTHING_MARKED),
    Ratio("concept_agreement", "concepts_matched", ("spans_matched",), NOTHING_ALIGNED),
    Ratio("flag_agreement", "flags_matched", ("spans_matched",), NOTHING_ALIGNED),
)
ALWAYS_COMPARED = ("doctor", "historian")


class PairGroup(NamedTuple):
    """Some pairs of readings: all that had this help, or only those of two readers or of two kinds of expert."""

    help: str
    readers: tuple[str, ...] = ()
    expertise: tuple[str, ...] = ()


def groups_of(first: FinishedReading, second: FinishedReading) -> tuple[PairGroup, ...]:
    kind = help_kind(first, second)
    readers = first.reader, second.reader
    expertise = tuple(sorted((first.expertise, second.expertise)))
    return PairGroup(kind), PairGroup(kind, readers=readers), PairGroup(kind, expertise=expertise)


class Agreement:
    """It keeps sums for each document and a few numbers for each aligned span, and none of the `passages`."""

    def __init__(self, passages: Iterable[ReadPassage], hierarchy: Hierarchy) -> None:
        self._hierarchy = hierarchy
        self._counts: dict[PairGroup, CountsByDocument] = defaultdict(lambda: CountsByDocument(MatchCounts))
        self._aligned: dict[PairGroup, array[int]] = defaultdict(lambda: array("i"))
        self._numbers: dict[Hashable, int] = defaultdict(count().__next__)  # of readers and of concepts
        self._unit_numbers = count()
        for passage in passages:
            self._add(passage)

    def report(self, hidden_passages: int = 0) -> dict[str, Any]:
        pairs = sorted({group.readers for group in self._counts if group.readers})
        kinds = sorted({group.expertise for group in self._counts if group.expertise} - {ALWAYS_COMPARED})
        return {
            **self._by_help(),
            "hidden_passages": hidden_passages,
            "by_pair": [{"readers": list(pair), **self._by_help(readers=pair)} for pair in pairs],
            "by_expertise": [
                {"expertise": list(kind), **self._by_help(expertise=kind)} for kind in (ALWAYS_COMPARED, *kinds)
            ],
        }

    def _add(self, passage: ReadPassage) -> None:
        units: dict[Offsets, int] = defaultdict(self._unit_numbers.__next__)
        for first, second in passage.pairs():
            counts, aligned = compare_readings(first.spans, second.spans, self._hierarchy)
            readers = self._numbers[first.reader], self._numbers[second.reader]
            numbers = array("i")
            for span, ((concept, flag), (other_concept, other_flag)) in aligned.items():
                concepts = self._numbers[concept], self._numbers[other_concept]
                numbers.extend(AlignedSpan(passage.document, units[span], *readers, *concepts, flag, other_flag))
            for group in groups_of(first, second):
                self._counts[group].add(passage.document, counts, passage.pk)
                self._aligned[group] += numbers

    def _by_help(self, readers: tuple[str, ...] = (), expertise: tuple[str, ...] = ()) -> dict[str, Any]:
        unassisted, assisted = (self._figures(PairGroup(kind, readers, expertise)) for kind in HELP_KINDS)
        return {**unassisted, "assisted": assisted}

    def _figures(self, group: PairGroup) -> dict[str, Any]:
        counts, reason = self._counts[group], NOTHING_SHARED[group.help]
        if group.readers or group.expertise:
            reason = reason.replace("two readers", "two such readers" if group.expertise else "these two readers")
        return {
            "passages": counts.passages,
            **counts.figures(AGREEMENT_RATIOS, reason),
            **kappa_and_alpha(self._aligned[group], NOTHING_ALIGNED if counts else reason),
        }
