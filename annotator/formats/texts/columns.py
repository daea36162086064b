"""Further columns: whatever else a table says of a document or a passage, such as an author or a row's own id.

Their names are users' text, kept as written. Two names that differ only in case are one column.
"""

import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from annotator.formats.texts import limits
from annotator.formats.texts.names import storable
from annotator.formats.texts.rows import TableRow, heading
from ontology.errors import InputError

# Kept as details, these would show someone's labels to those who are to read the passage blind.
LABEL_COLUMNS = ("mentions", "entities", "labels", "label", "annotations", "spans", "entitymentions", "predictions")


@lru_cache(maxsize=1024)
def column_name(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", storable(text)).split())


def column_value(text: str) -> str:
    return storable(text.rstrip("\0")).replace("\r\n", "\n").replace("\r", "\n").strip()


def spelling_in(names: Iterable[str], name: str) -> str:
    """The name as it is spelt among these, if it is."""
    folded = name.casefold()
    return next((known for known in names if known.casefold() == folded), name)


def check_names(names: Collection[str]) -> None:
    if len(names) > limits.FURTHER_COLUMNS:
        raise InputError(f"there are more than {limits.FURTHER_COLUMNS} further columns, the limit")
    for name in names:
        if not name:
            raise InputError("a column has no name")
        if len(name) > limits.COLUMN_NAME_CHARACTERS:
            raise InputError(
                f"the column name “{name[:40]}…” has over {limits.COLUMN_NAME_CHARACTERS} characters, the limit"
            )


def check_value(name: str, value: str) -> None:
    if len(value) > limits.DETAIL_CHARACTERS:
        raise InputError(f"“{name[:40]}” has {len(value):,} characters and the limit is {limits.DETAIL_CHARACTERS:,}")


def checked_columns(given: Mapping[str, str]) -> dict[str, str]:
    """As they are stored. Empty values stay."""
    columns = {column_name(name): column_value(value) for name, value in given.items()}
    check_names(columns)
    if len({name.casefold() for name in columns}) < len(given):
        raise InputError("two columns have the same name")
    for name, value in columns.items():
        check_value(name, value)
    return columns


class ColumnReader:
    """Reads one file's rows, and refuses the first that takes the file past a limit."""

    def __init__(self, is_wanted: bool) -> None:
        self._is_wanted = is_wanted
        self._names: dict[str, str] = {}  # by their folded forms
        self.nested: dict[str, None] = {}  # the names of those that were left out, as they hold lists of objects

    def read(self, row: TableRow, used: Collection[str]) -> dict[str, str]:
        """The cells that hold something, but for those under the headings that are `used` for something else."""
        columns: dict[str, str] = {}
        try:
            for given, value in self._cells(row, used) if self._is_wanted else ():
                if text := _as_text(value):
                    name = self._name(given, taken=columns)
                    check_value(name, text)
                    columns[name] = text
        except InputError as error:
            raise InputError(f"{error}; change the table, or ask for further columns to be left out") from error
        return columns

    def _cells(self, row: TableRow, used: Collection[str]) -> Iterator[tuple[str, Any]]:
        for name, value in row.written:
            key = heading(name)
            # Of two columns with one heading, only one has been used.
            if key in LABEL_COLUMNS or (key in used and value == row.cells[key]):
                continue
            for inner_name, inner in _flattened(name, value):
                if _is_flat(inner):
                    yield inner_name, inner
                elif len(self.nested) < limits.FURTHER_COLUMNS:
                    self.nested[column_name(inner_name[: limits.COLUMN_NAME_CHARACTERS])] = None

    def _name(self, given: str, taken: Collection[str]) -> str:
        name = first = column_name(given) or "column"
        number = 1
        while self._names.get(name.casefold()) in taken:
            number += 1
            name = f"{first} ({number})"
        if name.casefold() not in self._names:
            check_names([*self._names.values(), name])
        return self._names.setdefault(name.casefold(), name)


def _flattened(name: str, value: Any) -> Iterable[tuple[str, Any]]:
    """JSON often gathers a row's details in one object, such as "metadata"."""
    if not isinstance(value, dict):
        return [(name, value)]
    return ((f"{name}.{key}", inner) for key, inner in value.items() if heading(key) not in LABEL_COLUMNS)


def _is_flat(value: Any) -> bool:
    items = value if isinstance(value, list) else [value]
    return not any(isinstance(item, list | dict) for item in items)


def _as_text(value: Any) -> str:
    if isinstance(value, list):
        return "; ".join(filter(None, map(_as_text, value)))
    if isinstance(value, bool):
        return "true" if value else "false"
    return "" if value is None else column_value(str(value))
