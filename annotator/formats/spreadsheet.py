"""Tables that spreadsheets open. They would run text that looks like a formula, so it is marked as text."""

import csv
from collections.abc import Iterable
from typing import Any, TextIO

FORMULA_STARTS = ("=", "+", "-", "@")
# Excel takes a CSV file for UTF-8 only if it starts with a byte order mark.
CSV_ENCODING = "utf-8-sig"


def as_text(value: Any) -> Any:
    """A cell's value, with an apostrophe before text that would be taken for a formula. Numbers stay numbers."""
    if isinstance(value, str) and (value.startswith(("\t", "\r")) or value.lstrip().startswith(FORMULA_STARTS)):
        return f"'{value}"
    return value


def write_csv(stream: TextIO, rows: Iterable[Iterable[Any]]) -> None:
    """Write rows, the header first, to a stream that leaves line ends alone: a file, `StringIO` or a response."""
    csv.writer(stream).writerows(map(as_text, row) for row in rows)
