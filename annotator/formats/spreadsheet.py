"""Tables that spreadsheets open. They would run text that looks like a formula, so it is marked as text."""

import csv
import re
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any, TextIO

FORMULA_STARTS = ("=", "+", "-", "@")
# Excel takes a CSV file for UTF-8 only if it starts with a byte order mark.
CSV_ENCODING = "utf-8-sig"
NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
CELL_CHARACTERS = 32_767
TEXT_FORMAT = "@"  # what is typed into such a cell becomes no date or number
SHEET_ROWS = 1_048_575  # below the header


def as_text(value: Any) -> Any:
    """A cell's value, with an apostrophe before text that would be taken for a formula. Numbers stay numbers."""
    if isinstance(value, str) and (value.startswith(("\t", "\r")) or value.lstrip().startswith(FORMULA_STARTS)):
        return f"'{value}"
    return value


def typed_text(cell: str) -> str:
    """Without the apostrophe of `as_text`, which a CSV file keeps."""
    return cell[1:] if cell and as_text(cell[1:]) == cell else cell


def write_csv(stream: TextIO, rows: Iterable[Iterable[Any]]) -> None:
    """Write rows, the header first, to a stream that leaves line ends alone: a file, `StringIO` or a response."""
    csv.writer(stream).writerows(map(as_text, row) for row in rows)


def write_xlsx(path: Path, title: str, widths: Mapping[str, int], rows: Iterable[Iterable[Any]]) -> int:
    """Write a workbook whose columns have these names and widths. Return how many cells had to be altered to fit."""
    from openpyxl import Workbook  # slow to import, and few commands need it
    from openpyxl.cell import WriteOnlyCell

    book, altered = Workbook(write_only=True), 0
    sheet = add_sheet(book, title, widths)
    try:
        for number, row in enumerate(rows):
            if number and number % SHEET_ROWS == 0:
                sheet = add_sheet(book, f"{title} {number // SHEET_ROWS + 1}", widths)
            cells = list(row)
            for column, value in enumerate(cells):
                if isinstance(value, str):
                    text = NOT_IN_XML.sub(" ", value)[:CELL_CHARACTERS]
                    altered += text != value
                    cells[column] = text or None
                    if text != as_text(text) or text.startswith("#"):  # such as #N/A
                        cells[column] = cell = WriteOnlyCell(sheet, text)
                        cell.data_type, cell.quotePrefix = "s", True
            sheet.append(cells)
    finally:
        book.save(path)  # which also removes the library's temporary files
    return altered


def add_sheet(
    book: Any, title: str, widths: Mapping[str, int], freeze_at: str = "A2", text_columns: Collection[str] = ()
) -> Any:
    """A sheet of a write-only workbook, with its header."""
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    sheet = book.create_sheet(title)
    sheet.freeze_panes = freeze_at
    sheet.auto_filter.ref = f"A:{get_column_letter(len(widths))}"
    headings = [WriteOnlyCell(sheet, NOT_IN_XML.sub(" ", name)) for name in widths]
    for column, (heading, width) in enumerate(zip(headings, widths.values(), strict=True), 1):
        heading.data_type, heading.quotePrefix = "s", heading.value != as_text(heading.value)
        heading.font = Font(bold=True)
        dimensions = sheet.column_dimensions[get_column_letter(column)]
        dimensions.width = width
        if heading.value in text_columns:
            dimensions.number_format = TEXT_FORMAT
    sheet.append(headings)
    return sheet
