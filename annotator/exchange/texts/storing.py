"""The one way that passages get into the database.

A document's new passages appear all at once or not at all, whenever the process is killed. Imports into one corpus
take turns under a file lock, which dies with its process. Call these outside a transaction.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from django.db import connection, transaction

from annotator.corpora.details.imported import DetailsOutcome, add_details, describe_new
from annotator.corpora.details.values import STORED_FIELDS
from annotator.corpora.scans.files import keep_scan, scan_name
from annotator.exchange.texts.comparing import DocumentComparison, compare
from annotator.formats.records import DocumentRecord, PassageRecord
from annotator.models import Corpus, Document, Passage
from annotator.progress import Progress, Silent
from annotator.review.removed_decisions import bring_back_review

BATCH = 500  # passages a transaction, so that an expert's save never waits long


@dataclass(frozen=True, slots=True)
class StoredDocument:
    document: Document
    record: DocumentRecord
    comparison: DocumentComparison
    details: DetailsOutcome = field(default_factory=DetailsOutcome)  # for a document that was there before


def store_document(corpus: Corpus, record: DocumentRecord, progress: Progress | None = None) -> StoredDocument:
    """Add what is new. Stored passages never change, and details and a scan only fill gaps."""
    (stored,) = store_documents(corpus, [record], progress)
    return stored


def store_documents(
    corpus: Corpus, records: Iterable[DocumentRecord], progress: Progress | None = None
) -> Iterator[StoredDocument]:
    """The same for many, in order; small new documents share a transaction."""
    for batch in _batches(records):
        with corpus.text_lock:
            names = [record.name for record in batch]
            if len(batch[0].passages) <= BATCH and not corpus.documents.filter(name__in=names).exists():
                stored = _create_at_once(corpus, batch)
            else:
                stored = [_store_in_batches(corpus, record, progress or Silent()) for record in batch]
            bring_back_review(corpus, [each.document for each in stored])
        yield from stored


def stored_texts(corpus: Corpus, name: str) -> dict[int, str]:
    passages = Passage.objects.visible().filter(document__corpus=corpus, document__name=name)
    return dict(passages.values_list("line", "text"))


def is_read_from_scan_of(document: Document | None, record: DocumentRecord) -> bool:
    """Then it is the same text, however little of it was read before."""
    return bool(document and document.scan and record.scan and scan_name(record.scan) == document.scan)


def _batches(records: Iterable[DocumentRecord]) -> Iterator[list[DocumentRecord]]:
    batch: dict[str, DocumentRecord] = {}
    size = 0
    for record in records:
        if batch and (size + len(record.passages) > BATCH or len(batch) == BATCH or record.name in batch):
            yield list(batch.values())
            batch, size = {}, 0
        batch[record.name] = record
        size += len(record.passages)
    if batch:
        yield list(batch.values())


def _create_at_once(corpus: Corpus, records: Sequence[DocumentRecord]) -> list[StoredDocument]:
    stored = [
        StoredDocument(Document(corpus=corpus, name=record.name), record, compare(record, {})) for record in records
    ]
    for each in stored:
        _fill_gaps(each.document, each.record)
    passages = [passage for each in stored for passage in new_passages(each.document, each.comparison.new)]
    with transaction.atomic():
        Document.objects.bulk_create(each.document for each in stored)
        for number, passage in enumerate(passages, corpus.last_given_number() + 1):
            passage.number = number
        Passage.objects.bulk_create(passages)
    return stored


def _store_in_batches(corpus: Corpus, record: DocumentRecord, progress: Progress) -> StoredDocument:
    document = corpus.documents.get_or_create(name=record.name)[0]
    comparison = compare(record, stored_texts(corpus, record.name))
    # What a killed import left may be of another version of the file.
    hidden = document.passages.filter(number__isnull=True)
    while stale := list(hidden.values_list("pk", flat=True)[:BATCH]):
        Passage.objects.filter(pk__in=stale).delete()
    for start in range(0, len(comparison.new), BATCH):
        if start:
            progress.show(f"Storing {record.name}", start, len(comparison.new))
        Passage.objects.bulk_create(new_passages(document, comparison.new[start : start + BATCH]))
    was_there = document.is_visible
    filled = _fill_gaps(document, record) if comparison.is_same_text else []
    if filled or comparison.new:
        with transaction.atomic():
            document.save(update_fields=filled)
            _number_hidden(document, corpus.last_given_number())
    if not (was_there and comparison.is_same_text):
        return StoredDocument(document, record, comparison)
    lines = comparison.same | {passage.line for passage in comparison.new}
    return StoredDocument(document, record, comparison, add_details(document, record, lines))


def _fill_gaps(document: Document, record: DocumentRecord) -> list[str]:
    """Give a new document its details, and one without a scan the record's. Return the fields that were filled."""
    filled: list[str] = []
    if not document.is_visible:
        describe_new(document, record)
        document.is_visible = True
        filled += [*STORED_FIELDS, "is_visible"]
    if record.scan and not document.scan:
        document.scan = keep_scan(record.scan)
        filled.append("scan")
    return filled


def new_passages(document: Document, passages: Iterable[PassageRecord]) -> list[Passage]:
    return [
        Passage(
            corpus_id=document.corpus_id,
            document=document,
            line=passage.line,
            offset=passage.offset,
            text=passage.text,
            page=passage.page,
            box=passage.box,
            continues_in=[outline.as_json() for outline in passage.continues_in],
            is_excluded=bool(passage.exclusion_reason),
            excluded_by_import=bool(passage.exclusion_reason),
            exclusion_reason=passage.exclusion_reason,
            columns=dict(passage.columns),
            draw=Passage.draw_for(document.name, passage.line),
            in_sample=document.corpus.sample_size is None,  # a sample grows only when the lead draws it again
        )
        for passage in passages
    ]


def _number_hidden(document: Document, last: int) -> None:
    # The ORM can't update from a window function.
    table = Passage._meta.db_table
    with connection.cursor() as cursor:
        cursor.execute(
            f"UPDATE {table} SET number = %s + hidden.place "
            f"FROM (SELECT id, ROW_NUMBER() OVER (ORDER BY line) AS place FROM {table} "
            f"WHERE document_id = %s AND number IS NULL) AS hidden WHERE {table}.id = hidden.id",
            [last, document.pk],
        )
