"""Finding phrases in one text. This defines a hit; the index only spares the reading of most texts."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from annotator.fulltext.phrases import Phrase, Target, marks_in
from annotator.fulltext.words import SPACE, Word, chunk_words, with_inner_spaces, words_from
from ontology.languages import Language

MOST_REMEMBERED = 30_000  # chunks, which take some 4 MB and are nine tenths of a text


class PhraseMatcher:
    def __init__(self, phrases: Sequence[Phrase], language: Language) -> None:
        self.phrases = phrases
        self._language = language
        openings = [target for phrase in phrases for target in phrase.targets if target.first == 0]
        halves = (left for target in openings for left, _ in target.pairs)
        self._first_keys = {*halves, *(key for target in openings for key in target.keys)}
        self._first_prefixes = tuple(prefix for target in openings for prefix in target.prefixes)
        # A space may part each word in two.
        self._most_chunks = 2 * max((phrase.length for phrase in phrases), default=0)
        self._other_chunks: set[str] = set()  # no hit begins in any

    def find(self, text: str, may_overlap: bool = False) -> list[tuple[int, int]]:
        """The start and end of each hit, in order. Of those that overlap the first is taken, and then the longest.

        If they `may_overlap`, the longest at each start is given.
        """
        text = with_inner_spaces(text)
        spans: list[tuple[int, int]] = []
        for place in self._likely_places(text):
            chunks = list(islice(words_from(text, place, self._language), self._most_chunks))
            words = sorted(chain.from_iterable(chunks))
            for start in sorted({word.start for word in chunks[0] if self._may_begin(word)}):
                if spans and start < spans[-1][1] and not may_overlap:
                    continue
                if end := max(self._end(phrase, 0, text, words, start) for phrase in self.phrases):
                    spans.append((start, end))
        return spans

    def _may_begin(self, word: Word) -> bool:
        prefixes = self._first_prefixes
        return word.key in self._first_keys or word.key.startswith(prefixes) or word.plain.startswith(prefixes)

    def _likely_places(self, text: str) -> list[int]:
        """The starts of the chunks in which a hit may begin."""
        places: list[int] = []
        for chunk in set(text.split()).difference(self._other_chunks):
            if any(map(self._may_begin, chunk_words(chunk, self._language))):
                places += _places_of(chunk, text)
            elif len(self._other_chunks) < MOST_REMEMBERED:
                self._other_chunks.add(chunk)
        return sorted(places)

    def _end(self, phrase: Phrase, index: int, text: str, words: Sequence[Word], start: int) -> int:
        """Where the phrase ends, if its typed word with this index begins at `start`; 0 if it does not stand there."""
        ends = [0]
        for target in phrase.targets:
            if target.first != index:
                continue
            fitting = list(_fitting(target, text, words, start))
            if target.after == phrase.length:
                # Of "fever-like", "fever*" takes the first part alone.
                ends += sorted(word.end for word in fitting)[:1]
                continue
            for word in fitting:
                following = _word_after(word, words)
                if following and self._run_on(text, word, following, phrase.marks[target.after - 1]):
                    ends.append(self._end(phrase, target.after, text, words, following.start))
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


def _places_of(chunk: str, text: str) -> Iterator[int]:
    start = text.find(chunk)
    while start >= 0:
        end = start + len(chunk)
        if (start == 0 or text[start - 1].isspace()) and (end == len(text) or text[end].isspace()):
            yield start
        start = text.find(chunk, end)


def _word_after(word: Word, words: Sequence[Word]) -> Word | None:
    """`words` are sorted, so a part comes before the joined word that it begins."""
    index = bisect_left(words, (word.end,))
    return words[index] if index < len(words) else None


def _fitting(target: Target, text: str, words: Sequence[Word], start: int) -> Iterator[Word]:
    """The words at `start` that fit; of one that a space parts in two, the second half."""
    for word in words[bisect_left(words, (start,)) : bisect_left(words, (start + 1,))]:
        if target.fits(word):
            yield word
        elif not word.is_joined and (half := _word_after(word, words)):
            is_spaced = SPACE.fullmatch(text, word.end, half.start)
            if is_spaced and (word.key, half.key) in target.pairs:
                yield half
