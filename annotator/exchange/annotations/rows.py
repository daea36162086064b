"""What imported readings and decisions add to those that are stored. Nothing here is saved, so a dry run can ask too.

What is there already never changes, and a reading that a person made is never added to.
"""

import uuid
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.utils import timezone

from annotator.annotating.actions import ImportedRows
from annotator.exchange.annotations.concepts import resolve_concepts
from annotator.formats.annotations.kinds import UNLABELLED, usual_kind
from annotator.formats.annotations.records import AnnotationRecord, DecisionRecord, ReadingRecord, RevisionRecord
from annotator.formats.report import Report
from annotator.models import Annotation, Decision, Help, Passage, Reading, Rejection, Revision, User
from annotator.models.spans import span_values
from ontology.release import Release

LINKED_OTHERWISE = "annotations of a span that this annotator has linked otherwise"

KnownLinks = dict[tuple[int, int], set[frozenset[str]]]  # the concepts that each span has, or ever had
SuggestionIds = dict[tuple[int, int] | None, int | None]  # by `AnnotationRecord.suggestion`


@dataclass(frozen=True, slots=True)
class ImportedReading:
    """One reader's work on one passage, as a file has it. In a dry run, passage and user may be unsaved."""

    passage: Passage
    user: User
    record: ReadingRecord
    source: Reading.Source
    suggestion_ids: SuggestionIds
    further_help: Collection[Help] = ()


def new_rows(given: Sequence[ImportedReading], release: Release, report: Report) -> ImportedRows:
    stored = Reading.objects.filter(passage__in={imported.passage.pk for imported in given} - {None})
    readings = {(reading.passage_id, reading.user_id): reading for reading in stored}
    untouched = set(stored.untouched().values_list("pk", flat=True)) if readings else set()
    known = _known_links([reading.pk for reading in readings.values()])
    vote_ids = [vote.id for imported in given for vote in imported.record.entities if vote.id]
    taken_ids = set(Annotation.objects.filter(pk__in=vote_ids).values_list("pk", flat=True))
    rows, seen = ImportedRows(), set()
    for imported in given:
        key = id(imported.passage), imported.user.username  # either may be unsaved
        if key in seen:
            report.left_out["second readings of a passage by the same reader"] += 1
            continue
        seen.add(key)
        reading = readings.get((imported.passage.pk, imported.user.pk))
        votes = _new_votes(imported.record, known[reading.pk] if reading else {}, release, report)
        if reading and reading.status == Reading.Status.FINISHED:  # it stays read as far as it was
            votes = [vote for vote in votes if vote.type != UNLABELLED]
        if reading is None:
            reading = _new_reading(imported)
        elif reading.source != imported.source and reading.pk not in untouched:
            current = sum(not vote.removed for vote in votes)
            report.left_out[f"annotations on passages that {imported.user} has read already"] += current
            continue
        elif not _continue_reading(reading, imported, bool(votes), reading.pk in untouched, report):
            continue
        reading.passage, reading.user = imported.passage, imported.user
        reading.add_help(
            kind for kind in Help if getattr(imported.record, f"saw_{kind}") or kind in imported.further_help
        )
        (rows.continued_readings if reading.pk else rows.new_readings).append(reading)
        _add_votes(rows, imported, reading, votes, taken_ids)
    return rows


def new_decisions(given: Sequence[tuple[Passage, User, DecisionRecord]], report: Report) -> list[Decision]:
    """A decision that is older than the passage's latest here would overrule it, so it is left out."""
    stored = defaultdict(list)
    passage_ids = {passage.pk for passage, _, _ in given} - {None}
    for passage_id, at in Decision.objects.filter(passage__in=passage_ids).values_list("passage", "at"):
        stored[passage_id].append(at)
    new = []
    for passage, curator, record in given:
        if all(at < record.at for at in stored[passage.pk]):
            mentions = Decision.mentions_for(record.entities)
            values = record.model_dump(exclude={"curator", "entities"})
            new.append(Decision(passage=passage, curator=curator, mentions=mentions, **values))
        elif record.at not in stored[passage.pk]:
            report.left_out["decisions that are older than the corpus's own"] += 1
    return new


def _known_links(readings: Sequence[int]) -> dict[int, KnownLinks]:
    known: dict[int, KnownLinks] = defaultdict(lambda: defaultdict(set))
    revisions = Revision.objects.filter(annotation__reading__in=readings)
    for reading, state in revisions.values_list("annotation__reading", "state"):
        known[reading][state["start"], state["end"]].add(frozenset(span_values(state)["concepts"]))
    return known


def _new_votes(record: ReadingRecord, known: KnownLinks, release: Release, report: Report) -> list[AnnotationRecord]:
    """So that importing again neither brings back what the expert has removed, nor gives a span a second concept."""
    new, keys = [], set()
    for given in record.entities:
        vote = resolve_concepts(given, release, report)
        if vote.offsets in known:
            is_same = frozenset(vote.concepts) in known[vote.offsets]
            reason = "annotations that are there already" if is_same else LINKED_OTHERWISE
            report.left_out[reason] += not vote.removed
        elif not vote.removed and vote.key in keys:
            report.left_out["annotations that repeat another"] += 1
        else:
            new.append(vote)
            if not vote.removed:
                keys.add(vote.key)
    return new


def _new_reading(imported: ImportedReading) -> Reading:
    record, now = imported.record, timezone.now()
    return Reading(
        corpus_id=imported.passage.corpus_id,
        source=imported.source,
        status=record.status,
        skip_reason=record.skip_reason,
        guideline_version=record.guideline_version,
        started_at=record.started_at or now,
        updated_at=record.updated_at or now,
        finished_at=(record.finished_at or now) if record.status == "finished" else None,
    )


def _continue_reading(
    reading: Reading, imported: ImportedReading, has_votes: bool, is_untouched: bool, report: Report
) -> bool:
    """Return whether the file adds to a stored reading. It finishes one that was under way, unless it is older."""
    record = imported.record
    is_later = record.updated_at is None or record.updated_at > reading.updated_at or (is_untouched and has_votes)
    finishes = is_later and record.status == "finished" and reading.status != Reading.Status.FINISHED
    if finishes:
        reading.status, reading.skip_reason = Reading.Status.FINISHED, ""
        reading.finished_at = reading.updated_at = record.updated_at or timezone.now()
        report.changed["readings that were under way, now finished"] += 1
    reading.source = imported.source
    return finishes or has_votes or (is_later and bool(record.rejections))


def _add_votes(
    rows: ImportedRows,
    imported: ImportedReading,
    reading: Reading,
    votes: Sequence[AnnotationRecord],
    taken: set[uuid.UUID],
) -> None:
    for vote in votes:
        annotation = _annotation(vote, reading, imported.suggestion_ids.get(vote.suggestion))
        # A copy in another corpus of the same site needs an id of its own.
        annotation.pk = vote.id if vote.id and vote.id not in taken else uuid.uuid4()
        taken.add(annotation.pk)
        rows.annotations.append(annotation)
        rows.earlier_revisions += [_revision(state, annotation, n) for n, state in enumerate(vote.history, 1)]
    for rejection in imported.record.rejections:
        values = vars(rejection) | {"at": rejection.at or timezone.now()}
        rows.rejections.append(Rejection(user=imported.user, passage=imported.passage, **values))


def _annotation(vote: AnnotationRecord, reading: Reading, suggestion: int | None) -> Annotation:
    now = timezone.now()
    return Annotation(
        **Annotation.columns_for(vote),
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


def _revision(state: RevisionRecord, annotation: Annotation, number: int) -> Revision:
    values = Annotation.columns_for(state) | {"flag_source": state.flag_source, "removed": state.removed}
    return Revision(annotation=annotation, number=number, state=values, at=state.at or annotation.created_at)
