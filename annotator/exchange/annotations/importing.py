"""The one way that annotated files come in. The command and the page call `import_annotations`."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from annotator import vocabulary
from annotator.exchange.annotations.alignment import place
from annotator.exchange.annotations.dry_run import DryRun
from annotator.exchange.annotations.export_comparison import ExportComparison
from annotator.exchange.annotations.import_options import ImportOptions
from annotator.exchange.annotations.import_summary import ImportSummary
from annotator.exchange.annotations.imported_settings import apply_settings, is_unworked, new_corpus
from annotator.exchange.annotations.importer import Intake, batches
from annotator.formats.annotations.parsing import Item
from annotator.formats.annotations.reading import Contents, Parcel, Reader, parcels_in
from annotator.formats.annotations.records import AnnotatedPassage, DocumentDetails
from annotator.formats.annotations.spool import Spool
from annotator.formats.annotations.tally import Tally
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
) -> ImportSummary:
    """Add what is new in files, folders and zips. A bad file adds nothing, and does not stop the others."""
    options, name, progress = options or ImportOptions(), corpus_name.strip(), progress or Silent()
    vocabulary.current_release()
    # Whether the sample may be added to depends on the file.
    corpus = Corpus.objects.to_add_to(name, is_sample=True)
    options.check(corpus)
    recompute_outdated(progress)
    summary = ImportSummary(name, dry_run)
    summary.tally.done.update(dict.fromkeys(("documents", "passages", "readings", "annotations"), 0))
    with closing(Archives()) as archives:
        reader = Reader(archives, options.encoding, lambda: _gold_texts(name))
        work = _Import(reader, options, summary, progress, is_unworked=corpus is None or is_unworked(corpus))
        parcels = list(parcels_in(map(_source, files), archives))
        if corpus and not options.run and ExportedPassage.objects.filter(passage__corpus=corpus).exists():
            work.compare_with_exports(corpus, [parcel for parcel in parcels if isinstance(parcel, Parcel)])
        for parcel in parcels:
            try:
                if isinstance(parcel, InputError):
                    raise parcel
                summary.tally.add(work.add(parcel))
                summary.files += len(parcel.sources)
            except InputError as error:
                if str(error) not in summary.failures[-1:]:
                    summary.failures.append(str(error))
    return summary


@dataclass(frozen=True, slots=True)
class _Import:
    reader: Reader
    options: ImportOptions
    summary: ImportSummary
    progress: Progress
    is_unworked: bool  # whether nobody had worked in the corpus when the import began
    comparisons: dict[str, ExportComparison] = field(default_factory=dict)  # by format

    def compare_with_exports(self, corpus: Corpus, parcels: Sequence[Parcel]) -> None:
        for parcel in parcels:
            with suppress(InputError), self._spooled(parcel, Tally()) as (contents, spool):  # `add` reports a bad one
                comparison = self.comparisons.setdefault(contents.format, ExportComparison(corpus, contents.format))
                for passages in self._placed(corpus, spool, parcel):
                    comparison.add(passages, contents.is_signed)

    def add(self, parcel: Parcel) -> Tally:
        tally, name, dry_run = Tally(), self.summary.corpus, self.summary.is_dry_run
        with self._spooled(parcel, tally) as (contents, spool):
            header = spool.header
            corpus = Corpus.objects.to_add_to(name, header.is_sample)
            comparison = self.comparisons.get(contents.format) or ExportComparison(corpus, contents.format)
            if corpus and header.is_sample and not corpus.is_sample:
                raise InputError(f"{parcel.name} holds the sample's invented text, which never enters a real corpus.")
            if corpus:
                for _ in self._placed(corpus, spool, parcel):
                    pass  # a text that is not the stored one refuses the file
            if self.options.run and len(header.runs) > 1:
                raise InputError(f"{parcel.name} holds several runs, which keep their own names; name no run.")
            with_settings = self.is_unworked and bool(header.corpora) and not self.options.run
            if corpus is None:
                corpus = new_corpus(name, header, dry_run)
            elif header.corpora and not self.options.run:
                apply_settings(corpus, header, tally, dry_run)
            kind = DryRun if dry_run else Intake
            intake = kind(corpus, spool, self.options, comparison, self.summary, tally, with_settings)
            intake.run(parcel.name, self.progress)
        return tally

    @contextmanager
    def _spooled(self, parcel: Parcel, tally: Tally) -> Iterator[tuple[Contents, Spool]]:
        with closing(Spool()) as spool:
            with self.reader.open(parcel, tally) as contents:
                spool.fill(_reported(contents.items, parcel.name, self.progress), parcel.name, tally)
            yield contents, spool

    def _placed(self, corpus: Corpus, spool: Spool, parcel: Parcel) -> Iterator[list[AnnotatedPassage]]:
        """A batch of the file's passages at a time, under their stored names and lines."""
        for batch in batches(spool):
            self.progress.show(f"Checking {parcel.name}", 0)
            yield [passage for document in place(corpus, batch, Tally(), by_text=False) for passage in document]


def _source(file: Path | Source) -> Source:
    return file if isinstance(file, Source) else Source(file, storable(file.absolute().name))


def _reported(items: Iterator[Item], name: str, progress: Progress) -> Iterator[Item]:
    for number, item in enumerate(items):
        if number % REPORT_EVERY == 0:
            progress.show(f"Reading {name}", number)
        yield item


def _gold_texts(corpus_name: str) -> Iterator[AnnotatedPassage]:
    """In the order of an export."""
    rows = Passage.objects.visible().gold().filter(corpus__name=corpus_name).order_by("document", "line")
    for name, line, text in rows.values_list("document__name", "line", "text").iterator():
        yield AnnotatedPassage(document=DocumentDetails(name=name), line=line, text=text)
