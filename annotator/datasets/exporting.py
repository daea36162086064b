"""The one way that annotations leave the site. The command, the page and the API call `export`."""

import shutil
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from django.db.models import Exists, OuterRef
from django.utils.text import slugify

from annotator.datasets.choice import Choice
from annotator.datasets.destination import CARD, new_file, new_folder
from annotator.datasets.gathering import Gatherer, header_of
from annotator.formats.annotations.card import Census, card, content_version
from annotator.formats.annotations.catalogue import FORMATS, Writer
from annotator.formats.annotations.hf import write_hf
from annotator.formats.annotations.losses import count_losses
from annotator.formats.annotations.records import AnnotatedPassage, Header
from annotator.formats.annotations.splits import Splits, read_shares
from annotator.formats.annotations.tally import Tally
from annotator.metrics.report import agreement_report
from annotator.models import Passage, User
from annotator.models.texts import DocumentQuerySet
from annotator.progress import Progress, Silent
from ontology.errors import InputError

REPORT_EVERY = 200  # passages


@dataclass(frozen=True, slots=True)
class ExportOptions:
    format: str = "hf"  # a key of `FORMATS`
    annotator: str = ""  # a user name or pseudonym: only this person's work
    run: int | None = None  # only this run's suggestions
    comments: bool | None = None  # None: as is usual for the format
    splits: str = ""  # such as 80/10/10
    version: str = ""  # for the card; by default a checksum of the data
    licence: str = ""  # in place of the corpus's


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
    """Write a file or a folder, whole or not at all. With a `viewer`, it holds only what they may see.

    A format that is one file goes inside `path` if that is a folder. Call this outside a transaction.
    """
    work = _Export(documents.open_to(viewer) if viewer else documents, options or ExportOptions(), viewer, progress)
    form = work.form
    if form.write is None:
        with new_folder(path) as folder:
            work.write_hf(folder)
    elif form.suffix and not work.options.splits:
        path = path / f"{_stem(work.header)}{form.suffix}" if path.is_dir() else path
        with new_file(path) as file:
            work.write(form.write, file)
    else:
        with new_folder(path) as folder:
            for split in work.splits.names if work.options.splits else [""]:
                work.write(form.write, folder / f"{split}{form.suffix}", split)
    return Exported(path, work.finish())


def export_download(
    documents: DocumentQuerySet,
    folder: Path,
    options: ExportOptions,
    viewer: User | None = None,
    progress: Progress | None = None,
) -> Exported:
    """The same as one file in `folder`, named for the corpus: a format that is a folder is zipped."""
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        done = export(documents, Path(scratch), options, viewer, progress)
        if done.path.is_file():
            return Exported(done.path.replace(folder / done.path.name), done.tally)
        name = f"{_stem(header_of(documents, viewer))}-{options.format}"
        return Exported(Path(shutil.make_archive(str(folder / name), "zip", scratch)), done.tally)


def _stem(header: Header) -> str:
    return (slugify(header.corpora[0].name) if len(header.corpora) == 1 else "") or "dataset"


class _Export:
    def __init__(
        self, documents: DocumentQuerySet, options: ExportOptions, viewer: User | None, progress: Progress | None
    ) -> None:
        if options.format not in FORMATS:
            raise InputError(f"There is no format “{options.format[:40]}”; choose from {', '.join(FORMATS)}.")
        self.documents, self.options, self.viewer, self.progress = documents, options, viewer, progress or Silent()
        self.form, self.tally = FORMATS[options.format], Tally()
        shares = read_shares(options.splits) if options.splits else (1,)
        self.choice = Choice(documents, viewer, self.form.one_opinion, options.annotator, options.run)
        self.header = _narrowed(header_of(documents, viewer), options)
        self.total = self.choice.count(self.tally)
        self.splits = Splits(shares, self.choice.labelled_documents() if options.splits else ())
        wants_suggestions = "runs" in self.form.holds or options.run is not None
        self.gatherer = Gatherer(
            runs={run.id: run.release for run in self.header.runs} if wants_suggestions else {},
            comments=self.form.with_comments if options.comments is None else options.comments,
            history="history" in self.form.holds,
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
        agreement = agreement_report(self.documents.filter(Exists(read_twice)), self.viewer)
        version = self.options.version or content_version(parts)
        (folder / CARD).write_text(card(self.header, parts, census, agreement, version), encoding="utf-8")
        for part in parts:
            self.tally.done[f"rows in {part.configuration}, {part.split}"] = part.rows
        self.tally.left_out["passages without gold yet, from the configuration gold"] = census.passages - census.gold
        self.tally.left_out["decisions on passages without gold yet"] = census.open_decisions
        self.tally.note(f"Version {version}. " + ("" if self.header.licence else "No licence is set."))

    def finish(self) -> Tally:
        self.progress.show("Exporting passages", self.total, self.total)
        if self.header.is_sample:
            self.tally.note("This is the sample corpus: its text is invented, and its labels are model-labelled.")
        return self.tally

    def _passages(self, split: str = "") -> Iterator[AnnotatedPassage]:
        done, previous = self.tally.done, None
        for passage in self.gatherer.passages(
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
                yield chosen


def _narrowed(header: Header, options: ExportOptions) -> Header:
    runs = tuple(run for run in header.runs if options.run in (None, run.id))
    if options.run is not None and not runs:
        known = ", ".join(f"{run.id} ({run.linker})" for run in header.runs) or "none"
        raise InputError(f"These documents have no run {options.run}; their runs: {known}.")
    licence = {"licence": options.licence} if options.licence.strip() else {}
    corpora = tuple(corpus.model_copy(update=licence) for corpus in header.corpora)
    return header.model_copy(update={"runs": runs, "corpora": corpora})
