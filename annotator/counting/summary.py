"""Counts as the JSON of `count` and the API, and as lines for a terminal."""

from collections.abc import Iterator, Sequence
from typing import Any

from annotator.counting.details import ORDERED, grouping_label
from annotator.counting.notes import notes
from annotator.counting.provenance import provenance
from annotator.counting.records import UNKNOWN, Counts, Measure, Row, Series
from annotator.counting.table import row_numbers

GAP = "–"


def as_json(counts: Counts, typed: Sequence[str]) -> dict[str, Any]:
    """`typed` has each query as it was given."""
    search = counts.search
    given = [typed[0]] * len(counts.series) if search.by_name and typed else typed
    series = [
        {
            "query": text,
            "tier": each.tier.value,
            "kind": each.query.kind,
            "title": each.query.title,
            "name": each.query.name or None,
            "rows": [_row_as_json(counts, each, row) for row in each.rows],
            "total": _row_as_json(counts, each, each.total),
        }
        for text, each in zip(given, counts.series, strict=True)
    ]
    return {
        "series": series,
        "by": search.by or None,
        "measure": search.measure.value,
        "provenance": provenance(counts)._asdict(),
        "notes": notes(counts),
    }


def _row_as_json(counts: Counts, series: Series, row: Row) -> dict[str, Any]:
    group = None if row.group == UNKNOWN else int(row.group) if counts.search.by in ORDERED else row.group
    return {"group": group, "label": row.label, **row_numbers(counts, series, row)}


def as_lines(counts: Counts) -> Iterator[str]:
    """A table for each series, and then what was counted and what was left out."""
    for series in counts.series:
        yield f"{series.query.title} ({series.tier})"
        rows = [*series.rows, series.total] if counts.search.by else series.rows
        is_corrected = any(row.corrected for row in (series.total, *series.rows))
        cells = [_cells(counts, series, row, is_corrected) for row in rows]
        table = [list(cells[0]), *(list(each.values()) for each in cells)]
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        for label, *numbers in table:
            yield "  ".join(["", label.ljust(widths[0]), *map(str.rjust, numbers, widths[1:])])
        yield ""
    yield provenance(counts).sentence
    yield from notes(counts)


def _cells(counts: Counts, series: Series, row: Row, is_corrected: bool) -> dict[str, str]:
    """By their headings."""
    search = counts.search
    cells = {
        f"{grouping_label(search.by)} ": "".join(each if each.isprintable() else " " for each in row.label),
        "Hits": f"{row.hits:,}" if row.words else GAP,
        "Passages": f"{row.passages:,}" if row.words else GAP,
        "Words": f"{row.words:,}",
        "Per 10,000": _decimal(row.per_10k),
    }
    if search.measure not in (Measure.PER_10K, Measure.HITS):
        cells[f"% of {search.measure}"] = _decimal(counts.value(series, row))
    if is_corrected:
        corrected = GAP
        if row.corrected:
            ends = (row.corrected.hits, row.corrected.low, row.corrected.high)
            corrected = "{} ({} to {})".format(*(_decimal(counts.value(series, row, hits)) for hits in ends))
        cells[f"Corrected {'hits' if search.measure == Measure.HITS else 'rate'} (95% interval)"] = corrected
    return cells


def _decimal(value: float | None) -> str:
    """A small value keeps two digits, so that it is not taken for none."""
    if value is None:
        return GAP
    return f"{value:.2g}" if 0 < abs(value) < 1 else f"{value:,.1f}"
