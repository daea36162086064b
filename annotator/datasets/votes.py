"""Storing imported readings and decisions. What is there already never changes; only what is new is added."""

import uuid
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from django.utils import timezone

from annotator.datasets.resolving import Resolver
from annotator.formats.annotations.kinds import usual_kind
from annotator.formats.annotations.records import DecisionRecord, EarlierState, Entity, ReadingRecord, Vote
from annotator.formats.annotations.tally import Tally
from annotator.gold.rule import Opinion
from annotator.models import Annotation, Decision, Passage, Reading, Rejection, Revision, User

SHARED = ("start", "end", "text", "concept", "label", "release", "flag", "broader", "unsure", "typo", "comment")
READING = ("status", "skip_reason", "guideline_version", "saw_suggestions", "saw_hints", "saw_others")
KNOWN = "annotations that are there already"

Marks = dict[tuple[int, int], set[frozenset[str]]]  # the concepts that each span has, or ever had


@dataclass(frozen=True, slots=True)
class Work:
    passage: Passage
    user: User
    record: ReadingRecord
    suggestion_of: Callable[[Vote], int | None]


def store_readings(works: Sequence[Work], resolver: Resolver, tally: Tally) -> None:
    """Call in a transaction that has locked the passages, and refresh their gold afterwards."""
    passages = {work.passage.pk for work in works}
    readings = {(r.passage_id, r.user_id): r for r in Reading.objects.filter(passage__in=passages)}
    known = _marks([reading.pk for reading in readings.values()])
    new = []
    for work in works:
        if reading := readings.get((work.passage.pk, work.user.pk)):
            if reading.pk:
                _finish(reading, work.record, tally)
        else:
            readings[work.passage.pk, work.user.pk] = reading = _reading(work)
            new.append(reading)
    Reading.objects.bulk_create(new)
    tally.done["readings"] += len(new)
    ids = [vote.id for work in works for vote in work.record.entities if vote.id]
    taken = set(Annotation.objects.filter(pk__in=ids).values_list("pk", flat=True))
    annotations, revisions = [], []
    for work in works:
        reading = readings[work.passage.pk, work.user.pk]
        for vote in _new_votes(work.record, known[reading.pk], resolver, tally):
            annotation = _annotation(vote, reading, work.suggestion_of(vote))
            # A copy in another corpus of the same site needs an id of its own.
            annotation.pk = vote.id if vote.id and vote.id not in taken else uuid.uuid4()
            taken.add(annotation.pk)
            annotations.append(annotation)
            revisions += [_revision(state, annotation, number) for number, state in enumerate(vote.history, 1)]
            revisions.append(annotation.as_revision())
    Annotation.objects.bulk_create(annotations)
    Revision.objects.bulk_create(revisions)
    tally.done["annotations"] += sum(not annotation.removed for annotation in annotations)
    rejections = (
        Rejection(user=work.user, passage=work.passage, **vars(rejection) | {"at": rejection.at or timezone.now()})
        for work in works
        for rejection in work.record.rejections
    )
    Rejection.objects.bulk_create(rejections, ignore_conflicts=True)


def store_decisions(decisions: Mapping[Passage, Sequence[tuple[User, DecisionRecord]]], tally: Tally) -> None:
    """A decision that is older than the passage's latest here would overrule it, so it is left out."""
    stored = defaultdict(list)
    for passage_id, at in Decision.objects.filter(passage__in=decisions).values_list("passage", "at"):
        stored[passage_id].append(at)
    new = []
    for passage, own in decisions.items():
        for curator, record in own:
            if all(at < record.at for at in stored[passage.pk]):
                mentions = [{f.name: getattr(entity, f.name) for f in fields(Opinion)} for entity in record.entities]
                values = record.model_dump(exclude={"curator", "entities"})
                new.append(Decision(passage=passage, curator=curator, mentions=mentions, **values))
            elif record.at not in stored[passage.pk]:
                tally.left_out["decisions that are older than the corpus's own"] += 1
    if new:
        tally.done["decisions"] += len(Decision.objects.bulk_create(new))


def _marks(readings: Sequence[int]) -> dict[int, Marks]:
    marks: dict[int, Marks] = defaultdict(lambda: defaultdict(set))
    for reading, state in Revision.objects.filter(annotation__reading__in=readings).values_list(
        "annotation__reading", "state"
    ):
        concepts = frozenset(filter(None, [state["concept"], *state["other_concepts"]]))
        marks[reading][state["start"], state["end"]].add(concepts)
    return marks


def _new_votes(record: ReadingRecord, known: Marks, resolver: Resolver, tally: Tally) -> list[Vote]:
    """So that importing again neither brings back what the expert has removed, nor gives a span a second concept."""
    new, keys = [], set()
    for vote in map(resolver.resolved, record.entities):
        if vote.span in known:
            is_same = frozenset(vote.concepts) in known[vote.span]
            tally.left_out[
                KNOWN if is_same else "annotations of a span that this annotator has linked otherwise"
            ] += not vote.removed
        elif not vote.removed and vote.key in keys:
            tally.left_out["annotations that repeat another"] += 1
        else:
            keys.update([] if vote.removed else [vote.key])
            new.append(vote)
    for vote in new:
        known[vote.span].add(frozenset(vote.concepts))
    return new


def _reading(work: Work) -> Reading:
    record, now = work.record, timezone.now()
    return Reading(
        corpus_id=work.passage.corpus_id,
        passage=work.passage,
        user=work.user,
        **{name: getattr(record, name) for name in READING},
        started_at=record.started_at or now,
        updated_at=record.updated_at or now,
        finished_at=(record.finished_at or now) if record.status == "finished" else None,
    )


def _finish(reading: Reading, record: ReadingRecord, tally: Tally) -> None:
    """Finish a reading that was under way, unless the file is the older of the two."""
    is_later = record.updated_at is None or record.updated_at > reading.updated_at
    if is_later and record.status == "finished" and reading.status != Reading.Status.FINISHED:
        reading.status, reading.skip_reason = Reading.Status.FINISHED, ""
        reading.finished_at = reading.updated_at = record.updated_at or timezone.now()
        for name in ("saw_suggestions", "saw_hints", "saw_others"):
            setattr(reading, name, getattr(reading, name) or getattr(record, name))
        reading.save()
        tally.changed["readings that were under way, now finished"] += 1


def _values(entity: Entity) -> dict[str, Any]:
    return {name: getattr(entity, name) for name in SHARED} | {"other_concepts": list(entity.concepts[1:])}


def _annotation(vote: Vote, reading: Reading, suggestion: int | None) -> Annotation:
    now = timezone.now()
    return Annotation(
        **_values(vote),
        reading=reading,
        passage_id=reading.passage_id,
        user_id=reading.user_id,
        entity_type="" if vote.type == usual_kind(vote) else vote.type,
        flag_source=vote.flag_source,
        origin=vote.origin,
        suggestion_id=suggestion,
        revision=len(vote.history) + 1,
        removed=vote.removed,
        created_at=vote.created_at or now,
        updated_at=vote.updated_at or now,
    )


def _revision(state: EarlierState, annotation: Annotation, number: int) -> Revision:
    values = _values(state) | {"flag_source": state.flag_source, "removed": state.removed}
    return Revision(annotation=annotation, number=number, state=values, at=state.at or annotation.created_at)
