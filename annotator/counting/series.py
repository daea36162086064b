"""Counting a search: a series for each query, with a row for each group."""

from collections import Counter
from functools import reduce

from annotator.counting.finding import Finder
from annotator.counting.records import Counts, Extent, Query, Row, Search, Series

MOST_SERIES = 6  # that a chart can tell apart


def count(search: Search, finder: Finder | None = None) -> Counts:
    """Raises `InputError`, of which `BeingPrepared` is one."""
    finder = finder or Finder(search.selection)
    runs = finder.links.runs() if any(query.needs_links for query in search.queries) else []
    return Counts(search, [_series(finder, query, search.by) for query in search.queries], tuple(runs))


def _series(finder: Finder, query: Query, by: str) -> Series:
    hits: Counter[str] = Counter()
    passages: Counter[str] = Counter()
    for each in finder.passages(query):
        group = finder.groups.group_of(by, each.passage, each.document)
        hits[group] += each.hits
        passages[group] += 1
    extents = finder.extents(query, by)
    rows = [
        Row(group, finder.groups.label(by, group), hits[group], passages[group], extents[group])
        for group in finder.groups.in_order(by, extents)
    ]
    total = Row("", "All", hits.total(), passages.total(), reduce(Extent.plus, extents.values(), Extent()))
    return Series(query, finder.selection.tier_of(query), rows, total)
