"""What keeps two writes apart, and a change that is sent twice from being applied twice."""

import uuid

from django.db import connection

from annotator.models import Passage, Receipt


def lock_passage(passage: Passage) -> None:
    """Make other writers to this passage wait until the transaction ends. A run's suggestions need not."""
    if connection.features.has_select_for_update:
        list(Passage.objects.select_for_update(no_key=True).filter(pk=passage.pk).values_list("pk"))


def was_received(change_id: uuid.UUID | None) -> bool:
    """Notes that it now has been. Changes to annotations need no receipt, since their history holds the id."""
    if change_id is None:
        return False
    _, is_new = Receipt.objects.get_or_create(pk=change_id)
    return not is_new
