"""Beginning, finishing and skipping a reading."""

import uuid
from collections.abc import Mapping
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone

from annotator.annotating.actions.guards import lock_passage, was_received
from annotator.annotating.exposure import (
    help_recorded,
    record_help,
    record_labels_open_to_curators,
    with_labels_open_to,
)
from annotator.gold.store import recompute_gold
from annotator.models import Assignment, Help, Membership, Passage, Reading, User
from annotator.models.exposures import OTHERS_LABELS
from annotator.models.passages import ReadingQuerySet
from ontology.errors import InputError


class StatusConflict(Exception):
    """The reading was finished or skipped meanwhile. Nothing was written."""


@transaction.atomic
def start_or_resume(user: User, passage: Passage) -> Reading:
    """Begin or continue a reading. A finished one stays finished; a skipped one is taken up again."""
    lock_passage(passage)
    return reading_to_write_in(user, passage)


def reading_to_write_in(user: User, passage: Passage, *, from_elsewhere: bool = False) -> Reading:
    """`start_or_resume`, for a caller that has locked the passage.

    "Link all" writes `from_elsewhere`, which changes neither their queue nor where they stopped.
    """
    member = _member(user, passage)
    reading = Reading.objects.filter(user=user, passage=passage).first()
    reading = reading or Reading(
        user=user, corpus_id=passage.corpus_id, is_opened=False, guideline_version=passage.corpus.guideline_version
    )
    reading.passage, reading.source = passage, Reading.Source.SITE
    if with_labels_open_to(member, [passage.pk]):
        record_help(user, [passage.pk], OTHERS_LABELS)
    kinds = help_recorded(user.pk, [passage.pk])[passage.pk]
    if reading.status == Reading.Status.FINISHED:
        kinds.discard(Help.LABELS)  # its votes stay independent until one of them changes
    reading.add_help(kinds)
    if from_elsewhere:
        reading.save()
        return reading
    member.take_passages()
    reading.is_opened = True
    if reading.status != Reading.Status.FINISHED:
        reading.status, reading.skip_reason = Reading.Status.IN_PROGRESS, ""
        reading.guideline_version = passage.corpus.guideline_version
    reading.updated_at = timezone.now()
    reading.save()
    return reading


def count_changed_vote(reading: Reading) -> None:
    """Call once a span or a concept of a finished reading has changed: it may have been taken from the others."""
    if Help.LABELS in help_recorded(reading.user_id, [reading.passage_id])[reading.passage_id]:
        reading.saw_labels = True
        reading.save(update_fields=["saw_labels"])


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
    lock_passage(passage)
    if was_received(change_id):
        return
    current = Reading.objects.filter(user=user, passage=passage).values("status", "skip_reason").first()
    if current == {"status": status, "skip_reason": skip_reason}:
        _member(user, passage)
        return
    if seen is not None and current and current != seen and current["status"] != Reading.Status.IN_PROGRESS:
        raise StatusConflict
    reading = reading_to_write_in(user, passage)
    if reading.status == Reading.Status.FINISHED and status != Reading.Status.FINISHED:
        record_labels_open_to_curators(passage.corpus, Passage.objects.filter(pk=passage.pk))
    reading.status, reading.skip_reason = status, skip_reason
    reading.finished_at = reading.updated_at if status == Reading.Status.FINISHED else None
    reading.save()
    recompute_gold([passage.pk])
    frees_a_reading = status == Reading.Status.SKIPPED or (current and current["status"] == Reading.Status.FINISHED)
    if frees_a_reading and Assignment.objects.filter(document=passage.document_id).exists():
        passage.corpus.rewind_queue()  # others may have passed it over, while its readings were reserved


def drop_claims(readings: ReadingQuerySet) -> None:
    """Forget those of these readings that were opened and hold nothing."""
    readings.untouched().delete()


def _member(user: User, passage: Passage) -> Membership:
    member = Membership.objects.of(user).filter(corpus=passage.corpus_id).first()
    if member is None:
        raise PermissionDenied
    return member
