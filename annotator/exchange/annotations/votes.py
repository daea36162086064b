"""What imported readings and decisions add to those that are stored. Nothing here is saved, so a dry run can ask too.

What is there already never changes, and a reading that a person made is never added to.
"""

import uuid
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any

from django.utils import timezone

from annotator.annotating.actions import ImportedRows
from annotator.exchange.annotations.resolving import Resolver
from annotator.formats.annotations.kinds import UNLABELLED, usual_kind
from annotator.formats.annotations.records import DecisionRecord, EarlierState, Entity, ReadingRecord, Vote
from annotator.formats.annotations.tally import Tally
from annotator.models import Annotation, Decision, Help, Passage, Reading, Rejection, Revision, User
from linking.spans import LinkedSpan

SHARED = ("start", "end", "text", "concept", "label", "release", "flag", "broader", "unsure", "typo", "comment")
KNOWN = "annotations that are there already"

Marks = dict[tuple[int, int], set[frozenset[str]]]  # the concepts that each span has, or ever had


@dataclass(frozen=True, slots=True)
class Work:
    """One reader's work on one passage, as a file has it. In a dry run, passage and user may be unsaved."""

    passage: Passage
    user: User
    record: ReadingRecord
    source: Reading.Source
    suggestion_of: Callable[[Vote], int | None]
    further_help: Collection[Help] = ()


def new_rows(works: Sequence[Work], resolver: Resolver, tally: Tally) -> ImportedRows:
    stored = Reading.objects.filter(passage__in={work.passage.pk for work in works} - {None})
    readings = {(reading.passage_id, reading.user_id): reading for reading in stored}
    untouched = set(stored.untouched().values_list("pk", flat=True)) if readings else set()
    marks = _marks([reading.pk for reading in readings.values()])
    vote_ids = [vote.id for work in works for vote in work.record.entities if vote.id]
    taken_ids = set(Annotation.objects.filter(pk__in=vote_ids).values_list("pk", flat=True))
    rows, met = ImportedRows(), set()
    for work in works:
        if (id(work.passage), work.user.username) in met:
            tally.left_out["second readings of a passage by the same reader"] += 1
            continue
        met.add((id(work.passage), work.user.username))
        reading = readings.get((work.passage.pk, work.user.pk))
        votes = _new_votes(work.record, marks[reading.pk] if reading else {}, resolver, tally)
        if reading and reading.status == Reading.Status.FINISHED:  # it stays read as far as it was
            votes = [vote for vote in votes if vote.type != UNLABELLED]
        if reading is None:
            reading = _new_reading(work)
        elif reading.source != work.source and reading.pk not in untouched:
            current = sum(not vote.removed for vote in votes)
            tally.left_out[f"annotations on passages that {work.user} has read already"] += current
            continue
        elif not _continue(reading, work, bool(votes), reading.pk in untouched, tally):
            continue
        reading.passage, reading.user = work.passage, work.user
        reading.add_help(kind for kind in Help if getattr(work.record, f"saw_{kind}") or kind in work.further_help)
        (rows.continued_readings if reading.pk else rows.new_readings).append(reading)
        _add_votes(rows, work, reading, votes, taken_ids)
    return rows


def new_decisions(given: Sequence[tuple[Passage, User, DecisionRecord]], tally: Tally) -> list[Decision]:
    """A decision that is older than the passage's latest here would overrule it, so it is left out."""
    stored = defaultdict(list)
    passage_ids = {passage.pk for passage, _, _ in given} - {None}
    for passage_id, at in Decision.objects.filter(passage__in=passage_ids).values_list("passage", "at"):
        stored[passage_id].append(at)
    new = []
    for passage, curator, record in given:
        if all(at < record.at for at in stored[passage.pk]):
            mentions = Decision.mentions_for(LinkedSpan(**dict(entity)) for entity in record.entities)
            values = record.model_dump(exclude={"curator", "entities"})
            new.append(Decision(passage=passage, curator=curator, mentions=mentions, **values))
        elif record.at not in stored[passage.pk]:
            tally.left_out["decisions that are older than the corpus's own"] += 1
    return new


def _marks(readings: Sequence[int]) -> dict[int, Marks]:
    marks: dict[int, Marks] = defaultdict(lambda: defaultdict(set))
    revisions = Revision.objects.filter(annotation__reading__in=readings)
    for reading, state in revisions.values_list("annotation__reading", "state"):
        concepts = frozenset(filter(None, [state["concept"], *state["other_concepts"]]))
        marks[reading][state["start"], state["end"]].add(concepts)
    return marks


def _new_votes(record: ReadingRecord, known: Marks, resolver: Resolver, tally: Tally) -> list[Vote]:
    """So that importing again neither brings back what the expert has removed, nor gives a span a second concept."""
    new, keys = [], set()
    for vote in map(resolver.resolved, record.entities):
        if vote.span in known:
            is_same = frozenset(vote.concepts) in known[vote.span]
            reason = KNOWN if is_same else "annotations of a span that this annotator has linked otherwise"
            tally.left_out[reason] += not vote.removed
        elif not vote.removed and vote.key in keys:
            tally.left_out["annotations that repeat another"] += 1
        else:
            keys.update([] if vote.removed else [vote.key])
            new.append(vote)
    return new


def _new_reading(work: Work) -> Reading:
    record, now = work.record, timezone.now()
    return Reading(
        corpus_id=work.passage.corpus_id,
        source=work.source,
        status=record.status,
        skip_reason=record.skip_reason,
        guideline_version=record.guideline_version,
        started_at=record.started_at or now,
        updated_at=record.updated_at or now,
        finished_at=(record.finished_at or now) if record.status == "finished" else None,
    )


def _continue(reading: Reading, work: Work, has_votes: bool, is_untouched: bool, tally: Tally) -> bool:
    """Return whether the file adds to a stored reading. It finishes one that was under way, unless it is older."""
    record = work.record
    is_later = record.updated_at is None or record.updated_at > reading.updated_at or (is_untouched and has_votes)
    finishes = is_later and record.status == "finished" and reading.status != Reading.Status.FINISHED
    if finishes:
        reading.status, reading.skip_reason = Reading.Status.FINISHED, ""
        reading.finished_at = reading.updated_at = record.updated_at or timezone.now()
        tally.changed["readings that were under way, now finished"] += 1
    reading.source = work.source
    return finishes or has_votes or (is_later and bool(record.rejections))


def _add_votes(rows: ImportedRows, work: Work, reading: Reading, votes: Sequence[Vote], taken: set[uuid.UUID]) -> None:
    for vote in votes:
        annotation = _annotation(vote, reading, work.suggestion_of(vote))
        # A copy in another corpus of the same site needs an id of its own.
        annotation.pk = vote.id if vote.id and vote.id not in taken else uuid.uuid4()
        taken.add(annotation.pk)
        rows.annotations.append(annotation)
        rows.earlier_revisions += [_revision(state, annotation, n) for n, state in enumerate(vote.history, 1)]
    for rejection in work.record.rejections:
        values = vars(rejection) | {"at": rejection.at or timezone.now()}
        rows.rejections.append(Rejection(user=work.user, passage=work.passage, **values))


def _values(entity: Entity) -> dict[str, Any]:
    return {name: getattr(entity, name) for name in SHARED} | {"other_concepts": list(entity.concepts[1:])}


def _annotation(vote: Vote, reading: Reading, suggestion: int | None) -> Annotation:
    now = timezone.now()
    return Annotation(
        **_values(vote),
        reading=reading,
        passage=reading.passage,
        user=reading.user,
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
