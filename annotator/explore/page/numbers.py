"""The chart's numbers as a table, with what each is divided by."""

from typing import Any, NamedTuple

from django.core.paginator import Paginator

from annotator.counting.groups import ORDERED, grouping_label
from annotator.counting.parameters import behind
from annotator.counting.records import Counts, Measure, Row, Series
from annotator.explore.charts.measures import CORRECTABLE, WORDINGS, number
from annotator.explore.page.addresses import address_of

ROWS_A_PAGE = 100


class Cell(NamedTuple):
    text: str
    address: str = ""  # of the lines behind it


class TableRow(NamedTuple):
    label: str
    cells: list[Cell]


def numbers_table(counts: Counts, page_number: str | None) -> dict[str, Any]:
    """The context of one page of rows. The total is of all pages."""
    table = _Table(counts)
    order = counts.in_reading_order
    if len(order) > ROWS_A_PAGE and counts.search.by not in ORDERED:  # or the first pages might be all zeros
        order = sorted(order, key=lambda index: not any(series.rows[index].hits for series in counts.series))
    page = Paginator(order, ROWS_A_PAGE).get_page(page_number)
    return {
        "grouping": grouping_label(counts.search.by),
        "shared_denominator": table.denominator if table.has_one_denominator else "",
        "columns": [(series.query.title, table.headings(series)) for series in counts.series],
        "rows": [table.row([series.rows[position] for series in counts.series]) for position in page],
        "total": table.row([series.total for series in counts.series]),
        "table_page": page,
    }


class _Table:
    def __init__(self, counts: Counts) -> None:
        self._counts, self._measure = counts, counts.search.measure
        self._wording = WORDINGS[self._measure]
        self.denominator = f"{self._wording.denominator.capitalize()}s"
        if self._measure == Measure.SHARE_OF_SERIES:
            self.denominator = "Hits of all series"
        # Words alone are counted in all of the text, and links in less.
        self.has_one_denominator = len({series.tier for series in counts.series}) == 1

    def headings(self, series: Series) -> list[str]:
        headings = [] if self.has_one_denominator else [self.denominator]
        headings.append("Hits")
        if self._measure == Measure.SHARE_OF_PASSAGES:
            headings.append("Passages with a hit")
        if self._measure != Measure.HITS:
            headings.append("Per 10,000" if self._measure == Measure.PER_10K else "Share")
        if self._is_corrected(series):
            headings.append("Corrected (95% interval)")
        return headings

    def row(self, rows: list[Row]) -> TableRow:
        """From each series' row for one group."""
        pairs = list(zip(self._counts.series, rows, strict=True))
        cells = [self._denominator(*pairs[0])] if self.has_one_denominator else []
        for series, row in pairs:
            cells += self._cells(series, row)
        return TableRow(self._counts.dated_label(rows[0]), cells)

    def _cells(self, series: Series, row: Row) -> list[Cell]:
        cells = [] if self.has_one_denominator else [self._denominator(series, row)]
        if not row.words:
            return cells + [Cell("–")] * (len(self.headings(series)) - len(cells))
        group = None if row is series.total else row.group
        address = address_of(behind(self._counts.search, series.query, group)) + "#lines" if row.hits else ""
        cells.append(Cell(f"{row.hits:,}", address))
        if self._measure == Measure.SHARE_OF_PASSAGES:
            cells.append(Cell(f"{row.passages:,}", address))
        if self._measure != Measure.HITS:
            cells.append(Cell(self._value(series, row), address))
        if self._is_corrected(series):
            cells.append(Cell(self._corrected(series, row)))
        return cells

    def _denominator(self, series: Series, row: Row) -> Cell:
        return Cell(f"{self._counts.denominator(series, row):,}")

    def _value(self, series: Series, row: Row, hits: float | None = None) -> str:
        value = self._counts.value(series, row, hits)
        return "–" if value is None else number(value) + self._wording.unit

    def _is_corrected(self, series: Series) -> bool:
        return self._measure in CORRECTABLE and any(row.corrected for row in (series.total, *series.rows))

    def _corrected(self, series: Series, row: Row) -> str:
        if not (estimate := row.corrected):
            return "–"
        middle, low, high = (self._value(series, row, hits) for hits in (estimate.hits, estimate.low, estimate.high))
        return f"{middle} ({low} to {high})"
