"""A file's passages, checked and waiting on disk: memory stays flat, and nothing is stored before all is known good."""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from itertools import chain, groupby

from annotator.formats.annotations.parsing import Item, misquoted
from annotator.formats.annotations.records import AnnotatedPassage, Entity, Header, RejectionRecord
from annotator.formats.annotations.tally import Tally
from annotator.formats.texts import limits
from ontology.errors import InputError


class Spool:
    def __init__(self) -> None:
        self.header = Header()
        self.people: set[str] = set()
        self.size = 0
        self._database = sqlite3.connect("")
        self._database.execute("CREATE TABLE passages (document, line, passage)")

    def close(self) -> None:
        self._database.close()

    def fill(self, items: Iterable[Item], name: str, tally: Tally) -> None:
        self._database.executemany("INSERT INTO passages VALUES (?, ?, ?)", self._rows(items, name, tally))
        self._database.execute("CREATE INDEX by_document ON passages (document, line)")
        if not self.size:
            raise InputError(f"{name} holds no passages.")
        longest = "SELECT document, count(DISTINCT line) FROM passages GROUP BY document ORDER BY 2 DESC LIMIT 1"
        document, count = self._database.execute(longest).fetchone()
        limits.check_count(f"{name}: {document}", count, limits.DOCUMENT_PASSAGES, "passages")
        repeats = "SELECT document FROM passages GROUP BY document HAVING count(*) > count(DISTINCT line)"
        for (document,) in self._database.execute(repeats):
            self._document(document, tally)

    def documents(self) -> Iterator[list[AnnotatedPassage]]:
        """In the file's order, each by line. Rows that are about one passage come as one."""
        for (name,) in self._database.execute("SELECT document FROM passages GROUP BY document ORDER BY min(rowid)"):
            yield self._document(name, Tally())

    def _rows(self, items: Iterable[Item], name: str, tally: Tally) -> Iterator[tuple[str, int, bytes]]:
        for item in items:
            if isinstance(item, Header):
                if self.size and item != self.header:
                    raise InputError(f"{name} joins the files of different exports; import each by itself.")
                self.header = item
                continue
            self._check(item)
            if not item.text.strip():
                tally.left_out["passages without text"] += 1
                continue
            self.size += 1
            self.people.update(reading.annotator.pseudonym for reading in item.readings)
            yield item.document.name, item.line, pickle.dumps(item)

    def _check(self, passage: AnnotatedPassage) -> None:
        where, text = passage.where, passage.text
        if len(text) > limits.PASSAGE_CHARACTERS:
            raise InputError(
                f"{where}: a passage has {len(text):,} characters; the limit is {limits.PASSAGE_CHARACTERS:,}."
            )
        if not passage.document.name.strip():
            raise InputError(f"{where}: the document has no name.")
        if unknown := passage.suggestions.keys() - {run.id for run in self.header.runs}:
            raise InputError(f"{where}: the suggestions are of run {min(unknown)}, which no header line describes.")
        votes = [vote for reading in passage.readings for vote in reading.entities]
        for each in chain[Entity | RejectionRecord](
            passage.entities or (),
            passage.gold or (),
            votes,
            *(vote.history for vote in votes),
            *(reading.rejections for reading in passage.readings),
            *(decision.entities for decision in passage.decisions),
            *passage.suggestions.values(),
        ):
            if not each.start < each.end <= len(text) or text[each.start : each.end] != each.text:
                raise InputError(f"{where}: {misquoted(text, (each.start, each.end), each.text)}")

    def _document(self, name: str, tally: Tally) -> list[AnnotatedPassage]:
        rows = self._database.execute(
            "SELECT line, passage FROM passages WHERE document = ? ORDER BY line, rowid", [name]
        )
        return [_joined([pickle.loads(row[1]) for row in same], tally) for _, same in groupby(rows, lambda row: row[0])]


def _joined(rows: list[AnnotatedPassage], tally: Tally) -> AnnotatedPassage:
    first = rows[0]
    for row in rows[1:]:
        if row.text != first.text:
            raise InputError(f"{row.where}: {first.name} came before with another text ({first.where}).")
        tally.left_out["repeats of a passage, of which the first is kept"] += None not in (first.entities, row.entities)
    if len(rows) == 1:
        return first
    return first.model_copy(
        update={
            "readings": tuple(reading for row in rows for reading in row.readings),
            "decisions": tuple(decision for row in rows for decision in row.decisions),
            "suggestions": {run: found for row in rows for run, found in row.suggestions.items()},
            "gold": next((row.gold for row in rows if row.gold is not None), None),
        }
    )
