"""Printed lines, joined again into the paragraphs that they were cut from."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from annotator.formats.records import Box, PassageRecord

NO_WORDS = re.compile(r"[\s\0-/:-@\[-`{-~\u200b\ufeff]*")
SENTENCE_END = re.compile(r"[.!?:][\"'”’»)\]_*]*$")
BROKEN_WORD = re.compile(r"([^\W\d_]{1,60})[-‐‑\xad¬⸗]$")
LASTING_HYPHEN = "‑"  # U+2011: the source says that the word has this hyphen anyway
COMPOUND = re.compile(r"(?<!\w)\w+-\w+")
FIRST_WORD = re.compile(r"\w+")
# Shares of a full line, read off PMC's OCR text and two Project Gutenberg books.
FULL = 0.7
LAST_OF_PARAGRAPH = 0.88
HEADING = 0.5
NEXT_COLUMN = 0.02  # of the page; a line that is less far above the last one is a stray piece of it
LONG_PARAGRAPH = 4_000  # characters; past this, the next full stop at a line's end will do


@dataclass(frozen=True, slots=True)
class Line:
    number: int
    text: str
    offset: int = 0
    page: int | None = None
    box: Box | None = None


def usual_width(widths: Iterable[float]) -> float:
    """A full line's width, whatever a few overlong lines do."""
    ordered = sorted(widths)
    return ordered[len(ordered) * 9 // 10] if ordered else 0


def ends_paragraph(line: str, following: str, fullness: float) -> bool:
    if following[:1].islower():
        return False
    return fullness < LAST_OF_PARAGRAPH if SENTENCE_END.search(line) else fullness < HEADING and line[-1] not in ",-"


def cut_at_short_lines(block: Sequence[Line], fullness: Sequence[float]) -> Iterator[Sequence[Line]]:
    """For lines with nothing between their paragraphs. `fullness` is each line's width, as a share of a full one's."""
    start = length = 0
    for index, (line, following) in enumerate(pairwise(block)):
        length += len(line.text)
        is_overdue = length > LONG_PARAGRAPH and (SENTENCE_END.search(line.text) or length > 2 * LONG_PARAGRAPH)
        if is_overdue or ends_paragraph(line.text, following.text, fullness[index]):
            yield block[start : index + 1]
            start, length = index + 1, 0
    if block:
        yield block[start:]


def as_passages(paragraphs: Sequence[Sequence[Line]]) -> Iterator[PassageRecord]:
    """A word broken at a line's end is mended; it keeps its hyphen if the document also spells it so within a line."""
    compounds = {word.lower() for lines in paragraphs for line in lines for word in COMPOUND.findall(line.text)}
    for lines in paragraphs:
        parts = [_before(line.text, following.text, compounds) for line, following in pairwise(lines)]
        first = lines[0]
        box = next(iter(columns([line.box for line in lines if line.box and line.page == first.page])), None)
        yield PassageRecord(first.number, "".join(parts) + lines[-1].text.rstrip("\xad"), first.offset, first.page, box)


def columns(boxes: Sequence[Box]) -> list[Box]:
    """One box around each run of lines that go down the page."""
    runs: list[list[Box]] = []
    for box in boxes:
        if runs and box[3] > runs[-1][-1][1] - NEXT_COLUMN:
            runs[-1].append(box)
        else:
            runs.append([box])
    return list(filter(None, map(enclosing, runs)))


def enclosing(boxes: Sequence[Box]) -> Box | None:
    if not boxes:
        return None
    left, top, right, bottom = zip(*boxes, strict=True)
    return min(left), min(top), max(right), max(bottom)


def box_on_page(left: float, top: float, right: float, bottom: float, width: float, height: float) -> Box | None:
    if not (width > 0 and height > 0):
        return None
    shares = (left / width, top / height, right / width, bottom / height)
    left, top, right, bottom = (round(min(max(share, 0.0), 1.0), 4) for share in shares)
    return (left, top, right, bottom) if left < right and top < bottom else None


def _before(line: str, following: str, compounds: set[str]) -> str:
    broken, rest = BROKEN_WORD.search(line[-64:]), FIRST_WORD.match(following)
    if not broken or not rest:
        return line.rstrip("\xad") + " "
    is_one_word = rest[0][0].islower() or (broken[1].isupper() and rest[0].isupper() and len(broken[1]) > 1)
    if is_one_word and line[-1] != LASTING_HYPHEN and f"{broken[1]}-{rest[0]}".lower() not in compounds:
        return line[:-1]
    return line[:-1] + "-"
