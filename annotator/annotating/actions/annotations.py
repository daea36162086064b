"""An expert's annotations, and the proposals that they reject."""

import uuid
from collections.abc import Mapping
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone

from annotator.annotating.actions.exclusions import put_back_for_labels
from annotator.annotating.actions.guards import lock_passage, was_received
from annotator.annotating.actions.readings import count_changed_vote, reading_to_write_in
from annotator.annotating.editing import apply_changes, would_overwrite
from annotator.annotating.exposure import record_help
from annotator.gold.store import recompute_gold
from annotator.models import Annotation, Help, Origin, Passage, Reading, Rejection, Suggestion, User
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


class ErasedRepeat(Exception):
    """The change is a late copy of one by which "Link all" made a link, and that has since been undone."""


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
    lock_passage(passage)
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
    elif origin == Origin.REPEAT and was_received(change_id):
        raise ErasedRepeat

    is_link_all = origin == Origin.REPEAT and (annotation is None or changes.keys() == {"removed"})
    reading = reading_to_write_in(user, passage, from_elsewhere=is_link_all)
    vote_before = _vote(annotation)
    if annotation is None:
        annotation = Annotation(pk=annotation_id, user=user, reading=reading, passage=passage, revision=0)
        annotation.origin, annotation.suggestion = Origin.SUGGESTION if suggestion else origin, suggestion
        changes = {**(create_defaults or {}), **changes}
    apply_changes(annotation, changes, release)
    passage.check_quote(annotation.start, annotation.end, annotation.text)
    twins = reading.annotations.filter(start=annotation.start, end=annotation.end, concept=annotation.concept)
    if not annotation.removed and (twin := twins.filter(removed=False).exclude(pk=annotation.pk).first()):
        raise DuplicateAnnotation(twin)
    if passage.is_excluded and not annotation.removed:
        put_back_for_labels(passage.corpus, Passage.objects.filter(pk=passage.pk))
    annotation.revision += 1
    annotation.updated_at = timezone.now() if is_link_all else reading.updated_at
    annotation.save()
    annotation.as_revision(change_id).save()
    if reading.status == Reading.Status.FINISHED:
        if _vote(annotation) != vote_before:
            count_changed_vote(reading)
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
    lock_passage(passage)
    if was_received(change_id):
        return
    reading_to_write_in(user, passage)
    state = {"text": text, "withdrawn": not rejected}
    Rejection.objects.update_or_create(
        user=user, passage=passage, start=start, end=end, concept=concept, defaults=state
    )


def _vote(annotation: Annotation | None) -> tuple[int, int, str] | None:
    if annotation is None or annotation.removed:
        return None
    return annotation.start, annotation.end, annotation.concept
