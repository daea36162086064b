"""Recording which labels an export held."""

import csv
import hashlib
import json
import tempfile
from collections.abc import Iterable, Sequence
from itertools import islice

from annotator.formats.annotations.records import LATER_MARKS, AnnotatedPassage
from annotator.formats.annotations.registry import FORMATS, OPTIONAL_FIELDS
from annotator.models import ExportedPassage
from linking.spans import LinkedSpan

BATCH = 500

SpanKey = tuple[int, int, frozenset[str]]  # as `LinkedSpan.key`


def links_digest(links: Iterable[SpanKey]) -> str:
    """Of spans and concepts alone, which every format holds."""
    return _digest((start, end, sorted(concepts)) for start, end, concepts in set(links))


def marks_digest(spans: Iterable[LinkedSpan], format: str) -> str:
    """Of the optional fields that a format holds. Only letters and digits count, since formats alter white space.

    A later mark counts only where it is set, so that the digests of earlier exports still hold.
    """
    held = [name for name in OPTIONAL_FIELDS if name in FORMATS[format].holds]
    rows = set()
    for span in spans:
        values = (str(getattr(span, name)) for name in held if name not in LATER_MARKS)
        later = (name for name in held if name in LATER_MARKS and getattr(span, name))
        rows.add((*span.offsets, *("".join(filter(str.isalnum, value)) for value in values), *later))
    return _digest(rows)


def _digest(rows: Iterable[Sequence[object]]) -> str:
    return hashlib.sha256("\n".join(sorted(map(json.dumps, rows))).encode()).hexdigest()


class ExportLog:
    """Kept in a temporary file until the export is complete, so that one which fails leaves no record."""

    def __init__(self, format: str, is_of_a_run: bool) -> None:
        self._format = FORMATS[format].imported_as or format
        self._is_of_a_run = is_of_a_run
        self._file = tempfile.TemporaryFile("w+", newline="")  # noqa: SIM115
        self._writer = csv.writer(self._file)

    def add(self, passage_id: int, passage: AnnotatedPassage, split: str) -> None:
        """`split` is empty for an export that has none."""
        use = self._use(split)
        if passage.spans is not None:
            self._writer.writerow([passage_id, *self._digests(passage.spans), not self._is_of_a_run, use])
            if not (self._is_of_a_run and FORMATS[self._format].holds_gold_beside_run):
                return
        if passage.gold is not None:
            self._writer.writerow([passage_id, *self._digests(passage.gold), True, use])
        elif any(reading.entities or reading.status == "finished" for reading in passage.readings):
            self._writer.writerow([passage_id, "", "", True, use])

    def save(self) -> None:
        self._file.seek(0)
        rows = (
            ExportedPassage(
                passage_id=int(passage_id),
                format=self._format,
                digest=links,
                marks_digest=marks,
                by_experts=by_experts == "True",
                use=use,
            )
            for passage_id, links, marks, by_experts, use in csv.reader(self._file)
        )
        while batch := list(islice(rows, BATCH)):
            ExportedPassage.objects.bulk_create(batch, ignore_conflicts=True)

    def close(self) -> None:
        self._file.close()

    def _digests(self, spans: Sequence[LinkedSpan]) -> tuple[str, str]:
        return links_digest(span.key for span in spans), marks_digest(spans, self._format)

    def _use(self, split: str) -> str:
        if split == "test":
            return ExportedPassage.Use.TEST
        if split or FORMATS[self._format].is_for_training:
            return ExportedPassage.Use.TRAINING
        return ExportedPassage.Use.UNKNOWN
