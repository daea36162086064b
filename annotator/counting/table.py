"""Counts as a table with one header row, for a CSV file."""

from collections.abc import Iterator
from typing import Any

from annotator.counting.notes import notes
from annotator.counting.provenance import provenance
from annotator.counting.records import Counts, Row, Series

COLUMNS = (
    *("query", "series", "tier", "by", "group", "label"),
    *("hits", "passages", "words", "per_10k", "counted_passages", "mentions", "measure", "denominator", "value"),
    *("hidden_passages", "hidden_words", "uncovered_passages", "uncovered_words"),
)
CORRECTED_COLUMNS = (
    *("corrected_hits", "corrected_hits_low", "corrected_hits_high"),
    *("corrected_value", "corrected_value_low", "corrected_value_high"),
)
SOURCE_COLUMNS = ("corpus", "run", "release", "search", "selection", "notes")


def table(counts: Counts) -> Iterator[list[Any]]:
    """The header, and a row for each series and group. A gap has empty cells, and the notes stand in the first row.

    There is no row of totals, which a sum over a column would count twice.
    """
    is_corrected = any(row.corrected for series in counts.series for row in series.rows)
    columns = [*COLUMNS, *(CORRECTED_COLUMNS if is_corrected else ()), *SOURCE_COLUMNS]
    yield columns
    source, search, said = provenance(counts), counts.search, " ".join(notes(counts))
    for series in counts.series:
        shared = source._asdict() | {"search": source.query, "by": search.by, "measure": search.measure.value}
        query = series.query
        shared |= {"query": query.pinned_text or query.text, "series": query.title, "tier": series.tier.value}
        for row in series.rows or [series.total]:
            cells = shared | row_numbers(counts, series, row) | {"group": row.group, "label": row.label, "notes": said}
            yield [cells.get(column) for column in columns]
            said = ""


def row_numbers(counts: Counts, series: Series, row: Row) -> dict[str, float | None]:
    """By the names of their columns, which JSON has as keys."""
    extent = row.extent
    numbers = {
        "hits": row.hits,
        "passages": row.passages,
        "words": row.words,
        "per_10k": row.per_10k,
        "counted_passages": extent.counted.passages,
        "mentions": extent.counted.mentions if series.query.needs_links else None,
        "denominator": counts.denominator(series, row),
        "value": counts.value(series, row),
        "hidden_passages": extent.hidden.passages,
        "hidden_words": extent.hidden.words,
        "uncovered_passages": extent.uncovered.passages,
        "uncovered_words": extent.uncovered.words,
    }
    if row.corrected:
        hits = (row.corrected.hits, row.corrected.low, row.corrected.high)
        values = (counts.value(series, row, each) for each in hits)
        numbers.update(zip(CORRECTED_COLUMNS, (*hits, *values), strict=True))
    return numbers
