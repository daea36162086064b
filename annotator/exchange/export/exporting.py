"""The one way that annotations leave the site. The command, the page and the API call `export`."""

import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from django.db.models import Count, Exists, OuterRef, Sum
from django.utils.text import slugify

from annotator.exchange.export.destination import CARD, new_file, new_folder
from annotator.exchange.export.export_log import ExportLog
from annotator.exchange.export.query import ExportQuery, header_of
from annotator.exchange.export.scope import ExportOptions, ExportScope
from annotator.files.scratch import scratch_folder
from annotator.formats.annotations.hf import write_hf
from annotator.formats.annotations.hf_card import DatasetStats, content_version, dataset_card
from annotator.formats.annotations.records import AnnotatedPassage, Header
from annotator.formats.annotations.registry import Writer, count_losses
from annotator.formats.annotations.splits import Splits, read_shares
from annotator.formats.report import Report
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
    report: Report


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
    scope = ExportScope(documents.open_to(viewer) if viewer else documents, options, viewer)
    format = scope.format
    with closing(ExportLog(options.format, is_of_a_run=options.run is not None)) as log:
        exporter = _Exporter(scope, log, progress or Silent())
        if format.write is None:
            with new_folder(path) as folder:
                exporter.write_hf(folder)
                exporter.finish()
        elif format.suffix and not options.splits:
            path = path / f"{_stem(scope.documents)}{format.suffix}" if path.is_dir() else path
            with new_file(path) as file:
                exporter.write(format.write, file)
                exporter.finish()
        else:
            with new_folder(path) as folder:
                for split in exporter.splits.names if options.splits else [""]:
                    exporter.write(format.write, folder / f"{split}{format.suffix}", split)
                exporter.finish()
    return Exported(path, exporter.report)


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
            return Exported(done.path.replace(folder / done.path.name), done.report)
        name = f"{_stem(documents)}-{options.format}"
        return Exported(Path(shutil.make_archive(str(folder / name), "zip", scratch)), done.report)


def _stem(documents: DocumentQuerySet) -> str:
    names = list(documents.corpora().values_list("name", flat=True)[:2])
    return (slugify(names[0]) if len(names) == 1 else "") or "dataset"


class _Exporter:
    def __init__(self, scope: ExportScope, log: ExportLog, progress: Progress) -> None:
        self.scope, self.log, self.progress = scope, log, progress
        self.documents, self.options = scope.documents, scope.options
        self.report = Report()
        options, is_lossless = scope.options, scope.format.is_lossless
        shares = read_shares(options.splits) if options.splits else (1,)
        self.rules = self._rules()
        recompute_outdated(progress)
        self.scope.check_confirmed()
        self.total = self.scope.count(self.report)
        described = self.documents if is_lossless else self.documents.included()
        self.header = _narrowed(header_of(described, is_lossless and not options.annotator), options)
        self.splits = Splits(shares, self.scope.labelled_documents() if options.splits else ())
        self.query = ExportQuery(
            runs={run.id: run.release for run in self.header.runs} if self.scope.has_suggestions else {},
            comments=is_lossless if options.comments is None else options.comments,
            history=is_lossless,
            viewer=scope.viewer,
            report=self.report,
        )

    def write(self, writer: Writer, path: Path, split: str = "") -> None:
        passages = self._passages(split)
        writer(self.header, count_losses(passages, self.scope.format, self.report), path, self.report)

    def write_hf(self, folder: Path) -> None:
        stats = DatasetStats()
        parts = write_hf(self.header, stats.counting(self._passages()), folder, self.splits)
        read_twice = Passage.objects.filter(document=OuterRef("pk"), finished_readings__gte=2)
        agreement = agreement_report(self.documents.filter(Exists(read_twice)))
        version = self.options.version or content_version(parts)
        (folder / CARD).write_text(dataset_card(self.header, parts, stats, agreement, version), encoding="utf-8")
        for part in parts:
            self.report.done[f"rows in {part.configuration}, {part.split}"] = part.rows
        self.report.left_out["passages without gold yet, from the configuration gold"] = stats.passages - stats.gold
        self.report.left_out["decisions on passages without gold yet"] = stats.open_decisions
        self.report.note(f"Version {version}." + ("" if self.header.licence else " No licence is set."))

    def finish(self) -> None:
        """Call before the files take the place of the last export's."""
        self.progress.show("Exporting passages", self.total, self.total)
        if self._rules() != self.rules:
            raise InputError("Exclusions, settings or the ontology were changed during the export; export again.")
        self.scope.record_help()
        self.log.save()
        if self.header.is_sample:
            self.report.note("This is the sample corpus: its text is invented, and its labels are model-labelled.")

    def _rules(self) -> list[object]:
        """What decides which passages are written, and their gold."""
        excluded = Passage.objects.filter(document__in=self.documents, is_excluded=True)
        return [
            list(self.documents.corpora().values_list("readings_required", "settlements")),
            excluded.aggregate(Count("pk"), Sum("pk")),
            OntologyRelease.objects.active(),
        ]

    def _passages(self, split: str = "") -> Iterator[AnnotatedPassage]:
        done, previous = self.report.done, None
        for passage_id, passage in self.query.passages(
            self.documents, self.scope.passages, lambda name: not split or self.splits.of(name) == split
        ):
            if done["passages"] % REPORT_EVERY == 0:
                self.progress.show("Exporting passages", done["passages"], self.total)
            if chosen := self.scope.applied_to(passage):
                done["documents"] += chosen.document_key != previous
                previous = chosen.document_key
                _count_written(chosen, done)
                if split:
                    done[f"passages in {split}"] += 1
                self.log.add(passage_id, chosen, self.splits.of(chosen.document.name) if self.options.splits else "")
                yield chosen


def _count_written(passage: AnnotatedPassage, done: Counter[str]) -> None:
    done["passages"] += 1
    if passage.spans is not None:
        done["annotations"] += len(passage.spans)
        return
    done["readings"] += len(passage.readings)
    done["annotations"] += sum(len(reading.current) for reading in passage.readings)
    if passage.suggestions:
        done["suggestions"] += sum(map(len, passage.suggestions.values()))


def _narrowed(header: Header, options: ExportOptions) -> Header:
    runs = tuple(run for run in header.runs if options.run in (None, run.id))
    if options.run is not None and not runs:
        known = ", ".join(f"{run.id} ({run.linker})" for run in header.runs) or "none"
        raise InputError(f"These documents have no run {options.run}; their runs: {known}.")
    licence = {"licence": options.licence} if options.licence.strip() else {}
    corpora = tuple(corpus.model_copy(update=licence) for corpus in header.corpora)
    return header.model_copy(update={"runs": runs, "corpora": corpora})
