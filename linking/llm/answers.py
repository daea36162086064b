"""Answers kept on disk, so that no question is paid for twice."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from linking.llm.errors import ModelUnavailable
from linking.llm.model import Model, Prompt

LOCK_WAIT_SECONDS = 60


class AnswerStore:
    """JSON values under JSON keys, in a SQLite file that threads and processes may share."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "answers.sqlite3"
        self._execute("CREATE TABLE IF NOT EXISTS answers (key BLOB PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID")

    def remember(self, key: Any, work_out: Callable[[], Any]) -> Any:
        """The value kept under `key`, worked out first if there is none. Of two writers, both get the first's."""
        digest = hashlib.sha256(json.dumps(key).encode()).digest()
        select = "SELECT value FROM answers WHERE key = ?"
        if not (row := self._execute(select, digest)):
            self._execute("INSERT OR IGNORE INTO answers VALUES (?, ?)", digest, json.dumps(work_out()))
            row = self._execute(select, digest)
        return json.loads(row[0])

    def _execute(self, statement: str, *values: bytes | str) -> Any:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=LOCK_WAIT_SECONDS, isolation_level=None)) as connection:
                return connection.execute(statement, values).fetchone()
        except (sqlite3.Error, OSError) as error:
            raise ModelUnavailable(
                f"The model's answers can't be kept in {self.path} ({error}); "
                "check the disk and the permissions, or delete that file."
            ) from error


class RememberingModel:
    """A model that is asked only what the store doesn't hold."""

    def __init__(self, model: Model, store: AnswerStore) -> None:
        self.name, self.digest, self.usage = model.name, model.digest, model.usage
        self._model = model
        self._store = store

    def weigh(self, prompt: Prompt, letters: Sequence[str]) -> list[float]:
        key = ("weigh", self.digest, prompt, list(letters))
        return self._store.remember(key, lambda: self._model.weigh(prompt, letters))

    def write(self, prompt: Prompt, grammar: str, limit: int) -> str:
        key = ("write", self.digest, prompt, grammar, limit)
        return self._store.remember(key, lambda: self._model.write(prompt, grammar, limit))

    def speed(self) -> float:
        return self._model.speed()
