"""The documents that one import has met, kept in a temporary database so that memory stays flat."""

import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from annotator.formats.records import DocumentRecord
from annotator.models import Corpus, Passage
from annotator.texts.storing import Comparison, compare


class Entry(NamedTuple):
    name: str
    pmc_id: str
    scan: str
    is_imported_now: bool


class Ledger:
    def __init__(self) -> None:
        self._rows = sqlite3.connect("")
        self._rows.executescript(
            "CREATE TABLE documents (name PRIMARY KEY, pmc_id, scan, is_imported_now, added, known);"
            "CREATE TABLE passages (document, line, text, PRIMARY KEY (document, line))"
        )

    def close(self) -> None:
        self._rows.close()

    def note(self, record: DocumentRecord, comparison: Comparison, scan: str) -> None:
        """A passage that several files hold is counted once: as known only if no earlier file added it."""
        self._rows.execute(
            "INSERT INTO documents VALUES (?, ?, ?, 1, ?, ?) ON CONFLICT DO UPDATE SET is_imported_now = 1, "
            "known = max(known, excluded.known - added), added = added + excluded.added",
            [record.name, record.pmc_id, scan, len(comparison.new), comparison.known],
        )

    def note_the_rest(self, corpus: Corpus) -> None:
        self._rows.executemany(
            "INSERT INTO documents VALUES (?, ?, ?, 0, 0, 0) "
            "ON CONFLICT DO UPDATE SET scan = excluded.scan, pmc_id = max(pmc_id, excluded.pmc_id)",
            corpus.documents.visible().values_list("name", "pmc_id", "scan").iterator(),
        )

    def rehearse(self, corpus: Corpus | None, record: DocumentRecord) -> Comparison:
        """What storing it would do, after all that was rehearsed before."""
        stored = dict(self._rows.execute("SELECT line, text FROM passages WHERE document = ?", [record.name]))
        if corpus:
            passages = Passage.objects.visible().filter(document__corpus=corpus, document__name=record.name)
            stored.update(passages.values_list("line", "text"))
        comparison = compare(record, stored)
        rows = ((record.name, passage.line, passage.text) for passage in comparison.new)
        self._rows.executemany("INSERT INTO passages VALUES (?, ?, ?)", rows)
        return comparison

    def entries(self) -> Iterator[Entry]:
        rows = self._rows.execute("SELECT name, pmc_id, scan, is_imported_now FROM documents ORDER BY rowid")
        return map(Entry._make, rows)

    def totals(self) -> tuple[int, int]:
        """The documents that gained passages, and the passages that were there before."""
        gained, known = self._rows.execute("SELECT total(added > 0), total(known) FROM documents").fetchone()
        return int(gained), int(known)
