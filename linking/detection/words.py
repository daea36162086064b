"""A text as words, each with its place and the key under which its spellings meet."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from linking.records import DocumentText

Keys = tuple[str, ...]


@dataclass(slots=True)  # not frozen, since that would slow the making of every word in a corpus
class Word:
    start: int
    end: int
    text: str
    key: str  # for punctuation, the mark itself
    correction: str = ""  # what was probably printed, where the text has a slip


@dataclass(frozen=True, slots=True)
class TokenizedPassage:
    """What every stage is given: one passage, in its document, as words."""

    document: DocumentText
    position: int
    words: Sequence[Word]

    @property
    def id(self) -> int | str:
        return self.document.passages[self.position].id

    @property
    def text(self) -> str:
        return self.document.passages[self.position].text

    def words_at(self, start: int, end: int) -> tuple[int, int] | None:
        """The index of the first word that these characters touch, and that after the last."""
        first = bisect_right(self.words, start, key=lambda word: word.end)
        stop = bisect_left(self.words, end, key=lambda word: word.start)
        return (first, stop) if first < stop else None


def keys_of(words: Iterable[Word]) -> Keys:
    return tuple([word.key for word in words])


def corrected_text(text: str, words: Sequence[Word]) -> str:
    """The stretch of `text` that `words` cover, with their slips put right."""
    pieces, position = [], words[0].start
    for word in words:
        pieces += [text[position : word.start], word.correction or word.text]
        position = word.end
    return "".join(pieces)
