"""A table as a CSV download."""

import io
from collections.abc import Iterable
from typing import Any

from django.http import FileResponse
from django.utils.text import slugify

from annotator.formats.spreadsheet import CSV_ENCODING, write_csv


def csv_download(name: str, rows: Iterable[Iterable[Any]]) -> FileResponse:
    text = io.StringIO()
    write_csv(text, rows)
    contents = io.BytesIO(text.getvalue().encode(CSV_ENCODING))
    return FileResponse(contents, as_attachment=True, filename=f"{slugify(name)[:80] or 'table'}.csv")
