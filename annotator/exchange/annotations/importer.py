"""One checked file into a corpus, a few passages a transaction. If it is cut short, importing again completes it."""

from collections.abc import Iterable, Iterator, Sequence

from annotator import vocabulary
from annotator.annotating import actions
from annotator.annotating.exposure import add_help_seen
from annotator.corpora.settings import set_excluded
from annotator.exchange.annotations.alignment import DocumentPassages, align, as_record, passage_ids, stored_passages
from annotator.exchange.annotations.attribution import Attribution, PassagePair
from annotator.exchange.annotations.categories import import_categories
from annotator.exchange.annotations.count_samples import import_samples
from annotator.exchange.annotations.export_comparison import ExportComparison
from annotator.exchange.annotations.import_options import ImportOptions
from annotator.exchange.annotations.predictions import external_fingerprint, external_run, store_predictions
from annotator.exchange.annotations.report import EXCLUDED, PUT_BACK, AnnotationImportReport
from annotator.exchange.annotations.term_decisions import TermDecisionImporter
from annotator.exchange.texts.storing import store_documents
from annotator.formats.annotations.header import RunRecord
from annotator.formats.annotations.kinds import UNLABELLED
from annotator.formats.annotations.records import AnnotatedPassage, fields_of, values_of
from annotator.formats.annotations.staging import StagedPassages
from annotator.formats.report import Report
from annotator.gold.store import BATCH
from annotator.models import AnnotationImport, Corpus, Coverage, Document, ExportedPassage, Passage, Run
from annotator.models.write_turns import WriteTurns
from annotator.progress import Progress
from annotator.runs.learning import record_imported_labels, record_training_exports
from linking.spans import LinkedSpan, Prediction

PASSAGES_AT_ONCE = 500  # unless one document has more
SPANS_AT_ONCE = 200  # in a transaction, so that an expert's save never waits long
SOURCE_RUN = "INCEpTION source documents"

PassagePredictions = tuple[Passage, tuple[Prediction, ...]]


def batches(staged: StagedPassages) -> Iterator[list[DocumentPassages]]:
    batch: list[DocumentPassages] = []
    size = 0
    for document in staged.documents():
        batch.append(document)
        size += len(document)
        if size >= PASSAGES_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _transactions(pairs: Iterable[PassagePair]) -> Iterator[list[PassagePair]]:
    """The passages that have any labels, a few at a time."""
    few: list[PassagePair] = []
    spans = 0
    for passage, record in pairs:
        has_labels = record.readings or record.decisions or record.suggestions or record.label_sets
        if not has_labels and record.spans_or_gold is None:
            continue
        if len(few) == BATCH or spans >= SPANS_AT_ONCE:
            yield few
            few, spans = [], 0
        few.append((passage, record))
        spans += len(record.spans or ())
        spans += sum(len(reading.entities) for reading in record.readings)
        spans += sum(len(label_set.spans) for label_set in record.label_sets)
        spans += sum(map(len, record.suggestions.values())) + sum(map(len, record.dropped.values()))
    if few:
        yield few


class AnnotationImporter:
    def __init__(
        self,
        corpus: Corpus,
        staged: StagedPassages,
        options: ImportOptions,
        comparison: ExportComparison,
        import_report: AnnotationImportReport,
        report: Report,
        takes_settings: bool,
        annotation_import: AnnotationImport,
    ) -> None:
        """`report` is this file's, and joins `import_report` only if the file is stored.

        With `takes_settings`, passages that are stored already get the file's places in the queue too.
        """
        self.corpus, self.staged = corpus, staged
        self.import_report, self.report = import_report, report
        self.takes_settings, self.annotation_import = takes_settings, annotation_import
        self._documents_read: set[int] = set()
        self.is_predictions = bool(options.run) or staged.header.is_of_another_system
        self.release = vocabulary.current_release()
        self.attribution = Attribution(corpus, staged, options, comparison, import_report, report)
        self.named_run = self._run_for(RunRecord(id=0, linker=options.run.strip())) if options.run else None
        self.runs = {record.id: self.named_run or self._run_for(record) for record in staged.header.runs}
        has_runs = any(run not in self.runs.values() for run in Run.objects.filter(corpus=corpus.pk, is_external=False))
        self.held_runs = [self.runs[record.id] for record in staged.header.runs if record.is_held or has_runs]
        self.term_decisions = TermDecisionImporter(self.attribution, annotation_import, self.release)
        if options.annotator and len(staged.pseudonyms) > 1:
            report.note(
                "The file names several readers, so their work stays theirs and is not put down to "
                f"{options.annotator}."
            )

    def import_file(self, progress: Progress) -> None:
        task = f"{'Previewing' if self.import_report.is_dry_run else 'Storing'} {self.staged.name}"
        done, turns = 0, WriteTurns()
        if self.named_run:
            self.report.left_out["term decisions, which a run has none of"] += len(self.staged.header.term_decisions)
            self.report.left_out["versions of categories, which a run has none of"] += len(
                self.staged.header.categories
            )
        else:
            self.term_decisions.store_decisions()
            import_categories(self.attribution, self.annotation_import)
        try:
            for batch in batches(self.staged):
                aligned = align(self.corpus, batch, self.report, self.is_predictions) if self.corpus.pk else batch
                pairs = self._store_texts(aligned)
                for few in _transactions(pairs):
                    self._store_labels(few)
                    turns.let_others_write()
                    progress.show(task, done, self.staged.size)
                if not self.named_run:
                    self.term_decisions.store_lines(pairs)
                done += sum(map(len, batch))
                progress.show(task, done, self.staged.size)
            if not self.named_run:
                import_samples(self.attribution, self.annotation_import)
        finally:  # the part that a cancelled import has stored is scored too
            self._record_what_runs_learned()

    def _run_for(self, record: RunRecord) -> Run:
        runs = Run.objects.filter(corpus=self.corpus.pk)
        if record.started_at is None:
            known = runs.filter(fingerprint=external_fingerprint(record.linker))
        elif record.fingerprint:
            known = runs.filter(fingerprint=record.fingerprint)
        else:
            known = runs.filter(linker=record.linker, started_at=record.started_at)
        return known.first() or (Run(linker=record.linker) if self.import_report.is_dry_run else self._new_run(record))

    def _new_run(self, record: RunRecord) -> Run:
        if record.started_at is None:
            return external_run(self.corpus, record.linker, annotation_import=self.annotation_import)
        values = values_of(record, RunRecord, "id", "is_chosen", "is_held", "learned_from")
        if record.exam.get("overruled") and record.linker != "retrieval":  # it is named for what ran
            values["linker"] = "retrieval"
            values["exam"] = {"model": record.model, **record.exam}
            values["model"] = record.model if record.parameters.get("discover") else ""
        run = self.corpus.runs.create(**values, annotation_import=self.annotation_import)
        if record.is_chosen:
            Corpus.objects.filter(pk=self.corpus.pk, shown_run=None).update(shown_run=run)
        return run

    def _record_what_runs_learned(self) -> None:
        for record in self.staged.header.runs:
            for first in range(0, len(record.learned_from), PASSAGES_AT_ONCE):
                names = record.learned_from[first : first + PASSAGES_AT_ONCE]
                self.runs[record.id].learned_from.add(*self.corpus.documents.filter(name__in=names))
        if self.is_predictions and self.report.done["suggestions"]:
            for run in [self.named_run] if self.named_run else self.runs.values():
                record_training_exports(run)
        if self._documents_read:
            in_file = [run.pk for run in self.runs.values()]
            for run in self.corpus.runs.filter(is_external=False).exclude(pk__in=in_file):
                record_imported_labels(run, self._documents_read)

    def _store_texts(self, documents: Sequence[DocumentPassages]) -> list[PassagePair]:
        """Store those that are new, and give each passage beside the stored one."""
        names = {passages[0].document.name for passages in documents}
        new = names - set(self.corpus.documents.visible().filter(name__in=names).values_list("name", flat=True))
        self.report.done["documents"] += len(new)
        actions.refuse_if_removed(self.annotation_import)
        stored = list(store_documents(self.corpus, map(as_record, documents)))
        self.corpus.documents.filter(name__in=new).update(annotation_import=self.annotation_import)
        ids = passage_ids(stored_passages(self.corpus, names))
        pairs, placed_in_queue, drawn = [], [], []
        for each, records in zip(stored, documents, strict=True):
            new_lines = {record.line for record in each.comparison.new}
            self.report.done["passages"] += len(new_lines)
            self.report.changed[EXCLUDED] += sum(bool(record.exclusion_reason) for record in each.comparison.new)
            for record in records:
                passage = Passage(pk=ids[record.place], in_sample=record.in_sample, rank=record.rank)
                pairs.append((passage, record))
                if (record.rank or not record.in_sample) and (record.line in new_lines or self.takes_settings):
                    placed_in_queue.append(passage)
                if record.draw is not None and record.line in new_lines:
                    drawn.append(Passage(pk=passage.pk, draw=record.draw))
        Passage.objects.bulk_update(drawn, ["draw"], BATCH)
        if placed_in_queue:
            Passage.objects.bulk_update(placed_in_queue, ["in_sample", "rank"], BATCH)
            self.corpus.rewind_queue()
        self._follow_exclusions(pairs)
        return pairs

    def _follow_exclusions(self, pairs: Sequence[PassagePair]) -> None:
        """Boilerplate that was put back here stays so, and any that the file labels is put back."""
        for first in range(0, len(pairs), PASSAGES_AT_ONCE):
            few = pairs[first : first + PASSAGES_AT_ONCE]
            if excluded := [passage.pk for passage, record in few if record.excluded]:
                chosen = Passage.objects.filter(pk__in=excluded, exclusion_reason="")
                self.annotation_import.excluded += chosen.filter(is_excluded=False).values_list("pk", flat=True)
                self.report.changed[EXCLUDED] += set_excluded(self.corpus, chosen, True)
            labelled = Passage.objects.filter(pk__in=[passage.pk for passage, record in few if self._puts_back(record)])
            self.annotation_import.put_back += labelled.filter(excluded_by_import=True).values_list("pk", flat=True)
            self.annotation_import.save(update_fields=["excluded", "put_back"])
            self.report.changed[PUT_BACK] += actions.put_back_for_labels(self.corpus, labelled)

    def _puts_back(self, record: AnnotatedPassage) -> bool:
        has_marks = any(work.spans for work in record.labels_of("finished", "in_progress", "curation"))
        # Whoever finishes a whole document passes over its headings, and does not label them.
        has_one_set = bool(record.spans) if record.is_cut_from_whole else record.spans_or_gold is not None
        is_labelled = bool(record.readings or record.decisions) or has_one_set or has_marks
        return is_labelled and not record.excluded and not self.is_predictions

    def _store_labels(self, pairs: Sequence[PassagePair]) -> None:
        records = {passage.pk: record for passage, record in pairs}

        def rows_for(passages: list[Passage]) -> actions.ImportedRows:
            locked = [(passage, records[passage.pk]) for passage in passages]
            for run, predictions in self._predictions(locked):
                hold, dropped = run in self.held_runs, self._dropped_by(run, locked)
                store_predictions(run, dict(predictions), self.report, hold, self.annotation_import, dropped)
            if self.named_run:
                return actions.ImportedRows()
            exports = [
                ExportedPassage(passage=passage, **vars(export))
                for passage, record in locked
                for export in record.exports
            ]
            ExportedPassage.objects.bulk_create(exports, ignore_conflicts=True)
            return self.attribution.rows_for(locked, self.runs, self.release)

        rows = actions.store_imported(self.annotation_import, records, rows_for)
        self.import_report.count_rows(rows, self.report)
        self._documents_read.update(reading.passage.document_id for reading in rows.readings)
        if rows.readings:
            expected = [pk for pk, record in records.items() if record.gold is not None]
            lost = Passage.objects.filter(pk__in=expected).exclude(standing=Passage.Standing.GOLD).count()
            self.report.changed["passages with gold in the file, but not by this corpus's readings and rule"] += lost

    def _dropped_by(self, run: Run, pairs: Sequence[PassagePair]) -> dict[int, tuple[Prediction, ...]]:
        return {
            passage.pk: candidates
            for passage, record in pairs
            for number, candidates in record.dropped.items()
            if self.runs[number] is run
        }

    def _predictions(self, pairs: Sequence[PassagePair]) -> Iterator[tuple[Run, list[PassagePredictions]]]:
        """Each run, with what it found in each of the passages that it has done."""
        for number, run in self.runs.items():
            if done := [(passage, each.suggestions[number]) for passage, each in pairs if number in each.suggestions]:
                yield run, done
        if self.named_run and not self.runs:
            labelled = [(passage, spans) for passage, record in pairs if (spans := record.single_opinion) is not None]
            unlabelled = len(pairs) - len(labelled)
            self.report.left_out["passages without gold, where a run takes one opinion"] += unlabelled
            yield self.named_run, [(passage, _as_predictions(spans)) for passage, spans in labelled]
        elif given := [(passage, each.spans) for passage, record in pairs for each in record.labels_of("source")]:
            self.report.note(
                f"The annotations that documents had before anyone worked on them are kept as the run “{SOURCE_RUN}”."
            )
            run = self._run_for(RunRecord(id=0, linker=SOURCE_RUN))
            yield run, [(passage, _as_predictions(spans)) for passage, spans in given]


def _as_predictions(spans: Iterable[LinkedSpan]) -> tuple[Prediction, ...]:
    return tuple(Prediction(**fields_of(span)) for span in spans if span.type != UNLABELLED)


class DryRunImporter(AnnotationImporter):
    """Asks what the import asks, and writes nothing. What would be made stands here as an unsaved row."""

    def _record_what_runs_learned(self) -> None:
        pass

    def _store_texts(self, documents: Sequence[DocumentPassages]) -> list[PassagePair]:
        names = {passages[0].document.name for passages in documents}
        rows = stored_passages(self.corpus, names)
        stored = {(each.document.name, each.line): each for each in rows.select_related("document")}
        for name in names - {name for name, _ in stored}:
            self.report.done["documents"] += self.import_report.is_new(name)
        pairs = []
        for record in (record for passages in documents for record in passages):
            passage = stored.get(record.place)
            if passage is None:
                self.report.done["passages"] += self.import_report.is_new(*record.place)
                passage = Passage(corpus=self.corpus, document=Document(name=record.document.name), line=record.line)
            self.report.changed[EXCLUDED] += record.excluded and not (passage.is_excluded or passage.exclusion_reason)
            self.report.changed[PUT_BACK] += passage.excluded_by_import and self._puts_back(record)
            pairs.append((passage, record))
        return pairs

    def _store_labels(self, pairs: Sequence[PassagePair]) -> None:
        for run, predictions in self._predictions(pairs):
            covered = Coverage.objects.filter(run=run.pk, passage__in=[passage.pk for passage, _ in predictions])
            done = set(covered.values_list("passage", flat=True))
            for passage, found in predictions:
                new = set() if passage.pk in done else {(*each.offsets, each.concept) for each in found}
                self.report.done["suggestions"] += len(new)
        if not self.named_run:
            rows = self.attribution.rows_for(pairs, self.runs, self.release)
            add_help_seen(rows.readings)
            self.import_report.count_rows(rows, self.report)
