"""Splitting a text into words, and putting right what OCR did to those of disease names. Offsets stay as they are."""

import re
from collections.abc import Iterable
from functools import lru_cache, partial
from itertools import pairwise

from rapidfuzz import process
from rapidfuzz.distance import OSA

from linking.detection.wordlists import WordLists
from linking.detection.words import Keys, TokenizedPassage, Word, keys_of
from linking.records import DocumentText
from ontology.grouping import group_by_key
from ontology.ocr import OcrCorrector, cased_like

LONGEST_WORD = 60
INVISIBLE = r"\u0300-\u036f\u00ad\u200b-\u200f"  # accents, soft hyphens and invisible marks stay inside their word
INITIALS = r"(?:[A-Za-z]\.){2,8}(?![^\W_])"
WORD = rf"[^\W_](?:[^\W_]|[{INVISIBLE}])*+"
PUNCTUATION = rf"[^\s\-‐‑–{INVISIBLE}]|--+|(?<=\s)[-–](?=\s)"
BETWEEN_HALVES = re.compile(r"[-‐‑¬]?\s{0,3}")
SHORTEST_GARBLED = 6  # letters
LONGEST_ENDING = 3
# Tuned so that the clean words of the Manual of Surgery and Children's Diseases stay as they are.
LEAST_SIMILARITY = 0.8


class Tokenizer:
    def __init__(self, known_words: frozenset[str], corrector: OcrCorrector, lists: WordLists) -> None:
        """`known_words` are the folded words of the names that are looked for. Corrections lead only to them."""
        self._known_words = known_words
        self._corrector = corrector
        self._lists = lists
        self._token = re.compile(f"{INITIALS}|{WORD}(?:{lists.possessive})?|{PUNCTUATION}")
        keys = (key for key in known_words if len(key) <= LONGEST_WORD)
        self._prefixes = {key[:length] for key in keys for length in range(1, len(key))}
        self._key = lru_cache(maxsize=50_000)(self._key_of)
        self._correction = lru_cache(maxsize=50_000)(self._correct)
        self._joined_key = lru_cache(maxsize=50_000)(partial(corrector.joined_key, vocabulary=known_words))
        self._words_after: dict[str, list[str]] = {}
        self._words_before: dict[str, list[str]] = {}

    def expect_names(self, names: Iterable[Keys]) -> None:
        """A word too garbled to correct alone can then be corrected by its neighbour: "cachexia strumpirva"."""
        pairs = sorted({pair for keys in names for pair in pairwise(keys)})
        stop_words = self._lists.stop_words
        self._words_after = group_by_key((left, right) for left, right in pairs if left not in stop_words)
        self._words_before = group_by_key((right, left) for left, right in pairs if right not in stop_words)

    def tokenize(self, document: DocumentText, position: int) -> TokenizedPassage:
        return TokenizedPassage(document, position, self.split(document.passages[position].text))

    def split(self, text: str) -> list[Word]:
        """The words, with split ones joined and slips corrected."""
        words = self.split_and_join(text)
        unknown = [(position, word) for position, word in enumerate(words) if word.key not in self._known_words]
        for _, word in unknown:
            if correction := self._correction(word.text):
                word.key, word.correction = self._lists.language.fold_word(correction), correction
        keys = keys_of(words)  # a word that is corrected by its neighbour is not, in turn, used to correct another
        for position, word in unknown:
            if len(word.key) >= SHORTEST_GARBLED and word.key not in self._known_words and not self._is_in_use(word):
                self._correct_by_neighbours(word, keys, position)
        return words

    def split_and_join(self, text: str) -> list[Word]:
        """The words, with one for "small pox", "throm bosis" and "broncho-pneumonia"."""
        words = self.split_as_printed(text)
        joined = words[:1]
        for word in words[1:]:
            last = joined[-1]
            may_join = last.key[:-1] in self._prefixes and BETWEEN_HALVES.fullmatch(text, last.end, word.start)
            if may_join and (key := self._joined_key(last.text, word.text)):
                is_hyphenated = text[last.end : word.start] == "-"
                is_slip = not is_hyphenated and not self._corrector.are_common_words(last.key, word.key)
                correction = last.text + word.text if is_slip else ""
                joined[-1] = Word(last.start, word.end, text[last.start : word.end], key, correction)
            else:
                joined.append(word)
        return joined

    def split_as_printed(self, text: str) -> list[Word]:
        """Words and punctuation marks. Hyphens only part words, since OCR loses them as often as not."""
        tokens = self._token.finditer(text)
        return [Word(token.start(), token.end(), token[0], self._key(token[0])) for token in tokens]

    def _key_of(self, printed: str) -> str:
        if not printed[0].isalnum():
            return printed
        key = self._lists.language.fold_word(printed) if len(printed) <= LONGEST_WORD else ""
        return key or "?"

    def _correct(self, printed: str) -> str:
        if self._lists.language.fold_word(printed) in self._lists.disease_endings:
            return ""  # "malacia" is no slip for "malaria"
        return self._corrector.correct_word(printed, self._known_words)

    def _correct_by_neighbours(self, word: Word, keys: Keys, position: int) -> None:
        expected = []
        if position > 0:
            expected += self._words_after.get(keys[position - 1], [])
        if position + 1 < len(keys):
            expected += self._words_before.get(keys[position + 1], [])
        best = process.extractOne(word.key, expected, scorer=OSA.normalized_similarity, score_cutoff=LEAST_SIMILARITY)
        if best and self._may_be_a_slip(word.key, best[0]):
            word.key, word.correction = best[0], cased_like(word.text, best[0])

    def _is_in_use(self, word: Word) -> bool:
        frequency = self._lists.language.frequency
        return bool(frequency(word.key) or frequency(word.text.lower()))

    def _may_be_a_slip(self, read: str, meant: str) -> bool:
        """Another ending makes another word. So, more likely than not, do two other letters in a well-formed one."""
        if read in self._lists.disease_endings or meant.startswith(read[:-LONGEST_ENDING]):
            return False
        is_well_formed = self._lists.is_disease_shaped(read) or read.endswith(self._lists.adjective_endings)
        if is_well_formed and OSA.distance(read, meant) > 1:
            return False
        return self._corrector.may_be_misread(read, meant)
