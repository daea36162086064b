"""Work that a correction could not place: placing it again, dismissing it, and putting it back where it was."""

import uuid
from collections.abc import Mapping
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone

from annotator.annotating.actions.annotations import DuplicateAnnotation
from annotator.annotating.actions.exclusions import put_back_for_labels
from annotator.annotating.actions.guards import lock_passage
from annotator.annotating.actions.readings import count_changed_vote, reading_to_write_in, set_status
from annotator.annotating.actions.row_writes import put_back
from annotator.annotating.carrying.spans import typo_after
from annotator.annotating.carrying.stored_rows import deserialized, serialized
from annotator.annotating.editing import apply_changes
from annotator.gold.store import recompute_gold
from annotator.models import (
    Annotation,
    Correction,
    DroppedCandidate,
    Passage,
    Reading,
    ReplacedPassage,
    Revision,
    Suggestion,
    UnplacedWork,
    User,
)
from ontology.errors import InputError
from ontology.release import Release

Kind = UnplacedWork.Kind


@transaction.atomic
def place_again(user: User, work: UnplacedWork, passage: Passage, start: int, end: int) -> Annotation:
    """Put one's own annotation on words of the same document, with its concept, comment and history.

    Raises `InputError`, `DuplicateAnnotation` or `PermissionDenied`.
    """
    if work.user_id != user.pk or work.kind != Kind.ANNOTATION:
        raise PermissionDenied("Only its author can place an annotation again.")
    if passage.document_id != work.passage.document_id:
        raise InputError("An annotation can be placed again only in its own document.")
    lock_passage(passage)
    quote = passage.text[start:end]
    passage.check_quote(start, end, quote)
    stored = UnplacedWork.objects.select_for_update().filter(pk=work.pk).first()
    if stored is None:
        raise InputError("This annotation has its place already.")
    annotation, *dependents = deserialized(stored.rows)
    reading = reading_to_write_in(user, passage)
    annotation.typo = typo_after(annotation.text, quote, annotation.typo)
    vars(annotation).update(passage_id=passage.pk, reading_id=reading.pk, start=start, end=end, text=quote)
    if twin := _twin_of(annotation):
        raise DuplicateAnnotation(twin)
    annotation.suggestion_id, annotation.updated_at = None, reading.updated_at
    annotation.revision += 1
    _save_again(annotation, [*dependents, annotation.as_revision()])
    stored.delete()
    put_back_for_labels(passage.corpus, Passage.objects.filter(pk=passage.pk))
    if reading.status == Reading.Status.FINISHED:
        count_changed_vote(reading)
        recompute_gold([passage.pk])
    return annotation


def dismiss_unplaced(work: UnplacedWork, is_dismissed: bool = True) -> None:
    """It is kept all the same, and comes back if the correction is taken back."""
    UnplacedWork.objects.filter(pk=work.pk).update(is_dismissed=is_dismissed)


@transaction.atomic
def save_unplaced(
    user: User,
    replaced: ReplacedPassage,
    shown_on: Passage,
    annotation_id: uuid.UUID,
    changes: Mapping[str, Any],
    *,
    release: Release,
    create_defaults: Mapping[str, Any],
    change_id: uuid.UUID,
    origin: str,
) -> None:
    """Make or change an annotation on words that `replaced` had and the corrected text lacks."""
    lock_passage(shown_on)
    work = UnplacedWork.objects.filter(annotation_id=annotation_id).first()
    if work and work.user_id != user.pk:
        raise PermissionDenied
    if work:
        annotation, *dependents = deserialized(work.rows)
        if any(isinstance(row, Revision) and row.change_id == change_id for row in dependents):
            return
    else:
        is_dropped = not replaced.earlier_work["parts"]
        work = UnplacedWork(replaced=replaced, passage=shown_on, user=user, is_of_dropped_passage=is_dropped)
        annotation = Annotation(pk=annotation_id, user=user, passage_id=replaced.old_id, origin=origin, revision=0)
        changes, dependents = {**create_defaults, **changes}, []
    apply_changes(annotation, changes, release)
    Passage(text=work.replaced.text).check_quote(annotation.start, annotation.end, annotation.text)
    annotation.revision += 1
    annotation.updated_at = timezone.now()
    is_new_vote = work.kind != Kind.ANNOTATION and not annotation.removed
    work.kind = Kind.OTHER if annotation.removed else Kind.ANNOTATION
    work.annotation_id, work.start, work.end = annotation_id, annotation.start, annotation.end
    work.rows = serialized([annotation, *dependents, annotation.as_revision(change_id)])
    work.save()
    if is_new_vote and not work.is_of_dropped_passage:
        set_status(user, work.passage, Reading.Status.IN_PROGRESS)


def put_back_unplaced(correction: Correction) -> set[int]:
    """Call once the passages that a correction replaced stand again. Returns those that got work back.

    What came with an import that has been removed since stays out.
    """
    kept = UnplacedWork.objects.filter(replaced__correction=correction).select_related("replaced")
    # Reviewed lines, which name no user or run, count only while their decision is in the corpus.
    stored = kept.present() | kept.filter(user=None, run=None)
    # Readings and suggestions first, since annotations point to them.
    unplaced = sorted(stored, key=lambda work: work.annotation_id is not None)
    for work in unplaced:
        rows = deserialized(work.rows)
        if work.annotation_id:
            _put_back_annotation(work.replaced.old_id, rows[0], rows[1:])
        else:
            put_back([row for row in rows if not _is_there(row)])
        work.delete()
    for record in correction.replaced.only("old_id", "earlier_work"):
        for annotation_id, suggestion_id in record.earlier_work.get("suggestions", {}).items():
            if Suggestion.objects.filter(pk=suggestion_id, passage=record.old_id).exists():
                Annotation.objects.filter(pk=annotation_id, passage=record.old_id).update(suggestion=suggestion_id)
    return {work.replaced.old_id for work in unplaced}


def _put_back_annotation(passage_id: int, annotation: Annotation, dependents: list[Any]) -> None:
    corpus_id = Passage.objects.get(pk=passage_id).corpus_id
    annotation.reading = Reading.objects.get_or_create(
        passage_id=passage_id, user_id=annotation.user_id, defaults={"corpus_id": corpus_id}
    )[0]
    if not annotation.removed and _twin_of(annotation):  # they have made it again meanwhile
        annotation.removed = True
        annotation.revision += 1
        dependents.append(annotation.as_revision())
    _save_again(annotation, dependents)


def _save_again(annotation: Annotation, dependents: list[Any]) -> None:
    """An earlier export that was imported into another corpus meanwhile has taken its id."""
    if Annotation.objects.filter(pk=annotation.pk).exists():
        annotation.pk = uuid.uuid4()
    for row in dependents:
        row.annotation = annotation
    put_back([annotation, *dependents])


def _twin_of(annotation: Annotation) -> Annotation | None:
    same = {name: getattr(annotation, name) for name in ("reading_id", "start", "end", "concept")}
    return Annotation.objects.current().filter(**same).first()


def _is_there(row: Any) -> bool:
    """A run may have done the corrected passage since, and what it found there has come back already."""
    names = ("run_id", "start", "end", "concept") if isinstance(row, Suggestion | DroppedCandidate) else None
    for constraint in row._meta.constraints:
        names = names or tuple(row._meta.get_field(name).attname for name in constraint.fields)
    if not names:
        return False
    return type(row).objects.filter(**{name: getattr(row, name) for name in (*names, "passage_id")}).exists()
