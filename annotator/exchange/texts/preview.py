"""How a document would be cut, in words for the command and the page alike."""

from typing import NamedTuple

from annotator.exchange.texts.report import counted
from annotator.exchange.texts.storing import Comparison
from annotator.formats.records import DocumentRecord, PassageRecord

PASSAGES_SHOWN = 8
HEAD, TAIL = 70, 35  # characters: both ends of a passage show whether it was cut rightly


class Cut(NamedTuple):
    name: str
    description: str
    passages: list[tuple[str, str]]  # place and text
    more: int


def cut_of(record: DocumentRecord, comparison: Comparison, most: int | None, scale: int = 1) -> Cut:
    """With `most`, the first passages, shortened (less so at a greater `scale`); without, all of them whole."""
    count = counted(len(record.passages), "passage")
    if len(comparison.new) < len(record.passages):
        count += f", {len(comparison.new) or 'none'} new"
    facts = [record.form, count, record.title, record.journal, record.date, record.pmc_id]
    shown = [
        (_place(passage), _shortened(passage.text, scale) if most else passage.text)
        for passage in record.passages[:most]
    ]
    return Cut(record.name, "; ".join(filter(None, facts)), shown, len(record.passages) - len(shown))


def _place(passage: PassageRecord) -> str:
    return f"line {passage.line}" + (f", page {passage.page}" if passage.page else "")


def _shortened(text: str, scale: int) -> str:
    text, head, tail = " ".join(text.split()), HEAD * scale, TAIL * scale
    if len(text) <= head + tail + 10:
        return text
    return f"{text[:head].rsplit(' ', 1)[0]} … {text[-tail:].split(' ', 1)[-1]}"
