"""One file of any kind, as documents."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from annotator.formats.records import DocumentRecord
from annotator.formats.texts import limits, rows
from annotator.formats.texts.names import details_in, document_name
from annotator.formats.texts.options import ReadOptions
from annotator.formats.texts.plain import read_plain
from annotator.formats.texts.tables import read_table
from ontology.decoding import decode
from ontology.errors import InputError

MARKDOWN = {".md", ".mmd", ".markdown"}


def read_documents(path: Path, options: ReadOptions | None = None, name: str = "") -> Iterator[DocumentRecord]:
    """A bad file raises InputError before its first document. `name` stands in for the file's own.

    For a file's passages in the file's order, sort them by `position`: the sort is stable.
    """
    name = document_name(name or path.name)
    is_empty = True
    try:
        for document in _read(path, name, options or ReadOptions()):
            if document.passages:
                is_empty = False
                yield _completed(document)
    except OSError as error:
        raise InputError(f"{name} can't be read: {error.strerror or error}.") from error
    if is_empty:
        raise InputError(f"{name} has no text.")


def _read(path: Path, name: str, options: ReadOptions) -> Iterator[DocumentRecord]:
    suffix = path.suffix.lower()
    if suffix in rows.FORMS:
        yield from read_table(path, name, options)
        return
    limits.check_size(path, name, limits.FILE_BYTES)
    yield read_plain(decode(path.read_bytes(), name, options.encoding), name, options.layout, suffix in MARKDOWN)


def _completed(document: DocumentRecord) -> DocumentRecord:
    limits.check_count(document.name, len(document.passages), limits.DOCUMENT_PASSAGES, "passages")
    for passage in document.passages:
        limits.check_passage(passage.text, document.name, passage.line)
    details = details_in(document.name.partition(": ")[0])
    missing: dict[str, Any] = {field: value for field, value in details.items() if not getattr(document, field)}
    return replace(document, **missing)
