"""What a table says about a document: in the columns beside a text, or in a table of its own."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from annotator.formats.texts.dates import read_date
from annotator.formats.texts.names import NAME_LIMIT, pmc_id_in, stem, storable
from annotator.formats.texts.options import ReadOptions
from annotator.formats.texts.rows import NoColumn, read_rows
from ontology.errors import InputError

DOCUMENT = ("document", "documentname", "file", "filename", "documentid", "doc", "docid")
COLUMNS = {
    "title": ("title",),
    "date": ("date", "publicationdate", "published", "year"),
    "journal": ("journal",),
    "pmc_id": ("pmcid", "pmc"),
    "source": ("source",),
}


def cell(cells: Mapping[str, Any], headings: Sequence[str]) -> str:
    """The first of these cells that holds something."""
    for heading in headings:
        value = cells.get(heading)
        if isinstance(value, str | int | float) and (text := str(value).rstrip("\0").strip()):
            return storable(text)
    return ""


def details_of(cells: Mapping[str, Any], date_order: str) -> dict[str, str]:
    details = {field: value for field, headings in COLUMNS.items() if (value := cell(cells, headings))}
    if "date" in details:
        details["date"] = read_date(details["date"], date_order)
    if "journal" in details:
        details["journal"] = details["journal"][:NAME_LIMIT]
    if given := details.get("pmc_id"):
        details["pmc_id"] = pmc_id_in(given) or pmc_id_in(f"PMC{given}")
        if not details["pmc_id"]:
            raise InputError(f"“{given[:60]}” is not a PMC id such as PMC2450108")
    return {field: value for field, value in details.items() if value}


def read_details(path: Path, name: str, options: ReadOptions) -> dict[str, dict[str, str]]:
    """A table with a row for each document, by the first of `keys_for` its name."""
    table: dict[str, dict[str, str]] = {}
    for row in read_rows(path, name, options.encoding, (*DOCUMENT, "name")):
        try:
            details = details_of(row.cells, options.date_order)
            document = cell(row.cells, (*DOCUMENT, "name"))
            if details and not document:
                raise InputError("the row names no document")
            if details and table.setdefault(keys_for(document)[0], details) != details:
                raise InputError(f"an earlier row says something else about {document}")
        except InputError as error:
            raise InputError(f"{name}, line {row.line}: {error}.") from error
    if not table:
        raise NoColumn(f"{name} gives no title, date or source for any document.")
    return table


def keys_for(name: str) -> list[str]:
    """A name without its extension or case: with all its folders, then with ever fewer."""
    *folders, file = name.replace("\\", "/").split("/")
    return ["/".join([*folders[start:], stem(file)]).casefold() for start in range(len(folders) + 1)]


class Details:
    """What the tables of an import say. A row needs a document's folders only to tell namesakes apart."""

    def __init__(self) -> None:
        self._rows: dict[str, dict[str, str]] = {}
        self._by_file: dict[str, str | None] = {}
        self._used: set[str] = set()

    def __bool__(self) -> bool:
        return bool(self._rows)

    def add(self, table: Mapping[str, dict[str, str]]) -> None:
        """An earlier table's word stands."""
        for key, details in table.items():
            if self._rows.setdefault(key, details) is details:
                file = key.rpartition("/")[2]
                self._by_file[file] = None if file in self._by_file else key

    def of(self, name: str) -> dict[str, Any]:
        keys = keys_for(name) if self._rows else []
        key = next((key for key in keys if key in self._rows), self._by_file.get(keys[0]) if keys else None)
        if key is None:
            return {}
        self._used.add(key)
        return self._rows[key]

    def unused(self) -> list[str]:
        return [key for key in self._rows if key not in self._used]
