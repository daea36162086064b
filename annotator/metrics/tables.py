"""A table of figures, which the command prints, the page shows and a spreadsheet opens."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import Any, NamedTuple
from urllib.parse import urlencode

from annotator.metrics import glossary
from annotator.metrics.figures import ONE_DOCUMENT, Figure

Drilldown = Mapping[str, Any]  # fields of the `DrilldownQuery` that finds the passages behind a figure or a row

LINE_WIDTH = 120
MOST_ON_ONE_LINE = 2  # figures; with more in a row, intervals and counts go on lines below


class FigureCell(NamedTuple):
    name: str
    figure: Figure
    drilldown: Drilldown

    @classmethod
    def of(cls, figures: Mapping[str, Any], name: str, drilldown: Drilldown) -> "FigureCell":
        return cls(name, figures[name], drilldown)

    @property
    def text(self) -> glossary.FigureText:
        return glossary.FIGURES[self.name]

    @property
    def fraction(self) -> str:
        return glossary.fraction_text(self.name, self.figure)

    @property
    def sentence(self) -> str:
        return glossary.sentence(self.name, self.figure)

    @property
    def query(self) -> str:
        return _query_string({**self.drilldown, "figure": self.name}) if self.drilldown else ""


class FigureRow(NamedTuple):
    labels: Sequence[str | int | float]
    cells: Sequence[FigureCell] = ()
    about: str = ""
    drilldown: Drilldown = {}

    @property
    def query(self) -> str:
        return _query_string(self.drilldown)


@dataclass(frozen=True)
class FigureTable:
    """Each row has a label under each of `headings`, and then a figure under each of `columns`."""

    key: str
    title: str
    about: str
    headings: Sequence[str]
    columns: Sequence[str]
    rows: Sequence[FigureRow]

    @cached_property
    def reasons(self) -> list[str]:
        """Why figures are n/a, to be numbered from 1 below the table."""
        reasons = (cell.figure["reason"] for row in self.rows for cell in row.cells)
        return list(dict.fromkeys(filter(None, reasons)))

    @property
    def column_texts(self) -> list[glossary.FigureText]:
        """What the columns mean, where the rows don't say it."""
        if not self.rows or self.rows[0].about:
            return []
        return list(dict.fromkeys(cell.text for cell in self.rows[0].cells))

    @property
    def has_warning(self) -> bool:
        return any(cell.figure["warning"] for row in self.rows for cell in row.cells)

    def rows_with_footnotes(self) -> Iterator[tuple[FigureRow, list[tuple[FigureCell, str]]]]:
        """Each cell comes with the number or star that points to its footnote, if it has one."""
        for row in self.rows:
            yield row, [(cell, self._footnote(cell.figure)) for cell in row.cells]

    def csv_rows(self) -> Iterator[list[Any]]:
        details = ("", ": low", ": high", ": count", ": out of", ": documents", ": note")
        yield [*self.headings, *(column + detail for column in self.columns for detail in details)]
        for row in self.rows:
            yield [*row.labels, *(value for cell in row.cells for value in _csv_values(cell))]

    def text_lines(self) -> list[str]:
        if not self.rows:
            return []
        lines = ["", *text_heading(self.title, "-"), *wrap(self.about), ""]
        grid = [line for cells in self._text_cells() for line in zip_longest(*cells, fillvalue="")]
        widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
        lines += ["  ".join(map(str.ljust, line, widths)) for line in grid]
        for number, reason in enumerate(self.reasons, 1):
            lines += wrap(f"[{number}] {reason}")
        if self.has_warning:
            lines.append(f"* {ONE_DOCUMENT}")
        return lines

    def _text_cells(self) -> Iterator[list[list[str]]]:
        """Row by row, with each cell as its lines."""
        yield [[heading] for heading in self.headings] + [textwrap.wrap(column, 14) for column in self.columns]
        label_width = 44 if len(self.headings) == 1 else 26
        for row, cells in self.rows_with_footnotes():
            labels = [textwrap.wrap(str(label), label_width, break_on_hyphens=False) for label in row.labels]
            figures = [_text_values(cell, footnote) for cell, footnote in cells]
            if len(figures) <= MOST_ON_ONE_LINE:
                figures = [["  ".join(lines)] for lines in figures]
            yield labels + figures

    def _footnote(self, figure: Figure) -> str:
        if figure["reason"]:
            return str(self.reasons.index(figure["reason"]) + 1)
        return "*" if figure["warning"] else ""


def text_heading(title: str, rule: str) -> list[str]:
    return [title, rule * min(len(title), LINE_WIDTH)]


def wrap(text: str) -> list[str]:
    return textwrap.wrap(text, LINE_WIDTH)


def _query_string(drilldown: Drilldown) -> str:
    return urlencode({name: value for name, value in drilldown.items() if value != ""}, doseq=True)


def _text_values(cell: FigureCell, footnote: str) -> list[str]:
    value, interval = cell.figure["value"], cell.figure["interval"]
    if value is None or interval is None:
        return [f"n/a [{footnote}]"]
    return [f"{value:.3f}{footnote}", "({:.2f} to {:.2f})".format(*interval), cell.fraction]


def _csv_values(cell: FigureCell) -> list[Any]:
    figure = cell.figure
    value = "n/a" if figure["value"] is None else round(figure["value"], 4)
    bounds = [round(bound, 4) for bound in figure["interval"]] if figure["interval"] else ["", ""]
    note = figure["reason"] or figure["warning"] or ""
    return [value, *bounds, *glossary.fraction(cell.name, figure), figure["documents"], note]
