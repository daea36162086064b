"""Writing or choosing many of an index's rows with one prepared statement."""

import json
from collections.abc import Iterable, Sequence
from typing import Any

from django.db import connection
from django.db.models import Model
from django.db.models.expressions import RawSQL

BATCH = 900  # values in one query
FEW = 100  # values that are simply listed, so that a query may have several such lists


def insert(model: type[Model], columns: Sequence[str], rows: Sequence[Sequence[Any]], on_conflict: str = "") -> None:
    """`bulk_create` would build its statement inside the transaction, which takes longer than the writing."""
    values = ", ".join(["%s"] * len(columns))
    for_each(f"INSERT INTO {model._meta.db_table} ({quoted(columns)}) VALUES ({values}) {on_conflict}", rows)


def among(values: Iterable[int] | Iterable[str]) -> RawSQL | list[Any]:
    """For an `__in` lookup with any number of values, which take one parameter."""
    listed: list[Any] = list(values)
    if len(listed) <= FEW:
        return listed
    if connection.vendor == "sqlite":
        return RawSQL("SELECT value FROM json_each(%s)", [json.dumps(listed)])
    kind = "text" if isinstance(listed[0], str) else "bigint"
    return RawSQL(f"SELECT unnest(%s::{kind}[])", [listed])


def quoted(columns: Sequence[str]) -> str:
    return ", ".join(map(connection.ops.quote_name, columns))


def for_each(statement: str, rows: Sequence[Sequence[Any]]) -> None:
    if rows:
        with connection.cursor() as cursor:
            cursor.executemany(statement, rows)
