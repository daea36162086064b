"""JSON Lines, CSV and XLSX, each as rows with named cells."""

import codecs
import csv
import datetime
import io
import json
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, repeat
from pathlib import Path
from typing import Any, NamedTuple

from annotator.formats.texts import limits
from ontology.decoding import decode
from ontology.errors import InputError

FORMS = {
    ".jsonl": "JSON Lines",
    ".ndjson": "JSON Lines",
    ".json": "JSON",
    ".csv": "CSV",
    ".tsv": "CSV",
    ".xlsx": "XLSX",
}
BLOCK_BYTES = 2 * limits.MB
HEADER_WITHIN = 50  # rows; titles and notes may stand above it
DELIMITERS = "\x1f,;\t|"  # the first occurs in no text, and so reads a table of one column
SEPARATORS = re.compile(r"[\s_.-]+")

Cells = tuple[int, Sequence[str]]


class Row(NamedTuple):
    line: int
    cells: dict[str, Any]  # by `heading`


class NoColumn(InputError):
    """A table lacks the column that it is read for."""


def heading(text: str) -> str:
    return SEPARATORS.sub("", text).casefold()


def read_rows(path: Path, name: str, encoding: str, wanted: Sequence[str]) -> Iterator[Row]:
    """Every row that is not empty. A table's header is the first row that has one of the `wanted` headings."""
    form = FORMS.get(path.suffix.lower(), "CSV")
    if form == "XLSX":
        return _workbook_rows(path, name, wanted)
    if form == "JSON":
        return _json_rows(path, name, encoding)
    lines = read_lines(path, name, encoding)
    if form == "CSV":
        return _csv_rows(lines, name, wanted)
    first = next(lines, "")
    return _json_rows(path, name, encoding) if first.startswith("[") else _json_lines(chain([first], lines), name)


def read_lines(path: Path, name: str, encoding: str) -> Iterator[str]:
    limits.check_size(path, name, limits.STREAMED_BYTES)
    with path.open("rb") as file:
        block = file.read(BLOCK_BYTES)
        if block.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or b"\0" in block[:2] or b"\n" not in block:
            # Only where a line feed is one byte can a file be cut before it is decoded.
            limits.check_size(path, name, limits.FILE_BYTES)
            block += file.read()
        while block:
            block += file.readline(limits.FILE_BYTES)
            yield from io.StringIO(decode(block, name, encoding).replace("\r\r\n", "\n"), newline=None)
            block = file.read(BLOCK_BYTES)


def _json_lines(lines: Iterable[str], name: str) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if line := line.strip().removeprefix("\ufeff"):
            yield _json_row(_json(line, name, number), name, number)


def _json_rows(path: Path, name: str, encoding: str) -> Iterator[Row]:
    """A list of objects, or JSON Lines under the shorter extension."""
    limits.check_size(path, name, limits.FILE_BYTES)
    text = decode(path.read_bytes(), name, encoding)
    if re.match(r"\s*\{[^\r\n]*\}\s*[\r\n]\s*\{", text):
        yield from _json_lines(io.StringIO(text, newline=None), name)
    else:
        found = _json(text, name, 1)
        for number, item in enumerate(found if isinstance(found, list) else [found], 1):
            yield _json_row(item, name, number)


def _json(text: str, name: str, line: int) -> Any:
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        where = f"{name}, line {line + error.lineno - 1}"
        raise InputError(f"{where}: this is not valid JSON ({error.msg}: column {error.colno}).") from error
    except (RecursionError, ValueError) as error:
        raise InputError(f"{name}, line {line}: this JSON is too deep or has a number too long to read.") from error


def _json_row(item: Any, name: str, line: int) -> Row:
    if not isinstance(item, dict):
        raise InputError(f'{name}, line {line}: expected an object such as {{"text": "…"}}.')
    return Row(line, {heading(key): value for key, value in item.items()})


def _csv_rows(lines: Iterator[str], name: str, wanted: Sequence[str]) -> Iterator[Row]:
    head = list(islice(lines, HEADER_WITHIN))
    delimiter = max(DELIMITERS, key=lambda delimiter: _header_rank(head, delimiter, wanted))
    return _under_header(_csv_cells(chain(head, lines), delimiter, name), name, wanted)


def _header_rank(head: list[str], delimiter: str, wanted: Sequence[str]) -> tuple[int, int]:
    """The right delimiter finds the header soonest, and then with most columns."""
    for index, line in enumerate(head):
        cells = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), [])
        if any(heading(cell) in wanted for cell in cells):
            return -index, len(cells)
    return -HEADER_WITHIN, head[0].count(delimiter) if head else 0


def _csv_cells(lines: Iterable[str], delimiter: str, name: str) -> Iterator[Cells]:
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        cause = "a cell is over the limit for a passage" if "limit" in str(error) else "quotation marks don't pair up"
        raise InputError(f"{name}, line {line}: {cause}.") from error


def _under_header(rows: Iterator[Cells], name: str, wanted: Sequence[str], is_delimited: bool = True) -> Iterator[Row]:
    first = ""
    for line, cells in islice(rows, HEADER_WITHIN):
        header = [heading(cell) for cell in cells]
        if found := next((column for column in wanted if column in header), None):
            if header.count(found) > 1:
                raise InputError(f"{name}, line {line}: two columns are headed “{found}”; rename one.")
            break
        first = first or ", ".join(cell for cell in cells if cell)
    else:
        raise NoColumn(f"{name} has no column headed “{wanted[0]}” (its first row reads “{first[:100]}”).")
    for line, cells in rows:
        values = [cell.strip() for cell in cells]
        if is_delimited and any(values[len(header) :]):
            raise InputError(f"{name}, line {line}: the row has more cells than the header; put its text in quotes.")
        if any(values) and [heading(value[:100]) for value in values[: len(header)]] != header:
            yield Row(line, dict(zip(header, chain(values, repeat("")), strict=False)))


def _workbook_rows(path: Path, name: str, wanted: Sequence[str]) -> Iterator[Row]:
    """From every sheet that has the column."""
    import openpyxl

    limits.check_size(path, name, limits.FILE_BYTES)
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            if sum(entry.file_size for entry in zipfile.ZipFile(file).infolist()) > limits.WORKBOOK_UNPACKED_BYTES:
                raise InputError(f"{name} unpacks to over {limits.WORKBOOK_UNPACKED_BYTES // limits.MB} MB, the limit.")
            sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
            refusals = []
            for sheet in sheets:
                try:
                    yield from _under_header(_sheet_cells(sheet), name, wanted, is_delimited=False)
                except NoColumn as refusal:
                    refusals.append(refusal)
            if refusals and len(refusals) == len(sheets):
                raise refusals[0]
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise InputError(f"{name} can't be opened as an Excel workbook; save it again as .xlsx or CSV.") from error


def _sheet_cells(sheet: Any) -> Iterator[Cells]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # some writers state them wrongly
    for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
        yield line, [unescape(_cell_text(value)).replace("\r\n", "\n") for value in values]


def _cell_text(value: Any) -> str:
    if isinstance(value, datetime.date):
        return value.isoformat()[:10]
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value)
