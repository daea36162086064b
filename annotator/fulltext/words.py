"""Cutting a text into words, each with the key under which its spellings meet.

A text is first cut at its spaces into chunks. These recur, so what is worked out for one is kept.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from ontology.languages import CACHED_WORDS, Language

LETTERS = r"[^\W_]+(?:[\u0300-\u036f\u00ad]+[^\W_]*)*"  # with loose accents and soft hyphens
INITIALS = r"[^\W\d_](?:\.[^\W\d_](?![^\W_]))+"  # without the last stop
# As in "Offi- cer". In "pre- and post-natal" nothing is broken.
SPACE_IN_BROKEN_WORD = r"\s+(?!(?:and|or|to|und|oder|et|ou|och|eller)\b)"
LINE_BREAK = rf"(?:[-‐¬]|(?<=\u00ad)){SPACE_IN_BROKEN_WORD}(?=[a-zß-ÿ])"
# One word of a term, as term review has it. So "l'angine" has two, and "Bright's" has one.
TERM_WORD = re.compile(rf"{INITIALS}\.?|{LETTERS}(?:['’ʼ][sS]\b)?")

INNER_SPACE = "\0"  # stands for a space within a chunk
APOSTROPHES = "'’‘ʼ′´`"
HYPHENS = "-‐‑"
# Both begin with their mark and then look behind it, which is several times quicker to search for.
BROKEN_WORD = re.compile(rf"[{HYPHENS}¬\u00ad](?<=[\w\u0300-\u036f].){SPACE_IN_BROKEN_WORD}(?=[^\W\d_])")
SPACED_INITIALS = re.compile(rf"\.(?<=(?<![\w.{APOSTROPHES}])[^\W\d_]\.)(?:\s[^\W\d_]\.)+(?!\w)")
LETTER = r"[^\W_ʼ¹²³⁰⁴-⁹]"  # a raised number is a footnote's
WITHIN_WORD = r"[\u0300-\u036f\u200b-\u200d\u2060\ufeff]|\u00ad\0*|¬\0*(?=\w)"
WORD = re.compile(
    rf"(?P<initials>[^\W\d_](?:\.\0?[^\W\d_](?![\w\u0300-\u036f]))+\.?)"
    rf"|(?P<letters>{LETTER}+(?:(?:{WITHIN_WORD})+{LETTER}*)*)(?:[{APOSTROPHES}][sSſ](?!{LETTER}))?"
)
HYPHEN = re.compile(rf"[{HYPHENS}]\0*")
SPACE = re.compile(rf"\s+(?:[{HYPHENS}]\s*)?")  # OCR often sets a hyphen apart: "small - pox"
CHUNK = re.compile(r"\S+")
MOST_JOINED = 4  # parts that are also read as one word, as in "pneumo-hydro-thorax"


class Word(NamedTuple):
    start: int
    end: int
    plain: str  # as spelt, without capitals, accents, ligatures or the possessive
    key: str
    is_hyphenated: bool = False  # to the next
    is_joined: bool = False  # it is several hyphenated parts, which are words too


def with_inner_spaces(text: str) -> str:
    """Of the same length, but "T. B." and "obser- vation" are one chunk each."""
    return SPACED_INITIALS.sub(_hide_spaces, BROKEN_WORD.sub(_hide_spaces, text))


def words_from(text: str, start: int, language: Language) -> Iterator[list[Word]]:
    """The words of each chunk that has any, with their places in a text that is `with_inner_spaces`."""
    for chunk in CHUNK.finditer(text, start):
        if words := chunk_words(chunk[0], language):
            offset = chunk.start()
            yield [Word(offset + word.start, offset + word.end, *word[2:]) for word in words]


@lru_cache(CACHED_WORDS)
def chunk_words(chunk: str, language: Language) -> tuple[Word, ...]:
    """For "small-pox" these are "small", "pox" and then "smallpox". No two with the same key overlap."""
    parts = [word for match in WORD.finditer(chunk) if (word := _word(match, language)).key]
    for index, (left, right) in enumerate(pairwise(parts)):
        is_range = left.key[-1].isdigit() and right.key[0].isdigit()
        if HYPHEN.fullmatch(chunk, left.end, right.start) and not is_range:
            parts[index] = left._replace(is_hyphenated=True)
    return (*parts, *_joined_words(parts, language))


def joined_key(keys: Sequence[str], language: Language) -> str:
    """Letters that meet may be spelt otherwise, as in "gastro-enteritis"."""
    return language.respell("".join(keys))


def may_join_across_space(left: str, right: str, language: Language) -> bool:
    """Whether two plain words may be one that is written apart: "small pox" and "B 12", but not "not able"."""
    if not language.search.function_words.isdisjoint((left, right)):
        return False
    if left[-1].isdigit() or right[0].isdigit():
        return left[-1].isdigit() != right[0].isdigit()
    return len(left) > 1 and len(right) > 1


def _hide_spaces(match: re.Match[str]) -> str:
    return re.sub(r"\s", INNER_SPACE, match[0])


def _word(match: re.Match[str], language: Language) -> Word:
    if match["letters"]:
        plain = "".join(language.plain_words(match["letters"]))
        return Word(*match.span(), plain, language.respell(plain))
    letters = language.plain_words(match["initials"].replace(".", " "))
    plain = "".join(letters)
    if plain in language.search.function_words:  # "U.S." is not "us"
        plain = ".".join(letters)
    return Word(*match.span(), plain, plain)


def _joined_words(parts: Sequence[Word], language: Language) -> Iterator[Word]:
    ends: dict[str, int] = {}  # of the last with each key
    for first in range(len(parts)):
        for last in range(first + 1, min(first + MOST_JOINED, len(parts))):
            if not parts[last - 1].is_hyphenated:
                break
            run = parts[first : last + 1]
            keys = [part.key for part in run]
            key = joined_key(keys, language)
            if key not in keys and ends.get(key, 0) <= run[0].start:
                ends[key] = run[-1].end
                yield Word(run[0].start, run[-1].end, "".join(part.plain for part in run), key, is_joined=True)
