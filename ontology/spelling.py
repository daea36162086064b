"""The key under which the spellings of a name meet."""

import re
import unicodedata
from functools import lru_cache

from ontology.rules import read_rules

PLURALS = [(re.compile(row[0]), row[1]) for row in read_rules("plurals.tsv")]
SPELLINGS = [(re.compile(row[0]), row[1]) for row in read_rules("spellings.tsv")]

LETTERS = str.maketrans(
    {"æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta"}
    | dict.fromkeys("’‘ʼ′", "'")
)
POSSESSIVE = re.compile(r"(?<=\w)['`]s\b")
INITIALS = re.compile(r"(?<![\w.])[a-z](?:\.[a-z]\b)+")
WORD = re.compile(r"[^\W_]+")


def needs_capitals(name: str) -> bool:
    """An abbreviation such as "ALL", which is not "all". A longer word in capitals is more often part of a heading."""
    return len(name) <= 4 and name.isalnum() and name.isupper()


def plain_words(name: str) -> list[str]:
    """The words as spelt, without capitals, accents, ligatures, punctuation or the possessive."""
    text = name.lower()
    if not text.isascii():
        letters = unicodedata.normalize("NFKD", name.replace("´", "'")).casefold()
        text = "".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Cf")).translate(LETTERS)
    if "." in text:
        text = INITIALS.sub(lambda initials: initials[0].replace(".", ""), text)
    return WORD.findall(POSSESSIVE.sub("", text))


def fold(name: str) -> str:
    """Folded words joined by spaces: "Bright's Diseases" gives "bright disease", "hæmorrhages" "hemorrhage"."""
    return " ".join(map(_fold_plain, plain_words(name)))


@lru_cache(maxsize=100_000)
def fold_word(word: str) -> str:
    """`fold` with a memory, for the tokens of a text."""
    return fold(word)


@lru_cache(maxsize=100_000)
def _fold_plain(word: str) -> str:
    if word.endswith(("s", "i", "a", "ae", "th", "et")):
        for pattern, singular in PLURALS:
            if pattern.search(word):
                word = pattern.sub(singular, word, count=1)
                break
    for pattern, spelling in SPELLINGS:
        if pattern.search(word):
            word = pattern.sub(spelling, word)
    return word
