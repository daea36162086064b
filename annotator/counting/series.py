"""Counting a search: a series for each query, with a row for each group."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from annotator.counting.finding import Finder, Tally
from annotator.counting.groups import group_label, in_order
from annotator.counting.names import split_by_name
from annotator.counting.records import UNKNOWN, Counts, Extent, Measure, Query, Row, Search, Series
from annotator.counting.samples.correcting import with_corrections
from ontology.errors import InputError

MOST_SERIES = 6  # that a chart can tell apart


def count(search: Search, finder: Finder | None = None) -> Counts:
    """Raises `InputError`, of which `BeingPrepared` is one."""
    finder = finder or Finder(search.selection)
    check(search)
    for by in (search.by, *search.selection.facets):
        if finder.groups.details.key_of(by) != by:
            raise InputError(f"“{by}” is not the key of a detail of this corpus.")
    queries = search.queries
    if search.by_name and queries:
        query = queries[0]
        queries = split_by_name(query, finder.names(query), finder.names_by_group(query, "year"), search.shown_names)
    counts = Counts(search, series_of(finder, queries, search.by), printed_names=_printed_names(finder, search))
    if search.by == "document":
        counts = replace(counts, document_years=finder.groups.details.years_by_name())
    if any(query.needs_links for query in queries):
        counts = replace(counts, runs=finder.indexes.runs(), is_complete=finder.links.is_complete)
    return with_corrections(counts, finder)


def check(search: Search) -> None:
    """Raises `InputError` if its choices make no sense together."""
    if search.by_name and len(search.queries) > 1:
        raise InputError("Names are shown for one disease, category or word at a time. Take the others away first.")
    if reason := _why_senseless(search, search.measure):
        raise InputError(f"{reason} Choose another measure.")


def measures_for(search: Search) -> list[Measure]:
    """Those that make sense for it."""
    return [measure for measure in Measure if not _why_senseless(search, measure)]


def series_of(finder: Finder, queries: Sequence[Query], by: str) -> list[Series]:
    extents = [finder.extents(query, by) for query in queries]
    tallies = [finder.tally(query, by) for query in queries]
    groups = in_order(by, set().union(*extents, *tallies)) if by else [UNKNOWN]
    series = []
    for query, tally, extent in zip(queries, tallies, extents, strict=True):
        rows = rows_of(by, groups, tally, extent)
        tier = finder.selection.tier_of(query)
        series.append(Series(query, tier, rows, total_of(rows), undated=finder.undated(query)))
    return series


def rows_of(by: str, groups: Sequence[str], tallies: Mapping[str, Tally], extents: Mapping[str, Extent]) -> list[Row]:
    no_hits, no_text = Tally(), Extent()
    return [
        Row(group, group_label(by, group), *tallies.get(group, no_hits), extents.get(group, no_text))
        for group in groups
    ]


def total_of(rows: Sequence[Row]) -> Row:
    hits, passages = sum(row.hits for row in rows), sum(row.passages for row in rows)
    return Row(UNKNOWN, group_label("", UNKNOWN), hits, passages, Extent.total([row.extent for row in rows]))


def _why_senseless(search: Search, measure: Measure) -> str:
    queries = search.queries
    if measure == Measure.SHARE_OF_MENTIONS and (worded := [query for query in queries if query.phrases]):
        return f"A share of all disease mentions is for diseases alone, and {worded[0].title} counts words in the text."
    if measure == Measure.SHARE_OF_SERIES and len(queries) == 1 and not search.by_name:
        return "A share of the series needs two or more of them, or the names within one."
    if measure == Measure.SHARE_OF_SERIES and len({query.needs_links for query in queries}) > 1:
        return "Words are counted in all of the text and diseases only where it is linked, so they make no whole."
    return ""


def _printed_names(finder: Finder, search: Search) -> dict[str, str]:
    printed = {}
    for query in search.queries:
        if wanted := {query.name, *query.without_names} - {""}:
            names = finder.names(replace(query, name="", without_names=frozenset()))
            printed.update({each.name: each.printed for each in names if each.name in wanted})
    return printed
