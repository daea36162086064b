"""Writing many of the index's rows with one prepared statement."""

from collections.abc import Sequence
from typing import Any

from django.db import connection
from django.db.models import Model

BATCH = 900  # values in one query


def insert(model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[Any]], on_conflict: str = "") -> None:
    """`bulk_create` would build its statement inside the transaction, which takes longer than the writing."""
    values = ", ".join(["%s"] * len(columns))
    for_each(f"INSERT INTO {model._meta.db_table} ({quoted(columns)}) VALUES ({values}) {on_conflict}", rows)


def quoted(columns: Sequence[str]) -> str:
    return ", ".join(map(connection.ops.quote_name, columns))


def for_each(statement: str, rows: Sequence[Sequence[Any]]) -> None:
    if rows:
        with connection.cursor() as cursor:
            cursor.executemany(statement, rows)
