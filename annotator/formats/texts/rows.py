"""JSON Lines, CSV and XLSX, each as rows with named cells."""

import codecs
import csv
import io
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain, islice, pairwise, repeat
from pathlib import Path
from typing import IO, Any, NamedTuple

from annotator.formats.texts import limits
from annotator.formats.texts.plain import LINE_END
from annotator.formats.texts.workbooks import Cells, open_sheets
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


class TableRow(NamedTuple):
    line: int
    cells: dict[str, Any]  # by `heading`
    written: Sequence[tuple[str, Any]]  # every cell, after its column's name as the file has it
    merged: frozenset[str] = frozenset()  # the headings of cells that it shares with the row above
    dates: frozenset[str] = frozenset()  # those of numbers that a sheet shows as dates
    number: int = 0  # of the row, as a spreadsheet shows it
    worksheet: int = 0  # its place in a workbook, from 1


class MissingColumn(InputError):
    """A table lacks the column that it is read for."""


@lru_cache(maxsize=1024)
def heading(text: str) -> str:
    return SEPARATORS.sub("", text).casefold()


def read_rows(path: Path, name: str, encoding: str, wanted: Sequence[str]) -> Iterator[TableRow]:
    """Every row that is not empty. A table's header is the first row that has one of the `wanted` headings."""
    form = FORMS.get(path.suffix.lower(), "CSV")
    if form == "XLSX":
        return _workbook_rows(path, name, wanted)
    if form == "JSON" or (form == "JSON Lines" and _is_list(path, name)):
        return _json_rows(path, name, encoding)
    lines = read_lines(path, name, encoding, limits.ROW_BYTES)
    return _csv_rows(lines, name, wanted) if form == "CSV" else _json_lines(lines, name)


def _is_list(path: Path, name: str) -> bool:
    """Whether it starts with a square bracket, in any encoding."""
    limits.check_size(path, name, limits.STREAMED_BYTES)
    with path.open("rb") as file:
        return file.read(8).lstrip(codecs.BOM_UTF8 + codecs.BOM_UTF16 + b"\0").startswith(b"[")


def read_lines(path: Path, name: str, encoding: str, longest: int = limits.FILE_BYTES) -> Iterator[str]:
    """Holds a block or one line at a time. Each line ends in a line feed, but perhaps the last.

    `longest` is in bytes, and no less than a block.
    """
    limits.check_size(path, name, limits.STREAMED_BYTES)
    with path.open("rb") as file:
        if not encoding and file.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            encoding = "utf-16"
        blocks = _as_utf8(file, name, encoding) if encoding else iter(partial(file.read, BLOCK_BYTES), b"")
        waiting, count = bytearray(), 0
        for block, following in pairwise(chain(blocks, [b""])):
            if len(waiting) + len(re.split(rb"[\r\n]", block, maxsplit=1)[0]) > longest:
                raise InputError(
                    f"{name}, line {count + 1}: the line has over {longest // limits.MB:,} MB, the limit; "
                    "give each passage a line of its own."
                )
            cut = _after_last_line(block) if following else len(block)
            waiting += block[:cut]
            if cut:
                text = decode(bytes(waiting), name, "utf-8" if encoding else None)
                waiting.clear()
                *lines, last = LINE_END.sub("\n", text).split("\n")
                count += len(lines)
                yield from (f"{line}\n" for line in lines)
                if last:
                    yield last
            waiting += block[cut:]


def _after_last_line(block: bytes) -> int:
    """Carriage returns at the very end may belong to a line feed that is still to come."""
    return max(block.rfind(b"\n"), block.rstrip(b"\r").rfind(b"\r")) + 1


def _as_utf8(file: IO[bytes], name: str, encoding: str) -> Iterator[bytes]:
    """Only where a line end is one byte can a file be cut into lines before it is decoded."""
    try:
        "".encode(encoding)  # which refuses a codec that is not for text
        for text in codecs.iterdecode(iter(partial(file.read, BLOCK_BYTES // 4), b""), encoding):
            yield text.encode()
    except (LookupError, UnicodeError) as error:
        raise InputError(f"{name} can't be read as {encoding}: {error}.") from error


def _json_lines(lines: Iterable[str], name: str) -> Iterator[TableRow]:
    for number, line in enumerate(lines, 1):
        if line := line.strip().removeprefix("\ufeff"):
            yield _json_row(_json(line, name, number), name, number)


def _json_rows(path: Path, name: str, encoding: str) -> Iterator[TableRow]:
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


def _json_row(item: Any, name: str, line: int) -> TableRow:
    if not isinstance(item, dict):
        raise InputError(f'{name}, line {line}: expected an object such as {{"text": "…"}}.')
    return TableRow(line, {heading(key): value for key, value in item.items()}, list(item.items()))


def _csv_rows(lines: Iterator[str], name: str, wanted: Sequence[str]) -> Iterator[TableRow]:
    head: list[str] = []
    for line in lines:
        head.append(line)
        if len(head) == HEADER_WITHIN or sum(map(len, head)) > limits.ROW_BYTES:
            break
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
    line, row_size = 1, 0

    def measured() -> Iterator[str]:
        """Within quotation marks, one row may run on over any number of lines."""
        nonlocal row_size
        for text in lines:
            row_size += len(text)
            if row_size > limits.ROW_BYTES:
                limit = limits.ROW_BYTES // limits.MB
                raise InputError(f"{name}, line {line}: the row has over {limit} MB, the limit; check its quotes.")
            yield text

    reader = csv.reader(measured(), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        for number, cells in enumerate(reader, 1):
            if len(cells) > limits.COLUMNS:
                raise InputError(
                    f"{name}, line {line}: the row has over {limits.COLUMNS:,} cells, the limit; "
                    "give each passage a row of its own."
                )
            yield Cells(line, cells, number=number)
            line, row_size = reader.line_num + 1, 0
    except csv.Error as error:
        cause = "a cell is over the limit for a passage" if "limit" in str(error) else "quotation marks don't pair up"
        raise InputError(f"{name}, line {line}: {cause}.") from error


def _under_header(
    rows: Iterator[Cells], name: str, wanted: Sequence[str], is_delimited: bool = True
) -> Iterator[TableRow]:
    first = ""
    for header_line, cells, *_ in islice(rows, HEADER_WITHIN):
        header = [heading(cell) for cell in cells]
        if found := next((column for column in wanted if column in header), None):
            if header.count(found) > 1:
                raise InputError(f"{name}, line {header_line}: two columns are headed “{found}”; rename one.")
            break
        first = first or ", ".join(cell for cell in cells if cell)
    else:
        raise MissingColumn(f"{name} has no column headed “{wanted[0]}” (its first row reads “{first[:100]}”).")
    names = [cell.strip() or f"column {number}" for number, cell in enumerate(cells, 1)]
    for line, cells, merged, dates, row_number in rows:
        values = [cell.strip() for cell in cells]
        for place, first_line in merged.items():
            if first_line <= header_line:  # a tall heading
                values[place] = ""
        if is_delimited and any(values[len(header) :]):
            raise InputError(f"{name}, line {line}: the row has more cells than the header; put its text in quotes.")
        if any(value and place not in merged for place, value in enumerate(values)) and not _repeats(values, header):
            names += [f"column {number}" for number in range(len(names) + 1, len(values) + 1)]
            by_heading = dict(zip(header, chain(values, repeat("")), strict=False))
            written = list(zip(names, values, strict=False))
            special = _headings_at(merged, header), _headings_at(dates, header)
            yield TableRow(line, by_heading, written, *special, number=row_number or line)


def _headings_at(places: Iterable[int], header: Sequence[str]) -> frozenset[str]:
    return frozenset(header[place] for place in places if place < len(header))


def _repeats(values: Sequence[str], header: Sequence[str]) -> bool:
    """Files that were joined have a header for each."""
    pairs = zip(values, header, strict=False)
    return len(values) >= len(header) and all(heading(value[:100]) == key for value, key in pairs)


def _workbook_rows(path: Path, name: str, wanted: Sequence[str]) -> Iterator[TableRow]:
    """From every sheet that has the column."""
    with open_sheets(path, name) as sheets:
        errors = []
        for place, sheet in enumerate(sheets, 1):
            try:
                for row in _under_header(sheet, name, wanted, is_delimited=False):
                    yield row._replace(worksheet=place)
            except MissingColumn as missing:
                errors.append(missing)
        if errors and len(errors) == len(sheets):
            raise errors[0]
