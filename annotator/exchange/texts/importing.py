"""An import: first the texts, then their details and scans, then the PDFs that are nobody's scan.

Each step only adds what is missing, so an import that was stopped is finished by running it again.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from annotator import vocabulary
from annotator.corpora.details.imported import DetailsOutcome, add_details, apply_table
from annotator.corpora.scans.files import keep_scan, scan_name
from annotator.exchange.texts.alike_names import AlikeNames
from annotator.exchange.texts.input_files import NEARBY_PDF, PDF, TEXT, InputFiles
from annotator.exchange.texts.replacing import Replacements, given_twice, replace_document
from annotator.exchange.texts.report import TextImportReport
from annotator.exchange.texts.seen_documents import SeenDocument, SeenDocuments
from annotator.exchange.texts.storing import DocumentComparison, compare, store_document, store_documents, stored_texts
from annotator.formats.records import DocumentRecord
from annotator.formats.texts.boilerplate.marking import with_boilerplate_marked
from annotator.formats.texts.details import DetailsIndex, merged, read_details
from annotator.formats.texts.documents import read_documents
from annotator.formats.texts.names import document_name
from annotator.formats.texts.options import ReadOptions
from annotator.formats.texts.rows import MissingColumn
from annotator.formats.texts.sources import Source
from annotator.formats.texts.text_layer import open_pdf
from annotator.models import Corpus, Document, Removal, User
from annotator.progress import Progress
from ontology.errors import InputError

OnPreview = Callable[[DocumentRecord, DocumentComparison], None]


@dataclass
class TextImporter:
    """With `preview`, nothing is stored: it is given each document as it would be cut."""

    corpus_name: str  # the corpus is created with its first document
    sources: Sequence[Source]
    details_table: Source | None
    options: ReadOptions
    replace_scans: bool
    progress: Progress
    preview: OnPreview | None
    replace_texts: bool = False
    user: User | None = None  # to whom corrections are put down

    def __post_init__(self) -> None:
        self.corpus = Corpus.objects.to_add_to(self.corpus_name)
        name = self.corpus.name if self.corpus else self.corpus_name.strip()
        self.report = TextImportReport(corpus=name, is_dry_run=self.preview is not None)
        self.inputs = InputFiles(self.report)
        self.seen = SeenDocuments()
        self.details = DetailsIndex()
        # Tables without a text column or any detail that we know: the documents that each names, and its error.
        self.doubtful_tables: list[tuple[set[str], str]] = []
        self.file_count = self.files_done = self.passages_done = 0

    def run(self) -> TextImportReport:
        with self.inputs, self.seen:
            self._list_inputs()
            self._import_inputs()
            self._note_alike_names()
        return self.report

    def _list_inputs(self) -> None:
        if table := self.details_table:
            self.details.add(read_details(table.path, table.name, self.options, self.report.listed_notes.add))
        for source in self.sources:
            self.inputs.add(source)
        self.file_count = self.inputs.count(TEXT, PDF)
        if not (self.file_count or self.details or self.report.failures):
            names = ", ".join(source.name for source in self.sources[:5])
            raise InputError(f"There is no text, table, OCR file or PDF in {names}.")

    def _import_inputs(self) -> None:
        self._store(chain.from_iterable(map(self._read, self.inputs.files(TEXT))))
        if self.corpus and (self.details or self.inputs.count(PDF, NEARBY_PDF)):
            self.seen.add_stored(self.corpus)
        for document in self.seen.documents():
            self._add_details_and_scan(document)
        for pdf in self.inputs.files(PDF):
            self._import_pdf(pdf)
        self._report_unmatched_details()
        self.report.documents, self.report.known = self.seen.totals()
        if self.corpus and self.report.passages and (self.corpus.sample_size or self.corpus.historical_first):
            advice = "To give the new passages their places in the queue, order it again under Settings."
            self.report.listed_notes.add(advice)

    def _report_unmatched_details(self) -> None:
        unused = dict.fromkeys(self.details.unused())
        for names, error in self.doubtful_tables:
            if names <= unused.keys():  # so it was rather a table of texts
                self.report.failures.append(error)
                unused = {name: None for name in unused if name not in names}
        for name in unused:
            self.report.unmatched_details.add(name)

    def _note_alike_names(self) -> None:
        with AlikeNames() as names:
            names.add(document.name for document in self.seen.documents() if document.is_imported_now)
            for note in names.notes(self.corpus):
                self.report.listed_notes.add(note)

    def _read(self, source: Source) -> Iterator[DocumentRecord]:
        """Nothing, if the file is bad."""
        self._show_progress()
        self.files_done += 1
        if self.details_table and source.path.resolve() == self.details_table.path.resolve():
            return
        with self.report.recording_failure(), self.inputs.archives.on_disk(source) as path:
            name = self.inputs.name_for(source)
            noted = set()
            try:
                for record in read_documents(path, self.options, name, self.progress):
                    if record.note and record.note not in noted:
                        noted.add(record.note)
                        self.report.listed_notes.add(f"{name}: {record.note}")
                    record = self._with_earlier_name(record, source)
                    if not self.options.keep_all:
                        record = with_boilerplate_marked(record, vocabulary.disease_words)
                    if record.scan:  # while a PDF from a zip is still on disk
                        self._store([record])
                    else:
                        yield record
            except MissingColumn as error:
                try:
                    table = read_details(path, name, self.options, self.report.listed_notes.add)
                except MissingColumn:
                    raise error from None
                self.details.add(table)
                if all(row.keys() == {"columns"} for row in table.values()):
                    self.doubtful_tables.append((set(table), str(error)))
                self.report.listed_notes.add(f"{name} has no text column, and was read as a table of details.")

    def _with_earlier_name(self, record: DocumentRecord, source: Source) -> DocumentRecord:
        """A file that was imported before it had a namesake keeps the name that it got then."""
        name = document_name(source.file_name)
        if self.corpus and record.name.endswith(f"/{name}"):
            comparison = compare(record, stored_texts(self.corpus, name))
            if comparison.same and not comparison.changed:
                return replace(record, name=name)
        return record

    def _store(self, records: Iterable[DocumentRecord]) -> None:
        if not (self.replace_texts and self.corpus):
            self._add(records)
            return
        with Replacements(self.corpus) as replacements:
            self._add(replacements.hold_back(records))
            for name in replacements.names():
                with self.report.recording_failure():
                    self._replace(self.corpus, replacements.record(name))

    def _replace(self, corpus: Corpus, record: DocumentRecord) -> None:
        if self.seen.is_imported_now(record.name):
            if compare(record, stored_texts(corpus, record.name)).changed:
                raise given_twice(record.name)
            self._add([record])
            return
        self.progress.show(f"Aligning {record.name}", self.passages_done)
        comparison = replace_document(corpus, record, self.user, self.report)
        if self.preview:
            self.preview(self._with_table_details(record), comparison)
            self._record_result(record, comparison, "its own" if record.scan else "")
        else:  # its text is there now, and this fills the gaps in its details
            stored = store_document(corpus, record)
            self._record_result(record, comparison, stored.document.scan)
            self._record_details(record, stored.details)

    def _add(self, records: Iterable[DocumentRecord]) -> None:
        if self.preview:
            for record in records:
                comparison = self.seen.dry_run(self.corpus, record)
                self.preview(self._with_table_details(record), comparison)
                self._record_result(record, comparison, "its own" if record.scan else "")
                if comparison.is_same_text and (document := self._stored(record.name)):
                    self._record_details(record, add_details(document, record, comparison.same, dry_run=True))
            return
        records = iter(records)
        if first := next(records, None):
            self.corpus = self.corpus or Corpus.objects.get_or_create_named(self.corpus_name)
            for stored in store_documents(self.corpus, chain([first], records), self.progress):
                self._record_result(stored.record, stored.comparison, stored.document.scan)
                self._record_details(stored.record, stored.details)

    def _with_table_details(self, record: DocumentRecord) -> DocumentRecord:
        return replace(record, **merged({"columns": record.columns}, self.details.lookup(record.name)))

    def _stored(self, name: str) -> Document | None:
        return self.corpus.documents.visible().filter(name=name).first() if self.corpus else None

    def _record_details(self, record: DocumentRecord, outcome: DetailsOutcome) -> None:
        self.report.completed += outcome.is_changed
        self.report.add_details(record.name, outcome)

    def _record_result(self, record: DocumentRecord, comparison: DocumentComparison, scan: str) -> None:
        self.seen.add(record, comparison, scan)
        self.report.add(record.name, comparison)
        if comparison.is_same_text:
            self.report.columns.add_record(record)
        self.passages_done += len(record.passages)
        self._show_progress()

    def _show_progress(self) -> None:
        if self.file_count > 1:
            self.progress.show("Files", self.files_done, self.file_count)
        else:
            self.progress.show("Passages", self.passages_done)

    def _add_details_and_scan(self, document: SeenDocument) -> None:
        self._show_progress()
        pmc_id = self._apply_details(document.name).get("pmc_id", document.pmc_id)
        has_scan = bool(document.scan)
        with self.report.recording_failure():
            # A document that was read from a PDF is that PDF's text; the PDF is compared with it in its turn.
            if not (has_scan and document.name.endswith(".pdf")):
                pdf = self.inputs.scan_for(document.name, pmc_id, document.is_imported_now)
                if pdf:
                    self._attach_scan(pdf, document)
                    has_scan = True
        if document.is_imported_now and not has_scan:
            self.report.without_scan.add(document.name)

    def _apply_details(self, name: str) -> dict[str, Any]:
        """A table's details replace those from a file's name, and those from an earlier import, but no lead's edit."""
        if details := self.details.lookup(name):
            self.report.described += 1
            self.report.columns.add_columns(details.get("columns", {}))
            if document := self._stored(name):
                self.report.add_details(name, apply_table(document, details, dry_run=bool(self.preview)))
        return details

    def _attach_scan(self, pdf: Source, document: SeenDocument) -> None:
        self.files_done = min(self.files_done + 1, self.file_count)
        with self.inputs.archives.on_disk(pdf) as path:
            open_pdf(path, pdf.name).close()
            if document.scan and scan_name(path) == document.scan:
                if not self.preview:
                    keep_scan(path)  # which puts the file back, if the site has lost it
                return
            if document.scan and not self.replace_scans:
                raise InputError(f"{pdf.name}: {document.name} already has another scan; ask for scans to be replaced.")
            if not self.preview:
                for earlier in Document.objects.filter(corpus=self.corpus, name=document.name).exclude(scan=""):
                    Removal.objects.keep_scan_of(earlier)
                self._update(document.name, scan=keep_scan(path))
        self.report.scans += 1

    def _import_pdf(self, pdf: Source) -> None:
        if self.inputs.has_text_for(pdf):
            self.report.failures.append(f"{pdf.name} is named like a file that gave no document to attach it to.")
            return
        name = document_name(self.inputs.name_for(pdf))
        failures = len(self.report.failures)
        was_seen = name in self.seen
        self._store(self._read(pdf))
        if not was_seen and name in self.seen and len(self.report.failures) == failures:
            self._apply_details(name)

    def _update(self, name: str, **values: Any) -> None:
        if not self.preview:
            Document.objects.filter(corpus=self.corpus, name=name).update(**values)
