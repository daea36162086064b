"""Recording which labels an export held."""

import hashlib
import json
from collections.abc import Iterable, Sequence

from annotator.files.temporary_database import TemporaryDatabase
from annotator.formats.annotations.records import LATER_MARKS, AnnotatedPassage
from annotator.formats.annotations.registry import FORMATS, OPTIONAL_FIELDS
from annotator.models import ExportedPassage
from annotator.models.spans import ExpertSpan
from linking.spans import LinkedSpan

BATCH = 500
COLUMNS = ("passage_id", "digest", "marks_digest", "by_experts", "use")


def links_digest(spans: Iterable[LinkedSpan | ExpertSpan]) -> str:
    """Of spans and concepts alone, which every format holds."""
    return _digest({(span.start, span.end, tuple(sorted(set(span.concepts)))) for span in spans})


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


class ExportLog(TemporaryDatabase):
    """Kept here until the export is complete, so that one which fails leaves no record."""

    def __init__(self, format: str, is_of_a_run: bool) -> None:
        super().__init__(f"CREATE TABLE log ({', '.join(COLUMNS)})")
        self._format = FORMATS[format].imported_as or format
        self._is_of_a_run = is_of_a_run

    def add(self, passage_id: int, passage: AnnotatedPassage, split: str) -> None:
        """`split` is empty for an export that has none."""
        if passage.checked is not None:
            # They rest on experts' judgement and on a run's, and may teach or help as either does.
            links = FORMATS[self._format].as_written(passage.checked)
            for by_experts in (True, False):
                self._insert(passage_id, links, split, by_experts)
        elif passage.spans is not None:
            spans = FORMATS[self._format].as_written(passage.spans)
            self._insert(passage_id, spans, split, by_experts=not self._is_of_a_run)
            if not (self._is_of_a_run and FORMATS[self._format].holds_gold_beside_run):
                return
        has_work = any(reading.entities or reading.status == "finished" for reading in passage.readings)
        if passage.gold is not None or has_work:
            self._insert(passage_id, passage.gold, split, by_experts=True)

    def save(self) -> None:
        rows = self.execute("SELECT * FROM log")
        while batch := rows.fetchmany(BATCH):
            exports = (ExportedPassage(format=self._format, **dict(zip(COLUMNS, row, strict=True))) for row in batch)
            ExportedPassage.objects.bulk_create(exports, ignore_conflicts=True)

    def _insert(self, passage_id: int, spans: Sequence[LinkedSpan] | None, split: str, by_experts: bool) -> None:
        digests = ("", "") if spans is None else (links_digest(spans), marks_digest(spans, self._format))
        self.execute("INSERT INTO log VALUES (?, ?, ?, ?, ?)", [passage_id, *digests, by_experts, self._use(split)])

    def _use(self, split: str) -> str:
        if split == "test":
            return ExportedPassage.Use.TEST
        if split or FORMATS[self._format].is_for_training:
            return ExportedPassage.Use.TRAINING
        return ExportedPassage.Use.UNKNOWN
