"""Two readings of one passage, compared. Neither is taken as the truth, so every count is symmetric."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from linking.scoring import Labelled

Position = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Mark(Labelled):
    """An annotation or a gold mention. Two name the same thing when their `meaning`, the canonical ids, is equal."""

    flag: str = "none"
    meaning: frozenset[str] = frozenset()


Similarity = Callable[[Mark, Mark], float]


class Marking:
    """What one reader marked in one passage."""

    __slots__ = ("labels", "links", "marks", "spans")

    def __init__(self, marks: Sequence[Mark]) -> None:
        self.marks = marks
        self.links = {(mark.start, mark.end, mark.meaning): mark for mark in marks}
        self.spans: dict[Position, list[Mark]] = defaultdict(list)
        for mark in marks:
            self.spans[mark.start, mark.end].append(mark)
        # κ and α need one category for a span, also where a reader gave it several concepts.
        self.labels = {
            span: (frozenset().union(*(mark.meaning for mark in here)), max(_age(mark) for mark in here))
            for span, here in self.spans.items()
        }


@dataclass(frozen=True, slots=True)
class Matches:
    """`spans` and `links` count both readers'; a match is one pair of them."""

    spans: int = 0
    distinct_spans: int = 0
    spans_matched: int = 0
    links: int = 0
    links_matched: int = 0
    concepts_matched: int = 0
    flags_matched: int = 0
    spans_overlapping: int = 0
    hierarchy_credit: float = 0
    readings_alike: int = 0
    pairs_of_readings: int = 0


def compare(first: Marking, second: Marking, similarity: Similarity) -> Matches:
    aligned = first.spans.keys() & second.spans.keys()
    same = first.links.keys() & second.links.keys()
    credit = 2.0 * len(same)
    for own, other in ((first, second), (second, first)):
        for link in own.links.keys() - same:
            credit += max((similarity(own.links[link], mark) for mark in other.spans.get(link[:2], ())), default=0)
    all_aligned = len(aligned) == min(len(first.spans), len(second.spans))
    return Matches(
        spans=len(first.spans) + len(second.spans),
        distinct_spans=len(first.spans) + len(second.spans) - len(aligned),
        spans_matched=len(aligned),
        links=len(first.links) + len(second.links),
        links_matched=len(same),
        concepts_matched=sum(first.labels[span][0] == second.labels[span][0] for span in aligned),
        flags_matched=sum(first.labels[span][1] == second.labels[span][1] for span in aligned),
        spans_overlapping=len(aligned) if all_aligned else overlapping(first.spans, second.spans),
        hierarchy_credit=credit / 2,
        readings_alike=first.links.keys() == second.links.keys(),
        pairs_of_readings=1,
    )


def overlapping(first: Collection[Position], second: Collection[Position]) -> int:
    """The most pairs of overlapping spans that can be made, each span used once.

    Pairing the span that ends first with its partner that ends first never loses a pair.
    """
    waiting = sorted((end, start, side) for side, spans in enumerate((first, second)) for start, end in spans)
    pairs = 0
    while waiting:
        end, _, side = waiting.pop(0)
        partner = next((i for i, (_, start, other) in enumerate(waiting) if other != side and start < end), None)
        if partner is not None:
            del waiting[partner]
            pairs += 1
    return pairs


def flagged_by_either(first: Marking, second: Marking) -> tuple[Marking, Marking]:
    """Both readings, cut down to the spans that one of them flagged."""
    flagged = {(mark.start, mark.end) for mark in (*first.marks, *second.marks) if mark.historical}
    one, other = ([mark for mark in marking.marks if (mark.start, mark.end) in flagged] for marking in (first, second))
    return Marking(one), Marking(other)


def _age(mark: Mark) -> int:
    return ("none", "historical", "obsolete").index(mark.flag)
