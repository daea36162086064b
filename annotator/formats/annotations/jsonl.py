"""Nosograph's own JSON Lines: a header, then a passage a line."""

from collections.abc import Iterable
from pathlib import Path

from annotator.formats.annotations.records import AnnotatedPassage, Header
from annotator.formats.annotations.tally import Tally


def write_jsonl(header: Header, passages: Iterable[AnnotatedPassage], path: Path, tally: Tally) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(_line(header.model_dump_json()))
        file.writelines(_line(passage.model_dump_json()) for passage in passages)


def _line(text: str) -> str:
    # Many programs end a line at these too.
    return text.replace("\x85", r"\u0085").replace("\u2028", r"\u2028").replace("\u2029", r"\u2029") + "\n"
