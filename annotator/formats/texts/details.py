"""What a table says about a document: in the columns beside a text, or in a table of its own."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from annotator.formats.texts.dates import read_date
from annotator.formats.texts.names import NAME_LIMIT, pmc_id_in, stem, storable
from annotator.formats.texts.options import ReadOptions
from annotator.formats.texts.rows import read_rows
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
        if isinstance(value, str | int | float) and (text := str(value).strip()):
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
    """A table with a row for each document, by the `stem` of its name."""
    table: dict[str, dict[str, str]] = {}
    for row in read_rows(path, name, options.encoding, (*DOCUMENT, "name")):
        try:
            details = details_of(row.cells, options.date_order)
            document = cell(row.cells, (*DOCUMENT, "name"))
            if details and not document:
                raise InputError("the row names no document")
            if details and table.setdefault(stem(document.replace("\\", "/")), details) != details:
                raise InputError(f"an earlier row says something else about {document}")
        except InputError as error:
            raise InputError(f"{name}, line {row.line}: {error}.") from error
    if not table:
        raise InputError(f"{name} gives no title, date or source for any document.")
    return table
