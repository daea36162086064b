"""Recording which labels an export held."""

import csv
import hashlib
import json
import tempfile
from collections.abc import Iterable, Sequence
from itertools import islice

from annotator.formats.annotations.catalogue import FORMATS, MARKS
from annotator.formats.annotations.records import AnnotatedPassage, Entity
from annotator.models import ExportedPassage

BATCH = 500
TRAINING_FORMATS = ("spacy", "sssom")
READ_BACK_AS = {"bioc-json": "bioc"}

Link = tuple[int, int, frozenset[str]]


def links_digest(links: Iterable[Link]) -> str:
    """Of spans and concepts alone, which every format holds."""
    return _digest((start, end, sorted(concepts)) for start, end, concepts in set(links))


def marks_digest(entities: Iterable[Entity], form: str) -> str:
    """Of the marks that a format holds. Only their letters and digits count, since formats alter white space."""
    held = [mark for mark in MARKS if mark in FORMATS[form].holds]
    return _digest(
        {
            (*entity.span, *("".join(filter(str.isalnum, str(getattr(entity, mark)))) for mark in held))
            for entity in entities
        }
    )


def _digest(rows: Iterable[Sequence[object]]) -> str:
    return hashlib.sha256("\n".join(sorted(map(json.dumps, rows))).encode()).hexdigest()


class ExportLog:
    """Kept in a temporary file until the export is complete, so that one which fails leaves no record."""

    def __init__(self, form: str, is_of_a_run: bool) -> None:
        self._format, self._is_of_a_run = READ_BACK_AS.get(form, form), is_of_a_run
        self._file = tempfile.TemporaryFile("w+", newline="")  # noqa: SIM115
        self._writer = csv.writer(self._file)

    def add(self, passage_id: int, passage: AnnotatedPassage, split: str) -> None:
        """`split` is empty for an export that has none."""
        use = self._use(split)
        if passage.entities is not None:
            self._writer.writerow([passage_id, *self._digests(passage.entities), not self._is_of_a_run, use])
            if not (self._is_of_a_run and self._format == "elevant"):  # which has the gold beside the run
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

    def _digests(self, entities: Sequence[Entity]) -> tuple[str, str]:
        return links_digest(entity.key for entity in entities), marks_digest(entities, self._format)

    def _use(self, split: str) -> str:
        if split == "test":
            return ExportedPassage.Use.TEST
        if split or self._format in TRAINING_FORMATS:
            return ExportedPassage.Use.TRAINING
        return ExportedPassage.Use.UNKNOWN
