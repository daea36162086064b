"""A document's details as one flat mapping, in which a further column's key is its name after "column:"."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager

from django.db import transaction

from annotator.formats.records import DocumentRecord
from annotator.formats.texts.columns import spelling_in
from annotator.formats.texts.details import DETAIL_COLUMNS
from annotator.models import Document

COLUMN = "column:"
# What `set_detail` and `add_names` may change, with the record of edits.
STORED_FIELDS = (*DETAIL_COLUMNS, "year", "columns", "column_names", "edits")


def column_keys(columns: Mapping[str, str]) -> dict[str, str]:
    return {COLUMN + name: value for name, value in columns.items()}


def details_of(document: Document | DocumentRecord) -> dict[str, str]:
    details = {field: getattr(document, field) for field in DETAIL_COLUMNS}
    details["date"] = document.date or (f"{document.year:04}" if document.year else "")
    return details | column_keys(document.columns)


@contextmanager
def changing_details(document: Document, dry_run: bool = False) -> Iterator[None]:
    """Read the details afresh, keep others from changing them meanwhile, and save them afterwards."""
    with transaction.atomic():
        document.refresh_from_db(fields=STORED_FIELDS, from_queryset=Document.objects.select_for_update(no_key=True))
        language = document.language
        yield
        if dry_run:
            return
        document.save(update_fields=STORED_FIELDS)
        if document.language != language:  # members may be given documents by their language
            document.corpus.rewind_queue()


def own_key(document: Document, key: str) -> str:
    """The key with a column's name as this document spells it."""
    if not key.startswith(COLUMN):
        return key
    return spelling_in([*(COLUMN + name for name in document.column_names), *document.edits], key)


def set_detail(document: Document, key: str, value: str) -> None:
    """An empty value clears it. Nothing is saved."""
    if not key.startswith(COLUMN):
        setattr(document, key, value)
        if key == "date":
            document.year = int(value[:4]) if value else None
    elif value:
        document.columns[key.removeprefix(COLUMN)] = value
        add_names(document, [key.removeprefix(COLUMN)])
    else:
        document.columns.pop(key.removeprefix(COLUMN), None)


def add_names(document: Document, names: Iterable[str]) -> None:
    document.column_names = list(dict.fromkeys([*document.column_names, *names]))
