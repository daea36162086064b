"""The cells of an Excel workbook, as its sheets show them."""

import datetime
import re
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from xml.parsers import expat

from annotator.formats.texts import limits
from ontology.errors import InputError

NOT_A_FORMAT_CODE = re.compile(r'"[^"]*"|\[[^\]]*\]|\\.|am/pm|h+\W*m+|m+\W*s+', re.I)  # literals, and a time's minutes
ZEROS = re.compile(r"0+(?:\.(0+))?")  # the format of codes such as 007 and 1.10
SYSTEM_DATE = re.compile(r"\[\$-(f800|x-sysdate)\]", re.I)


class Cells(NamedTuple):
    line: int
    values: Sequence[str]
    merged: Mapping[int, int] = {}  # the places of cells that are merged with one above, each with that one's line
    dates: frozenset[int] = frozenset()  # the places of numbers that a sheet shows as dates
    number: int = 0  # of the row, where a cell of several lines makes that differ from `line`


@contextmanager
def open_sheets(path: Path, name: str) -> Iterator[list[Iterator[Cells]]]:
    """Each sheet's rows."""
    import openpyxl  # slow to import, and few commands need it

    limits.check_size(path, name, limits.FILE_BYTES)
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            _check_size(zipfile.ZipFile(file), name)
            yield [_rows(sheet) for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets]
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise InputError(f"{name} can't be opened as an Excel workbook; save it again as .xlsx or CSV.") from error


def _check_size(archive: zipfile.ZipFile, name: str) -> None:
    """openpyxl holds a whole cell in memory, several times over, before it shows any of it."""
    if sum(entry.file_size for entry in archive.infolist()) > limits.WORKBOOK_UNPACKED_BYTES:
        raise InputError(f"{name} unpacks to over {limits.WORKBOOK_UNPACKED_BYTES // limits.MB} MB, the limit.")
    for entry in archive.infolist():
        if entry.filename.endswith(".xml"):
            with archive.open(entry) as part:
                while block := part.read(limits.ROW_BYTES):
                    if len(block) == limits.ROW_BYTES and b"<" not in block:
                        raise InputError(f"{name} has a cell far over the limit for a passage; give each a row.")


def _rows(sheet: Any) -> Iterator[Cells]:
    """A cell that is merged down over several rows stands in each of them."""
    sheet.reset_dimensions()  # some writers state them wrongly
    merges = _merges(sheet)
    reaching: dict[int, tuple[Any, int, int]] = {}  # by place: the cell, its line, and the last line that it covers
    for line, row in enumerate(sheet.iter_rows(), 1):
        reaching = {place: merge for place, merge in reaching.items() if line <= merge[2]}
        cells = dict(enumerate(row)) | {place: cell for place, (cell, _, _) in reaching.items()}
        values = [_shown(cells[place]) if place in cells else "" for place in range(max(cells, default=-1) + 1)]
        merged = {place: first for place, (_, first, _) in reaching.items()}
        dates = frozenset(place for place, cell in cells.items() if isinstance(cell.value, datetime.date))
        yield Cells(line, values, merged, dates)
        reaching |= {place: (row[place], line, last) for place, last in merges.pop(line, ()) if place < len(row)}


def _merges(sheet: Any) -> dict[int, list[tuple[int, int]]]:
    """By their first line: their place in the row, and their last line. A read-only sheet does not tell them."""
    from openpyxl.utils.cell import range_boundaries

    merges = defaultdict(list)

    def take(tag: str, attributes: dict[str, str]) -> None:
        if tag.endswith("mergeCell"):
            column, first, _, last = range_boundaries(attributes["ref"])
            if column and first and last and last > first:
                merges[first].append((column - 1, last))

    parser = expat.ParserCreate()
    parser.StartElementHandler = take
    with sheet._get_source() as source:
        parser.ParseFile(source)
    return merges


def _shown(cell: Any) -> str:
    from openpyxl.utils.escape import unescape

    value = cell.value
    if isinstance(value, datetime.date):
        return _shown_date(value, cell.number_format)
    if type(value) in (int, float) and (zeros := ZEROS.fullmatch(cell.number_format or "")):
        padded = f"{value:0{len(zeros[0])}.{len(zeros[1] or '')}f}"
        if float(padded) == value:  # and not rounded
            return padded
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else unescape(str(value)).replace("\r\n", "\n")


def _shown_date(value: datetime.date, number_format: str) -> str:
    """A sheet keeps "Mar 1929" as the first of March, and gives "16 Mar" the year in which it was typed."""
    codes = set(NOT_A_FORMAT_CODE.sub("", number_format).casefold())
    if SYSTEM_DATE.search(number_format) or codes.isdisjoint("dmy") or codes.issuperset("dmy"):
        return value.isoformat()[:10]
    if "y" in codes:
        return f"{value:%B} {value.year}" if "m" in codes else str(value.year)
    return f"{value.day} {value:%B}" if "d" in codes else f"{value:%B}"
