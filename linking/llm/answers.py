"""Answers kept on disk, so that no question is paid for twice."""

import hashlib
import json
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from linking.llm.model import Model, ModelUnavailable, Prompt

FILE = "answers.sqlite3"
LOCK_WAIT_SECONDS = 60


class AnswerStore:
    """JSON values under JSON keys, in a SQLite file that threads and processes may share."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE
        self._execute("CREATE TABLE IF NOT EXISTS answers (key BLOB PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID")

    def get_or_compute(self, key: Any, compute: Callable[[], Any]) -> Any:
        """The value kept under `key`, computed first if there is none. Of two writers, both get the first's."""
        digest = hashlib.sha256(json.dumps(key).encode()).digest()
        select = "SELECT value FROM answers WHERE key = ?"
        if not (row := self._execute(select, digest)):
            self._execute("INSERT OR IGNORE INTO answers VALUES (?, ?)", digest, json.dumps(compute()))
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


def forget_written_answers(folder: Path) -> None:
    """Erase the answers that are text, which may quote a passage. Their keys are hashes, and don't say which."""
    if (folder / FILE).exists():
        store = AnswerStore(folder)
        store._execute("DELETE FROM answers WHERE json_type(value) = 'text'")
        store._execute("VACUUM")


class CachedModel:
    """A model that is asked only what the store doesn't hold. A change to these keys would lose every stored answer."""

    def __init__(self, model: Model, store: AnswerStore) -> None:
        self.name, self.digest, self.usage = model.name, model.digest, model.usage
        self._model = model
        self._store = store

    def option_probabilities(self, prompt: Prompt, letters: Sequence[str]) -> list[float]:
        key = ("weigh", self.digest, prompt, list(letters))
        return self._store.get_or_compute(key, lambda: self._model.option_probabilities(prompt, letters))

    def generate(self, prompt: Prompt, grammar: str, limit: int) -> str:
        key = ("write", self.digest, prompt, grammar, limit)
        return self._store.get_or_compute(key, lambda: self._model.generate(prompt, grammar, limit))

    def speed(self) -> float:
        return self._model.speed()
