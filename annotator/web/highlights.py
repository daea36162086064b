"""Text with its spans marked. However they overlap, the marks lie flat and hold nothing but the text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Protocol

from django.utils.html import escape, format_html
from django.utils.safestring import SafeString, mark_safe

DIRECTION_CONTROLS = re.compile("[\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]+")


@dataclass(frozen=True, slots=True)
class Highlight:
    """`kind` is a class in `web/highlights.css`: such as mine, proposed, others or gold.

    `title` shows under the mouse, on a tap and by keyboard.
    """

    start: int
    end: int
    kind: str = "mine"
    title: str = ""


@dataclass(frozen=True, slots=True)
class Segment:
    text: str
    highlights: tuple[Highlight, ...]


class HasConcept(Protocol):
    @property
    def concept(self) -> str: ...

    @property
    def label(self) -> str: ...

    @property
    def flag(self) -> str: ...


def concept_title(span: HasConcept) -> str:
    concept = f"{span.label} ({span.concept})".strip() if span.concept else "No suitable concept"
    return concept if span.flag == "none" else f"{concept}, {span.flag}"


def segments(text: str, highlights: Iterable[Highlight]) -> list[Segment]:
    """Cut the text wherever a highlight starts or ends. Joined again, the segments are the text."""
    starting = defaultdict(list)
    cuts = {0, len(text)}
    for highlight in highlights:
        starting[highlight.start].append(highlight)
        cuts |= {highlight.start, highlight.end}
    found = []
    covering: list[Highlight] = []
    for start, end in pairwise(sorted(cuts)):
        covering = [highlight for highlight in (*covering, *starting[start]) if highlight.end > start]
        found.append(Segment(text[start:end], tuple(covering)))
    return found


def marked(text: str, highlights: Iterable[Highlight] = ()) -> SafeString:
    """HTML whose text content is exactly `text`, for an element of the class `marked`."""
    return mark_safe("".join(_html(segment) for segment in segments(text, highlights)))


def _html(segment: Segment) -> str:
    # A parser turns a bare carriage return into a line feed, and a stray direction control reverses what follows it.
    text = DIRECTION_CONTROLS.sub(r"<span hidden>\g<0></span>", escape(segment.text).replace("\r", "&#13;"))
    if not segment.highlights:
        return text
    kinds = [highlight.kind for highlight in segment.highlights]
    classes = " ".join(dict.fromkeys(kinds)) + (" several" if kinds.count("mine") > 1 else "")
    titles = "; ".join(dict.fromkeys(highlight.title for highlight in segment.highlights if highlight.title))
    title = format_html(' title="{}" tabindex="0"', titles) if titles else ""
    return format_html('<mark class="{}"{}>{}</mark>', classes, title, mark_safe(text))


REACH = 130  # characters on each side


def excerpt(text: str, highlights: Sequence[Highlight]) -> SafeString:
    """The words around the first highlight, with whichever others fall among them."""
    first = highlights[0]
    start, end = max(first.start - REACH, 0), min(first.end + REACH, len(text))
    if start:
        start = text.find(" ", start, first.start) + 1 or start
    if end < len(text) and (space := text.rfind(" ", first.end, end)) > 0:
        end = space
    inside = [
        replace(each, start=max(each.start, start) - start, end=min(each.end, end) - start)
        for each in highlights
        if each.start < end and start < each.end
    ]
    return format_html("{}{}{}", "… " if start else "", marked(text[start:end], inside), " …" * (end < len(text)))
