"""A passage without its text, for one that may not be published; and the same with its text put back."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from rapidfuzz import fuzz

from annotator.formats.annotations.kinds import UNLABELLED
from annotator.formats.annotations.records import (
    AnnotatedPassage,
    AnnotationRecord,
    RejectionRecord,
    ReviewedLineRecord,
)
from annotator.formats.report import Report
from linking.spans import LinkedSpan, Prediction

WORD = re.compile(r"\w+")
QUOTED_WORDS = 6  # in a row, which a remark does not share with a passage by chance
SHORT_PASSAGE_WORDS = 3  # a passage of fewer, such as the name of a place, may stand in any remark
LEAST_SIMILARITY = 80  # of 100: bad OCR has one letter in five wrong
TERM_WORDS, TERM_CHARACTERS = 12, 120  # a longer span is a piece of the text, and no term
# The fields of a passage that are exported. Any other may hold text, and so is left at its default.
KEPT_FIELDS = (
    *("corpus", "document", "line", "offset", "page", "box", "excluded", "in_sample", "rank", "columns"),
    *("continues_in", "exclusion_reason", "draw"),
    *("readings", "decisions", "gold", "suggestions", "exports", "spans", "evidence"),
    *("dropped", "reviewed_lines", "kept_differences", "checked"),
)

Span = LinkedSpan | RejectionRecord | ReviewedLineRecord


def checksum(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def words_of(text: str) -> tuple[str, ...]:
    return tuple(WORD.findall(text.casefold()))


def quoting(values: Iterable[str], texts: Iterable[str], shortest: int = SHORT_PASSAGE_WORDS) -> set[str]:
    """The values that share a run of words with one of the texts, or that hold a short one whole.

    A text of fewer than `shortest` words does not count. The texts are read only if a value might quote them.
    """
    by_run: dict[tuple[str, ...], set[str]] = defaultdict(set)
    for value in set(values):
        words = words_of(value)
        for length in range(SHORT_PASSAGE_WORDS, QUOTED_WORDS + 1):
            for run in _runs(words, length):
                by_run[run].add(value)
        if shortest <= len(words) < SHORT_PASSAGE_WORDS:
            by_run[words].add(value)
    found: set[str] = set()
    for text in texts if by_run else ():
        words = words_of(text)
        for run in _runs(words, min(len(words), QUOTED_WORDS)):
            found.update(by_run.pop(run, ()))
    return found


def resembles(value: str, text: str) -> bool:
    """Whether it is another transcription of the text or, if it is long enough to tell, of a part of it."""
    words = words_of(value)
    if len(words) < SHORT_PASSAGE_WORDS:
        return False
    is_part = len(words) >= QUOTED_WORDS and len(value) < len(text)
    similarity = fuzz.partial_ratio if is_part else fuzz.ratio
    return bool(similarity(value.casefold(), text.casefold(), score_cutoff=LEAST_SIMILARITY))


def _runs(words: Sequence[str], length: int) -> Iterator[tuple[str, ...]]:
    return zip(*(words[start:] for start in range(length)), strict=False)


def without_text(passage: AnnotatedPassage, quotes_document: Callable[[str], bool], report: Report) -> AnnotatedPassage:
    """Its document's details and its columns are the caller's to check, since they may quote other passages.

    `quotes_document` tells whether a comment does.
    """
    withholder = _Withholder(passage.text, quotes_document, report)
    passage = _with_spans_changed(passage, withholder.span)
    decisions = (each.model_copy(update={"comment": withholder.comment(each.comment)}) for each in passage.decisions)
    kept: dict[str, Any] = {name: value for name, value in passage if name in KEPT_FIELDS} | {
        "decisions": tuple(decisions),
        "evidence": {vote: (confidence, "") for vote, (confidence, _) in passage.evidence.items()},
        # These are no annotations, so their offsets must do.
        "dropped": {run: tuple(replace(each, text="") for each in found) for run, found in passage.dropped.items()},
        "reviewed_lines": tuple(_changed(line, text="") for line in passage.reviewed_lines),
    }
    return AnnotatedPassage.model_construct(**kept, text="", text_sha256=checksum(passage.text))


def with_text(passage: AnnotatedPassage, text: str) -> AnnotatedPassage:
    """`text` has the passage's checksum. Quotes that were too long to publish are taken from it."""

    def quoted(span: Span) -> Span:
        return span if span.text else _changed(span, text=text[span.start : span.end])

    return _with_spans_changed(passage, quoted).model_copy(update={"text": text, "text_sha256": ""})


class _Withholder:
    def __init__(self, text: str, quotes_document: Callable[[str], bool], report: Report) -> None:
        self._text, self._quotes_document, self._left_out = text, quotes_document, report.left_out

    def span(self, span: Span) -> Span:
        changes: dict[str, Any] = {}
        if not self._is_term(span.text) or getattr(span, "type", "") == UNLABELLED:
            self._left_out["quotes of spans that are too long for a term; their offsets are kept"] += 1
            changes["text"] = ""
        if isinstance(span, LinkedSpan):
            if span.typo and (changes or not self._is_term(span.typo)):
                self._left_out["typo corrections that are too long for a term"] += 1
                changes["typo"] = ""
            if span.comment:
                changes["comment"] = self.comment(span.comment)
        if isinstance(span, Prediction):
            self._left_out["suggestions' reasons and trails, which may quote the text"] += bool(
                span.reason or span.trail
            )
            changes |= {"reason": "", "trail": (), "runners_up": tuple(replace(c, reason="") for c in span.runners_up)}
        return _changed(span, **changes) if changes else span

    def comment(self, comment: str) -> str:
        if not comment or not (quoting([comment], [self._text]) or self._quotes_document(comment)):
            return comment
        self._left_out["comments that quote a passage"] += 1
        return ""

    def _is_term(self, quote: str) -> bool:
        words = words_of(quote)
        is_whole_sentence = len(words) >= QUOTED_WORDS and words == words_of(self._text)
        return len(quote) <= TERM_CHARACTERS and len(words) <= TERM_WORDS and not is_whole_sentence


def _changed(span: Span, **changes: Any) -> Span:
    return replace(span, **changes) if isinstance(span, LinkedSpan) else span.model_copy(update=changes)


def _with_spans_changed(passage: AnnotatedPassage, change: Callable[[Span], Any]) -> AnnotatedPassage:
    def changed(spans: Iterable[Span] | None) -> Any:
        return None if spans is None else tuple(map(change, spans))

    def vote(annotation: AnnotationRecord) -> Any:
        return change(replace(annotation, history=changed(annotation.history)) if annotation.history else annotation)

    readings = (
        each.model_copy(update={"entities": tuple(map(vote, each.entities)), "rejections": changed(each.rejections)})
        for each in passage.readings
    )
    spans = changed(passage.spans)
    decisions = (each.model_copy(update={"entities": changed(each.entities)}) for each in passage.decisions)
    return passage.model_copy(
        update={
            "readings": tuple(readings),
            "decisions": tuple(decisions),
            "gold": changed(passage.gold),
            "spans": spans,
            "checked": spans if passage.checked is passage.spans else changed(passage.checked),
            "dropped": {run: changed(candidates) for run, candidates in passage.dropped.items()},
            "reviewed_lines": changed(passage.reviewed_lines),
            "suggestions": {run: changed(predictions) for run, predictions in passage.suggestions.items()},
        }
    )
