"""The one way that annotations leave the site. The command, the page and the API call `export`."""

import shutil
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from django.db.models import Count, Exists, OuterRef, Sum
from django.utils.text import slugify

from annotator.checking.team_names import file_rules
from annotator.exchange.export.categories import exported_categories
from annotator.exchange.export.count_samples import exported_samples
from annotator.exchange.export.destination import CARD, new_file, new_folder
from annotator.exchange.export.export_log import ExportLog
from annotator.exchange.export.query import ExportQuery
from annotator.exchange.export.scope import ExportScope
from annotator.exchange.export.term_decisions import ExportedDecisions
from annotator.exchange.export.volunteers import Contributors
from annotator.exchange.export.withholding import TextWithholder, header_without_text
from annotator.files.scratch import scratch_folder
from annotator.formats.annotations.checked import BASES
from annotator.formats.annotations.header import Header
from annotator.formats.annotations.hf import write_hf
from annotator.formats.annotations.hf_card import DatasetStats, content_version, dataset_card
from annotator.formats.annotations.records import AnnotatedPassage
from annotator.formats.annotations.registry import count_losses
from annotator.formats.annotations.splits import Splits, read_shares
from annotator.formats.report import Report
from annotator.gold.store import recompute_outdated
from annotator.metrics.report import agreement_report
from annotator.models import Membership, OntologyRelease, Passage, User
from annotator.progress import Progress
from ontology.errors import InputError

REPORT_EVERY = 200  # passages


class Exported(NamedTuple):
    path: Path
    report: Report


def export(scope: ExportScope, path: Path, progress: Progress) -> Exported:
    """Write a file or a folder, whole or not at all. The scope's viewer must confirm what they have still to read.

    A format that is one file goes inside `path` if that is a folder. Call this outside a transaction.
    """
    is_one_file = bool(scope.format.suffix) and not scope.options.splits
    if is_one_file and path.is_dir():
        path /= f"{_stem(scope)}{scope.format.suffix}"
    with ExportLog(scope.options.format, is_of_a_run=scope.run is not None) as log:
        exporter = _Exporter(scope, log, progress)
        with new_file(path) if is_one_file else new_folder(path) as draft:
            exporter.write(draft)
            exporter.finish()
    return Exported(path, exporter.report)


def export_download(scope: ExportScope, folder: Path, progress: Progress) -> Exported:
    """The same as one file in `folder`, named for the corpus: a format that is a folder is zipped."""
    with scratch_folder(folder, ".export-") as scratch:
        done = export(scope, scratch, progress)
        if done.path.is_file():
            return Exported(done.path.replace(folder / done.path.name), done.report)
        name = f"{_stem(scope)}-{scope.options.format}"
        return Exported(Path(shutil.make_archive(str(folder / name), "zip", scratch)), done.report)


def _stem(scope: ExportScope) -> str:
    names = list(scope.documents.corpora().values_list("name", flat=True)[:2])
    stem = (slugify(names[0]) if len(names) == 1 else "") or "dataset"
    return f"{stem}-checked" if scope.options.checked else stem


class _Exporter:
    def __init__(self, scope: ExportScope, log: ExportLog, progress: Progress) -> None:
        self.scope, self.log, self.progress = scope, log, progress
        self.documents, self.options = scope.documents, scope.options
        self.report = Report()
        shares = read_shares(self.options.splits) if self.options.splits else (1,)
        self.rules = self._rules()
        recompute_outdated(progress)
        scope.check_confirmed()
        self.total = scope.count(self.report)
        self.query = ExportQuery(scope, self.report)
        self.header = header_without_text(self.query.header, self.report) if self.options.no_text else self.query.header
        self.splits = Splits(shares, scope.labelled_documents() if self.options.splits else ())
        self.decisions = ExportedDecisions(scope, self.splits, self.report, progress)
        self.categories = exported_categories(scope, self.report)
        self.samples = exported_samples(scope, {version.key for version in self.categories}, self.report)

    def write(self, path: Path) -> None:
        format = self.scope.format
        if format.write is None:
            self._write_hf(path)
            return
        for split in self.splits.names if self.options.splits else [""]:
            passages = count_losses(self._passages(split), format, self.report)
            decided = {
                "term_decisions": self.decisions.in_split(split),
                "suggested_marks": self.decisions.suggested_marks,
            }
            header = self._header().model_copy(update=decided)
            format.write(header, passages, path / f"{split}{format.suffix}" if split else path, self.report)

    def _header(self) -> Header:
        if self.categories or self.samples:
            held = {"categories": self.categories, "count_samples": self.samples}
            return self.header.model_copy(update={"version": 3, **held})
        has_term_review = self.options.checked or self.decisions.records
        return self.header.model_copy(update={"version": 2}) if has_term_review else self.header

    def _write_hf(self, folder: Path) -> None:
        stats = DatasetStats()
        passages = stats.counting(self._passages())
        parts = write_hf(self._header(), passages, folder, self.splits, self.decisions.by_first_split())
        self._check_something_is_checked()
        with_readings = self.documents.none() if self.options.checked else self.documents
        read_twice = Passage.objects.filter(document=OuterRef("pk"), finished_readings__gte=2)
        agreement = agreement_report(with_readings.filter(Exists(read_twice)))
        version = self.options.version or content_version(parts)
        read = self.scope.passages.filter(document__in=with_readings)
        pseudonyms = {decision.reviewer.pseudonym for decision in self.decisions.records if decision.reviewer}
        reviewers = User.objects.filter(pseudonym__in=pseudonyms | stats.reviewers)
        contributors = Contributors(read, self.scope.person, reviewers)
        card = dataset_card(self.header, parts, stats, agreement, version, contributors.volunteers())
        (folder / CARD).write_text(card, encoding="utf-8")
        for warning in contributors.warnings():
            self.report.note(warning)
        for part in parts:
            self.report.done[f"rows in {part.configuration}, {part.split}"] = part.rows
        without_gold = 0 if self.options.checked else stats.passages - stats.gold
        self.report.left_out["passages without gold yet, from the configuration gold"] = without_gold
        self.report.left_out["decisions on passages without gold yet"] = stats.open_decisions
        if self.scope.is_unreviewed_dataset and self.report.done["suggestions"]:
            self.report.note("No name is decided yet, so it has the configuration suggestions, and not checked.")
        self.report.note(f"Version {version}." + ("" if self.header.licence else " No licence is set."))

    def finish(self) -> None:
        """Call before the files take the place of the last export's."""
        self.progress.show("Exporting passages", self.total, self.total)
        self._check_something_is_checked()
        if self._rules() != self.rules:
            raise InputError("Exclusions, settings or the ontology were changed during the export; export again.")
        self.scope.record_help()
        self.log.save()
        if self.options.checked:
            self.report.note("This is the checked tier: suggestions with the term decisions applied. It is no gold.")
        if self.scope.format.is_lossless and file_rules():
            self.report.note("The site's files of names are not in it; copy them too, for the same checked links.")
        chosen = Membership.objects.filter(corpus__in=self.documents.corpora(), may_review__isnull=False)
        if self.scope.format.is_lossless and chosen.exists():
            self.report.note("Who may review is not in it, as the team is not; set that again under Team.")
        if self.options.no_text:
            self.report.note("The passages' text is left out; the terms that were annotated are quoted.")
        if self.header.is_sample:
            self.report.note("This is the sample corpus: its text is invented, and its labels are model-labelled.")

    def _check_something_is_checked(self) -> None:
        if self.options.checked and not self.report.done["passages"]:
            raise InputError("There are no checked links to export: no run has done these passages.")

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
        withholder = TextWithholder(self.header, self.report)
        keys = {decision.key for decision in self.decisions.in_split(split)}
        for passage_id, passage in self.query.passages(lambda name: not split or self.splits.of(name) == split, keys):
            if done["passages"] % REPORT_EVERY == 0:
                self.progress.show("Exporting passages", done["passages"], self.total)
            if chosen := self.scope.applied_to(passage):
                if self.options.no_text:
                    chosen = withholder.applied_to(passage_id, chosen)
                done["documents"] += chosen.document_key != previous
                previous = chosen.document_key
                _count_written(chosen, done, self.options.checked)
                if split:
                    done[f"passages in {split}"] += 1
                self.log.add(passage_id, chosen, self.splits.of(chosen.document.name) if self.options.splits else "")
                yield chosen
            elif self.options.checked:
                self.report.left_out["passages that no run has done and no term decision reaches"] += 1


def _count_written(passage: AnnotatedPassage, done: Counter[str], is_checked_alone: bool) -> None:
    done["passages"] += 1
    if passage.checked is not None:
        done["checked links"] += len(passage.checked)
        for basis in BASES:
            done[f"checked links with the basis “{basis}”"] += sum(link.basis == basis for link in passage.checked)
    if passage.reviewed_lines:
        done["reviewed lines"] += len(passage.reviewed_lines)
    if is_checked_alone:
        return
    if passage.spans is not None:
        done["annotations"] += len(passage.spans)
        return
    done["readings"] += len(passage.readings)
    done["annotations"] += sum(len(reading.current) for reading in passage.readings)
    if passage.suggestions:
        done["suggestions"] += sum(map(len, passage.suggestions.values()))
