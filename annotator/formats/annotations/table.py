"""CSV and XLSX for historians: a row for each annotation, with the words around it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

from annotator.formats import spreadsheet
from annotator.formats.annotations.records import LATER_MARKS, AnnotatedPassage, Header, fields_of
from annotator.formats.context import words_around
from annotator.formats.report import Report
from linking.spans import MARKS, LinkedSpan

CONTEXT = 120  # characters on each side
SHEET = "Annotations"
# With their widths in a workbook. `are_our_headings` must go on knowing those of earlier exports.
COLUMNS = {
    **{"document": 30, "date": 11, "year": 6, "line": 6, "before": 45, "text": 24, "after": 45},
    **{"concept": 15, "label": 28, "flag": 10, **dict.fromkeys(MARKS, 8), "typo": 14, "comment": 30},
    **{"gold": 6, "annotator": 17, "expertise": 14, "reading": 11, "start": 6, "end": 6, "page": 6},
    **{"title": 30, "journal": 16, "pmc_id": 13, "source": 20, "corpus": 16},
}


def write_csv(header: Header, passages: Iterable[AnnotatedPassage], path: Path, report: Report) -> None:
    with path.open("w", encoding=spreadsheet.CSV_ENCODING, newline="") as file:
        spreadsheet.write_csv(file, chain([list(COLUMNS)], _rows(header, passages)))


def write_xlsx(header: Header, passages: Iterable[AnnotatedPassage], path: Path, report: Report) -> None:
    altered = spreadsheet.write_xlsx(path, SHEET, COLUMNS, _rows(header, passages))
    report.changed["cells that were too long for a workbook, or held control characters"] += altered


def are_our_headings(headings: Sequence[str]) -> bool:
    """An earlier export lacks the marks that have been added since."""
    return list(headings) == [name for name in COLUMNS if name in headings or name not in LATER_MARKS]


def _rows(header: Header, passages: Iterable[AnnotatedPassage]) -> Iterator[list[object]]:
    linkers = {run.id: run.linker for run in header.runs}
    for passage in passages:
        place = vars(passage.document) | {"document": passage.document.name}
        place |= {"line": passage.line, "page": passage.page, "corpus": passage.corpus}
        for span, author in sorted(_spans_with_authors(passage, linkers), key=lambda pair: pair[0].offsets):
            row = place | fields_of(span) | author
            row["before"], row["after"] = words_around(passage.text, span.start, span.end, CONTEXT)
            row["concept"] = "|".join(span.concepts)
            for mark in MARKS:
                row[mark] = "yes" if row[mark] else "no"
            if passage.gold is not None:
                row["gold"] = "yes" if any(span.agrees_with(gold) for gold in passage.gold) else "no"
            yield [row.get(column) for column in COLUMNS]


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
