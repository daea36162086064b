"""Counting what a format has no room for."""

from collections.abc import Iterable, Iterator

from annotator.formats.annotations.catalogue import Format
from annotator.formats.annotations.records import AnnotatedPassage
from annotator.formats.annotations.tally import Tally
from annotator.formats.texts.names import details_in

MARKS = {
    "flag": "flags",
    "broader": "marks of a broader concept",
    "unsure": "marks of an unsure annotation",
    "typo": "typo corrections",
    "comment": "comments",
}


def count_losses(passages: Iterable[AnnotatedPassage], form: Format, tally: Tally) -> Iterator[AnnotatedPassage]:
    lost = {mark: words for mark, words in MARKS.items() if mark not in form.holds}
    previous = None
    for passage in passages:
        for mark, words in lost.items():
            values = (getattr(entity, mark) for entity in passage.entities or ())
            tally.left_out[f"{words}, which the format can't hold"] += sum(v not in ("", "none", False) for v in values)
        if "details" not in form.holds and passage.document_key != previous:
            previous, told = passage.document_key, details_in(passage.document.name)
            details = {name: getattr(passage.document, name) for name in ("date", "journal", "pmc_id", "source")}
            is_lost = any(value and value != told.get(name) for name, value in details.items())
            tally.left_out["documents' dates and sources, which the format can't hold"] += is_lost
        yield passage
