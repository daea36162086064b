"""The one way that annotations leave the site. The command, the page and the API call `export`."""

import shutil
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from django.db.models import Count, Exists, OuterRef, Sum
from django.utils.text import slugify

from annotator.exchange.export.destination import CARD, new_file, new_folder
from annotator.exchange.export.export_log import ExportLog
from annotator.exchange.export.query import Gatherer, header_of
from annotator.exchange.export.scope import Choice, ExportOptions
from annotator.files.scratch import scratch_folder
from annotator.formats.annotations.card import Census, card, content_version
from annotator.formats.annotations.catalogue import Writer
from annotator.formats.annotations.hf import write_hf
from annotator.formats.annotations.losses import count_losses
from annotator.formats.annotations.records import AnnotatedPassage, Header
from annotator.formats.annotations.splits import Splits, read_shares
from annotator.formats.annotations.tally import Tally
from annotator.gold.store import recompute_outdated
from annotator.metrics.report import agreement_report
from annotator.models import OntologyRelease, Passage, User
from annotator.models.documents import DocumentQuerySet
from annotator.progress import Progress, Silent
from ontology.errors import InputError

REPORT_EVERY = 200  # passages


@dataclass(frozen=True, slots=True)
class Exported:
    path: Path
    tally: Tally


def export(
    documents: DocumentQuerySet,
    path: Path,
    options: ExportOptions | None = None,
    viewer: User | None = None,
    progress: Progress | None = None,
) -> Exported:
    """Write a file or a folder, whole or not at all. A `viewer` must confirm what they have still to read.

    A format that is one file goes inside `path` if that is a folder. Call this outside a transaction.
    """
    options = options or ExportOptions()
    with closing(ExportLog(options.format, is_of_a_run=options.run is not None)) as log:
        work = _Export(documents.open_to(viewer) if viewer else documents, options, viewer, log, progress)
        form = work.form
        if form.write is None:
            with new_folder(path) as folder:
                work.write_hf(folder)
                work.finish()
        elif form.suffix and not options.splits:
            path = path / f"{_stem(work.documents)}{form.suffix}" if path.is_dir() else path
            with new_file(path) as file:
                work.write(form.write, file)
                work.finish()
        else:
            with new_folder(path) as folder:
                for split in work.splits.names if options.splits else [""]:
                    work.write(form.write, folder / f"{split}{form.suffix}", split)
                work.finish()
    return Exported(path, work.tally)


def export_download(
    documents: DocumentQuerySet,
    folder: Path,
    options: ExportOptions,
    viewer: User | None = None,
    progress: Progress | None = None,
) -> Exported:
    """The same as one file in `folder`, named for the corpus: a format that is a folder is zipped."""
    with scratch_folder(folder, ".export-") as scratch:
        done = export(documents, scratch, options, viewer, progress)
        if done.path.is_file():
            return Exported(done.path.replace(folder / done.path.name), done.tally)
        name = f"{_stem(documents)}-{options.format}"
        return Exported(Path(shutil.make_archive(str(folder / name), "zip", scratch)), done.tally)


def _stem(documents: DocumentQuerySet) -> str:
    names = list(documents.corpora().values_list("name", flat=True)[:2])
    return (slugify(names[0]) if len(names) == 1 else "") or "dataset"


class _Export:
    def __init__(
        self,
        documents: DocumentQuerySet,
        options: ExportOptions,
        viewer: User | None,
        log: ExportLog,
        progress: Progress | None,
    ) -> None:
        self.documents, self.options, self.log, self.progress = documents, options, log, progress or Silent()
        self.choice, self.tally = Choice(documents, options, viewer), Tally()
        self.form = self.choice.form
        shares = read_shares(options.splits) if options.splits else (1,)
        self.rules = self._rules()
        recompute_outdated(progress)
        self.choice.check_confirmed()
        self.total = self.choice.count(self.tally)
        described = documents if self.form.is_lossless else documents.included()
        self.header = _narrowed(header_of(described, self.form.is_lossless and not options.annotator), options)
        self.splits = Splits(shares, self.choice.labelled_documents() if options.splits else ())
        self.gatherer = Gatherer(
            runs={run.id: run.release for run in self.header.runs} if self.choice.has_suggestions else {},
            comments=self.form.is_lossless if options.comments is None else options.comments,
            history=self.form.is_lossless,
            viewer=viewer,
            tally=self.tally,
        )

    def write(self, writer: Writer, path: Path, split: str = "") -> None:
        passages = self._passages(split)
        writer(self.header, count_losses(passages, self.form, self.tally), path, self.tally)

    def write_hf(self, folder: Path) -> None:
        census = Census()
        parts = write_hf(self.header, census.counting(self._passages()), folder, self.splits)
        read_twice = Passage.objects.filter(document=OuterRef("pk"), finished_readings__gte=2)
        agreement = agreement_report(self.documents.filter(Exists(read_twice)))
        version = self.options.version or content_version(parts)
        (folder / CARD).write_text(card(self.header, parts, census, agreement, version), encoding="utf-8")
        for part in parts:
            self.tally.done[f"rows in {part.configuration}, {part.split}"] = part.rows
        self.tally.left_out["passages without gold yet, from the configuration gold"] = census.passages - census.gold
        self.tally.left_out["decisions on passages without gold yet"] = census.open_decisions
        self.tally.note(f"Version {version}. " + ("" if self.header.licence else "No licence is set."))

    def finish(self) -> None:
        """Call before the files take the place of the last export's."""
        self.progress.show("Exporting passages", self.total, self.total)
        if self._rules() != self.rules:
            raise InputError("Exclusions, settings or the ontology were changed during the export; export again.")
        self.choice.record_help()
        self.log.save()
        if self.header.is_sample:
            self.tally.note("This is the sample corpus: its text is invented, and its labels are model-labelled.")

    def _rules(self) -> list[object]:
        """What decides which passages are written, and their gold."""
        excluded = Passage.objects.filter(document__in=self.documents, is_excluded=True)
        return [
            list(self.documents.corpora().values_list("readings_required", "settlements")),
            excluded.aggregate(Count("pk"), Sum("pk")),
            OntologyRelease.objects.active(),
        ]

    def _passages(self, split: str = "") -> Iterator[AnnotatedPassage]:
        done, previous = self.tally.done, None
        for passage_id, passage in self.gatherer.passages(
            self.documents, self.choice.passages, lambda name: not split or self.splits.of(name) == split
        ):
            if done["passages"] % REPORT_EVERY == 0:
                self.progress.show("Exporting passages", done["passages"], self.total)
            if chosen := self.choice.applied_to(passage):
                done["documents"] += chosen.document_key != previous
                previous = chosen.document_key
                self.tally.count(chosen)
                if split:
                    done[f"passages in {split}"] += 1
                self.log.add(passage_id, chosen, self.splits.of(chosen.document.name) if self.options.splits else "")
                yield chosen


def _narrowed(header: Header, options: ExportOptions) -> Header:
    runs = tuple(run for run in header.runs if options.run in (None, run.id))
    if options.run is not None and not runs:
        known = ", ".join(f"{run.id} ({run.linker})" for run in header.runs) or "none"
        raise InputError(f"These documents have no run {options.run}; their runs: {known}.")
    licence = {"licence": options.licence} if options.licence.strip() else {}
    corpora = tuple(corpus.model_copy(update=licence) for corpus in header.corpora)
    return header.model_copy(update={"runs": runs, "corpora": corpora})
