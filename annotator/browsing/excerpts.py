"""A few lines of a passage, around what was found or linked there."""

from collections.abc import Sequence
from dataclasses import replace

from django.utils.html import format_html
from django.utils.safestring import SafeString

from annotator.highlights import Highlight, marked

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
