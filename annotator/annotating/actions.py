"""Every write of readings, annotations, rejections and decisions.

Pages, the API and imports all call these. They alone lock the passage, record help, keep history and recompute gold, so
no caller has a rule to remember.
"""

import uuid
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone

from annotator.annotating.exposure import (
    help_recorded,
    record_help,
    record_labels_open_to_curators,
    with_labels_open_to,
)
from annotator.gold.rule import WITHDRAWN
from annotator.gold.store import recompute_gold
from annotator.gold.votes import votes_for_curator
from annotator.models import (
    Annotation,
    Conflict,
    Decision,
    Duplicate,
    Help,
    Membership,
    Origin,
    Passage,
    Reading,
    Rejection,
    Revision,
    Suggestion,
    User,
)
from annotator.models.passages import ReadingQuerySet
from linking.spans import LinkedSpan
from ontology.errors import InputError
from ontology.release import Release


class StaleDecision(Exception):
    """The group of spans is no longer as the curator saw it. Nothing was written."""


@transaction.atomic
def start_or_resume(user: User, passage: Passage) -> Reading:
    """Begin or continue a reading. A finished one stays finished; a skipped one is taken up again."""
    member = Membership.objects.of(user).filter(corpus=passage.corpus_id).first()
    if member is None:
        raise PermissionDenied
    passage.lock()
    reading = Reading.objects.filter(user=user, passage=passage).first()
    reading = reading or Reading(user=user, corpus_id=passage.corpus_id)
    reading.passage, reading.source = passage, Reading.Source.SITE
    if with_labels_open_to(member, [passage.pk]):
        record_help(user, [passage.pk], [Help.OTHERS])
    reading.add_help(help_recorded(user.pk, [passage.pk])[passage.pk])
    member.take_passages()
    if reading.status != Reading.Status.FINISHED:
        reading.status, reading.skip_reason = Reading.Status.IN_PROGRESS, ""
        reading.guideline_version = passage.corpus.guideline_version
    reading.updated_at = timezone.now()
    reading.save()
    return reading


@transaction.atomic
def set_status(user: User, passage: Passage, status: str, skip_reason: str = "") -> Reading:
    """Finish, skip or reopen a reading. Doing it twice changes nothing, and its annotations stay."""
    if status not in Reading.Status.values:
        raise InputError(f"A reading's status is one of {', '.join(Reading.Status.values)}.")
    if status != Reading.Status.SKIPPED:
        skip_reason = ""
    elif skip_reason not in Reading.SkipReason.values:
        raise InputError(f"The reason for skipping is one of {', '.join(Reading.SkipReason.values)}.")
    same = Reading.objects.filter(user=user, passage=passage, status=status, skip_reason=skip_reason).first()
    if same and Membership.objects.of(user).filter(corpus=passage.corpus_id).exists():
        return same
    reading = start_or_resume(user, passage)
    if reading.status == Reading.Status.FINISHED and status != Reading.Status.FINISHED:
        record_labels_open_to_curators(passage.corpus, Passage.objects.filter(pk=passage.pk))
    reading.status, reading.skip_reason = status, skip_reason
    reading.finished_at = reading.updated_at if status == Reading.Status.FINISHED else None
    reading.save()
    recompute_gold([passage.pk])
    return reading


def drop_claims(readings: ReadingQuerySet) -> None:
    """Forget those of these readings that were opened and hold nothing."""
    readings.untouched().delete()


@transaction.atomic
def save_annotation(
    user: User,
    passage: Passage,
    annotation_id: uuid.UUID,
    changes: Mapping[str, Any],
    *,
    release: Release,
    revision: int = 0,
    change_id: uuid.UUID | None = None,
    origin: str = Origin.MANUAL,
    suggestion: Suggestion | None = None,
) -> Annotation:
    """Create, change, remove or restore an annotation, keeping its history.

    `changes` holds any of `EDITABLE`, and `revision` is the one that they were made to: 0 for a new annotation.
    A `change_id` that was applied before is not applied again. Raises `Conflict`, `Duplicate`, `InputError` or
    `PermissionDenied`.
    """
    if suggestion and suggestion.passage_id != passage.pk:
        raise InputError("That suggestion belongs to another passage.")
    passage.lock()
    annotation = Annotation.objects.filter(pk=annotation_id).first()
    if suggestion and annotation is None:
        record_help(user, [passage.pk], [Help.SUGGESTIONS])
    reading = start_or_resume(user, passage)
    if annotation is None:
        annotation = Annotation(pk=annotation_id, user=user, reading=reading, passage=passage, revision=0)
        annotation.origin, annotation.suggestion = Origin.SUGGESTION if suggestion else origin, suggestion
    elif (annotation.user_id, annotation.passage_id) != (user.pk, passage.pk):
        raise PermissionDenied
    elif change_id and annotation.history.filter(change_id=change_id).exists():
        return annotation
    elif annotation.revision != revision:
        raise Conflict(annotation)
    annotation.apply(changes, release)
    passage.check_quote(annotation.start, annotation.end, annotation.text)
    twins = reading.annotations.filter(start=annotation.start, end=annotation.end, concept=annotation.concept)
    if not annotation.removed and (twin := twins.filter(removed=False).exclude(pk=annotation.pk).first()):
        raise Duplicate(twin)
    annotation.revision += 1
    annotation.updated_at = reading.updated_at
    annotation.save()
    annotation.as_revision(change_id).save()
    if reading.status == Reading.Status.FINISHED:
        recompute_gold([passage.pk])
    return annotation


@transaction.atomic
def reject(user: User, passage: Passage, start: int, end: int, concept: str, rejected: bool = True) -> None:
    """Reject a suggestion or a hint, or take that back. It holds for the same proposal from any run."""
    text = passage.text[start:end]
    passage.check_quote(start, end, text)
    start_or_resume(user, passage)
    state = {"text": text, "withdrawn": not rejected}
    Rejection.objects.update_or_create(
        user=user, passage=passage, start=start, end=end, concept=concept, defaults=state
    )


@transaction.atomic
def decide(
    curator: User, passage: Passage, at: int, seen: str, spans: Sequence[LinkedSpan] | None, comment: str = ""
) -> Decision:
    """Decide the group at this offset, whose `version_token` was `seen`. No spans means that nothing is there.

    None withdraws the decision that stands, so that the votes speak again. Decisions are only ever added, and votes
    are never touched. Raises `StaleDecision` or `PermissionDenied`.
    """
    passage.lock()
    votes = votes_for_curator(curator, passage)
    result = votes.result_at(at)
    if result is None or votes.version_token(result) != seen:
        raise StaleDecision
    decision = Decision.objects.create(
        passage=passage,
        curator=curator,
        start=result.group.start,
        end=result.group.end,
        votes_digest=WITHDRAWN if spans is None else result.group.digest,
        links_digest="" if spans is None else result.group.links_digest,
        mentions=Decision.mentions_for(spans or ()),
        own_dispute=curator.pk in votes.readers,
        comment=comment,
    )
    recompute_gold([passage.pk])
    return decision


@dataclass(slots=True)
class ImportedRows:
    """What a file adds, not yet saved."""

    new_readings: list[Reading] = field(default_factory=list)
    continued_readings: list[Reading] = field(default_factory=list)
    annotations: list[Annotation] = field(default_factory=list)
    earlier_revisions: list[Revision] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    decisions: list[Decision] = field(default_factory=list)

    @property
    def readings(self) -> list[Reading]:
        return self.new_readings + self.continued_readings


@transaction.atomic
def store_imported(passage_ids: Collection[int], rows_for: Callable[[list[Passage]], ImportedRows]) -> ImportedRows:
    """Lock these passages, ask what a file adds to them as they now stand, and store it. Give at most 100."""
    locked = Passage.objects.filter(pk__in=passage_ids).select_related("document").order_by("pk")
    rows = rows_for(list(locked.select_for_update(of=["self"], no_key=True)))
    add_help_seen(rows.readings)
    Reading.objects.bulk_create(rows.new_readings)
    for reading in rows.continued_readings:
        reading.save()
    for annotation in rows.annotations:
        annotation.passage.check_quote(annotation.start, annotation.end, annotation.text)
    Annotation.objects.bulk_create(rows.annotations)
    Revision.objects.bulk_create([*rows.earlier_revisions, *(each.as_revision() for each in rows.annotations)])
    Rejection.objects.bulk_create(rows.rejections, ignore_conflicts=True)
    Decision.objects.bulk_create(rows.decisions)
    recompute_gold({row.passage_id for row in rows.readings} | {row.passage_id for row in rows.decisions})
    return rows


def add_help_seen(imported: Sequence[Reading]) -> None:
    """Add to imported readings of one corpus the help that their readers have had on this site. Nothing is saved.

    A reading from an export says itself whether its reader could see others' labels when they made it.
    """
    by_reader: dict[int, dict[int, Reading]] = defaultdict(dict)
    for reading in imported:
        if reading.user.pk and reading.passage.pk:
            by_reader[reading.user.pk][reading.passage.pk] = reading
    for user_id, readings in by_reader.items():
        for passage_id, kinds in help_recorded(user_id, readings).items():
            readings[passage_id].add_help(kinds)
        from_files = [pk for pk, reading in readings.items() if reading.source == Reading.Source.FILE]
        member = Membership.objects.filter(user=user_id, corpus=imported[0].corpus_id).first()
        if member and from_files:
            for passage_id in with_labels_open_to(member, from_files):
                readings[passage_id].add_help([Help.OTHERS])
