"""Abbreviations that a document defines: "ataxia-telangiectasia (A-T)"."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from scispacy.abbreviation import find_abbreviation
from spacy.tokens import Doc
from spacy.vocab import Vocab

SHORT_FORM = r"(?=[\w.\-]*[A-Z])[^\W_][\w.\-]{1,10}(?: [\dIV]{1,3})?"
SHORT_IN_BRACKETS = re.compile(rf"[(\[] ?({SHORT_FORM}) ?(?:[)\]]|[;,] )")
LONG_IN_BRACKETS = re.compile(r"(?<![\w.\-])([A-Z][A-Z\d.\-]{1,8}) \(([^()\d]{8,100})\)")
CLAUSE_END = re.compile(r".*(?:[;:]|\.\s)", re.DOTALL)
LONGEST_LONG_FORM = 200


@dataclass(frozen=True, slots=True)
class Definition:
    short: str
    long: str
    lead: str  # the long form with the words before it, since the name may begin earlier than the letters do


def definitions(text: str) -> Iterator[Definition]:
    """scispaCy aligns the letters; the brackets are found here, as its tokens would cut "A-T" in three."""
    if "(" not in text and "[" not in text:
        return
    for found in SHORT_IN_BRACKETS.finditer(text):
        before = text[max(0, found.start() - LONGEST_LONG_FORM) : found.start()]
        if definition := _aligned(
            found[1], CLAUSE_END.sub("", before, count=1) if CLAUSE_END.match(before) else before
        ):
            yield definition
    for found in LONG_IN_BRACKETS.finditer(text):
        if definition := _aligned(found[1], found[2]):
            yield definition


def _aligned(short: str, before: str) -> Definition | None:
    letters = sum(map(str.isalnum, short))
    words = before.split()[-min(letters + 5, letters * 2) :]
    if not words or letters < 2 or (short.istitle() and letters > 4):
        return None
    doc = Doc(Vocab(), words=[*words, short])
    _, long = find_abbreviation(doc[:-1], doc[-1:])
    if long is not None and len(long.text) > len(short):
        return Definition(short, long.text, " ".join(words))
    # "Myotonic dystrophy (DM)" keeps the order of the Latin name.
    last = words[-letters:]
    if sorted(word[0].lower() for word in last) == sorted(filter(str.isalnum, short.lower())):
        return Definition(short, " ".join(last), " ".join(words))
    return None
