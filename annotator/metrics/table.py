"""A table of figures, which the command prints, the page shows and a spreadsheet opens."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import urlencode

from annotator.metrics import wording
from annotator.metrics.figures import Figure
from annotator.metrics.wording import Wording

Behind = Mapping[str, Any]  # fields of `evidence.Query`, which finds the passages behind a figure or a row


def query_string(behind: Behind) -> str:
    return urlencode({name: value for name, value in behind.items() if value != ""}, doseq=True)


class Cell(NamedTuple):
    name: str
    figure: Figure
    behind: Behind

    @classmethod
    def of(cls, figures: Mapping[str, Any], name: str, behind: Behind) -> "Cell":
        return cls(name, figures[name], behind)

    @property
    def wording(self) -> Wording:
        return wording.FIGURES[self.name]

    @property
    def counted(self) -> str:
        return wording.counted(self.name, self.figure)

    @property
    def sentence(self) -> str:
        return wording.sentence(self.name, self.figure)

    @property
    def query(self) -> str:
        return query_string({**self.behind, "figure": self.name}) if self.behind else ""


class Row(NamedTuple):
    labels: Sequence[str | int | float]
    cells: Sequence[Cell] = ()
    about: str = ""
    behind: Behind = {}

    @property
    def query(self) -> str:
        return query_string(self.behind)


@dataclass(frozen=True)
class Table:
    """Each row has a label under each of `headings`, and then a figure under each of `columns`."""

    key: str
    title: str
    about: str
    headings: Sequence[str]
    columns: Sequence[str]
    rows: Sequence[Row]

    @cached_property
    def reasons(self) -> list[str]:
        """Why figures are n/a, to be numbered from 1 below the table."""
        return list(dict.fromkeys(reason for row in self.rows for c in row.cells if (reason := c.figure["reason"])))

    @property
    def glossary(self) -> list[Wording]:
        """What the columns mean, where the rows don't say it."""
        return list(dict.fromkeys(cell.wording for row in self.rows[:1] for cell in row.cells if not row.about))

    @property
    def has_warning(self) -> bool:
        return any(cell.figure["warning"] for row in self.rows for cell in row.cells)

    def mark(self, cell: Cell) -> str:
        """What points from a cell to its note."""
        reason = cell.figure["reason"]
        return str(self.reasons.index(reason) + 1) if reason else "*" if cell.figure["warning"] else ""

    def marked_rows(self) -> Iterator[tuple[Row, list[tuple[Cell, str]]]]:
        return ((row, [(cell, self.mark(cell)) for cell in row.cells]) for row in self.rows)

    def csv_rows(self) -> Iterator[list[Any]]:
        details = ("", ": low", ": high", ": count", ": out of", ": documents", ": note")
        yield [*self.headings, *(column + detail for column in self.columns for detail in details)]
        for row in self.rows:
            yield [*row.labels, *(value for cell in row.cells for value in _spread(cell))]


def _spread(cell: Cell) -> list[Any]:
    figure = cell.figure
    value = "n/a" if figure["value"] is None else round(figure["value"], 4)
    bounds = [round(bound, 4) for bound in figure["interval"]] if figure["interval"] else ["", ""]
    note = figure["reason"] or figure["warning"] or ""
    return [value, *bounds, *wording.fraction(cell.name, figure), figure["documents"], note]
