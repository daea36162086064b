"""Reading a sheet, however a spreadsheet has saved it."""

import re
import zipfile
from collections import Counter
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import islice
from pathlib import Path

from annotator.formats.review_sheet.keys import RowKey, read_key
from annotator.formats.review_sheet.writer import WIDTHS
from annotator.formats.spreadsheet import typed_text
from annotator.formats.texts import limits
from annotator.formats.texts.names import storable
from annotator.formats.texts.rows import FORMS, TableRow, heading, read_rows
from ontology.errors import InputError

MOST_ROWS = 200_000
COLUMNS = {heading(column): column for column in WIDTHS}
QUOTED_PASSAGE = re.compile(r"\bpassage (\d{1,9})\)$")
ZIP, OLD_EXCEL = b"PK\3\4", b"\xd0\xcf\x11\xe0"


@dataclass(frozen=True, slots=True)
class SheetRow:
    place: str  # such as "row 12", as the spreadsheet shows it
    cells: dict[str, str]  # of our columns, as far as the sheet still has them
    key: RowKey | None
    has_other_cells: bool  # filled ones, in columns that someone added

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    @property
    def is_from_the_site(self) -> bool:
        """Whether `write_sheet` wrote it, though it may have lost its key since. Nobody types a count."""
        return bool(self.key or self["count"])

    @property
    def passages(self) -> set[int]:
        """The numbers of those that its examples quote, or did when it was written."""
        quoted = (QUOTED_PASSAGE.search(cell) for column, cell in self.cells.items() if column.startswith("example"))
        return {int(found[1]) for found in quoted if found} | set(self.key.passages if self.key else ())


@dataclass(frozen=True, slots=True)
class Sheet:
    name: str  # of its file
    saved_at: datetime  # at the latest: a copy or an upload has a later time than its original
    rows: list[SheetRow]

    @property
    def written(self) -> str:
        """When most of its rows were. Empty for a sheet that was made by hand, or has lost its keys."""
        times = Counter(row.key.written for row in self.rows if row.key)
        return times.most_common(1)[0][0] if times else ""


def read_sheet(path: Path, name: str) -> Sheet:
    _check_kind(path, name)
    rows = list(islice(read_rows(path, name, "", ["decision"]), MOST_ROWS + 1))
    if len(rows) > MOST_ROWS:
        raise InputError(f"{name} has over {MOST_ROWS:,} rows, the limit; delete those with no decision.")
    # Another worksheet, such as a pivot table, may have a column "decision" too.
    named = [row for row in rows if "term" in row.cells or "key" in row.cells]
    if rows and not named:
        raise InputError(f"{name} has no column headed “term”.")
    has_several_worksheets = len({row.worksheet for row in named}) > 1
    saved_at = datetime.fromtimestamp(path.stat().st_mtime, UTC)
    return Sheet(storable(name), saved_at, [_sheet_row(row, name, has_several_worksheets) for row in named])


def _check_kind(path: Path, name: str) -> None:
    limits.check_size(path, name, limits.FILE_BYTES)
    with path.open("rb") as file:
        start = file.read(4)
    if not start:
        raise InputError(f"{name} is empty.")
    form = FORMS.get(path.suffix.lower(), "CSV")
    if start == OLD_EXCEL or form not in ("CSV", "XLSX") or (start == ZIP and not (form == "XLSX" and _is_xlsx(path))):
        raise InputError(f"{name} can't be read as it is; save or export it as .xlsx or CSV, with no password.")


def _is_xlsx(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return any(entry.startswith("xl/") for entry in archive.namelist())
    except zipfile.BadZipFile:
        return False


def _sheet_row(row: TableRow, name: str, names_its_worksheet: bool) -> SheetRow:
    cells = {column: "" for key, column in COLUMNS.items() if key in row.cells}
    has_other_cells = False
    for written, value in row.written:
        column, text = COLUMNS.get(heading(written)), " ".join(typed_text(storable(value)).split())
        if text and column is None:
            has_other_cells = True
        elif text and column:
            if cells[column] not in ("", text):
                raise InputError(f"{name}, row {row.number}: two columns headed “{column}” differ; rename one.")
            cells[column] = text
    place = f"worksheet {row.worksheet}, row {row.number}" if names_its_worksheet else f"row {row.number}"
    return SheetRow(place, cells, read_key(cells.get("key", "")), has_other_cells)
