"""Reading many rows of whole numbers as an array.

The database joins each column into one text, which is several times quicker than to make a tuple of each row.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from django.core.exceptions import EmptyResultSet
from django.db import connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import QuerySet
from numpy.typing import NDArray

Numbers = NDArray[np.int64]


def select_columns(database: BaseDatabaseWrapper, statement: str, values: Sequence[Any], width: int) -> Numbers:
    """Its first index is the column. The statement selects `width` of them, with no nulls."""
    names = [f"column_{place}" for place in range(width)]
    joining = "group_concat({})" if database.vendor == "sqlite" else "string_agg({}::text, ',')"
    joined = ", ".join(map(joining.format, names))
    with database.cursor() as cursor:
        cursor.execute(f"WITH chosen ({', '.join(names)}) AS ({statement}) SELECT {joined} FROM chosen", values)
        return np.array([np.fromstring(column or "", np.int64, sep=",") for column in cursor.fetchone()])


def columns_of(rows: QuerySet[Any, Any], width: int) -> Numbers:
    """The same for a `values_list`."""
    try:
        statement, values = rows.query.sql_with_params()
    except EmptyResultSet:
        return as_columns([], width)
    return select_columns(connections[rows.db], statement, values, width)


def as_columns(rows: Sequence[Sequence[int]], width: int) -> Numbers:
    return np.array(rows, np.int64).reshape(-1, width).T
