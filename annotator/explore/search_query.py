"""What a search of the text asks for, and the spellings that answer it."""

import re
from collections import defaultdict
from dataclasses import dataclass
from typing import Any
from unicodedata import normalize

from django.db.models import F, Lookup

from ontology.spelling import plain_words

PHRASE = re.compile(r'["“”„]([^"“”„]*)["“”„]|(\S+)')
LETTERS = re.compile(r"[ao]e|.")
POSSESSIVE = r"(?:['’`´]s)?"
# May be empty: OCR loses hyphens and joins words.
BETWEEN = POSSESSIVE + r"[\W_]{0,4}"
LIGATURES = {"ae": "æ", "oe": "œ"}


def _accented() -> dict[str, str]:
    found: dict[str, str] = defaultdict(str, o="ø")
    for letter in map(chr, range(ord("à"), ord("ÿ") + 1)):
        found[normalize("NFD", letter)[0]] += letter
    return {plain: letters for plain, letters in found.items() if plain.isascii()}


ACCENTED = _accented()
KNOWN = "".join([*ACCENTED.values(), *LIGATURES.values()])


class Like(Lookup):
    """SQL's own pattern, with its wildcards, whatever the case of ASCII letters."""

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        text, text_parameters = self.process_lhs(compiler, connection)
        pattern, parameters = self.process_rhs(compiler, connection)
        operator = "ILIKE" if connection.vendor == "postgresql" else "LIKE"
        return f"{text} {operator} {pattern}", (*text_parameters, *parameters)


@dataclass(frozen=True, slots=True)
class Phrase:
    """`sieve` lets the database pass over most passages quickly; `pattern` decides about the rest."""

    pattern: re.Pattern[str]
    sieve: Like


def phrases_of(query: str) -> list[Phrase]:
    """Each word, or each quoted phrase. Case, accents, ligatures, punctuation and the possessive don't matter."""
    texts = [normalize("NFC", quoted or word) for quoted, word in PHRASE.findall(query)]
    return [_phrase(words) for text in texts if (words := _words(text))]


def _words(text: str) -> list[list[str]]:
    """As letters. Beyond the accents that `_spellings` knows, a letter stands only for itself."""
    is_western = all(letter.isascii() or letter in KNOWN for letter in text.lower() if letter.isalnum())
    words = plain_words(text) if is_western else re.findall(r"[^\W_]+", text)
    return [LETTERS.findall(word) for word in words]


def _phrase(words: list[list[str]]) -> Phrase:
    pattern = BETWEEN.join("".join(map(_spellings, word)) for word in words) + POSSESSIVE
    sieve = "%".join("".join(map(_wildcard, word)) for word in words)
    return Phrase(re.compile(pattern, re.IGNORECASE), Like(F("text"), f"%{sieve}%"))


def _spellings(letter: str) -> str:
    if letter in LIGATURES:
        return f"(?:{LIGATURES[letter]}|{''.join(map(_spellings, letter))})"
    return f"[{letter}{ACCENTED.get(letter, '')}]"


def _wildcard(letter: str) -> str:
    if letter in LIGATURES:
        return "%"
    return letter if letter.isascii() and letter not in ACCENTED else "_"
