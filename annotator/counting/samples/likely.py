"""Passages without a hit in which one may well have been missed."""

from annotator.counting.finding import Finder
from annotator.counting.records import Query


def likely_misses(finder: Finder, query: Query, passages: set[int]) -> set[int]:
    """Among these passages. The choice bears on how narrow the interval is, and never on whether it holds."""
    dropped = finder.selection.corpus.passages.filter(dropped_candidates__concept__in=query.concepts)
    return passages.intersection(dropped.values_list("pk", flat=True))
