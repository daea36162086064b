"""A text as words, each with its place and the key under which its spellings meet."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from linking.records import DocumentText
from ontology.languages import Language

Keys = tuple[str, ...]

LONGEST_WORD = 60
INVISIBLE = r"\u0300-\u036f\u00ad\u200b-\u200f"  # accents, soft hyphens and invisible marks stay inside their word
TOKEN = re.compile(
    rf"(?P<word>(?:[A-Za-z]\.){{2,8}}(?![^\W_])|[^\W_](?:[^\W_]|[{INVISIBLE}])*+(?:['’`][sS]\b|(?<=s)['’](?= \w))?)"
    rf"|[^\s\-‐‑–{INVISIBLE}]|--+|(?<=\s)[-–](?=\s)"
)


class Word(NamedTuple):
    start: int
    end: int
    text: str
    key: str  # for punctuation, the mark itself
    correction: str = ""  # what was probably printed, where the text has a slip

    @property
    def is_punctuation(self) -> bool:
        return not self.key[0].isalnum()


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


def split_words(text: str, language: Language) -> list[Word]:
    """Words and punctuation marks. Hyphens only part words, since OCR loses them as often as not."""
    words = []
    for token in TOKEN.finditer(text):
        printed = key = token[0]
        if token.lastgroup == "word":
            key = language.fold_word(printed) if len(printed) <= LONGEST_WORD else ""
        words.append(Word(token.start(), token.end(), printed, key or "?"))
    return words


def keys_of(words: Iterable[Word]) -> Keys:
    return tuple([word.key for word in words])


def corrected_text(text: str, words: Sequence[Word]) -> str:
    """The stretch of `text` that `words` cover, with their slips put right."""
    pieces, position = [], words[0].start
    for word in words:
        pieces += [text[position : word.start], word.correction or word.text]
        position = word.end
    return "".join(pieces)
