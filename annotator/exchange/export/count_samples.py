"""The samples for corrected counts that a lossless export holds."""

from collections.abc import Collection, Iterable, Iterator
from itertools import count

from annotator.counting.samples.frame import Frame
from annotator.counting.samples.renumbering import RENUMBERED, numbers_by_document, renumbered
from annotator.exchange.export.scope import ExportScope
from annotator.formats.annotations.count_samples import SAMPLES, CountSampleRecord
from annotator.formats.annotations.records import values_of
from annotator.formats.report import Report
from annotator.models import CountSample
from annotator.models.categories import CATEGORY


def exported_samples(
    scope: ExportScope, category_keys: Collection[str], report: Report
) -> tuple[CountSampleRecord, ...]:
    """That of a category goes only if the category does."""
    if not scope.format.is_lossless or scope.person or scope.options.checked:
        return ()
    samples = list(CountSample.objects.filter(corpus__in=scope.documents.corpora()).select_related("corpus"))
    wanted = [each for each in samples if not each.definition or each.query.removeprefix(CATEGORY) in category_keys]
    records = () if scope.options.splits else tuple(_records(wanted, scope))
    report.left_out[f"{SAMPLES}, whose text or category is not in one file with them"] += len(samples) - len(records)
    if records:
        report.done[SAMPLES] = len(records)
    return records


def _records(samples: Iterable[CountSample], scope: ExportScope) -> Iterator[CountSampleRecord]:
    for sample in samples:
        frame = Frame.unpacked(sample.frame)
        by_document = numbers_by_document(sample.corpus.passages.filter(document__in=scope.documents))
        held = {name: numbers for name, numbers in by_document.items() if any(each in frame for each in numbers)}
        new_numbers = dict(zip((each for numbers in held.values() for each in numbers), count(1)))
        frame, order, size = renumbered(frame, sample.order, sample.size, new_numbers)
        if size:
            yield CountSampleRecord(
                **values_of(sample, CountSampleRecord, *RENUMBERED),
                corpus=sample.corpus.name,
                documents=tuple((name, len(numbers)) for name, numbers in held.items()),
                frame=frame.packed(),
                order=tuple(order),
                size=size,
            )
