"""One checked file into a corpus, a few passages a transaction. If it is cut short, importing again completes it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial

from django.db import transaction

from annotator import vocabulary
from annotator.datasets.people import People
from annotator.datasets.placing import Passages, as_record, place
from annotator.datasets.predictions import external_run, store_predictions
from annotator.datasets.resolving import Resolver
from annotator.datasets.votes import Work, store_decisions, store_readings
from annotator.formats.annotations.records import (
    AnnotatedPassage,
    Entity,
    Person,
    Prediction,
    ReadingRecord,
    RunRecord,
    Vote,
    values_of,
)
from annotator.formats.annotations.spool import Spool
from annotator.formats.annotations.tally import Tally
from annotator.gold.standing import BATCH, refresh
from annotator.models import Corpus, Passage, Run, Suggestion
from annotator.progress import Progress
from annotator.texts.storing import store_documents

UNNAMED = "imported"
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


def _transactions(pairs: Iterable[tuple[int, AnnotatedPassage]]) -> Iterator[dict[int, AnnotatedPassage]]:
    few: dict[int, AnnotatedPassage] = {}
    spans = 0
    for pk, passage in pairs:
        if len(few) == BATCH or spans >= SPANS_AT_ONCE:
            yield few
            few, spans = {}, 0
        few[pk] = passage
        groups = (passage.entities or (), *(r.entities for r in passage.readings), *passage.suggestions.values())
        spans += sum(map(len, groups))
    if few:
        yield few


def _holds_predictions(spool: Spool, run: str) -> bool:
    """Whether the file is another system's output, in which any labels are only the gold that it was given."""
    return bool(run) or (bool(spool.header.runs) and not spool.header.corpora)


class Intake:
    def __init__(self, corpus: Corpus, spool: Spool, people: People, annotator: str, run: str, tally: Tally) -> None:
        self.corpus, self.spool, self.people, self.tally = corpus, spool, people, tally
        self.annotator = annotator
        self.is_predictions = _holds_predictions(spool, run)
        self.resolver = Resolver(vocabulary.current_release(), tally)
        self.named_run = external_run(corpus, run) if run else None
        self.runs = {record.id: self.named_run or self._run(record) for record in spool.header.runs}
        if annotator and len(spool.people) > 1:
            tally.note(
                f"The file names several readers, so their work stays theirs and is not put down to {annotator}."
            )

    def store(self, name: str, progress: Progress) -> None:
        done = 0
        for batch in batches(self.spool):
            pairs = list(self._with_texts(place(self.corpus, batch, self.tally, self.is_predictions)))
            for few in _transactions(pairs):
                self._store(few)
                progress.show(f"Storing {name}", done, self.spool.size)
            done += sum(map(len, batch))
            progress.show(f"Storing {name}", done, self.spool.size)
        for record in self.spool.header.runs:
            for first in range(0, len(record.learned_from), PASSAGES_AT_ONCE):
                names = record.learned_from[first : first + PASSAGES_AT_ONCE]
                self.runs[record.id].learned_from.add(*self.corpus.documents.filter(name__in=names))

    def _run(self, record: RunRecord) -> Run:
        if record.started_at is None:
            return external_run(self.corpus, record.linker)
        values = values_of(record, RunRecord, "id", "is_chosen", "learned_from")
        same = ("fingerprint",) if record.fingerprint else ("linker", "started_at")
        known = self.corpus.runs.filter(**{name: values[name] for name in same}).first()
        run = known or self.corpus.runs.create(**values)
        if record.is_chosen and not known:
            Corpus.objects.filter(pk=self.corpus.pk, shown_run=None).update(shown_run=run)
        return run

    def _with_texts(self, documents: Sequence[Passages]) -> Iterator[tuple[int, AnnotatedPassage]]:
        """Store the texts that are new, and give each passage that has any work with its key."""
        names = {passages[0].document.name for passages in documents}
        self.tally.done["documents"] += len(names) - self.corpus.documents.visible().filter(name__in=names).count()
        stored = list(store_documents(self.corpus, map(as_record, documents)))
        rows = Passage.objects.visible().filter(document__in={each.document.pk for each in stored})
        keys = {(document, line): pk for pk, document, line in rows.values_list("pk", "document", "line")}
        queued = []
        for each, passages in zip(stored, documents, strict=True):
            new = {record.line for record in each.comparison.new}
            self.tally.done["passages"] += len(new)
            for p in passages:
                pk = keys[each.document.pk, p.line]
                if p.line in new and (p.excluded or p.rank or not p.in_sample):
                    queued.append(Passage(pk=pk, is_excluded=p.excluded, in_sample=p.in_sample, rank=p.rank))
                if p.readings or p.suggestions or p.entities is not None or p.gold is not None:
                    yield pk, p
        Passage.objects.bulk_update(queued, ["is_excluded", "in_sample", "rank"], BATCH)

    @transaction.atomic
    def _store(self, given: Mapping[int, AnnotatedPassage]) -> None:
        locked = Passage.objects.filter(pk__in=given).order_by("pk").select_for_update(no_key=True)
        records = {passage: given[passage.pk] for passage in locked}
        self._store_runs(records)
        if self.named_run:
            return
        suggestions = self._suggestions(records)
        works = [work for passage, record in records.items() for work in self._works(passage, record, suggestions)]
        if not works:
            return
        store_readings(works, self.resolver, self.tally)
        decisions = {p: [(self.people.behind(d.curator), d) for d in r.decisions] for p, r in records.items()}
        store_decisions({passage: own for passage, own in decisions.items() if own}, self.tally)
        refresh({work.passage.pk for work in works})
        expected = [passage.pk for passage, record in records.items() if record.gold is not None]
        lost = Passage.objects.filter(pk__in=expected).exclude(standing=Passage.Standing.GOLD).count()
        self.tally.changed["passages with gold in the file, but not by this corpus's readings and rule"] += lost

    def _store_runs(self, records: Mapping[Passage, AnnotatedPassage]) -> None:
        for number, run in self.runs.items():
            if found := {
                p: record.suggestions[number] for p, record in records.items() if number in record.suggestions
            }:
                store_predictions(run, found, self.tally)
        if self.named_run and not self.runs:
            opinions = {passage: _one_opinion(record) for passage, record in records.items()}
            found = {p: tuple(Prediction(**vars(e)) for e in own) for p, own in opinions.items() if own is not None}
            self.tally.left_out["passages without gold, where a run takes one opinion"] += len(opinions) - len(found)
            store_predictions(self.named_run, found, self.tally)

    def _suggestions(self, records: Mapping[Passage, AnnotatedPassage]) -> dict[tuple[object, ...], int]:
        accepted = [p for p, r in records.items() if any(v.suggestion for each in r.readings for v in each.entities)]
        rows = Suggestion.objects.filter(passage__in=accepted).values_list(
            "pk", "passage", "run", "start", "end", "concept"
        )
        return {tuple(key): pk for pk, *key in rows}

    def _works(
        self, passage: Passage, record: AnnotatedPassage, suggestions: Mapping[tuple[object, ...], int]
    ) -> Iterable[Work]:
        origin = partial(self._origin, passage, record, suggestions)
        if record.readings:
            is_named = self.annotator and len(self.spool.people) == 1
            for reading in record.readings:
                user = self.people.named(self.annotator) if is_named else self.people.behind(reading.annotator)
                yield Work(passage, user, reading, origin)
        elif (entities := _one_opinion(record)) is not None:
            if self.is_predictions and passage.finished_readings and not self.annotator:
                self.tally.left_out["labels beside predictions, for passages that have been read"] += len(entities)
                return
            votes = tuple(Vote(**values_of(entity, Entity)) for entity in entities)
            reading = ReadingRecord(
                annotator=Person(pseudonym=UNNAMED), entities=votes, guideline_version=self.corpus.guideline_version
            )
            yield Work(passage, self.people.named(self.annotator or UNNAMED), reading, origin)

    def _origin(
        self, passage: Passage, record: AnnotatedPassage, suggestions: Mapping[tuple[object, ...], int], vote: Vote
    ) -> int | None:
        """The suggestion that a vote was accepted from."""
        run, index = vote.suggestion or (0, 0)
        for found in record.suggestions.get(run, ())[index : index + 1] if vote.suggestion else ():
            return suggestions.get((passage.pk, self.runs[run].pk, *found.span, found.concept))
        return None


def _one_opinion(record: AnnotatedPassage) -> Sequence[Entity] | None:
    return record.gold if record.entities is None else record.entities
