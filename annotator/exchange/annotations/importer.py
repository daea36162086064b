"""One checked file into a corpus, a few passages a transaction. If it is cut short, importing again completes it."""

from collections.abc import Iterable, Iterator, Sequence

from annotator import vocabulary
from annotator.annotating import actions
from annotator.corpora.settings import set_excluded
from annotator.exchange.annotations.alignment import Passages, as_record, place
from annotator.exchange.annotations.attribution import Attribution, Pair
from annotator.exchange.annotations.export_comparison import ExportComparison
from annotator.exchange.annotations.import_options import ImportOptions
from annotator.exchange.annotations.import_summary import ImportSummary
from annotator.exchange.annotations.people import People
from annotator.exchange.annotations.predictions import external_run, store_predictions
from annotator.exchange.annotations.resolving import Resolver
from annotator.exchange.texts.storing import store_documents
from annotator.formats.annotations.kinds import UNLABELLED
from annotator.formats.annotations.records import Entity, Prediction, RunRecord, values_of
from annotator.formats.annotations.spool import Spool
from annotator.formats.annotations.tally import Tally
from annotator.gold.store import BATCH
from annotator.models import Corpus, ExportedPassage, Passage, Run
from annotator.progress import Progress
from annotator.runs.learning import record_imported_labels, record_training_exports

EXCLUDED = "passages that the file marks as excluded, and that now are"
PASSAGES_AT_ONCE = 500  # unless one document has more
SPANS_AT_ONCE = 200  # in a transaction, so that an expert's save never waits long


def batches(spool: Spool) -> Iterator[list[Passages]]:
    batch: list[Passages] = []
    size = 0
    for document in spool.documents():
        batch.append(document)
        size += len(document)
        if size >= PASSAGES_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _transactions(pairs: Iterable[Pair]) -> Iterator[list[Pair]]:
    """The passages that have any work, a few at a time."""
    few: list[Pair] = []
    spans = 0
    for passage, record in pairs:
        if not record.readings and not record.suggestions and record.opinion is None:
            continue
        if len(few) == BATCH or spans >= SPANS_AT_ONCE:
            yield few
            few, spans = [], 0
        few.append((passage, record))
        groups = (record.entities or (), *(r.entities for r in record.readings), *record.suggestions.values())
        spans += sum(map(len, groups))
    if few:
        yield few


class Intake:
    def __init__(
        self,
        corpus: Corpus,
        spool: Spool,
        options: ImportOptions,
        comparison: ExportComparison,
        summary: ImportSummary,
        tally: Tally,
        takes_settings: bool,
    ) -> None:
        """With `takes_settings`, passages that are stored already get the file's places in the queue too."""
        self.corpus, self.spool, self.summary, self.tally = corpus, spool, summary, tally
        self.takes_settings = takes_settings
        self._documents_read: set[int] = set()
        # In another system's output, any labels are only the gold that it was given.
        self.is_predictions = bool(options.run) or (bool(spool.header.runs) and not spool.header.corpora)
        self.attribution = Attribution(
            corpus=corpus,
            people=People(corpus, options.may_admit and bool(options.annotator), summary),
            annotator=options.annotator,
            has_one_reader=len(spool.people) == 1,
            is_predictions=self.is_predictions,
            comparison=comparison,
            resolver=Resolver(vocabulary.current_release(), tally),
            tally=tally,
        )
        self.named_run = self._external_run(options.run) if options.run else None
        self.runs = {record.id: self.named_run or self._run(record) for record in spool.header.runs}
        if options.annotator and len(spool.people) > 1:
            tally.note(
                "The file names several readers, so their work stays theirs and is not put down to "
                f"{options.annotator}."
            )

    def run(self, name: str, progress: Progress) -> None:
        task, done = f"{'Previewing' if self.summary.is_dry_run else 'Storing'} {name}", 0
        try:
            for batch in batches(self.spool):
                placed = place(self.corpus, batch, self.tally, self.is_predictions) if self.corpus.pk else batch
                for few in _transactions(list(self._with_texts(placed))):
                    self._store(few)
                    progress.show(task, done, self.spool.size)
                done += sum(map(len, batch))
                progress.show(task, done, self.spool.size)
        finally:  # the part that a cancelled import has stored is scored too
            self._record_what_runs_learned()

    def _external_run(self, name: str) -> Run:
        return external_run(self.corpus, name)

    def _run(self, record: RunRecord) -> Run:
        if record.started_at is None:
            return self._external_run(record.linker)
        same = ("fingerprint",) if record.fingerprint else ("linker", "started_at")
        known = Run.objects.filter(corpus=self.corpus.pk, **{name: getattr(record, name) for name in same})
        return known.first() or self._new_run(record)

    def _new_run(self, record: RunRecord) -> Run:
        values = values_of(record, RunRecord, "id", "is_chosen", "learned_from")
        if record.exam.get("overruled") and record.linker != "retrieval":  # it is named for what ran
            values["linker"], values["exam"] = "retrieval", {"model": record.model, **record.exam}
            values["model"] = record.model if record.parameters.get("discover") else ""
        run = self.corpus.runs.create(**values)
        if record.is_chosen:
            Corpus.objects.filter(pk=self.corpus.pk, shown_run=None).update(shown_run=run)
        return run

    def _record_what_runs_learned(self) -> None:
        for record in self.spool.header.runs:
            for first in range(0, len(record.learned_from), PASSAGES_AT_ONCE):
                names = record.learned_from[first : first + PASSAGES_AT_ONCE]
                self.runs[record.id].learned_from.add(*self.corpus.documents.filter(name__in=names))
        if self.is_predictions and self.tally.done["suggestions"]:
            for run in [self.named_run] if self.named_run else self.runs.values():
                record_training_exports(run)
        if self._documents_read:
            for run in self.corpus.runs.filter(is_external=False).exclude(pk__in=[r.pk for r in self.runs.values()]):
                record_imported_labels(run, self._documents_read)

    def _with_texts(self, documents: Sequence[Passages]) -> Iterator[Pair]:
        """Store the texts that are new, and give each passage beside the stored one."""
        names = {passages[0].document.name for passages in documents}
        self.tally.done["documents"] += len(names) - self.corpus.documents.visible().filter(name__in=names).count()
        stored = list(store_documents(self.corpus, map(as_record, documents)))
        rows = Passage.objects.visible().filter(document__in={each.document.pk for each in stored})
        keys = {(document, line): pk for pk, document, line in rows.values_list("pk", "document", "line")}
        placed_in_queue, excluded = [], []
        for each, records in zip(stored, documents, strict=True):
            new = {record.line for record in each.comparison.new}
            self.tally.done["passages"] += len(new)
            for record in records:
                passage = Passage(pk=keys[each.document.pk, record.line], in_sample=record.in_sample, rank=record.rank)
                if (record.rank or not record.in_sample) and (record.line in new or self.takes_settings):
                    placed_in_queue.append(passage)
                if record.excluded:
                    excluded.append(passage.pk)
                yield passage, record
        if placed_in_queue:
            Passage.objects.bulk_update(placed_in_queue, ["in_sample", "rank"], BATCH)
            self.corpus.rewind_queue()
        for first in range(0, len(excluded), BATCH):
            chosen = Passage.objects.filter(pk__in=excluded[first : first + BATCH])
            self.tally.changed[EXCLUDED] += set_excluded(self.corpus, chosen, True)

    def _store(self, pairs: Sequence[Pair]) -> None:
        records = {passage.pk: record for passage, record in pairs}

        def rows_for(passages: list[Passage]) -> actions.ImportedRows:
            locked = [(passage, records[passage.pk]) for passage in passages]
            for run, predictions in self._predictions(locked):
                store_predictions(run, dict(predictions), self.tally)
            if self.named_run:
                return actions.ImportedRows()
            exports = (ExportedPassage(passage=p, **vars(each)) for p, record in locked for each in record.exports)
            ExportedPassage.objects.bulk_create(exports, ignore_conflicts=True)
            return self.attribution.rows_for(locked, self.runs)

        rows = actions.store_imported(records, rows_for)
        self.summary.count(rows, self.tally)
        self._documents_read.update(reading.passage.document_id for reading in rows.readings)
        if rows.readings:
            expected = [pk for pk, record in records.items() if record.gold is not None]
            lost = Passage.objects.filter(pk__in=expected).exclude(standing=Passage.Standing.GOLD).count()
            self.tally.changed["passages with gold in the file, but not by this corpus's readings and rule"] += lost

    def _predictions(self, pairs: Sequence[Pair]) -> Iterator[tuple[Run, list[tuple[Passage, Sequence[Prediction]]]]]:
        """Each run, with what it found in each of the passages that it has done."""
        for number, run in self.runs.items():
            done = [(passage, record) for passage, record in pairs if number in record.suggestions]
            if done:
                yield run, [(passage, record.suggestions[number]) for passage, record in done]
        if self.named_run and not self.runs:
            opinions = [(passage, record.opinion) for passage, record in pairs if record.opinion is not None]
            self.tally.left_out["passages without gold, where a run takes one opinion"] += len(pairs) - len(opinions)
            yield self.named_run, [(passage, _as_predictions(own)) for passage, own in opinions]


def _as_predictions(entities: Iterable[Entity]) -> list[Prediction]:
    return [Prediction(**vars(entity)) for entity in entities if entity.type != UNLABELLED]
