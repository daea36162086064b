"""A text as words, each with its place and the key under which its spellings meet."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ontology.spelling import fold_word

Keys = tuple[str, ...]

LONGEST_WORD = 60
MARKS = r"\u0300-\u036f\u00ad\u200b-\u200f"  # accents, soft hyphens and invisible marks stay inside their word
TOKEN = re.compile(
    rf"(?P<word>(?:[A-Za-z]\.){{2,8}}(?![^\W_])|[^\W_](?:[^\W_]|[{MARKS}])*+(?:['’`][sS]\b|(?<=s)['’](?= \w))?)"
    rf"|[^\s\-‐‑–{MARKS}]|--+|(?<=\s)[-–](?=\s)"
)


class Word(NamedTuple):
    start: int
    end: int
    text: str
    key: str  # for punctuation, the mark itself
    mended: str = ""  # what was probably printed, where the text has a slip

    @property
    def is_mark(self) -> bool:
        return not self.key[0].isalnum()


def split_words(text: str) -> list[Word]:
    """Words and punctuation marks. Hyphens only part words, since OCR loses them as often as not."""
    words = []
    for token in TOKEN.finditer(text):
        printed = token[0]
        key = (fold_word(printed) if len(printed) <= LONGEST_WORD else "") if token.lastgroup else printed
        words.append(Word(token.start(), token.end(), printed, key or "?"))
    return words


def keys_of(words: Iterable[Word]) -> Keys:
    return tuple([word.key for word in words])


def mended_text(text: str, words: Sequence[Word]) -> str:
    """The stretch of `text` that `words` cover, with their slips put right."""
    pieces, position = [], words[0].start
    for word in words:
        pieces += [text[position : word.start], word.mended or word.text]
        position = word.end
    return "".join(pieces)


def covering(words: Sequence[Word], start: int, end: int) -> tuple[int, int] | None:
    """The index of the first word that some characters touch, and that after the last."""
    first = bisect_right(words, start, key=lambda word: word.end)
    stop = bisect_left(words, end, key=lambda word: word.start)
    return (first, stop) if first < stop else None
