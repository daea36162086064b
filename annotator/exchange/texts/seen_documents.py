"""The documents that one import has met, kept in a temporary database so that memory stays flat."""

import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from annotator.exchange.texts.storing import Comparison, compare, stored_texts
from annotator.formats.records import DocumentRecord
from annotator.models import Corpus


class Entry(NamedTuple):
    name: str
    pmc_id: str
    scan: str
    is_imported_now: bool


class Ledger:
    def __init__(self) -> None:
        self._rows = sqlite3.connect("")
        self._rows.executescript(
            "CREATE TABLE documents (name PRIMARY KEY, pmc_id, scan, is_imported_now);"
            "CREATE TABLE met (document, line, is_new, PRIMARY KEY (document, line)) WITHOUT ROWID;"
            "CREATE TABLE passages (document, line, text, PRIMARY KEY (document, line))"
        )

    def close(self) -> None:
        self._rows.close()

    def __contains__(self, name: str) -> bool:
        return self._rows.execute("SELECT 1 FROM documents WHERE name = ?", [name]).fetchone() is not None

    def note(self, record: DocumentRecord, comparison: Comparison, scan: str) -> None:
        """A passage that several files hold is counted as it was first met."""
        ((document,),) = self._rows.execute(
            "INSERT INTO documents VALUES (?, ?, ?, 1) ON CONFLICT DO UPDATE SET is_imported_now = 1 RETURNING rowid",
            [record.name, record.pmc_id, scan],
        )
        new = {passage.line for passage in comparison.new}
        lines = ((document, line, line in new) for line in (*new, *comparison.same))
        self._rows.executemany("INSERT OR IGNORE INTO met VALUES (?, ?, ?)", lines)

    def note_the_rest(self, corpus: Corpus) -> None:
        self._rows.executemany(
            "INSERT INTO documents VALUES (?, ?, ?, 0) "
            "ON CONFLICT DO UPDATE SET scan = excluded.scan, pmc_id = max(pmc_id, excluded.pmc_id)",
            corpus.documents.visible().values_list("name", "pmc_id", "scan").iterator(),
        )

    def rehearse(self, corpus: Corpus | None, record: DocumentRecord) -> Comparison:
        """What storing it would do, after all that was rehearsed before."""
        stored = dict(self._rows.execute("SELECT line, text FROM passages WHERE document = ?", [record.name]))
        comparison = compare(record, stored | (stored_texts(corpus, record.name) if corpus else {}))
        rows = ((record.name, passage.line, passage.text) for passage in comparison.new)
        self._rows.executemany("INSERT INTO passages VALUES (?, ?, ?)", rows)
        return comparison

    def entries(self) -> Iterator[Entry]:
        rows = self._rows.execute("SELECT name, pmc_id, scan, is_imported_now FROM documents ORDER BY rowid")
        return map(Entry._make, rows)

    def totals(self) -> tuple[int, int]:
        """The documents that gained passages, and the passages that were there before."""
        ((gained,),) = self._rows.execute("SELECT count(DISTINCT document) FROM met WHERE is_new")
        ((known,),) = self._rows.execute("SELECT count(*) FROM met WHERE NOT is_new")
        return gained, known
