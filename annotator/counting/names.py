"""The names within one query: which of them get a series, and the table of them all."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from annotator.counting.finding import Finder, Name
from annotator.counting.groups import group_label, in_order
from annotator.counting.notes import notes
from annotator.counting.provenance import provenance
from annotator.counting.records import Counts, Query
from annotator.counting.table import SOURCE_COLUMNS

MOST_NAMES = 5  # with a series of their own; a chart's sixth is of the others
OTHER_NAMES = "other names"
FEW_HITS = 20  # added to each year's, so that a name does not lead by being the only hit of some year
COLUMNS = (
    *("name", "tier", "by", "group", "label", "hits", "words", "per_10k", "hits_of_all_names", "share_of_names"),
    *("hidden_passages", "hidden_words", "uncovered_passages", "uncovered_words"),
)


def split_by_name(
    query: Query, names: Sequence[Name], by_year: Mapping[tuple[str, str], int], chosen: Sequence[str] = ()
) -> tuple[Query, ...]:
    """A query for each chosen name or else each leading one, and one for any others. Together they have its hits.

    `by_year` has the hits of each name and year. A chosen name that has no hits here keeps its series.
    """
    printed = {each.name: each.printed for each in names}
    shown = [name for name in chosen if query.has_name(name)] or _leading(names, by_year)
    if not shown:
        return (query,)
    queries = [replace(query, title=printed.get(name, name), name=name, without_names=frozenset()) for name in shown]
    if printed.keys() - shown:
        queries.append(replace(query, title=OTHER_NAMES, without_names=query.without_names.union(shown)))
    return tuple(queries)


def names_table(counts: Counts, finder: Finder) -> Iterator[list[Any]]:
    """For a CSV file: the header, and a row for each name in each group where it has hits.

    `counts` is of one query, and not by name. With no hits there is one row, for the notes and what was searched.
    """
    series, by = counts.series[0], counts.search.by
    rows, source = {row.group: row for row in series.rows}, provenance(counts)
    shared = source._asdict() | {"search": source.query, "by": by, "tier": series.tier.value}
    places = {each.name: (place, each.printed) for place, each in enumerate(finder.names(series.query))}
    order = {group: place for place, group in enumerate(in_order(by, rows))}
    found = finder.names_by_group(series.query, by)
    columns = [*COLUMNS, *SOURCE_COLUMNS]
    said = " ".join(notes(counts, with_corrections=False))  # no name is corrected
    yield columns
    if not found:
        yield [(shared | {"notes": said}).get(column) for column in columns]
    for name, group in sorted(found, key=lambda key: (places[key[0]], order[key[1]])):
        row, hits = rows[group], found[name, group]
        cells = shared | {
            "name": places[name][1],
            "group": group,
            "label": group_label(by, group),
            "hits": hits,
            "words": row.words,
            "per_10k": replace(row, hits=hits).per_10k,
            "hits_of_all_names": row.hits,
            "share_of_names": 100 * hits / row.hits,
            "hidden_passages": row.extent.hidden.passages,
            "hidden_words": row.extent.hidden.words,
            "uncovered_passages": row.extent.uncovered.passages,
            "uncovered_words": row.extent.uncovered.words,
            "notes": said,
        }
        yield [cells.get(column) for column in columns]
        said = ""


def _leading(names: Sequence[Name], by_year: Mapping[tuple[str, str], int]) -> list[str]:
    """Those with the largest shares, summed over the years, so that a year with much text does not choose them all."""
    totals: Counter[str] = Counter()
    for (_, year), hits in by_year.items():
        totals[year] += hits
    shares: dict[str, float] = dict.fromkeys((each.name for each in names), 0.0)
    for (name, year), hits in sorted(by_year.items()):
        shares[name] += hits / (totals[year] + FEW_HITS)
    named = [each.name for each in names if each.name]
    leading = set(sorted(named, key=lambda name: -shares[name])[:MOST_NAMES])
    return [name for name in named if name in leading]
