"""Finding phrases in one text. This defines a hit; the index only spares the reading of most texts."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from annotator.fulltext.phrases import Phrase, Target, marks_in
from annotator.fulltext.words import CHUNK, SPACE, Word, chunk_words, with_inner_spaces, words_from
from ontology.languages import Language

MOST_REMEMBERED = 30_000  # chunks, which take some 4 MB and are nine tenths of a text
MOST_WINDOWS, LONGEST_WINDOW = 5000, 200  # that are remembered, and their characters


class _Reading(NamedTuple):
    spans: list[tuple[int, int]]  # the longest hit at each start in a window's first chunk
    may_go_on: bool  # a word after the window could change them


class _Window:
    """A few chunks of a text. It notes whether it was asked for a word beyond them."""

    def __init__(self, text: str, language: Language) -> None:
        self.text = text
        self.chunks = list(words_from(text, 0, language))
        self._words = sorted(chain.from_iterable(self.chunks))  # so a part comes before the joined word that it begins
        self.was_too_short = False

    def words_at(self, start: int) -> list[Word]:
        return self._words[bisect_left(self._words, (start,)) : bisect_left(self._words, (start + 1,))]

    def word_after(self, word: Word) -> Word | None:
        index = bisect_left(self._words, (word.end,))
        self.was_too_short |= index == len(self._words)
        return self._words[index] if index < len(self._words) else None


class PhraseMatcher:
    def __init__(self, phrases: Sequence[Phrase], language: Language) -> None:
        self.phrases = phrases
        self._language = language
        openings = [target for phrase in phrases for target in phrase.targets if target.first == 0]
        halves = (left for target in openings for left, _ in target.pairs)
        self._first_keys = {*halves, *(key for target in openings for key in target.keys)}
        self._first_prefixes = tuple(prefix for target in openings for prefix in target.prefixes)
        self._readings: dict[str, _Reading] = {}  # by window: most hits of a search are printed alike
        self._other_chunks: set[str] = set()  # no hit begins in any

    def find(self, text: str, may_overlap: bool = False) -> list[tuple[int, int]]:
        """The start and end of each hit, in order. Of those that overlap the first is taken, and then the longest.

        If they `may_overlap`, the longest at each start is given.
        """
        text = with_inner_spaces(text)
        spans: list[tuple[int, int]] = []
        for place, chunk_end in self._likely_chunks(text):
            for start, end in self._hits_from(text, place, chunk_end):
                if may_overlap or not spans or place + start >= spans[-1][1]:
                    spans.append((place + start, place + end))
        return spans

    def _hits_from(self, text: str, start: int, end: int) -> list[tuple[int, int]]:
        """Those that begin in this chunk, counted from its start. No more is read than decides them."""
        reading = self._read(text[start:end])
        while reading.may_go_on and (chunk := CHUNK.search(text, end)):
            end = chunk.end()
            if chunk_words(chunk[0], self._language):
                reading = self._read(text[start:end])
        return reading.spans

    def _read(self, text: str) -> _Reading:
        if reading := self._readings.get(text):
            return reading
        window, spans = _Window(text, self._language), []
        for start in sorted({word.start for word in window.chunks[0] if self._may_begin(word)}):
            if end := max(self._end(phrase, 0, window, start) for phrase in self.phrases):
                spans.append((start, end))
        reading = _Reading(spans, window.was_too_short)
        if len(self._readings) < MOST_WINDOWS and len(text) <= LONGEST_WINDOW:
            self._readings[text] = reading
        return reading

    def _may_begin(self, word: Word) -> bool:
        prefixes = self._first_prefixes
        return word.key in self._first_keys or word.key.startswith(prefixes) or word.plain.startswith(prefixes)

    def _likely_chunks(self, text: str) -> list[tuple[int, int]]:
        """The start and end of those in which a hit may begin."""
        places: list[tuple[int, int]] = []
        for chunk in set(text.split()).difference(self._other_chunks):
            if any(map(self._may_begin, chunk_words(chunk, self._language))):
                places += _places_of(chunk, text)
            elif len(self._other_chunks) < MOST_REMEMBERED:
                self._other_chunks.add(chunk)
        return sorted(places)

    def _end(self, phrase: Phrase, index: int, window: _Window, start: int) -> int:
        """Where the phrase ends, if its typed word with this index begins at `start`; 0 if it does not stand there."""
        ends = [0]
        for target in phrase.targets:
            if target.first != index:
                continue
            fitting = list(_fitting(target, window, start))
            if target.after == phrase.length:
                # Of "fever-like", "fever*" takes the first part alone.
                ends += sorted(word.end for word in fitting)[:1]
                continue
            for word in fitting:
                following = window.word_after(word)
                if following and self._run_on(window.text, word, following, phrase.marks[target.after - 1]):
                    ends.append(self._end(phrase, target.after, window, following.start))
        return max(ends)

    def _run_on(self, text: str, left: Word, right: Word, typed_marks: str) -> bool:
        """Punctuation parts two words, unless it was typed too or is the stop of a shortened word."""
        marks, rules = marks_in(text[left.end : right.start]), self._language.search
        is_capital = text[right.start].isupper()
        if text[left.end - 1] == "." and is_capital and right.plain in rules.function_words:  # "of T.B. The"
            return typed_marks == "." or text[right.start : right.end].isupper()
        if marks in ("", typed_marks):
            return True
        is_initial = len(left.plain) == 1 and text[left.start].isupper()  # as in "B. coli"
        opens_sentence = is_capital and not text[right.start : right.end].isupper()
        return marks == "." and (left.plain in rules.titles or (is_initial and not opens_sentence))


def _places_of(chunk: str, text: str) -> Iterator[tuple[int, int]]:
    start = text.find(chunk)
    while start >= 0:
        end = start + len(chunk)
        if (start == 0 or text[start - 1].isspace()) and (end == len(text) or text[end].isspace()):
            yield start, end
        start = text.find(chunk, end)


def _fitting(target: Target, window: _Window, start: int) -> Iterator[Word]:
    """The words at `start` that fit; of one that a space parts in two, the second half."""
    for word in window.words_at(start):
        if target.fits(word):
            yield word
        elif not word.is_joined and any(left == word.key for left, _ in target.pairs):
            half = window.word_after(word)
            if half and SPACE.fullmatch(window.text, word.end, half.start) and (word.key, half.key) in target.pairs:
                yield half
