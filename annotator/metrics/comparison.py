"""Two readings of one passage, compared. Neither is taken as the truth, so every count is symmetric."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from annotator.formats.annotations.kinds import UNLABELLED
from annotator.gold.rule import LinkKey, overlap
from linking.scope import ScoringScope
from linking.spans import LinkedSpan
from ontology.lexicon import FLAGS

Offsets = tuple[int, int]
SpanCategory = tuple[frozenset[str], int]  # a span's canonical concepts, and the number of its flag


@dataclass(frozen=True, slots=True)
class MatchCounts:
    """`spans` and `links` count both readers'; a match is one pair of them."""

    spans: int
    distinct_spans: int
    spans_matched: int
    links: int
    links_matched: int
    concepts_matched: int
    flags_matched: int
    spans_overlapping: int
    hierarchy_credit: float
    readings_alike: int
    pairs_of_readings: int = 1


class Hierarchy:
    """How near concepts are to each other in the ontology. Remembers its answers."""

    def __init__(self, scope: ScoringScope) -> None:
        self.scope = scope
        self._lineage = cache(self._with_ancestors)

    def similarity(self, one: frozenset[str], other: frozenset[str]) -> float:
        """The share of their lineages that two sets of canonical ids have in common (Dice): 1 for the same."""
        if one == other:
            return 1.0
        first, second = self._lineage(one), self._lineage(other)
        return 2 * len(first & second) / (len(first) + len(second))

    def _with_ancestors(self, concepts: frozenset[str]) -> frozenset[str]:
        release = self.scope.release
        if release is None:
            return concepts
        ancestors = (above for concept in self.scope.with_namesakes(concepts) for above in release.ancestors(concept))
        return concepts.union(map(self.scope.canonical, ancestors))


def compare_readings(
    first: Iterable[LinkedSpan], second: Iterable[LinkedSpan], hierarchy: Hierarchy
) -> tuple[MatchCounts, dict[Offsets, tuple[SpanCategory, SpanCategory]]]:
    """The counts, and the aligned spans: those that both readers marked, with what each made of them."""
    first_links, first_spans = _index(first, hierarchy.scope)
    second_links, second_spans = _index(second, hierarchy.scope)
    aligned = {span: (category, second_spans[span]) for span, category in first_spans.items() if span in second_spans}
    links_matched = len(first_links & second_links)
    partial_credit = _partial_credit(first_links, second_links, hierarchy)
    partial_credit += _partial_credit(second_links, first_links, hierarchy)
    spans = len(first_spans) + len(second_spans)
    all_aligned = len(aligned) == min(len(first_spans), len(second_spans))
    counts = MatchCounts(
        spans=spans,
        distinct_spans=spans - len(aligned),
        spans_matched=len(aligned),
        links=len(first_links) + len(second_links),
        links_matched=links_matched,
        concepts_matched=sum(one == other for (one, _), (other, _) in aligned.values()),
        flags_matched=sum(one == other for (_, one), (_, other) in aligned.values()),
        spans_overlapping=len(aligned) if all_aligned else count_overlapping(first_spans, second_spans),
        hierarchy_credit=links_matched + partial_credit / 2,
        readings_alike=first_links == second_links,
    )
    return counts, aligned


def distinct_links(spans: Iterable[LinkedSpan], scope: ScoringScope) -> Mapping[LinkKey, LinkedSpan]:
    """One of those that have the same offsets and the same canonical concepts."""
    return {(span.start, span.end, scope.canonical_ids(span.concepts)): span for span in spans}


def is_unlabelled(span: LinkedSpan) -> bool:
    """Whether it stands for text that the reader's file left unlabelled."""
    return span.unsure and span.type == UNLABELLED


def where_both_read(
    first: Sequence[LinkedSpan], second: Sequence[LinkedSpan]
) -> tuple[Sequence[LinkedSpan], Sequence[LinkedSpan]]:
    """Both readings, less any span that touches text which one of them left unlabelled."""
    gaps = list(filter(is_unlabelled, (*first, *second)))
    if not gaps:
        return first, second

    def is_read(span: LinkedSpan) -> bool:
        return not any(overlap(gap, span) for gap in gaps)

    return list(filter(is_read, first)), list(filter(is_read, second))


def count_overlapping(first: Collection[Offsets], second: Collection[Offsets]) -> int:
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


def _index(spans: Iterable[LinkedSpan], scope: ScoringScope) -> tuple[set[LinkKey], dict[Offsets, SpanCategory]]:
    """A reading's links, and its spans. κ and α need one category for a span, even if it was marked twice."""
    links = set()
    categories: dict[Offsets, SpanCategory] = {}
    for span in spans:
        offsets, concepts, flag = span.offsets, scope.canonical_ids(span.concepts), FLAGS.index(span.flag)
        links.add((span.start, span.end, concepts))
        if offsets in categories:
            earlier_concepts, earlier_flag = categories[offsets]
            concepts, flag = concepts | earlier_concepts, max(flag, earlier_flag)
        categories[offsets] = concepts, flag
    return links, categories


def _partial_credit(links: set[LinkKey], others: set[LinkKey], hierarchy: Hierarchy) -> float:
    """A link that the other reader lacks earns its similarity to their nearest concept on the same span."""
    credit = 0.0
    for start, end, concepts in links - others:
        same_span = (other for *offsets, other in others if offsets == [start, end])
        credit += max((hierarchy.similarity(concepts, other) for other in same_span), default=0)
    return credit
