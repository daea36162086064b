"""A table as a download that spreadsheets open."""

import io
from collections.abc import Iterable
from typing import Any

from django.http import HttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

from annotator.formats.spreadsheet import CSV_ENCODING, write_csv


def csv_download(name: str, rows: Iterable[Iterable[Any]]) -> HttpResponse:
    text = io.StringIO()
    write_csv(text, rows)
    disposition = content_disposition_header(True, f"{slugify(name)[:80] or 'table'}.csv")
    headers = {"Content-Type": "text/csv; charset=utf-8", "Content-Disposition": disposition}
    return HttpResponse(text.getvalue().encode(CSV_ENCODING), headers=headers)
