"""Every write of readings, annotations, rejections and decisions.

Pages, the API and imports all call these. They alone lock the passage, record help, keep history and recompute gold, so
no caller has a rule to remember. A caller may give `seen`, the values that its user was looking at, so that nothing
newer is overwritten; and a `change_id`, so that a change which is sent twice is applied once.
"""

import uuid
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import connection, transaction
from django.utils import timezone

from annotator.annotating.editing import apply_changes, would_overwrite
from annotator.annotating.exposure import (
    add_help_seen,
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
    Decision,
    Help,
    Membership,
    Origin,
    Passage,
    Reading,
    Receipt,
    Rejection,
    Revision,
    Suggestion,
    User,
)
from annotator.models.passages import ReadingQuerySet
from linking.spans import LinkedSpan
from ontology.errors import InputError
from ontology.release import Release


class AnnotationConflict(Exception):
    """`current` stands in the way. Nothing was written."""

    def __init__(self, current: Annotation, message: str = "This annotation was changed elsewhere.") -> None:
        super().__init__(message)
        self.current = current


class DuplicateAnnotation(AnnotationConflict):
    def __init__(self, current: Annotation) -> None:
        super().__init__(current, "You have already linked these words to this concept.")


class StatusConflict(Exception):
    """The reading was finished or skipped meanwhile. Nothing was written."""


class StaleDecision(Exception):
    """The group of spans is no longer as the curator saw it. Nothing was written."""


@transaction.atomic
def start_or_resume(user: User, passage: Passage) -> Reading:
    """Begin or continue a reading. A finished one stays finished; a skipped one is taken up again."""
    member = _member(user, passage)
    _lock(passage)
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
def set_status(
    user: User,
    passage: Passage,
    status: str,
    skip_reason: str = "",
    *,
    seen: Mapping[str, Any] | None = None,
    change_id: uuid.UUID | None = None,
) -> None:
    """Finish, skip or reopen a reading. Doing it twice changes nothing, and its annotations stay."""
    if status not in Reading.Status.values:
        raise InputError(f"A reading's status is one of {', '.join(Reading.Status.values)}.")
    if status != Reading.Status.SKIPPED:
        skip_reason = ""
    elif skip_reason not in Reading.SkipReason.values:
        raise InputError(f"The reason for skipping is one of {', '.join(Reading.SkipReason.values)}.")
    _lock(passage)
    if _was_received(change_id):
        return
    current = Reading.objects.filter(user=user, passage=passage).values("status", "skip_reason").first()
    if current == {"status": status, "skip_reason": skip_reason}:
        _member(user, passage)
        return
    if seen is not None and current and current != seen and current["status"] != Reading.Status.IN_PROGRESS:
        raise StatusConflict
    reading = start_or_resume(user, passage)
    if reading.status == Reading.Status.FINISHED and status != Reading.Status.FINISHED:
        record_labels_open_to_curators(passage.corpus, Passage.objects.filter(pk=passage.pk))
    reading.status, reading.skip_reason = status, skip_reason
    reading.finished_at = reading.updated_at if status == Reading.Status.FINISHED else None
    reading.save()
    recompute_gold([passage.pk])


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
    seen: Mapping[str, Any] | None = None,
    create_defaults: Mapping[str, Any] | None = None,
    change_id: uuid.UUID | None = None,
    origin: str = Origin.MANUAL,
    suggestion: Suggestion | None = None,
) -> Annotation:
    """Create, change, remove or restore an annotation, keeping its history.

    `changes` holds any of `EDITABLE`. `create_defaults`, `origin` and `suggestion` count only if the annotation is
    new, and with no `seen` it must be. Raises `AnnotationConflict`, `InputError` or `PermissionDenied`.
    """
    if suggestion and suggestion.passage_id != passage.pk:
        raise InputError("That suggestion belongs to another passage.")
    _lock(passage)
    annotation = Annotation.objects.filter(pk=annotation_id).first()
    if annotation:
        if (annotation.user_id, annotation.passage_id) != (user.pk, passage.pk):
            raise PermissionDenied
        if change_id and annotation.history.filter(change_id=change_id).exists():
            return annotation
        if seen is None or would_overwrite(annotation, changes, seen):
            raise AnnotationConflict(annotation)
    elif suggestion:
        record_help(user, [passage.pk], [Help.SUGGESTIONS])

    reading = start_or_resume(user, passage)
    if annotation is None:
        annotation = Annotation(pk=annotation_id, user=user, reading=reading, passage=passage, revision=0)
        annotation.origin, annotation.suggestion = Origin.SUGGESTION if suggestion else origin, suggestion
        changes = {**(create_defaults or {}), **changes}
    apply_changes(annotation, changes, release)
    passage.check_quote(annotation.start, annotation.end, annotation.text)
    twins = reading.annotations.filter(start=annotation.start, end=annotation.end, concept=annotation.concept)
    if not annotation.removed and (twin := twins.filter(removed=False).exclude(pk=annotation.pk).first()):
        raise DuplicateAnnotation(twin)
    annotation.revision += 1
    annotation.updated_at = reading.updated_at
    annotation.save()
    annotation.as_revision(change_id).save()
    if reading.status == Reading.Status.FINISHED:
        recompute_gold([passage.pk])
    return annotation


@transaction.atomic
def reject(
    user: User,
    passage: Passage,
    start: int,
    end: int,
    concept: str,
    rejected: bool = True,
    change_id: uuid.UUID | None = None,
) -> None:
    """Reject a suggestion or a hint, or take that back. It holds for the same proposal from any run."""
    text = passage.text[start:end]
    passage.check_quote(start, end, text)
    _lock(passage)
    if _was_received(change_id):
        return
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
    _lock(passage)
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


def _member(user: User, passage: Passage) -> Membership:
    member = Membership.objects.of(user).filter(corpus=passage.corpus_id).first()
    if member is None:
        raise PermissionDenied
    return member


def _lock(passage: Passage) -> None:
    """Make other writers to this passage wait until the transaction ends. A run's suggestions need not."""
    if connection.features.has_select_for_update:
        list(Passage.objects.select_for_update(no_key=True).filter(pk=passage.pk).values_list("pk"))


def _was_received(change_id: uuid.UUID | None) -> bool:
    """Notes that it now has been. Changes to annotations need no receipt, since their history holds the id."""
    if change_id is None:
        return False
    _, is_new = Receipt.objects.get_or_create(pk=change_id)
    return not is_new
