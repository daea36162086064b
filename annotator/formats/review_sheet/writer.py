"""Writing a sheet that is pleasant to fill in."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from annotator.formats.spreadsheet import (
    CELL_CHARACTERS,
    CSV_ENCODING,
    NOT_IN_XML,
    TEXT_FORMAT,
    add_sheet,
    as_text,
    write_csv,
)

SUFFIXES = (".csv", ".xlsx")
RIGHT, NONE, NO_CONCEPT = "right", "none", "no concept"
EXAMPLES = ("example 1", "example 2", "example 3")
WIDTHS = {
    "term": 24,
    "concept": 15,
    "label": 26,
    "count": 9,
    "decision": 15,
    "source": 11,
    **dict.fromkeys(EXAMPLES, 60),
    "confidence": 13,
    "flag": 12,
    "broader": 11,
    "before": 14,
    "after": 14,
    "comment": 24,
    "state": 11,
    "in force": 26,
    "decided by": 14,
    "corpus": 14,
    "key": 12,
}
TO_FILL_IN = ("decision", "flag", "broader", "before", "after", "comment")
WRAPPED = ("term", "label", *EXAMPLES, "comment", "in force")
CHOICES = {"decision": (RIGHT, NONE, NO_CONCEPT), "flag": ("historical", "obsolete"), "broader": ("yes", "no")}
FILL_COLOUR = "FFF8DC"
INSTRUCTIONS = (
    "Fill in the column “decision” of the sheet Names, and leave it empty where you are not sure.",
    "Write “right” if the term means that concept, “none” if it is not a disease, or the id of the concept that it "
    "does mean, such as DOID:399. Write “no concept” for a disease that the ontology lacks.",
    "Where “source” is “dropped”, the linker passed those places over, and “right” links them after all.",
    "A decision holds for the whole corpus, and for documents that are added later.",
    "The other shaded columns are optional. “flag” says that the term is historical or obsolete, and “broader” that "
    "the concept is broader than the term.",
    "To decide a name only beside certain words, copy its row and write up to three words under “before” or “after”. "
    "For “Tuberculosis Officer”, write Officer under “after”.",
    "To add a name that the linker misses, write it under “term” in a new row, with a concept’s id as its decision.",
    "You may sort, filter and delete rows, and move, add and delete columns. Keep the column “key”: it tells what had "
    "been decided when this sheet was written.",
    "To correct a slip after the sheet has been applied, change the row, save the file under the same name, and apply "
    "it again.",
)
WORKSHEETS = 2

Row = Mapping[str, str | float]


def write_sheet(path: Path, rows: Iterable[Row]) -> None:
    """As the path's ending says. A row may lack any column."""
    if path.suffix.lower() == ".xlsx":
        _write_workbook(path, rows)
        return
    with path.open("w", encoding=CSV_ENCODING, newline="") as file:
        write_csv(file, [WIDTHS])
        write_csv(file, ([row.get(column, "") for column in WIDTHS] for row in rows))


def _write_workbook(path: Path, rows: Iterable[Row]) -> None:
    from openpyxl import Workbook  # slow to import, and few commands need it

    book = Workbook(write_only=True)
    try:
        names = add_sheet(book, "Names", WIDTHS, freeze_at="B2", text_columns=("term", "concept", *TO_FILL_IN))
        _offer_choices(names)
        styles = {column: _styled_cell(names, column)._style for column in WIDTHS}
        for row in rows:
            names.append([_cell(names, row.get(column, ""), styles[column]) for column in WIDTHS])
        instructions = add_sheet(book, "How to fill it in", {"How to fill it in": 110})
        instructions.auto_filter.ref = None
        for sentence in INSTRUCTIONS:
            instructions.append([_cell(instructions, sentence, styles["label"])])
    finally:
        book.save(path)  # which also removes the library's temporary files


def _offer_choices(sheet: Any) -> None:
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    for column, choices in CHOICES.items():
        letter = get_column_letter(list(WIDTHS).index(column) + 1)
        # With no error message, anything else may be typed too, such as an id.
        menu = DataValidation(type="list", formula1=f'"{",".join(choices)}"', allow_blank=True, showErrorMessage=False)
        menu.add(f"{letter}2:{letter}1048576")
        sheet.data_validations.append(menu)


def _styled_cell(sheet: Any, column: str) -> Any:
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Border, PatternFill, Side

    cell = WriteOnlyCell(sheet)
    # "fill" keeps the long key from running on over the empty columns beside it.
    horizontal = "fill" if column == "key" else None
    cell.alignment = Alignment(horizontal=horizontal, vertical="top", wrap_text=column in WRAPPED)
    if column in ("term", "concept", *TO_FILL_IN):
        cell.number_format = TEXT_FORMAT
    if column in TO_FILL_IN:
        cell.fill = PatternFill("solid", fgColor=FILL_COLOUR)
        cell.border = Border(bottom=Side("thin", color="CCCCCC"), right=Side("thin", color="CCCCCC"))
    return cell


def _cell(sheet: Any, value: str | float, style: Any) -> Any:
    """A style is copied whole, since setting its parts anew for each cell takes several times as long."""
    from openpyxl.cell import Cell

    if not isinstance(value, str):
        return Cell(sheet, 1, 1, value, style)
    text = NOT_IN_XML.sub(" ", value)[:CELL_CHARACTERS]
    cell = Cell(sheet, 1, 1, text or None, style)
    if text != as_text(text) or text.startswith("#"):  # such as #N/A
        cell.data_type, cell.quotePrefix = "s", True
    return cell
