"""A file's passages, checked and waiting on disk: memory stays flat, and nothing is stored before all is known good."""

import pickle
from collections.abc import Iterable, Iterator
from itertools import groupby
from uuid import UUID

from annotator.files.temporary_database import TemporaryDatabase
from annotator.formats.annotations.header import Header
from annotator.formats.annotations.parsing import Item, check_quote, located
from annotator.formats.annotations.records import AnnotatedPassage, RejectionRecord, ReviewedLineRecord
from annotator.formats.report import Report
from annotator.formats.texts import limits
from annotator.formats.texts.columns import check_names, checked_columns
from linking.spans import COMMENT_LIMIT, LinkedSpan
from ontology.errors import InputError


class StagedPassages(TemporaryDatabase):
    def __init__(self, name: str) -> None:
        super().__init__("CREATE TABLE passages (document, line, passage)")
        self.name = name  # the file's
        self.header = Header()
        self.pseudonyms: set[str] = set()  # of the readers that the file names
        self.has_curation = False  # of another tool
        self.size = 0
        self._decision_keys: set[UUID] = set()  # of the header's term decisions
        self._column_names: tuple[str, dict[str, str]] = ("", {})  # a document, and its names by their folded forms

    def fill(self, items: Iterable[Item], report: Report) -> None:
        self.executemany("INSERT INTO passages VALUES (?, ?, ?)", self._rows(items, report))
        self.execute("CREATE INDEX by_document ON passages (document, line)")
        if not self.size:
            raise InputError(f"{self.name} holds no passages.")
        longest = "SELECT document, count(DISTINCT line) FROM passages GROUP BY document ORDER BY 2 DESC LIMIT 1"
        document, count = self.execute(longest).fetchone()
        limits.check_count(f"{self.name}: {document}", count, limits.DOCUMENT_PASSAGES, "passages")
        with_repeats = "SELECT document FROM passages GROUP BY document HAVING count(*) > count(DISTINCT line)"
        for (document,) in self.execute(with_repeats):
            self._document(document, report)  # which counts the repeats, and refuses one with another text

    def documents(self) -> Iterator[list[AnnotatedPassage]]:
        """In the file's order, each by line. Rows that are about one passage come as one."""
        for (name,) in self.execute("SELECT document FROM passages GROUP BY document ORDER BY min(rowid)"):
            yield self._document(name, Report())

    def document_names(self) -> Iterator[str]:
        return (name for (name,) in self.execute("SELECT DISTINCT document FROM passages"))

    def _rows(self, items: Iterable[Item], report: Report) -> Iterator[tuple[str, int, bytes]]:
        for item in items:
            if isinstance(item, Header):
                if self.size and item != self.header:
                    raise InputError(f"{self.name} joins the files of different exports; import each by itself.")
                self.header = item
                self._decision_keys = {decision.key for decision in item.term_decisions}
                continue
            with located(item.where):
                self._check(item)
                item = self._with_checked_columns(item)
            if not item.text.strip():
                report.left_out["passages without text"] += 1
                continue
            self.size += 1
            self.pseudonyms.update(reading.annotator.pseudonym for reading in item.readings)
            self.pseudonyms.update(each.reader for each in item.label_sets if each.reader)
            self.has_curation |= bool(item.labels_of("curation"))
            yield item.document.name, item.line, pickle.dumps(item)

    def _check(self, passage: AnnotatedPassage) -> None:
        if (length := len(passage.text)) > limits.PASSAGE_CHARACTERS:
            raise InputError(f"a passage has {length:,} characters; the limit is {limits.PASSAGE_CHARACTERS:,}.")
        if not passage.document.name.strip():
            raise InputError("the document has no name.")
        if unknown := passage.suggestions.keys() - {run.id for run in self.header.runs}:
            raise InputError(f"the suggestions are of run {min(unknown)}, which no header line describes.")
        if unknown := passage.dropped.keys() - passage.suggestions.keys():
            raise InputError(f"the dropped candidates are of run {min(unknown)}, which has not done the passage.")
        if keys := passage.term_decision_keys - self._decision_keys:
            raise InputError(f"the passage names the term decision {min(keys)}, which no header line describes.")
        for span in _all_spans(passage):
            check_quote(passage.text, span)
            if isinstance(span, LinkedSpan) and (length := len(span.comment)) > COMMENT_LIMIT:
                raise InputError(f"a comment has {length:,} characters; the limit is {COMMENT_LIMIT:,}.")

    def _with_checked_columns(self, passage: AnnotatedPassage) -> AnnotatedPassage:
        if not passage.columns and not passage.document.columns:
            return passage
        if self._column_names[0] != passage.document.name:
            self._column_names = passage.document.name, {}
        names = self._column_names[1]

        def checked(given: dict[str, str]) -> dict[str, str]:
            return {names.setdefault(name.casefold(), name): value for name, value in checked_columns(given).items()}

        try:
            document = passage.document.model_copy(update={"columns": checked(passage.document.columns)})
            columns = checked(passage.columns)
            check_names(names.values())
        except InputError as error:
            raise InputError(f"{error}.") from error
        return passage.model_copy(update={"document": document, "columns": columns})

    def _document(self, name: str, report: Report) -> list[AnnotatedPassage]:
        rows = self.execute("SELECT passage FROM passages WHERE document = ? ORDER BY line, rowid", [name])
        passages = (pickle.loads(data) for (data,) in rows)
        return [_joined(list(same), report) for _, same in groupby(passages, lambda passage: passage.line)]


def _all_spans(passage: AnnotatedPassage) -> Iterator[LinkedSpan | RejectionRecord | ReviewedLineRecord]:
    yield from passage.spans or ()
    yield from passage.gold or ()
    for reading in passage.readings:
        for annotation in reading.entities:
            yield annotation
            yield from (state for state in annotation.history if not state.before_correction)
        yield from reading.rejections
    for decision in passage.decisions:
        yield from decision.entities
    for label_set in passage.label_sets:
        yield from label_set.spans
    for predictions in (*passage.suggestions.values(), *passage.dropped.values()):
        yield from predictions
    yield from passage.reviewed_lines


def _joined(rows: list[AnnotatedPassage], report: Report) -> AnnotatedPassage:
    first, *repeats = rows
    if not repeats:
        return first
    for row in repeats:
        if row.text != first.text:
            raise InputError(f"{row.where}: {first.name} came before with another text ({first.where}).")
        if first.spans is not None and row.spans is not None:
            report.left_out["repeats of a passage, of which the first is kept"] += 1
    return first.model_copy(
        update={
            "readings": tuple(reading for row in rows for reading in row.readings),
            "decisions": tuple(decision for row in rows for decision in row.decisions),
            "label_sets": tuple(label_set for row in rows for label_set in row.label_sets),
            "suggestions": {run: found for row in rows for run, found in row.suggestions.items()},
            "dropped": {run: found for row in rows for run, found in row.dropped.items()},
            "reviewed_lines": tuple(line for row in rows for line in row.reviewed_lines),
            "kept_differences": tuple(kept for row in rows for kept in row.kept_differences),
            "gold": next((row.gold for row in rows if row.gold is not None), None),
        }
    )
