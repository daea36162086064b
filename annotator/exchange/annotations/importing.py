"""The one way that annotated files come in. The command and the page call `import_annotations`."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from annotator import vocabulary
from annotator.exchange.annotations.alignment import align
from annotator.exchange.annotations.export_comparison import ExportComparison
from annotator.exchange.annotations.import_log import ImportLog
from annotator.exchange.annotations.import_options import ImportOptions
from annotator.exchange.annotations.imported_settings import apply_settings, has_no_work, new_corpus
from annotator.exchange.annotations.importer import AnnotationImporter, DryRunImporter, batches
from annotator.exchange.annotations.report import AnnotationImportReport
from annotator.exchange.annotations.same_texts import SameTexts
from annotator.exchange.annotations.stored_texts import MissingTexts, with_stored_texts
from annotator.exchange.texts.alike_names import AlikeNames
from annotator.formats.annotations.checked import without_checked
from annotator.formats.annotations.input_files import FileGroup, OpenedFile, file_groups, open_group
from annotator.formats.annotations.parsing import Item
from annotator.formats.annotations.records import AnnotatedPassage, DocumentDetails
from annotator.formats.annotations.staging import StagedPassages
from annotator.formats.report import Report
from annotator.formats.texts.names import storable
from annotator.formats.texts.sources import Archives, Source
from annotator.gold.store import recompute_outdated
from annotator.models import Corpus, ExportedPassage, Passage
from annotator.progress import Progress, Silent
from ontology.errors import InputError

REPORT_EVERY = 200  # passages


def import_annotations(
    corpus_name: str,
    files: Sequence[Path | Source],
    options: ImportOptions | None = None,
    progress: Progress | None = None,
    dry_run: bool = False,
) -> AnnotationImportReport:
    """Add what is new in files, folders and zips. A bad file adds nothing, and does not stop the others."""
    options, name, progress = options or ImportOptions(), corpus_name.strip(), progress or Silent()
    vocabulary.current_release()
    # Whether the sample may be added to depends on the file.
    corpus = Corpus.objects.to_add_to(name, is_sample=True)
    name = corpus.name if corpus else name
    options.check(corpus)
    recompute_outdated(progress)
    report = AnnotationImportReport(corpus=name, is_dry_run=dry_run)
    report.done.update(dict.fromkeys(("documents", "passages", "readings", "annotations"), 0))
    log = ImportLog([_source(file).name for file in files], dry_run)
    with closing(Archives()) as archives, closing(log), AlikeNames() as names:
        is_without_work = corpus is None or has_no_work(corpus)
        session = _ImportSession(archives, names, options, report, progress, log, is_without_work, SameTexts(name))
        groups = list(file_groups(map(_source, files), archives))
        if corpus and not options.run and ExportedPassage.objects.filter(passage__corpus=corpus).exists():
            session.compare_with_exports(corpus, [group for group in groups if not isinstance(group, InputError)])
        session.add_all(groups)
        for note in names.notes(corpus):
            report.note(note)
    return report


@dataclass(frozen=True, slots=True)
class _ImportSession:
    """What the files of one import share."""

    archives: Archives
    names: AlikeNames
    options: ImportOptions
    report: AnnotationImportReport
    progress: Progress
    log: ImportLog
    began_without_work: bool  # whether nobody had worked in the corpus when the import began
    same_texts: SameTexts
    comparisons: dict[str, ExportComparison] = field(default_factory=dict)  # by format

    def compare_with_exports(self, corpus: Corpus, groups: Sequence[FileGroup]) -> None:
        for group in groups:
            # `add_all` reports a bad one.
            with suppress(InputError), self._staged(group, Report(), MissingTexts()) as (opened, staged):
                comparison = self.comparisons.setdefault(opened.format, ExportComparison(opened.format))
                for passages in self._aligned(corpus, staged):
                    comparison.add(corpus, passages, opened.says_it_is_ours)

    def add_all(self, groups: Sequence[FileGroup | InputError]) -> None:
        """A curation by itself comes last, since its decisions hold only for the readings that are there by then."""
        curations = []
        for group in groups:
            with self.report.recording_failure():
                if isinstance(group, InputError):
                    raise group
                if not self._add(group, may_put_off=len(groups) > 1):
                    curations.append(group)
        for group in curations:
            with self.report.recording_failure():
                self._add(group, may_put_off=False)

    def _add(self, group: FileGroup, may_put_off: bool) -> bool:
        """Store one file, and report on it. False if it is put off."""
        report, missing = Report(), MissingTexts()
        name, dry_run = self.report.corpus, self.report.is_dry_run
        with self._staged(group, report, missing) as (opened, staged):
            if may_put_off and staged.has_curation and not staged.pseudonyms:
                return False
            self.log.refuse_if_removed()
            header = staged.header
            corpus = Corpus.objects.to_add_to(name, header.is_sample)
            if corpus and header.is_sample and not corpus.is_sample:
                raise InputError(f"{staged.name} holds the sample's invented text, which never enters a real corpus.")
            if corpus:
                for _ in self._aligned(corpus, staged):
                    pass  # a text that is not the stored one refuses the file
            if self.options.run and len(header.runs) > 1:
                raise InputError(f"{staged.name} holds several runs, which keep their own names; name no run.")
            has_settings = bool(header.corpora) and not self.options.run
            if corpus is None:
                corpus = new_corpus(name, header, dry_run)
            elif has_settings:
                with self.log.noting_settings(corpus):
                    apply_settings(corpus, header, report, dry_run)
            takes_settings = has_settings and self.began_without_work
            comparison = self.comparisons.get(opened.format) or ExportComparison(opened.format)
            importer_class = DryRunImporter if dry_run else AnnotationImporter
            importer = importer_class(
                corpus,
                staged,
                self.options,
                comparison,
                self.report,
                report,
                takes_settings,
                self.log.row_in(corpus),
            )
            importer.import_file(self.progress)
            self.names.add(staged.document_names())
            self.same_texts.remember_file()
        if missing.passages:
            self.report.failures.append(missing.sentence(staged.name))
        self.report.merge(report)
        self.report.files += len(group)
        return True

    @contextmanager
    def _staged(
        self, group: FileGroup, report: Report, missing: MissingTexts
    ) -> Iterator[tuple[OpenedFile, StagedPassages]]:
        self.same_texts.begin_file()
        gold_texts = _gold_texts(self.report.corpus)
        with StagedPassages(group[0].name) as staged:
            with open_group(group, self.archives, self.options.encoding, gold_texts, report) as opened:
                items = _with_progress(opened.items, staged.name, self.progress)
                if opened.format == "inception":
                    items = self.same_texts.under_known_names(items, opened.document_names, report)
                items = with_stored_texts(items, staged.name, self.report.corpus, missing, report)
                staged.fill(without_checked(items, bool(self.options.run), report), report)
            yield opened, staged

    def _aligned(self, corpus: Corpus, staged: StagedPassages) -> Iterator[list[AnnotatedPassage]]:
        """A batch of the file's passages at a time, under their stored names and lines."""
        for batch in batches(staged):
            self.progress.show(f"Checking {staged.name}", 0)
            yield [passage for document in align(corpus, batch, Report(), by_text=False) for passage in document]


def _source(file: Path | Source) -> Source:
    return file if isinstance(file, Source) else Source(file, storable(file.absolute().name))


def _with_progress(items: Iterator[Item], name: str, progress: Progress) -> Iterator[Item]:
    for number, item in enumerate(items):
        if number % REPORT_EVERY == 0:
            progress.show(f"Reading {name}", number)
        yield item


def _gold_texts(corpus_name: str) -> Iterator[AnnotatedPassage]:
    """In the order of an export."""
    rows = Passage.objects.visible().gold().filter(corpus__name=corpus_name).order_by("document", "line")
    for name, line, text in rows.values_list("document__name", "line", "text").iterator():
        yield AnnotatedPassage(document=DocumentDetails(name=name), line=line, text=text)
