"""Every name of a query in each year or other group, as a table in which the chart's names are chosen."""

from collections import Counter
from dataclasses import replace
from typing import Any, NamedTuple

from annotator.counting.finding import Finder, Name
from annotator.counting.groups import group_label, in_order
from annotator.counting.names import MOST_NAMES, split_by_name
from annotator.counting.parameters import behind
from annotator.counting.records import Search, with_year, year_order
from annotator.explore.page.addresses import address_of
from annotator.explore.page.numbers import Cell

# What a reader can look through. The CSV has the rest.
MOST_ROWS = 200
MOST_COLUMNS = 20


class NameRow(NamedTuple):
    name: Name
    is_shown: bool
    cells: list[Cell]  # for each column, and last for all the text


def names_in_groups(finder: Finder, search: Search) -> dict[str, Any]:
    """The context of the table, for the first query. Too many years become decades."""
    query, by = search.queries[0], search.by
    names, by_year = finder.names(query), finder.names_by_group(query, "year")
    split = split_by_name(query, names, by_year, search.shown_names)
    shown = {each.name: each.title for each in split if each.name}
    if by == "year" and len({year for _, year in by_year}) > MOST_COLUMNS:
        by = "decade"
    found = finder.names_by_group(query, by)
    totals = Counter({group: tally.hits for group, tally in finder.tally(query, by).items()})
    groups = in_order(by, [group for group, _ in totals.most_common(MOST_COLUMNS)])
    years = finder.groups.details.years_by_name() if by == "document" else {}
    groups.sort(key=lambda group: year_order(years.get(group)))
    extents, grouped = finder.extents(query, by), replace(search, by=by)

    def cell(name: str, group: str | None, hits: int) -> Cell:
        if not hits:
            return Cell("0")
        return Cell(f"{hits:,}", address_of(behind(grouped, replace(query, name=name), group)) + "#lines")

    def row(each: Name) -> NameRow:
        cells = [cell(each.name, group, found[each.name, group]) for group in groups]
        return NameRow(each, each.name in shown, [*cells, cell(each.name, None, each.hits)])

    named = [each for each in names if each.name]
    listed = [each for place, each in enumerate(named) if place < MOST_ROWS or each.name in shown]
    absent = shown.keys() - {each.name for each in named}
    return {
        "rows": [row(each) for each in [*listed, *(Name(name, shown[name], 0) for name in sorted(absent))]],
        "columns": [with_year(group_label(by, group), years.get(group)) for group in groups],
        "totals": [*(totals[group] for group in groups), totals.total()],
        "words": [
            *(extents[group].counted.words for group in groups),
            sum(each.counted.words for each in extents.values()),
        ],
        "is_cut": len(listed) < len(named) or len(groups) < len(totals),
        "most_names": MOST_NAMES,
        "afresh": replace(search, shown_names=()),
    }
