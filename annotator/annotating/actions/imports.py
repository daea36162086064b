"""Work that comes from a file."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from django.db import transaction

from annotator.annotating.exposure import add_help_seen
from annotator.gold.store import recompute_gold
from annotator.models import Annotation, Decision, Passage, Reading, Rejection, Revision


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
