"""The passages that a run has still to do, in the order in which experts will reach them."""

import csv
import tempfile
from collections.abc import Iterator
from itertools import groupby, islice

from django.db.models import Exists, OuterRef
from django.db.models.functions import Length

from annotator.models import Coverage, Document, Run
from annotator.models.texts import PassageQuerySet
from annotator.team.queue import in_queue_order
from linking.records import DocumentText

CHARACTERS_A_WORD = 6.2  # with its space, in the BMJ of 1929
PORTION = 500  # passages handed to a linker at a time: the most that a lost worker takes with it


class Backlog:
    """Read once and kept in a temporary file, so that no query stays open and memory does not grow with the corpus."""

    def __init__(self, run: Run, passages: PassageQuerySet, limit: int | None) -> None:
        pending = passages.filter(~Exists(Coverage.objects.filter(run=run, passage=OuterRef("pk"))))
        rows = in_queue_order(pending).values_list("document", "pk", Length("text"))[:limit]
        self._file = tempfile.TemporaryFile("w+", newline="")  # noqa: SIM115
        self.passages = self.words = 0
        for document, passage, characters in rows.iterator():
            self._file.write(f"{document},{passage}\n")
            self.passages += 1
            self.words += round(characters / CHARACTERS_A_WORD)

    def __iter__(self) -> Iterator[tuple[DocumentText, list[int]]]:
        """A document, and the ids of some of its passages."""
        with self._file:
            self._file.seek(0)
            for document_id, rows in groupby(csv.reader(self._file), key=lambda row: row[0]):
                text, ids = Document.objects.get(pk=document_id).as_text(), (int(row[1]) for row in rows)
                while portion := list(islice(ids, PORTION)):
                    yield text, portion
