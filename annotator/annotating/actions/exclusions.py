"""Putting back what an import took for boilerplate, once someone has labelled it."""

from django.db import transaction

from annotator.annotating.exposure import record_labels_open_to_curators
from annotator.models import Corpus
from annotator.models.passages import PassageQuerySet


@transaction.atomic
def put_back_for_labels(corpus: Corpus, passages: PassageQuerySet) -> int:
    """Call before labels are stored on these passages. What a lead excluded stays so. Return how many changed."""
    mistaken = passages.filter(excluded_by_import=True)
    if not mistaken.exists():
        return 0
    record_labels_open_to_curators(corpus, mistaken)
    corpus.rewind_queue()
    return mistaken.update(is_excluded=False, excluded_by_import=False)
