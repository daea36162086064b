"""The formats that an export can take, and what each has room for."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from annotator.formats.annotations.jsonl import write_jsonl
from annotator.formats.annotations.records import AnnotatedPassage, Header
from annotator.formats.annotations.tally import Tally

Writer = Callable[[Header, Iterable[AnnotatedPassage], Path, Tally], None]
MARKS = frozenset({"flag", "broader", "unsure", "typo", "comment"})


@dataclass(frozen=True, slots=True)
class Format:
    title: str
    purpose: str
    suffix: str  # none for a folder
    write: Writer | None  # `hf` needs figures for its card, so the export writes it in steps
    one_opinion: bool = True
    holds: frozenset[str] = MARKS
    with_comments: bool = False  # unless told otherwise
    holds_details: bool = True  # a document's date and source
    holds_runs: bool = False


FORMATS = {
    "hf": Format(
        "Hugging Face",
        "To publish: gold, votes and suggestions, with a card",
        "",
        None,
        one_opinion=False,
        holds_runs=True,
    ),
    "jsonl": Format(
        "JSON Lines",
        "Everything, to move to another site",
        ".jsonl",
        write_jsonl,
        one_opinion=False,
        with_comments=True,
        holds_runs=True,
    ),
}
