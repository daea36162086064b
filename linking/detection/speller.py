"""Mending what OCR did to the words of disease names, and leaving clean words alone."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from string import ascii_lowercase

from rapidfuzz import process
from rapidfuzz.distance import OSA
from spacy.lang.en.stop_words import STOP_WORDS
from wordfreq import get_frequency_dict

from linking.detection.wordlists import DISEASE_ENDINGS, SLIPS
from linking.detection.words import Word
from ontology.spelling import fold, fold_word, plain_words

SHORTEST_MISREAD = 5
SHORTEST_MISSPELT = 7
# Frequent misspellings are in the word list too, but rarer than this.
CLEAN_FREQUENCY = 3e-8
COMMON_FREQUENCY = 1e-6
# A word that differs from a name only in such an ending is its relative, not its misprint.
INFLECTION = re.compile(r"(al|ic|ous|ed|ing|ly|ive|oid|ate|ar|ary|ae|um|us|ist|ian|er|in|ine|ase|[eiao])$")
BETWEEN_HALVES = re.compile(r"[-‐‑]?\s{0,3}")
FUNCTION_WORDS = frozenset(map(fold, STOP_WORDS)) - {"back", "side", "front", "top", "third", "full"}


def frequency(word: str) -> float:
    """The share of a lower-case word in today's English."""
    return float(get_frequency_dict("en").get(word, 0.0))


class Speller:
    def __init__(self, vocabulary: Counter[str]) -> None:
        """`vocabulary` counts the folded words of the names that are looked for."""
        self._vocabulary = vocabulary
        self._by_length: defaultdict[int, list[str]] = defaultdict(list)
        for key in sorted(vocabulary):
            self._by_length[len(key)].append(key)
        self._roots = {_root(key) for key in vocabulary} - {""}
        self._correction = lru_cache(maxsize=50_000)(self._correct)
        self._whole = lru_cache(maxsize=50_000)(self._join)
        self._beginnings = {key[:length] for key in vocabulary for length in range(2, len(key))}

    def mend(self, text: str, words: Sequence[Word]) -> list[Word]:
        """The same words with split ones joined and slips corrected. Their places in the text stay."""
        mended = self.join(text, words)
        for index, word in enumerate(mended):
            if word.key not in self._vocabulary and len(word.key) >= SHORTEST_MISREAD:
                if correction := self._correction(word.text):
                    mended[index] = word._replace(key=fold_word(correction), mended=correction)
        return mended

    def join(self, text: str, words: Sequence[Word]) -> list[Word]:
        """One word for "small pox", "throm bosis" and "broncho-pneumonia"."""
        joined: list[Word] = []
        for word in words:
            last = joined[-1] if joined else None
            if last and self._may_begin(last) and BETWEEN_HALVES.fullmatch(text, last.end, word.start):
                if key := self._whole(last.text, word.text):
                    is_slip = text[last.end : word.start] != "-" and not _both_words(last.text, word.text)
                    whole = last.text + word.text if is_slip else ""
                    joined[-1] = Word(last.start, word.end, text[last.start : word.end], key, whole)
                    continue
            joined.append(word)
        return joined

    def _may_begin(self, word: Word) -> bool:
        return word.key[:-1] in self._beginnings or word.key in self._beginnings

    def _join(self, first: str, second: str) -> str:
        if len(first) + len(second) < 6 or not (first + second[:2]).isalpha():
            return ""
        halves = (first.lower(), second.lower())
        if any(half in FUNCTION_WORDS or len(half) < 2 for half in halves) and _both_words(*halves):
            return ""
        key = fold(first + second)
        return key if key in self._vocabulary and key != fold_word(first) else ""

    def _correct(self, printed: str) -> str:
        word = "".join(plain_words(printed))
        if frequency(word) >= CLEAN_FREQUENCY or sum(map(str.isdigit, word)) > 1 or self._is_well_formed(fold(word)):
            return ""
        options = [option for option in _misreadings(word) if fold(option) in self._vocabulary]
        options = options or self._misspellings(word)
        if not options:
            return ""
        best = max(options, key=lambda option: (self._vocabulary[fold(option)], frequency(option), option))
        best += printed[-2:] if printed[-2:-1] in "'’" else ""
        return best.upper() if printed.isupper() else best.capitalize() if printed[0].isupper() else best

    def _is_well_formed(self, key: str) -> bool:
        return _root(key) in self._roots

    def _misspellings(self, word: str) -> list[str]:
        """The names' words from which `word` has lost, gained or exchanged a letter."""
        key = fold(word)
        if len(word) < SHORTEST_MISSPELT or not word.isalpha():
            return []
        near = {
            found
            for length in (len(key) - 1, len(key), len(key) + 1)
            for found, _, _ in process.extract(
                key, self._by_length.get(length, []), scorer=OSA.distance, score_cutoff=1
            )
            if found[0] == key[0] and INFLECTION.sub("", found) != INFLECTION.sub("", key)
        }
        return [edit for edit in _edits(word) if edit[-1] == word[-1] and fold(edit) in near] if near else []


def _root(key: str) -> str:
    """What stands before the ending of a disease-shaped word."""
    return next((key.removesuffix(ending).rstrip("o") for ending in DISEASE_ENDINGS if key.endswith(ending)), "")


def _both_words(first: str, second: str) -> bool:
    return min(frequency(first.lower()), frequency(second.lower())) >= COMMON_FREQUENCY


def _misreadings(word: str) -> Iterator[str]:
    for read, printed in SLIPS:
        position = word.find(read)
        while position >= 0:
            if position + len(read) < len(word) or not INFLECTION.search(word):
                yield word[:position] + printed + word[position + len(read) :]
            position = word.find(read, position + 1)


def _edits(word: str) -> Iterator[str]:
    for position in range(1, len(word)):
        before, after = word[:position], word[position:]
        yield before + after[1:]
        yield before + after[1:2] + after[0] + after[2:]
        yield from (before + letter + after for letter in ascii_lowercase)
