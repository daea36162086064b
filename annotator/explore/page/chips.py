"""What a search holds, as chips: its queries with their totals, and whatever narrows it."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from annotator.counting.finding import Finder
from annotator.counting.groups import group_label, grouping_label
from annotator.counting.parameters import added_beside, behind
from annotator.counting.records import Counts, Query, Row, Search


class QueryChip(NamedTuple):
    query: Query
    total: Row
    without: Search
    alone: Search  # whose lines are its hits


class Narrowing(NamedTuple):
    label: str
    without: Search


def query_chips(counts: Counts, finder: Finder) -> list[QueryChip]:
    search, chips = counts.search, []
    for position, query in enumerate(search.queries):
        total = counts.series[position].total
        if search.by_name:  # a passage may hold several of the names, so their series don't add up
            found = finder.passages(query)
            total = replace(total, hits=found.total, passages=len(found))
        others = search.queries[:position] + search.queries[position + 1 :]
        without = replace(search, queries=others, by_name=False) if others else _afresh(search)
        chips.append(QueryChip(query, total, without, behind(search, query)))
    return chips


def narrowings(counts: Counts) -> list[Narrowing]:
    return [*_of_selection(counts.search), *_of_hits(counts)]


def _afresh(search: Search) -> Search:
    return Search(replace(search.selection, since=None, until=None, facets={}), ())


def _of_selection(search: Search) -> Iterator[Narrowing]:
    selection = search.selection
    if selection.since:
        yield Narrowing(f"From {selection.since}", replace(search, selection=replace(selection, since=None)))
    if selection.until:
        yield Narrowing(f"Up to {selection.until}", replace(search, selection=replace(selection, until=None)))
    for by, groups in selection.facets.items():
        for group in groups:
            facets = {**selection.facets, by: tuple(other for other in groups if other != group)}
            wider = replace(selection, facets={key: kept for key, kept in facets.items() if kept})
            yield Narrowing(f"{grouping_label(by)}: {group_label(by, group)}", replace(search, selection=wider))


def _of_hits(counts: Counts) -> Iterator[Narrowing]:
    search, printed = counts.search, counts.printed_names
    first, added = search.queries[0], added_beside(search)
    if first.name:
        queries = tuple(replace(query, name="") for query in search.queries)
        yield Narrowing(f"Name: {printed.get(first.name, first.name)}", replace(search, queries=queries))
    if first.without_names:
        names = ", ".join(printed.get(name, name) for name in sorted(first.without_names))
        queries = tuple(replace(query, without_names=frozenset()) for query in search.queries)
        yield Narrowing(f"Names other than {names}", replace(search, queries=queries))
    for position, other in enumerate(added):
        kept = added[:position] + added[position + 1 :]
        queries = tuple(replace(query, beside=query.beside[: -len(added)] + kept) for query in search.queries)
        yield Narrowing(f"With {other.title}", replace(search, queries=queries))
