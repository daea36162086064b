"""Work that comes from a file."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction

from annotator.annotating.carrying.stored_rows import serialized
from annotator.annotating.exposure import add_help_seen
from annotator.gold.store import recompute_gold
from annotator.models import Annotation, AnnotationImport, Decision, Passage, Reading, Rejection, Revision
from ontology.errors import InputError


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
def store_imported(
    annotation_import: AnnotationImport, passage_ids: Collection[int], rows_for: Callable[[list[Passage]], ImportedRows]
) -> ImportedRows:
    """Lock these passages, ask what a file adds to them as they now stand, and store it. Give at most 100."""
    refuse_if_removed(annotation_import)
    locked = Passage.objects.filter(pk__in=passage_ids).select_related("document").order_by("pk")
    rows = rows_for(list(locked.select_for_update(of=["self"], no_key=True)))
    add_help_seen(rows.readings)
    _record_import(annotation_import, rows)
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


def refuse_if_removed(annotation_import: AnnotationImport) -> None:
    present = AnnotationImport.objects.filter(pk=annotation_import.pk, corpus__is_removed=False)
    with transaction.atomic():
        if not present.select_for_update(of=["self"], no_key=True).values_list("pk"):
            raise InputError("The import was stopped, since it or its corpus has been removed.")


def _record_import(annotation_import: AnnotationImport, rows: ImportedRows) -> None:
    """Mark what it makes, and note how the readings that it continues were. One that held nothing counts as made."""
    stored = Reading.objects.filter(pk__in=[reading.pk for reading in rows.continued_readings])
    earlier = {row["pk"]: row["fields"] for row in serialized(stored.exclude(source=Reading.Source.SITE))}
    made: list[Any] = [*rows.annotations, *rows.rejections, *rows.decisions]
    for reading in rows.readings:
        if reading.pk not in earlier:
            made.append(reading)
        elif reading.annotation_import_id != annotation_import.pk:
            after = serialized([reading])[0]["fields"]
            before = {name: value for name, value in earlier[reading.pk].items() if after[name] != value}
            annotation_import.continued.get_or_create(reading=reading, defaults={"before": before})
    for row in made:
        row.annotation_import = annotation_import
