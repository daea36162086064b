"""What keeps two writes apart, and a change that is sent twice from being applied twice."""

import uuid

from annotator.models import Passage, Receipt
from ontology.errors import InputError


class PassageGone(InputError):
    def __init__(self) -> None:
        super().__init__("The passage has just been corrected or removed, so nothing was saved.")


def lock_passage(passage: Passage) -> None:
    """Make other writers to this passage wait until the transaction ends. A run's suggestions need not."""
    present = Passage.objects.filter(pk=passage.pk, corpus=passage.corpus_id)
    if not present.select_for_update(no_key=True).values_list("pk"):
        raise PassageGone


def was_received(change_id: uuid.UUID | None) -> bool:
    """Notes that it now has been. Changes to annotations need no receipt, since their history holds the id."""
    if change_id is None:
        return False
    _, is_new = Receipt.objects.get_or_create(pk=change_id)
    return not is_new
