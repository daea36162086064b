"""A place for rows that are too many to hold in memory."""

import sqlite3
from collections.abc import Sequence
from typing import Any, Literal


class TemporaryDatabase(sqlite3.Connection):
    """An SQLite database whose file has no name, so that nothing is left of it even if the process is killed.

    `with` closes it, where an ordinary connection would only commit.
    """

    def __init__(self, schema: str) -> None:
        super().__init__("")
        self.executescript(schema)

    def __exit__(self, *exception: object) -> Literal[False]:
        self.close()
        return False

    def value(self, query: str, parameters: Sequence[Any] = ()) -> Any:
        """The first column of the first row, or None if there is no row."""
        row = self.execute(query, parameters).fetchone()
        return row[0] if row else None
