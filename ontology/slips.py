"""Mending what OCR misread or a typist mistyped, and nothing else."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache

from rapidfuzz import process
from rapidfuzz.distance import OSA

from ontology.phrasing import COMPOUND
from ontology.rules import read_rules
from ontology.spelling import fold_word, plain_words

CONFUSIONS = read_rules("ocr_confusions.tsv")
CONFUSION_COST = 0.6  # against 1 for any other wrong, missing or extra letter
SHORTEST = 5  # letters; a shorter word is one letter away from too many others
# A word that differs from a known one only by such an ending is its adjective or its Latin form.
ENDING = re.compile(r"(?:[st]?is|[st]?ic|[st]?ical|ia[cl]?|ous|oid|al|ar|um|us|ae|ed|[aeiy])$")
# Operations and instruments are made of the same roots as diseases.
PROCEDURE = re.compile(r"(?:tom[ye]|stomy|pexy|plasty|rrhaphy|scop[ye]|graphy?|gram|meter|logy|logist)$")
TOKEN = re.compile(r"[^\W_]+")
BRITISH = (("e", "ae"), ("e", "oe"), ("or", "our"), ("er", "re"))


@cache
def english() -> frozenset[str]:
    from spellchecker import SpellChecker  # reads its word list, which takes a moment

    return frozenset(SpellChecker().word_frequency.dictionary)


class Mender:
    """Corrects words towards those of `names`. The words of `prose` are known to be clean, as English ones are."""

    def __init__(self, names: Iterable[str], prose: Iterable[str] = ()) -> None:
        self._counts = Counter(plain_words(" ; ".join(names)))
        self._spellings: dict[str, list[str]] = defaultdict(list)
        for word, _ in self._counts.most_common():
            self._spellings[fold_word(word)].append(word)
        self._targets = [word for word in self._spellings if len(word) >= SHORTEST - 1 and word.isalpha()]
        self._prose = set(TOKEN.findall(" ".join(prose).lower()))
        self.mend_word = lru_cache(maxsize=50_000)(self._mend_word)

    def is_clean(self, word: str) -> bool:
        folded = fold_word(word)
        return (
            folded in self._spellings
            or any(form in english() or form in self._prose for form in (word.lower(), folded))
            or bool(COMPOUND.fullmatch(folded) or PROCEDURE.search(folded))
        )

    def mend(self, text: str) -> str:
        """`text` with split words joined and slips corrected, in its own spelling and capitals."""
        return TOKEN.sub(lambda word: _cased_like(word[0], self.mend_word(word[0].lower())), self._join(text))

    def american(self, text: str) -> str:
        """The words of `text` in the spelling that an ontology, and a model trained on today's texts, knows best."""
        return " ".join(self._spellings.get(fold_word(word), [word])[0] for word in plain_words(text))

    def _join(self, text: str) -> str:
        tokens = list(TOKEN.finditer(text))
        for left, right in reversed(list(zip(tokens, tokens[1:], strict=False))):
            gap = text[left.end() : right.start()]
            if (
                gap.strip() in ("", "-", "¬", "\u00ad")
                and fold_word(left[0] + right[0]) in self._spellings
                and not all(self.is_clean(half[0]) and len(half[0]) > 2 for half in (left, right))
                and not all(half[0].lower() in self._counts for half in (left, right))
            ):
                text = text[: left.end()] + text[right.start() :]
        return text

    def _mend_word(self, word: str) -> str:
        if not SHORTEST <= len(word) <= 40 or sum(c.isdigit() for c in word) > 2 or self.is_clean(word):
            return word
        (read, *_) = plain_words(word) or [word]
        allowed = 1 if len(read) < 8 else 1.6 if len(read) < 12 else 2
        folded = fold_word(read)
        near = process.extract(folded, self._targets, scorer=OSA.distance, score_cutoff=2 + (len(read) > 7), limit=8)
        if any(ENDING.sub("", target) == ENDING.sub("", folded) != folded for target, _, _ in near):
            return word
        readings = [(0.0, read), *((CONFUSION_COST, other) for other in _unconfused(read))]
        options = [
            (min(cost + _distance(reading, form) for cost, reading in readings), -self._counts[form], form)
            for target, _, _ in near
            for form in self._forms(target)
        ]
        cost, _, form = min(options, default=(allowed + 1, 0, word))
        return form if cost <= allowed else word

    def _forms(self, folded: str) -> set[str]:
        """The ways in which a word may have been printed: as the names have it, in the plural, or the British way."""
        forms = set(self._spellings[folded])
        forms |= {other for form in forms for old, new in BRITISH for other in _replaced(form, old, new)} & english()
        forms |= {form + "s" for form in forms}
        return {form for form in forms if fold_word(form) == folded}


def _distance(reading: str, form: str) -> float:
    edits = OSA.distance(reading, form)
    if edits and edits <= 2 and form in _unconfused(reading):
        return CONFUSION_COST
    return edits


def _unconfused(word: str) -> list[str]:
    return [other for read, printed in CONFUSIONS if read in word for other in _replaced(word, read, printed)]


def _replaced(word: str, old: str, new: str) -> Iterator[str]:
    """`word` with each one occurrence of `old` replaced."""
    start = word.find(old)
    while start >= 0:
        yield word[:start] + new + word[start + len(old) :]
        start = word.find(old, start + 1)


def _cased_like(original: str, word: str) -> str:
    if word == original.lower():
        return original
    return word.upper() if original.isupper() else word.capitalize() if original[0].isupper() else word
