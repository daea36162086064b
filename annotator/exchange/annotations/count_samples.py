"""The samples for corrected counts that a lossless file brings."""

from typing import Any

from django.db import transaction

from annotator.annotating.actions import refuse_if_removed
from annotator.counting.samples.frame import Frame
from annotator.counting.samples.renumbering import RENUMBERED, numbers_by_document, renumbered
from annotator.exchange.annotations.attribution import Attribution
from annotator.formats.annotations.count_samples import SAMPLES, CountSampleRecord
from annotator.formats.annotations.records import values_of
from annotator.models import AnnotationImport, CountSample, Passage
from annotator.models.passages import PassageQuerySet


def import_samples(attribution: Attribution, annotation_import: AnnotationImport) -> None:
    """Call once the texts are stored. One that the corpus has is left as it is."""
    corpus, report = attribution.corpus, attribution.report
    for record in attribution.staged.header.count_samples:
        same = {"query": record.query, "seed": record.seed, "drawn_at": record.drawn_at}
        if CountSample.objects.filter(corpus=corpus.pk, **same).exists():
            continue
        if attribution.import_report.is_dry_run:
            report.done[SAMPLES] += 1
        elif values := _as_stored(record, Passage.objects.filter(corpus=corpus)):
            with transaction.atomic():
                refuse_if_removed(annotation_import)
                corpus.count_samples.create(**values, annotation_import=annotation_import)
            report.done[SAMPLES] += 1
        else:
            report.left_out[f"{SAMPLES} that are damaged, or whose passages are not here"] += 1


def _as_stored(record: CountSampleRecord, passages: PassageQuerySet) -> dict[str, Any] | None:
    try:
        frame = Frame.unpacked(record.frame, record.passages)
    except ValueError:
        return None
    by_document, first = numbers_by_document(passages), 1
    new_numbers: dict[int, int] = {}
    for name, size in record.documents:
        if len(numbers := by_document.pop(name, [])) == size:
            new_numbers.update(enumerate(numbers, first))
        first += size
    frame, order, size = renumbered(frame, list(record.order), record.size, new_numbers)
    here = {"frame": frame.packed(), "strata": frame.sizes_by_name(), "order": order, "size": size}
    return values_of(record, CountSampleRecord, *RENUMBERED) | here if size else None
