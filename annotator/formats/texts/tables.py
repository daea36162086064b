"""Files with a passage a row, whose documents may lie in any order.

The rows wait in a temporary database, so that memory stays flat and the whole file is known to be good
before its first document is given out.
"""

import marshal
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from annotator.files.temporary_database import TemporaryDatabase
from annotator.formats.records import LARGEST_NUMBER, DocumentRecord, PassageRecord
from annotator.formats.texts import limits
from annotator.formats.texts.details import DOCUMENT_COLUMNS, cell, details_of
from annotator.formats.texts.names import SUFFIX, document_name, storable
from annotator.formats.texts.options import ReadOptions
from annotator.formats.texts.rows import FORMS, TableRow, heading, read_rows
from annotator.progress import Progress
from ontology.errors import InputError

TEXT_COLUMNS = ("text", "passagetext", "fulltext", "content", "body", "passage", "paragraph")
LABEL_COLUMNS = ("mentions", "entities", "labels", "label", "annotations", "spans")
FILE_AND_LINE = re.compile(r"(.+)_line_(\d+)", re.I)  # the titles in the paper's JSON Lines
PART_ROWS = 10_000  # rows that name no document are cut into parts, since linking holds a document in memory
SCHEMA = "CREATE TABLE rows (position INTEGER PRIMARY KEY, document, line, source_line, text, rest)"


def read_table(path: Path, name: str, options: ReadOptions, progress: Progress) -> Iterator[DocumentRecord]:
    with TemporaryDatabase(SCHEMA) as database:
        rows = _database_rows(path, name, options, progress)
        database.executemany("INSERT INTO rows VALUES (?, ?, ?, ?, ?, ?)", rows)
        database.execute("CREATE INDEX by_document ON rows (document, line)")
        _check(database, name)
        for (document,) in database.execute("SELECT document FROM rows GROUP BY document ORDER BY min(position)"):
            yield _document(database, document, FORMS[path.suffix.lower()])


def _database_rows(path: Path, name: str, options: ReadOptions, progress: Progress) -> Iterator[tuple[Any, ...]]:
    headings = (heading(options.text_column),) if options.text_column else TEXT_COLUMNS
    position = 0
    for row in read_rows(path, name, options.encoding, headings):
        try:
            text = _text(row, headings)
            if not text.strip():
                continue
            details = details_of(row.cells, options.date_order)
            document, line = _document_and_line(row, details, name, position)
            rest = details, _number(row, "page") or None, _id(row), any(row.cells.get(key) for key in LABEL_COLUMNS)
        except InputError as error:
            raise InputError(f"{name}, line {row.line}: {error}.") from error
        limits.check_passage(text, name, row.line)
        yield position, document_name(document), line, row.line, text, marshal.dumps(rest)
        position += 1
        if position % PART_ROWS == 0:
            progress.show(f"Reading {name}", position)


def _text(row: TableRow, headings: Sequence[str]) -> str:
    column = next((column for column in headings if column in row.cells), None)
    if column is None:
        wanted, keys = headings[0], ", ".join(row.cells)[:100]
        raise InputError(f"there is no “{wanted}” among {keys}; if the file holds annotations, use import_annotations")
    text = row.cells[column]
    if text is not None and not isinstance(text, str):
        raise InputError(f"“{column}” is not a text")
    return storable((text or "").rstrip("\0"))


def _document_and_line(row: TableRow, details: dict[str, str], name: str, position: int) -> tuple[str, int | None]:
    """The line is None if the row gives none."""
    title = details.get("title", "")
    if found := FILE_AND_LINE.fullmatch(title):
        del details["title"]
        return found[1], _whole_number(found[2], "line")
    line = _number(row, "line")
    if document := cell(row.cells, DOCUMENT_COLUMNS) or (title if SUFFIX.search(title) else ""):
        return document, line
    # Two files may each have an "Editorial", and one file may have it every week.
    if article := ", ".join(details[field] for field in ("title", "date", "pmc_id") if field in details):
        return f"{name}: {article}", line
    part = position // PART_ROWS + 1
    return name if part == 1 else f"{name}: part {part}", line


def _number(row: TableRow, column: str) -> int | None:
    text = cell(row.cells, (column,))
    # A printed page such as "iv" or "12-13" is no page of a scan.
    if not text or (column == "page" and not text.removesuffix(".0").isdecimal()):
        return None
    return _whole_number(text.removesuffix(".0"), column)


def _whole_number(text: str, column: str) -> int:
    if not text.isdecimal() or len(text) > 10 or int(text) > LARGEST_NUMBER:
        raise InputError(f"the {column} “{text[:40]}” is not a whole number from 0 to {LARGEST_NUMBER:,}")
    return int(text)


def _id(row: TableRow) -> int | str | None:
    value = row.cells.get("id")
    return value if isinstance(value, int) else cell(row.cells, ("id",)) or None


def _check(database: TemporaryDatabase, name: str) -> None:
    for document, count, numbered, line in database.execute(
        "SELECT document, count(*), count(line), min(CASE WHEN line IS NULL THEN source_line END) "
        "FROM rows GROUP BY document"
    ):
        limits.check_count(f"{name}: {document}", count, limits.DOCUMENT_PASSAGES, "passages")
        if 0 < numbered < count:
            raise InputError(f"{name}, line {line}: the row has no line number, as the others of {document} have.")
    for document, line, first, last in database.execute(
        "SELECT document, line, min(source_line), max(source_line) FROM rows WHERE line IS NOT NULL "
        "GROUP BY document, line HAVING min(text) != max(text)"
    ):
        raise InputError(f"{name}, lines {first} and {last}: two different texts are line {line} of {document}.")


def _document(database: TemporaryDatabase, name: str, form: str) -> DocumentRecord:
    passages: list[PassageRecord] = []
    details: dict[str, Any] = {}
    characters, note = 0, ""
    rows = database.execute(
        "SELECT position, line, text, rest FROM rows WHERE document = ? ORDER BY line, position", [name]
    )
    for ordinal, (position, line, text, rest) in enumerate(rows, 1):
        own_details, page, own_id, has_labels = marshal.loads(rest)
        line = ordinal if line is None else line
        # As in a text file that has these passages on their lines and nothing else.
        passages.append(PassageRecord(line, text, characters + max(line - 1, 0), page, None, own_id, position))
        characters += len(text)
        details = own_details | details
        if has_labels:
            note = "only its texts were read; import_annotations reads its labels too."
    return DocumentRecord(name, tuple(passages), form=form, note=note, **details)
