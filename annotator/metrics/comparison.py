"""Two readings of one passage, compared. Neither is taken as the truth, so every count is symmetric."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from annotator.formats.annotations.kinds import UNLABELLED
from linking.spans import LinkedSpan

Position = tuple[int, int]
AGES = {"none": 0, "historical": 1, "obsolete": 2}


@dataclass(frozen=True, slots=True)
class Mark(LinkedSpan):
    """An annotation or a gold mention. Two name the same thing when their `meaning`, the canonical ids, is equal."""

    meaning: frozenset[str] = frozenset()


Similarity = Callable[[Mark, Mark], float]


class Marking:
    """What one reader marked in one passage, and the stretches that their file left `unlabelled`."""

    __slots__ = ("labels", "links", "marks", "unlabelled")

    def __init__(self, marks: Sequence[Mark]) -> None:
        self.marks = marks
        self.unlabelled = [mark for mark in marks if mark.type == UNLABELLED and mark.unsure]
        self.links = {(mark.start, mark.end, mark.meaning): mark for mark in marks}
        # κ and α need one category for a span, also where a reader gave it several concepts.
        self.labels: dict[Position, tuple[frozenset[str], int]] = {}
        for mark in marks:
            span, meaning, age = (mark.start, mark.end), mark.meaning, AGES[mark.flag]
            if other := self.labels.get(span):
                meaning, age = meaning | other[0], max(age, other[1])
            self.labels[span] = meaning, age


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


def where_both_read(first: Marking, second: Marking) -> tuple[Marking, Marking]:
    """Both readings, less any mark that touches text which one of them left unlabelled."""
    gaps = first.unlabelled + second.unlabelled
    if not gaps:
        return first, second

    def is_read(mark: Mark) -> bool:
        return not any(gap.start < mark.end and mark.start < gap.end for gap in gaps)

    return Marking(list(filter(is_read, first.marks))), Marking(list(filter(is_read, second.marks)))


def compare(first: Marking, second: Marking, similarity: Similarity) -> Matches:
    aligned = first.labels.keys() & second.labels.keys()
    same = first.links.keys() & second.links.keys()
    credit = 2.0 * len(same)
    for own, other in ((first, second), (second, first)):
        for link in own.links.keys() - same:
            rivals = (mark for key, mark in other.links.items() if key[:2] == link[:2])
            credit += max((similarity(own.links[link], mark) for mark in rivals), default=0)
    all_aligned = len(aligned) == min(len(first.labels), len(second.labels))
    return Matches(
        spans=len(first.labels) + len(second.labels),
        distinct_spans=len(first.labels) + len(second.labels) - len(aligned),
        spans_matched=len(aligned),
        links=len(first.links) + len(second.links),
        links_matched=len(same),
        concepts_matched=sum(first.labels[span][0] == second.labels[span][0] for span in aligned),
        flags_matched=sum(first.labels[span][1] == second.labels[span][1] for span in aligned),
        spans_overlapping=len(aligned) if all_aligned else overlapping(first.labels, second.labels),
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
