"""What DeepSeek-OCR and Markdown put around the words."""

import html
import re

from annotator.formats.records import Box
from annotator.formats.texts.paragraphs import box_on_page, enclosing

PAGE_SPLIT = "<--- Page Split --->"
GROUNDING = re.compile(r"<\|ref\|>([^<]*)<\|/ref\|>(?:<\|det\|>([^<]*)<\|/det\|>)?")
BLOCK_LABEL = re.compile(r"[a-z_]+")
CORNERS = re.compile(r"\[\s*(\d{1,4}),\s*(\d{1,4}),\s*(\d{1,4}),\s*(\d{1,4})\s*\]")
GRID = 999  # DeepSeek-OCR's coordinates run from 0 to this
TOKEN = re.compile(r"<[|｜][^<>]{1,40}[|｜]>")
HEADING = re.compile(r"#{1,6}\s+")
REPLACEMENTS = [
    (re.compile(r"^(#{1,6}\s+|(>\s)+)|!\[[^\][]*\]\([^()]*\)"), ""),
    (re.compile(r"\[([^\][]+)\]\((?:https?:|#)[^()\s]*\)"), r"\1"),
    (re.compile(r"(?<![\w*])(\*{1,3})(?=[^\s*])([^*]+)(?<=\S)\1(?![\w*])"), r"\2"),
    (re.compile(r"</t[dh]>\s*<t[dh]\b[^<>]*>"), " | "),
    (re.compile(r"</tr>\s*<tr\b[^<>]*>"), "\n"),
    (re.compile(r"<br\s*/?>"), " "),
    (re.compile(r"</?(center|table|thead|tbody|tr|td|th|sup|sub|b|i|em|strong)(\s+\w+=[^<>]*)?>"), ""),
    (re.compile(r"&#?\w{1,8};"), lambda entity: html.unescape(entity[0])),
]


def is_deepseek(text: str) -> bool:
    return "<|ref|>" in text or PAGE_SPLIT in text


def boxes_in(line: str) -> list[Box | None]:
    """One for each block that the line opens."""
    found = []
    for tag in GROUNDING.finditer(line):
        corners = [map(int, numbers) for numbers in CORNERS.findall(tag[2] or "")]
        boxes = [box_on_page(left, top, right, bottom, GRID, GRID) for left, top, right, bottom in corners]
        found.append(enclosing([box for box in boxes if box]))
    return found


def without_markup(line: str) -> str:
    # Asked for plain OCR, the model puts the words themselves where a block's label would be.
    line = GROUNDING.sub(lambda tag: "" if BLOCK_LABEL.fullmatch(tag[1]) else tag[1], line)
    line = TOKEN.sub("", line).strip()
    for pattern, replacement in REPLACEMENTS:
        line = pattern.sub(replacement, line)  # type: ignore[call-overload]
    return line.strip()
