"""An import: first the texts, then their details and scans, then the PDFs that are nobody's scan.

Each step only adds what is missing, so an import that was stopped is finished by running it again.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from annotator.corpora.scans.files import keep_scan, scan_name
from annotator.exchange.texts.input_files import NEARBY_PDF, PDF, TEXT, Catalogue
from annotator.exchange.texts.report import Report
from annotator.exchange.texts.seen_documents import Entry, Ledger
from annotator.exchange.texts.storing import Comparison, compare, store_documents, stored_texts
from annotator.formats.records import DocumentRecord
from annotator.formats.texts.details import Details, read_details
from annotator.formats.texts.documents import read_documents
from annotator.formats.texts.names import document_name
from annotator.formats.texts.options import ReadOptions
from annotator.formats.texts.rows import NoColumn
from annotator.formats.texts.sources import Source
from annotator.formats.texts.text_layer import open_pdf
from annotator.models import Corpus, Document
from annotator.progress import Progress
from ontology.errors import InputError

Preview = Callable[[DocumentRecord, Comparison], None]


@dataclass(frozen=True, slots=True)
class Order:
    corpus: str  # its name; it is created with its first document
    sources: Sequence[Source]
    options: ReadOptions
    details: Source | None = None
    replace_scans: bool = False


def import_texts(order: Order, progress: Progress, preview: Preview | None = None) -> Report:
    """With `preview`, nothing is stored: it is given each document as it would be cut."""
    report = Report(order.corpus.strip(), is_dry_run=preview is not None)
    with ExitStack() as stack:
        catalogue, ledger = stack.enter_context(closing(Catalogue(report))), stack.enter_context(closing(Ledger()))
        _Import(order, progress, preview, report, catalogue, ledger).run()
    return report


@dataclass
class _Import:
    order: Order
    progress: Progress
    preview: Preview | None
    report: Report
    catalogue: Catalogue
    ledger: Ledger

    def __post_init__(self) -> None:
        self.corpus = Corpus.objects.to_add_to(self.order.corpus)
        self.details = Details()
        self.files = self.files_done = self.passages_done = 0

    def run(self) -> None:
        if table := self.order.details:
            self.details.add(read_details(table.path, table.name, self.order.options))
        for source in self.order.sources:
            self.catalogue.add(source)
        self.files = self.catalogue.count(TEXT, PDF)
        if not (self.files or self.details or self.report.failures):
            names = ", ".join(source.name for source in self.order.sources[:5])
            raise InputError(f"There is no text, table, OCR file or PDF in {names}.")
        self._store(chain.from_iterable(map(self._read, self.catalogue.files(TEXT))))
        if self.corpus and (self.details or self.catalogue.count(PDF, NEARBY_PDF)):
            self.ledger.note_the_rest(self.corpus)
        for entry in self.ledger.entries():
            self._complete(entry)
        for pdf in self.catalogue.files(PDF):
            self._import_pdf(pdf)
        for name in self.details.unused():
            self.report.undescribed.add(name)
        self.report.documents, self.report.known = self.ledger.totals()
        if self.corpus and self.report.passages and (self.corpus.sample_size or self.corpus.historical_first):
            self.report.notes.add("To give the new passages their places in the queue, order it again under Settings.")

    def _read(self, source: Source) -> Iterator[DocumentRecord]:
        """Nothing, if the file is bad."""
        self._show()
        self.files_done += 1
        if self.order.details and source.path.resolve() == self.order.details.path.resolve():
            return
        with self.report.carrying_on(), self.catalogue.archives.on_disk(source) as path:
            name, noted = self.catalogue.name_for(source), set()
            try:
                for record in read_documents(path, self.order.options, name, self._reading):
                    if record.note and record.note not in noted:
                        noted.add(record.note)
                        self.report.notes.add(f"{name}: {record.note}")
                    record = self._as_known(record, source)
                    if record.scan:  # while a PDF from a zip is still on disk
                        self._store([record])
                    else:
                        yield record
            except NoColumn as refusal:
                try:
                    self.details.add(read_details(path, name, self.order.options))
                except NoColumn:
                    raise refusal from None
                self.report.notes.add(f"{name} has no text column, and was read as a table of details.")

    def _as_known(self, record: DocumentRecord, source: Source) -> DocumentRecord:
        """A file that was imported before it had a namesake keeps the name that it got then."""
        name = document_name(source.file_name)
        if self.corpus and record.name.endswith(f"/{name}"):
            comparison = compare(record, stored_texts(self.corpus, name))
            if comparison.same and not comparison.changed:
                return replace(record, name=name)
        return record

    def _reading(self, name: str, done: int) -> None:
        self.progress.show(f"Reading {name}", done)

    def _store(self, records: Iterable[DocumentRecord]) -> None:
        if self.preview:
            for record in records:
                comparison = self.ledger.rehearse(self.corpus, record)
                self.preview(replace(record, **self.details.of(record.name)), comparison)
                self._note(record, comparison, "its own" if record.scan else "")
            return
        records = iter(records)
        if first := next(records, None):
            self.corpus = self.corpus or Corpus.objects.get_or_create_named(self.order.corpus)
            for stored in store_documents(self.corpus, chain([first], records), self.progress):
                self._note(stored.record, stored.comparison, stored.document.scan)

    def _note(self, record: DocumentRecord, comparison: Comparison, scan: str) -> None:
        self.ledger.note(record, comparison, scan)
        self.report.add(record.name, comparison)
        self.passages_done += len(record.passages)
        self._show()

    def _show(self) -> None:
        if self.files > 1:
            self.progress.show("Files", self.files_done, self.files)
        else:
            self.progress.show("Passages", self.passages_done)

    def _complete(self, entry: Entry) -> None:
        self._show()
        pmc_id = self._describe(entry.name).get("pmc_id", entry.pmc_id)
        has_scan = bool(entry.scan)
        with self.report.carrying_on():
            # A document that was read from a PDF is that PDF's text; the PDF is compared with it in its turn.
            if not (has_scan and entry.name.endswith(".pdf")):
                pdf = self.catalogue.scan_for(entry.name, pmc_id, entry.is_imported_now)
                has_scan = (pdf is not None and self._attach(pdf, entry)) or has_scan
        if entry.is_imported_now and not has_scan:
            self.report.without_scan.add(entry.name)

    def _describe(self, name: str) -> dict[str, Any]:
        """The table's word goes before a file name's, and before an earlier table's."""
        if details := self.details.of(name):
            self.report.described += 1
            self._update(name, **details, **({"year": int(details["date"][:4])} if "date" in details else {}))
        return details

    def _attach(self, pdf: Source, entry: Entry) -> bool:
        self.files_done = min(self.files_done + 1, self.files)
        with self.catalogue.archives.on_disk(pdf) as path:
            open_pdf(path, pdf.name).close()
            if entry.scan and scan_name(path) == entry.scan:
                if not self.preview:
                    keep_scan(path)  # which puts the file back, if the site has lost it
                return True
            if entry.scan and not self.order.replace_scans:
                raise InputError(f"{pdf.name}: {entry.name} already has another scan; ask for scans to be replaced.")
            if not self.preview:
                self._update(entry.name, scan=keep_scan(path))
        self.report.scans += 1
        return True

    def _import_pdf(self, pdf: Source) -> None:
        if self.catalogue.has_text_for(pdf):
            self.report.fail(InputError(f"{pdf.name} is named like a file that gave no document to attach it to."))
            return
        name, failures = document_name(self.catalogue.name_for(pdf)), len(self.report.failures)
        was_met = name in self.ledger
        self._store(self._read(pdf))
        if len(self.report.failures) == failures and not was_met:
            self._describe(name)

    def _update(self, name: str, **values: Any) -> None:
        if not self.preview:
            Document.objects.filter(corpus=self.corpus, name=name).update(**values)
