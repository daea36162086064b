"""Lines that have a place on a page, from OCR or a PDF, as passages. A passage's line counts printed lines."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from annotator.formats.records import Box, PassageRecord
from annotator.formats.texts.paragraphs import (
    BROKEN_WORD,
    LONG_PARAGRAPH,
    NO_WORDS,
    SENTENCE_END,
    Line,
    as_passages,
    cut_at_short_lines,
    usual_width,
)

INDENT = 0.015  # of a line's width; a skewed scan shifts one line against the next by less


class Block(NamedTuple):
    page: int
    lines: Sequence[tuple[str, Box | None]]
    is_paragraph: bool = False  # the source says so; otherwise it may be a whole column


def passages_of(blocks: Iterable[Block]) -> tuple[PassageRecord, ...]:
    paragraphs: list[list[Line]] = []
    number = offset = 0
    for block in blocks:
        lines = []
        for text, box in block.lines:
            if text := " ".join(text.split()):
                number += 1
                lines.append(Line(number, text, offset, block.page, box))
                offset += len(text) + 1
        if not lines:
            continue
        if paragraphs and _is_drop_capital(paragraphs[-1]) and lines[0].text[0].islower():
            lines[0] = replace(lines[0], text=paragraphs.pop()[0].text + lines[0].text)
        is_whole = block.is_paragraph and sum(len(line.text) for line in lines) <= LONG_PARAGRAPH
        parts = [lines] if is_whole else list(_cut(lines))
        if paragraphs and _runs_on(paragraphs[-1], lines[0]):
            paragraphs[-1] += parts.pop(0)
        paragraphs += parts
    return tuple(passage for passage in as_passages(paragraphs) if not NO_WORDS.fullmatch(passage.text))


def _is_drop_capital(paragraph: Sequence[Line]) -> bool:
    return len(paragraph) == len(paragraph[0].text) == 1 and paragraph[0].text.isupper()


def _runs_on(paragraph: Sequence[Line], following: Line) -> bool:
    """Over the foot of a column. Over the foot of a page only a broken word does, as a running head may intervene."""
    last = paragraph[-1]
    if not following.text[0].islower() or sum(len(line.text) for line in paragraph) > LONG_PARAGRAPH:
        return False
    is_broken_off = last.page == following.page and not SENTENCE_END.search(last.text)
    return is_broken_off or bool(BROKEN_WORD.search(last.text[-64:]))


def _cut(lines: Sequence[Line]) -> Iterator[list[Line]]:
    """A paragraph ends with a short line, or before an indented one."""
    boxes = [line.box for line in lines if line.box]
    is_placed = len(boxes) == len(lines)
    widths = [right - left for left, _, right, _ in boxes] if is_placed else [len(line.text) for line in lines]
    full = usual_width(widths) or 1
    fullness = [width / full for width in widths]
    for index, (box, following) in enumerate(pairwise(boxes if is_placed else ())):
        if following[0] - box[0] > INDENT * full and SENTENCE_END.search(lines[index].text):
            fullness[index] = 0
    return map(list, cut_at_short_lines(lines, fullness))
