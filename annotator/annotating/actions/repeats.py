"""Undoing "Link all", which wrote into passages that the expert may never have seen."""

import uuid

from django.db import transaction

from annotator.annotating.actions.guards import lock_passage, was_received
from annotator.models import Annotation, Origin, Passage, Reading, User


@transaction.atomic
def erase_repeat(user: User, passage: Passage, annotation_id: uuid.UUID, change_id: uuid.UUID) -> bool:
    """Erase a link that "Link all" made, with the reading that it began. The help that was shown stays on record.

    False, and nothing is written, if the link has been worked on or is a vote: that is removed as any other is.
    """
    lock_passage(passage)
    annotation = Annotation.objects.filter(pk=annotation_id).first()
    if annotation is None or not _is_erasable(annotation, user, passage):
        return False
    if was_received(change_id):
        return True
    annotation.history.all().delete()
    annotation.delete()
    Reading.objects.filter(pk=annotation.reading_id, is_opened=False).untouched().delete()
    return True


def _is_erasable(annotation: Annotation, user: User, passage: Passage) -> bool:
    if (annotation.user_id, annotation.passage_id, annotation.origin) != (user.pk, passage.pk, Origin.REPEAT):
        return False
    if annotation.reading.status == Reading.Status.FINISHED:
        return False
    states = [state | {"removed": False} for state in annotation.history.values_list("state", flat=True)]
    return all(state == states[0] for state in states)
