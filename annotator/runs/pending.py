"""The passages that a run has still to do, in the order in which experts will reach them."""

from collections.abc import Iterator
from itertools import groupby, islice

from django.db.models import Exists, OuterRef
from django.db.models.functions import Length

from annotator.annotating.queue import in_queue_order
from annotator.files.temporary_database import TemporaryDatabase
from annotator.models import Coverage, Document, Run
from annotator.models.passages import PassageQuerySet
from linking.records import DocumentText

CHARACTERS_PER_WORD = 6.2  # with its space, in the BMJ of 1929
BATCH_SIZE = 500  # passages handed to a linker at a time: the most that a lost worker takes with it
BY_STAGE_AND_DOCUMENT = """
    SELECT document, passage FROM queue ORDER BY min(place) OVER (PARTITION BY stage, document), place
"""


def left_to_do(run: Run, passages: PassageQuerySet) -> PassageQuerySet:
    done = Coverage.objects.filter(run=run, passage=OuterRef("pk"), is_of_earlier_text=False)
    return passages.filter(~Exists(done))


class PendingPassages:
    """Read once and kept in a temporary file, so that no query stays open and memory does not grow with the corpus.

    The queue may jump between documents at every passage, and a document must be read whole to link any of it. So the
    queue is cut into stages, each four times as long as the last, and a stage is done a document at a time. The head
    of the queue still comes first, and a document is read at most once in each stage.
    """

    def __init__(self, run: Run, passages: PassageQuerySet, limit: int | None) -> None:
        rows = in_queue_order(left_to_do(run, passages)).values_list("document", "pk", Length("text"))[:limit]
        self._database = TemporaryDatabase("CREATE TABLE queue (place INTEGER PRIMARY KEY, stage, document, passage)")
        self._corpus_id = run.corpus_id
        self.count = self.words = 0
        for place, (document, passage, characters) in enumerate(rows.iterator(), 1):
            stage = place.bit_length() // 2
            self._database.execute("INSERT INTO queue VALUES (?, ?, ?, ?)", (place, stage, document, passage))
            self.count += 1
            self.words += round(characters / CHARACTERS_PER_WORD)

    def __iter__(self) -> Iterator[tuple[DocumentText, list[int]]]:
        """A document, and the ids of some of its passages."""
        rows = self._database.execute(BY_STAGE_AND_DOCUMENT)
        for document_id, own_rows in groupby(rows, key=lambda row: row[0]):
            document = Document.objects.filter(pk=document_id, corpus=self._corpus_id).first()
            if document is None:  # it has been removed meanwhile
                continue
            text = document.as_text()
            ids = (passage for _, passage in own_rows)
            while batch := list(islice(ids, BATCH_SIZE)):
                yield text, batch

    def close(self) -> None:
        self._database.close()
