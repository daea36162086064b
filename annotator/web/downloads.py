"""Naming a download, and giving a table as one that spreadsheets open."""

import codecs
import io
from collections.abc import Iterable, Iterator
from typing import Any

from django.http import HttpResponse, StreamingHttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from annotator.formats.spreadsheet import CSV_ENCODING, write_csv
from ontology.grouping import batched

ROWS_A_CHUNK = 500


def attachment(name: str, ending: str, fallback: str) -> str:
    """The Content-Disposition of a file. `fallback` stands for a name of which a file name can keep nothing."""
    return content_disposition_header(True, f"{slugify(name)[:80] or fallback}{ending}") or ""


def csv_download(name: str, rows: Iterable[Iterable[Any]]) -> HttpResponse:
    text = io.StringIO()
    write_csv(text, rows)
    return HttpResponse(text.getvalue().encode(CSV_ENCODING), headers=_headers(name))


def streamed_csv_download(name: str, rows: Iterable[Iterable[Any]]) -> StreamingHttpResponse:
    """For any number of rows, which are read while the file is sent."""
    return StreamingHttpResponse(codecs.iterencode(_chunks(rows), CSV_ENCODING), headers=_headers(name))


def _chunks(rows: Iterable[Iterable[Any]]) -> Iterator[str]:
    for batch in batched(rows, ROWS_A_CHUNK):
        text = io.StringIO()
        write_csv(text, batch)
        yield text.getvalue()


def _headers(name: str) -> dict[str, str]:
    disposition = attachment(name, ".csv", fallback="table")
    return {"Content-Type": "text/csv; charset=utf-8", "Content-Disposition": disposition}
