"""Agreement between experts, over the passages that both of a pair finished."""

from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from itertools import chain, count
from typing import Any, NamedTuple

from annotator.metrics.campaign import HELP, Campaign, FinishedReading, ReadPassage, help_given
from annotator.metrics.chance import Aligned, coefficients
from annotator.metrics.comparison import Matches, Position, compare
from annotator.metrics.figures import Measure, Tally

NOTHING_MARKED = "Neither reader marked anything in the passages that they share."
NOTHING_ALIGNED = "The readers marked no span alike."
NOTHING_SHARED = {
    "unassisted": "No passage has been finished by two readers who both had no help.",
    "assisted": "No passage has been finished by two readers of whom at least one had help.",
}
MEASURES = (
    Measure("span_f1", "spans_matched", ("spans",), NOTHING_MARKED),
    Measure("overlap_f1", "spans_overlapping", ("spans",), NOTHING_MARKED),
    Measure("link_f1", "links_matched", ("links",), NOTHING_MARKED),
    Measure("hierarchy_f1", "hierarchy_credit", ("links",), NOTHING_MARKED),
    Measure("passage_agreement", "readings_alike", ("pairs_of_readings",), ""),
    Measure("aligned_share", "spans_matched", ("distinct_spans",), NOTHING_MARKED),
    Measure("concept_agreement", "concepts_matched", ("spans_matched",), NOTHING_ALIGNED),
    Measure("flag_agreement", "flags_matched", ("spans_matched",), NOTHING_ALIGNED),
)
ALWAYS_COMPARED = ("doctor", "historian")

Units = dict[Position, int]  # a number for each span of one passage


class Group(NamedTuple):
    """Some pairs of readings: all that had this help, or only those of two readers or of two kinds of expert."""

    help: str
    readers: tuple[str, ...] = ()
    expertise: tuple[str, ...] = ()


def groups_of(first: FinishedReading, second: FinishedReading) -> tuple[Group, ...]:
    given = help_given(first, second)
    expertise = tuple(sorted((first.expertise, second.expertise)))
    return Group(given), Group(given, readers=(first.reader, second.reader)), Group(given, expertise=expertise)


class Agreement:
    """It keeps sums for each document and a few numbers for each aligned span, and none of the `passages`."""

    def __init__(self, campaign: Campaign, passages: Iterable[ReadPassage]) -> None:
        self.hidden = campaign.hidden
        self.tallies: dict[Group, Tally] = defaultdict(lambda: Tally(Matches))
        self.aligned: dict[Group, array[int]] = defaultdict(lambda: array("i"))
        self._numbers: dict[Hashable, int] = defaultdict(count().__next__)
        next_unit = count().__next__
        for passage in passages:
            units: Units = defaultdict(next_unit)
            for first, second in passage.pairs():
                matches = compare(first.marking, second.marking, campaign.concepts.similarity)
                aligned = array("i", chain.from_iterable(self._aligned(passage, units, first, second)))
                for group in groups_of(first, second):
                    self.tallies[group].add(passage.document, matches, passage.pk)
                    self.aligned[group] += aligned

    def report(self) -> dict[str, Any]:
        pairs = sorted({group.readers for group in self.tallies} - {()})
        kinds = sorted({group.expertise for group in self.tallies} - {(), ALWAYS_COMPARED})
        return {
            **self._with_assisted(),
            "hidden_passages": self.hidden,
            "by_pair": [{"readers": list(pair), **self._with_assisted(readers=pair)} for pair in pairs],
            "by_expertise": [
                {"expertise": list(kind), **self._with_assisted(expertise=kind)} for kind in (ALWAYS_COMPARED, *kinds)
            ],
        }

    def _with_assisted(self, **narrowing: tuple[str, ...]) -> dict[str, Any]:
        unassisted, assisted = (self._figures(Group(given, **narrowing)) for given in HELP)
        return {**unassisted, "assisted": assisted}

    def _figures(self, group: Group) -> dict[str, Any]:
        tally, reason = self.tallies[group], NOTHING_SHARED[group.help]
        if group.readers or group.expertise:
            reason = reason.replace("two readers", "two such readers" if group.expertise else "these two readers")
        return {
            "passages": tally.passages,
            **tally.figures(MEASURES, reason),
            **coefficients(self.aligned[group], NOTHING_ALIGNED if tally else reason),
        }

    def _aligned(
        self, passage: ReadPassage, units: Units, first: FinishedReading, second: FinishedReading
    ) -> Iterator[Aligned]:
        number = self._numbers
        readers = number[first.reader], number[second.reader]
        for span, (concept, flag) in first.marking.labels.items():
            if other := second.marking.labels.get(span):
                concepts = number[concept], number[other[0]]
                yield Aligned(passage.document, units[span], *readers, *concepts, flag, other[1])
