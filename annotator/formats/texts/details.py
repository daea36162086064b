"""What a table says about a document: in the columns beside a text, or in a table of its own."""

import re
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from dateutil.parser import parse

from annotator.formats.texts.languages import language_code
from annotator.formats.texts.names import NAME_LIMIT, pmc_id_in, stem, storable
from annotator.formats.texts.options import ReadOptions
from annotator.formats.texts.rows import MissingColumn, read_rows
from ontology.errors import InputError

DOCUMENT_COLUMNS = ("document", "documentname", "file", "filename", "documentid", "doc", "docid")
DETAIL_COLUMNS = {
    "title": ("title",),
    "date": ("date", "publicationdate", "published", "year"),
    "journal": ("journal",),
    "pmc_id": ("pmcid", "pmc"),
    "source": ("source",),
    "language": ("language", "lang", "languagecode"),
}
UNKNOWN_DATES = {"", "n.d.", "n/a", "na", "unknown", "undated", "?", "-"}
# What two parses take from these, the text did not say. Both months have 31 days.
DEFAULT_DATES = datetime(4, 1, 1), datetime(8, 3, 2)


def cell(cells: Mapping[str, Any], headings: Sequence[str]) -> str:
    """The first of these cells that holds something."""
    for heading in headings:
        value = cells.get(heading)
        if isinstance(value, str | int | float) and (text := str(value).rstrip("\0").strip()):
            return storable(text)
    return ""


def details_of(cells: Mapping[str, Any], date_order: str) -> dict[str, str]:
    details = {field: value for field, headings in DETAIL_COLUMNS.items() if (value := cell(cells, headings))}
    if "date" in details:
        details["date"] = read_date(details["date"], date_order)
    if "journal" in details:
        details["journal"] = details["journal"][:NAME_LIMIT]
    if "language" in details:
        details["language"] = language_code(details["language"])
    if given := details.get("pmc_id"):
        details["pmc_id"] = pmc_id_in(given) or pmc_id_in(f"PMC{given}")
        if not details["pmc_id"]:
            raise InputError(f"“{given[:60]}” is not a PMC id such as PMC2450108")
    return {field: value for field, value in details.items() if value}


def read_details(path: Path, name: str, options: ReadOptions) -> dict[str, dict[str, str]]:
    """A table with a row for each document, under the first of its name's `lookup_keys`."""
    table: dict[str, dict[str, str]] = {}
    headings = (*DOCUMENT_COLUMNS, "name")
    for row in read_rows(path, name, options.encoding, headings):
        try:
            details = details_of(row.cells, options.date_order)
            document = cell(row.cells, headings)
            if details and not document:
                raise InputError("the row names no document")
            if details and table.setdefault(lookup_keys(document)[0], details) != details:
                raise InputError(f"an earlier row says something else about {document}")
        except InputError as error:
            raise InputError(f"{name}, line {row.line}: {error}.") from error
    if not table:
        raise MissingColumn(f"{name} gives no title, date or source for any document.")
    return table


def lookup_keys(name: str) -> list[str]:
    """A name without its extension or case: with all its folders, then with ever fewer."""
    *folders, file = name.replace("\\", "/").split("/")
    return ["/".join([*folders[start:], stem(file)]).casefold() for start in range(len(folders) + 1)]


class DetailsIndex:
    """What the tables of an import say. A row needs a document's folders only to tell namesakes apart."""

    def __init__(self) -> None:
        self._rows: dict[str, dict[str, str]] = {}
        self._by_file: dict[str, str | None] = {}
        self._used: set[str] = set()

    def __bool__(self) -> bool:
        return bool(self._rows)

    def add(self, table: Mapping[str, dict[str, str]]) -> None:
        """Where two tables describe one document, the earlier is kept."""
        for key, details in table.items():
            if self._rows.setdefault(key, details) is details:
                file = key.rpartition("/")[2]
                self._by_file[file] = None if file in self._by_file else key

    def lookup(self, name: str) -> dict[str, Any]:
        if not self._rows:
            return {}
        keys = lookup_keys(name)
        key = next((key for key in keys if key in self._rows), self._by_file.get(keys[0]))
        if key is None:
            return {}
        self._used.add(key)
        return self._rows[key]

    def unused(self) -> list[str]:
        return [key for key in self._rows if key not in self._used]


@lru_cache(maxsize=1024)
def read_date(text: str, order: str = "") -> str:
    """As far as the text says: 1929, 1929-03 or 1929-03-16. Never a guess."""
    text = re.sub(r"^(\d{4})\.0$", r"\1", text.strip())
    if text.casefold() in UNKNOWN_DATES:
        return ""
    if re.fullmatch(r"\d{5}", text):
        raise InputError(f"the date “{text}” looks like a spreadsheet’s day number; format that column as dates")
    if re.match(r"\d{4}", text):
        date = _parse_date(text, day_first=False)
    else:
        date = _parse_date(text, day_first=order != "month-first")
        other = _parse_date(text, day_first=False)
        if date != other and not order and date[:4] in text:
            raise InputError(f"the date “{text}” may be {date} or {other}; write it so, or give the date order")
    if date[:4] not in text or not "1000" < date < "2200":
        raise InputError(f"the date “{text}” has no year of four digits; write it like 1929-03-16")
    return date


def _parse_date(text: str, day_first: bool) -> str:
    try:
        one, two = (parse(text, default=default, dayfirst=day_first, ignoretz=True) for default in DEFAULT_DATES)
    except (ValueError, ArithmeticError):
        raise InputError(f"“{text[:60]}” is not a date; write it like 1929-03-16, 1929-03 or 1929") from None
    if one.month != two.month:
        return f"{one.year:04}"
    if one.day != two.day:
        return f"{one.year:04}-{one.month:02}"
    return one.date().isoformat()
