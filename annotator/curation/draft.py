"""The mentions that a curator is making in a passage, until they are saved. The page's form carries all of it."""

import hashlib
import re
from functools import cached_property
from typing import NamedTuple

from django import forms
from django.http import QueryDict

from annotator import vocabulary
from annotator.curation.forms import NO_CONCEPT, ConceptForm
from annotator.gold.edits import Edit, plan_edits
from annotator.gold.rule import GroupResult, overlap
from annotator.gold.votes import PassageVotes
from linking.spans import COMMENT_LIMIT, LinkedSpan
from ontology.concept import Concept
from ontology.errors import InputError
from ontology.languages import WORD

MOST_MENTIONS = 20
CONCEPTS_PROPOSED = 4
LONGEST_QUERY = 200
OFFSETS = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")


class Resize(NamedTuple):
    label: str
    offsets: str


def as_value(start: int, end: int) -> str:
    """A span's offsets, as a form holds them."""
    return f"{start}-{end}"


def words_in(text: str, start: int, end: int) -> list[tuple[int, int]]:
    return [word.span() for word in WORD.finditer(text, start, end)]


class NewMentionForm(ConceptForm):
    def __init__(self, data: QueryDict, votes: PassageVotes, row: str, words: LinkedSpan) -> None:
        super().__init__(data, votes.passage, prefix=f"new-{row}")
        self.votes, self.row, self.words = votes, row, words

    def proposed(self) -> list[Concept]:
        """What readers and curators chose for these words, and then what a search for them finds."""
        search, nearby = vocabulary.current_search(), []
        for result in self.votes.results_so_far:
            spans = [*(result.gold or ()), *(vote.span for vote in result.group.votes)]
            nearby += [id_ for span in spans if overlap(span, self.words) for id_ in span.concepts]
        found = search.search(self.words.text[:LONGEST_QUERY], CONCEPTS_PROPOSED, self.passage.corpus.namespaces)
        return [*self.allowed(nearby), *(match.concept for match in found)]

    def resizes(self) -> list[Resize]:
        text, (start, end) = self.passage.text, self.words.offsets
        before, inside, after = words_in(text, 0, start), words_in(text, start, end), words_in(text, end, len(text))
        found = []
        if before:
            found.append(Resize(f"Add “{text[slice(*before[-1])]}” before", as_value(before[-1][0], end)))
        if after:
            found.append(Resize(f"Add “{text[slice(*after[0])]}” after", as_value(start, after[0][1])))
        if len(inside) > 1:
            found.append(Resize(f"Drop “{text[slice(*inside[0])]}”", as_value(inside[1][0], end)))
            found.append(Resize(f"Drop “{text[slice(*inside[-1])]}”", as_value(start, inside[-2][1])))
        return found

    def clean(self) -> None:
        if not self.errors and self.ticked:
            typos = (span.typo for span in _gold_of(self.votes) if span.offsets == self.words.offsets)
            self.span = self.linked(*self.words.offsets, typo=next(typos, ""))


class Draft:
    """`sent` is the form, which may ask for one step: `choose`, `split`, `resize` or `drop`."""

    def __init__(self, votes: PassageVotes, sent: QueryDict) -> None:
        self.votes, self.text = votes, votes.passage.text
        self.text_digest = hashlib.sha256(self.text.encode()).hexdigest()[:16]
        # Offsets that were taken before the text was corrected would stand on other words.
        self.is_of_another_text = sent.get("text", self.text_digest) != self.text_digest
        self._data = QueryDict(mutable=True) if self.is_of_another_text else sent.copy()
        self.comment = sent.get("comment", "")
        self._words: dict[str, LinkedSpan] = {}
        for row in self._data.getlist("row")[:MOST_MENTIONS]:
            if row.isdecimal() and (words := self._span(self._data.get(f"new-{row}-offsets", ""))):
                self._words[row] = words
        self.focused_row = self._take_step()
        in_order = sorted(self._words.items(), key=lambda pair: pair[1].offsets)
        self.mentions = [NewMentionForm(self._data, votes, row, words) for row, words in in_order]

    @cached_property
    def edits(self) -> list[Edit]:
        return plan_edits(self.votes.results_so_far, list(self._words.values()))

    @property
    def replaced(self) -> list[LinkedSpan]:
        return [span for edit in self.edits for span in edit.replaced]

    @property
    def disputes(self) -> list[GroupResult]:
        return [dispute for edit in self.edits for dispute in edit.disputes]

    @property
    def kept(self) -> list[tuple[int, int]]:
        return [span.offsets for span in self.replaced if as_value(*span.offsets) in self._data.getlist("keep")]

    @property
    def settling(self) -> list[int]:
        return [each.group.start for each in self.disputes if str(each.group.start) in self._data.getlist("settle")]

    def spans(self) -> list[LinkedSpan]:
        """As `actions.edit_gold` takes them. Raises `InputError`."""
        if not self.mentions:
            raise InputError("Select some words of the passage first.")
        try:
            forms.CharField(required=False, max_length=COMMENT_LIMIT).clean(self.comment)
        except forms.ValidationError as error:
            raise InputError(f"The comment was refused. {error.messages[0]}") from error
        spans = []
        for mention in self.mentions:
            if not mention.is_valid():
                raise InputError(f"See the note on “{mention.words.text[:80]}”.")
            if mention.span is None:
                raise InputError(f"Tick a concept for “{mention.words.text[:80]}”, or “No suitable concept”.")
            spans.append(mention.span)
        return spans

    def is_saved(self) -> bool:
        """Whether all of it is in an edit already, as after a second click."""
        edited = {span.key for result in self.votes.results_so_far if result.is_edited for span in result.gold or ()}
        spans = [mention.span if mention.is_valid() else None for mention in self.mentions]
        return bool(spans) and all(span and span.key in edited for span in spans)

    def _take_step(self) -> str:
        """Return the row that the curator will want to go on with."""
        self._words.pop(self._data.get("drop", ""), None)
        row, _, offsets = self._data.get("resize", "").partition(":")
        if row in self._words and (words := self._span(offsets)):
            self._words[row] = words
            return row
        if words := self._span(self._data.get("choose", "")):
            return self._add(words)
        if whole := self._span(self._data.get("split", "")):
            rows = [self._add(half) for half in self._halves(whole)]
            return rows[0] if rows else ""
        return ""

    def _halves(self, whole: LinkedSpan) -> list[LinkedSpan]:
        """A word in the very middle, as in "measles and mumps", goes to neither."""
        words = words_in(self.text, *whole.offsets)
        half = len(words) // 2
        if not half:
            return []
        return [self._quote(whole.start, words[half - 1][1]), self._quote(words[-half][0], whole.end)]

    def _add(self, words: LinkedSpan) -> str:
        if row := next((row for row, known in self._words.items() if known == words), ""):
            return row
        if len(self._words) == MOST_MENTIONS:
            return ""
        row = next(row for row in map(str, range(1, 2 * MOST_MENTIONS)) if row not in self._words)
        self._words[row] = words
        if same := next((span for span in _gold_of(self.votes) if span.offsets == words.offsets), None):
            self._data.setlist(f"new-{row}-concepts", list(same.concepts or [NO_CONCEPT]))
            self._data.update({f"new-{row}-flag": same.flag, **{f"new-{row}-{mark}": "on" for mark in same.marks}})
        return row

    def _span(self, value: str) -> LinkedSpan | None:
        found = OFFSETS.fullmatch(value)
        start, end = map(int, found.groups()) if found else (0, 0)
        return self._quote(start, end) if end <= len(self.text) and self.text[start:end].strip() else None

    def _quote(self, start: int, end: int) -> LinkedSpan:
        return LinkedSpan(start, end, self.text[start:end])


def _gold_of(votes: PassageVotes) -> list[LinkedSpan]:
    return [span for result in votes.results_so_far for span in result.gold or ()]
