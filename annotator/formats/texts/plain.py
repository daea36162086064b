"""Text, Markdown and DeepSeek-OCR's output: a paragraph a line, or hard-wrapped."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from annotator.formats.records import Box, DocumentRecord, PassageRecord
from annotator.formats.texts import limits, markup
from annotator.formats.texts.names import storable
from annotator.formats.texts.paragraphs import (
    FULL,
    LONG_PARAGRAPH,
    NO_WORDS,
    SENTENCE_END,
    Line,
    as_passages,
    cut_at_short_lines,
    usual_width,
)

LINE_END = re.compile(r"\r\r\n|\r\n?")
PAGE_BREAK = re.compile(f"\f|{markup.PAGE_SPLIT}")
WRAPPED_WIDTHS = range(25, 201)
# Of the lines that have a successor, the share that run on into it: 0.6 to 0.9 in wrapped books and OCR text.
RUNNING_ON = 0.3


def read_plain(text: str, name: str, layout: str, is_markdown: bool) -> DocumentRecord:
    text = storable(LINE_END.sub("\n", text).replace("\0", "").rstrip("\x1a"))
    limits.check_count(name, text.count("\n"), limits.DOCUMENT_LINES, "lines")
    is_deepseek = markup.is_deepseek(text)
    blocks = list(_blocks(text, is_markdown or is_deepseek))
    kind = "DeepSeek-OCR output" if is_deepseek else "Markdown" if is_markdown else "text"
    if layout == "wrapped" or (layout == "auto" and _is_wrapped(blocks)):
        return DocumentRecord(name, tuple(as_passages(_paragraphs(blocks))), form=f"hard-wrapped {kind}")
    passages = (PassageRecord(ln.number, ln.text, ln.offset, ln.page, ln.box) for block in blocks for ln in block)
    return DocumentRecord(name, tuple(passages), form=f"{kind} with a paragraph a line")


def _blocks(text: str, has_markup: bool) -> Iterator[list[Line]]:
    """The runs of lines that have words."""
    page = 1 if PAGE_BREAK.search(text) or "<|det|>" in text else None
    block: list[Line] = []
    # A table's box comes before its caption's, and its text after: the last opened is the first filled.
    boxes: list[Box | None] = []
    offset, is_filled = 0, False
    for number, raw in enumerate(text.split("\n"), 1):
        pieces = PAGE_BREAK.split(raw)
        words = " ".join(pieces).strip()
        leading = next((index for index, piece in enumerate(pieces) if piece.strip()), len(pieces) - 1)
        opened = markup.boxes_in(words) if has_markup else []
        is_heading = has_markup and bool(markup.HEADING.match(words))
        words = markup.without_markup(words) if has_markup else words
        is_blank = bool(NO_WORDS.fullmatch(words))
        if block and (is_blank or is_heading or opened):
            yield block
            block, boxes = [], boxes[:-1] or boxes
        if opened or leading:
            boxes, is_filled = ([] if is_filled or leading else boxes) + opened, False
        if not is_blank:
            start = offset + max(raw.find(words[:20]), 0)
            block.append(Line(number, words, start, page and page + leading, boxes[-1] if boxes else None))
            is_filled = True
        if block and is_heading:
            yield block
            block = []
        page = page and page + len(pieces) - 1
        offset += len(raw) + 1
    if block:
        yield block


def _is_wrapped(blocks: Sequence[Sequence[Line]]) -> bool:
    """Wrapped lines are of one modest width, and break off in mid-sentence."""
    lines = [line.text for block in blocks for line in block]
    width = usual_width(map(len, lines))
    if width not in WRAPPED_WIDTHS or not any(SENTENCE_END.search(line) for line in lines):
        return False
    pairs = [(line.text, following.text) for block in blocks for line, following in pairwise(block)]
    broken = [(line, rest) for line, rest in pairs if len(line) >= FULL * width and not SENTENCE_END.search(line)]
    return len(broken) >= RUNNING_ON * len(pairs) and any(rest[0].islower() for _, rest in broken)


def _paragraphs(blocks: Sequence[Sequence[Line]]) -> list[Sequence[Line]]:
    """Blank lines part paragraphs. Where there are too few for that, as in PMC's OCR text, short lines do."""
    width = usual_width(len(line.text) for block in blocks for line in block)
    cuts = [list(cut_at_short_lines(block, [len(line.text) / width for line in block])) for block in blocks]
    prose = [parts for parts in cuts if any(len(part) > 2 for part in parts)]
    lacks_blank_lines = sum(map(len, prose)) > 3 * len(prose)
    paragraphs: list[Sequence[Line]] = []
    for block, parts in zip(blocks, cuts, strict=True):
        is_long = sum(len(line.text) for line in block) > 2 * LONG_PARAGRAPH
        paragraphs += parts if lacks_blank_lines or is_long else [block]
    return paragraphs
