"""CSV and XLSX for historians: a row for each annotation, with the words around it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from annotator.formats import spreadsheet
from annotator.formats.annotations.checked import TIER, TITLE, grounds_of
from annotator.formats.annotations.header import Header
from annotator.formats.annotations.records import LATER_MARKS, AnnotatedPassage, fields_of
from annotator.formats.context import words_around
from annotator.formats.report import Report
from linking.spans import MARKS, LinkedSpan
from ontology.codes import System

CONTEXT = 120  # characters on each side
SHEET = "Annotations"
# With their widths in a workbook. `are_our_headings` must go on knowing those of earlier exports.
COLUMNS = {
    **{"document": 30, "date": 11, "year": 6, "line": 6, "before": 45, "text": 24, "after": 45},
    **{"concept": 15, "label": 28, "flag": 10, **dict.fromkeys(MARKS, 8), "typo": 14, "comment": 30},
    **{"gold": 6, "annotator": 17, "expertise": 14, "reading": 11, "start": 6, "end": 6, "page": 6},
    **{"title": 30, "journal": 16, "pmc_id": 13, "source": 20, "corpus": 16},
}
CODE_COLUMNS = {"icd10": System.ICD10, "mesh": System.MESH, "umls": System.UMLS}
# Those that the first releases' exports lack. They come last, so that no column has moved.
LATER_COLUMNS = {"confidence": 11, "reason": 30, **dict.fromkeys(CODE_COLUMNS, 12), "language": 9}
CHECKED_COLUMNS = {"basis": 10, "reviewer": 17, "decision": 36, "file": 18}  # only in an export of the checked tier
CONTEXT_COLUMNS = ("before", "after")
CHECKSUM = "text_sha256"
FURTHER_WIDTH = 18


def write_csv(header: Header, passages: Iterable[AnnotatedPassage], path: Path, report: Report) -> None:
    with path.open("w", encoding=spreadsheet.CSV_ENCODING, newline="") as file:
        spreadsheet.write_csv(file, chain([list(_headings(header))], _rows(header, passages)))


def write_xlsx(header: Header, passages: Iterable[AnnotatedPassage], path: Path, report: Report) -> None:
    altered = spreadsheet.write_xlsx(path, SHEET, _headings(header), _rows(header, passages))
    report.changed["cells that were too long for a workbook, or held control characters"] += altered


def are_our_headings(headings: Sequence[str]) -> bool:
    """An earlier export lacks the marks and columns that have been added since.

    Further columns can't be told from those that a reader has added, so a table with any is not known for ours.
    """
    first = [name for name in COLUMNS if name in headings or name not in LATER_MARKS]
    return list(headings) in (first, [*first, *LATER_COLUMNS], [*first, *LATER_COLUMNS, *CHECKED_COLUMNS])


def _own_columns(header: Header) -> dict[str, int]:
    later = LATER_COLUMNS | (CHECKED_COLUMNS if header.tier == TIER else {})
    if header.has_text:
        return COLUMNS | later
    kept = {name: width for name, width in COLUMNS.items() if name not in CONTEXT_COLUMNS}
    return kept | later | {CHECKSUM: FURTHER_WIDTH}


def _headings(header: Header) -> dict[str, int]:
    """With their widths. A further column that is named like another gets "(column)" after its name."""
    headings = _own_columns(header)
    taken = {*COLUMNS, *headings, CHECKSUM}
    for name in header.column_names:
        heading = name
        while heading.casefold() in taken:
            heading += " (column)"
        taken.add(heading.casefold())
        headings[heading] = FURTHER_WIDTH
    return headings


def _rows(header: Header, passages: Iterable[AnnotatedPassage]) -> Iterator[list[object]]:
    linkers = {run.id: run.linker for run in header.runs}
    own_columns = _own_columns(header)
    for passage in passages:
        place = vars(passage.document) | {"document": passage.document.name, CHECKSUM: passage.text_sha256}
        place |= {"line": passage.line, "page": passage.page, "corpus": passage.corpus}
        values = {name.casefold(): value for name, value in (passage.document.columns | passage.columns).items()}
        further = [values.get(name.casefold()) for name in header.column_names]
        for span, author in sorted(_spans_with_authors(passage, linkers), key=lambda pair: pair[0].offsets):
            row: dict[str, Any] = place | fields_of(span) | author | _codes(span, header)
            row["before"], row["after"] = words_around(passage.text, span.start, span.end, CONTEXT)
            row["concept"] = "|".join(span.concepts)
            if row.get("id") in passage.evidence:
                row["confidence"], row["reason"] = passage.evidence[row["id"]]
            if row.get("confidence") is not None:
                row["confidence"] = round(row["confidence"], 3)
            for mark in MARKS:
                row[mark] = "yes" if row[mark] else "no"
            if passage.gold is not None:
                row["gold"] = "yes" if any(span.agrees_with(gold) for gold in passage.gold) else "no"
            yield [*map(row.get, own_columns), *further]


def _codes(span: LinkedSpan, header: Header) -> dict[str, str]:
    of_concepts = [header.codes.get(concept, {}) for concept in span.concepts]
    return {
        column: "|".join(dict.fromkeys(code for codes in of_concepts for code in codes.get(system, ())))
        for column, system in CODE_COLUMNS.items()
    }


def _spans_with_authors(
    passage: AnnotatedPassage, linkers: dict[int, str]
) -> Iterator[tuple[LinkedSpan, dict[str, str]]]:
    for reading in passage.readings:
        person = reading.annotator
        author = {"annotator": person.pseudonym, "expertise": person.shown_expertise, "reading": reading.status}
        yield from ((vote, author) for vote in reading.current)
    for gold in passage.gold or ():
        if not any(vote.agrees_with(gold) for reading in passage.readings for vote in reading.current):
            yield gold, {"annotator": "curator"}
    for run, predictions in passage.suggestions.items():
        author = {"annotator": f"run {run}: {linkers[run]}", "expertise": "model"}
        yield from ((prediction, author) for prediction in predictions)
    for link in passage.checked or ():
        yield link, {"annotator": TITLE, **grounds_of(link)}
