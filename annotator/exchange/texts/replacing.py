"""Letting a better transcription take the place of a stored document. Each is replaced whole, or not at all."""

import pickle
from collections.abc import Iterable, Iterator
from dataclasses import replace

from annotator.annotating import actions
from annotator.annotating.carrying.text_change import document_change
from annotator.exchange.texts.report import TextImportReport
from annotator.exchange.texts.storing import DocumentComparison, new_passages
from annotator.files.temporary_database import TemporaryDatabase
from annotator.formats.records import DocumentRecord
from annotator.models import Corpus, User
from ontology.errors import InputError

# Of the stored words. Unrelated texts have next to none in common once they are aligned.
LEAST_SHARE_FOUND = 1 / 3


class Replacements(TemporaryDatabase):
    """The records of stored documents wait here until all files are read.

    A document's rows may be spread over several files, and any one of them would seem to drop the rest.
    """

    def __init__(self, corpus: Corpus) -> None:
        super().__init__("CREATE TABLE records (name, record); CREATE INDEX by_name ON records (name);")
        self._corpus = corpus

    def hold_back(self, records: Iterable[DocumentRecord]) -> Iterator[DocumentRecord]:
        """Yields those of documents that the corpus did not have."""
        stored = self._corpus.documents.visible()
        last = stored.order_by("pk").values_list("pk", flat=True).last() or 0
        for record in records:
            if stored.filter(name=record.name, pk__lte=last).exists():
                self.execute("INSERT INTO records VALUES (?, ?)", [record.name, pickle.dumps(record)])
            else:
                yield record

    def names(self) -> list[str]:
        return [name for (name,) in self.execute("SELECT name FROM records GROUP BY name ORDER BY min(rowid)")]

    def record(self, name: str) -> DocumentRecord:
        rows = self.execute("SELECT record FROM records WHERE name = ? ORDER BY rowid", [name])
        parts: list[DocumentRecord] = [pickle.loads(data) for (data,) in rows]
        passages = {passage.line: passage for part in parts for passage in part.passages}
        if any(passages[passage.line].text != passage.text for part in parts for passage in part.passages):
            raise given_twice(name)
        return replace(parts[0], passages=tuple(passages[line] for line in sorted(passages)))


def given_twice(name: str) -> InputError:
    return InputError(f"{name} is given twice, with different texts; import only the better one.")


def replace_document(
    corpus: Corpus, record: DocumentRecord, user: User | None, report: TextImportReport
) -> DocumentComparison:
    """In a dry run, only the report is told. Returns which lines were there already."""
    with corpus.text_lock:
        document = corpus.documents.visible().filter(name=record.name).first()
        if document is None:
            raise InputError(f"{record.name} was removed while it was being replaced.")
        change = document_change(document, new_passages(document, record.passages))
        if change.found_share < LEAST_SHARE_FOUND:
            raise InputError(
                f"{record.name} holds only {change.found_share:.0%} of the words of the document of that name, so it "
                "seems to be another text, or a part of one. The stored text is kept. To import this one as well, "
                "rename it; to have it instead, remove the stored document first."
            )
        if change.changes_something:
            report.corrections.add(change)
            if not report.is_dry_run:
                actions.store_correction(user, change)
            report.add_correction(change)
    changed = {passage.line for passage in change.new}
    return DocumentComparison((), frozenset(passage.line for passage in record.passages) - changed)
