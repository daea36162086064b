"""Correcting what OCR misread or a typist mistyped, and nothing else. It serves both search and detection."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache
from itertools import pairwise

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA, Prefix

from ontology.grouping import group_by_key
from ontology.languages import WORD, Language

# The costs and limits were tuned to leave two clean books as they are: Manual of Surgery and Children's Diseases.
CONFUSION_COST = 0.6  # against 1 for any other wrong or extra letter
OMISSION_COST = 0.9
SHORTEST_WORD = 4
LONGEST_WORD = 40
MAX_COSTS = ((12, 1.6), (9, 1.2), (7, 1.0), (SHORTEST_WORD, CONFUSION_COST))  # from so many letters on, this cost
EVERYDAY_FREQUENCY = 2e-7  # a word used this often is never a slip
RARER = 10  # any other word in use may be a common misspelling, if it is this many times rarer than its correction
FRAGMENT_FREQUENCY = 3e-7  # rarer entries of the word list may be mere fragments
SHORTEST_JOINED = 6
LETTER_ROWS = 26
HYPHENS = ("-", "¬", "\u00ad")


class OcrCorrector:
    """Corrects words towards those of `names`. The words of `clean_texts` are known to be right.

    Where a method takes a `vocabulary` of folded words, it corrects only towards those.
    """

    def __init__(self, language: Language, names: Iterable[str], clean_texts: Iterable[str] = ()) -> None:
        self._language = language
        self._derived_ending = re.compile(language.ocr.derived_ending)
        self._procedure_ending = re.compile(language.ocr.procedure_ending)
        self._opposites = [set(pair) for pair in language.ocr.opposites]
        self._counts = Counter(word for name in names for word in language.plain_words(name))
        # By folded word, the commonest first.
        self._spellings = group_by_key((language.fold_word(word), word) for word, _ in self._counts.most_common())
        self._targets = [word for word in self._spellings if len(word) >= SHORTEST_WORD and word.isalpha()]
        self._target_letters = _letter_counts(self._targets)
        self._clean_words = set(WORD.findall(" ".join(clean_texts).lower()))
        self._cached_correction = lru_cache(maxsize=50_000)(self._correction)

    def correct(self, text: str) -> str:
        """`text` with split words joined and slips corrected, in its own spelling and capitals."""
        joined = self._join_split_words(text)
        return WORD.sub(lambda word: self._correct_one(word[0]), joined)

    def correct_word(self, printed: str, vocabulary: Collection[str]) -> str:
        """The word that was misread as `printed`; empty if there is none."""
        if not printed[0].isalnum():
            return ""
        correction = self._correct_one(printed) if printed.isalnum() else self.correct(printed)
        key = self._language.fold_word(correction)
        is_slip = key in vocabulary and self.may_be_misread(self._language.fold_word(printed), key)
        return correction if is_slip else ""

    def may_be_misread(self, read: str, meant: str) -> bool:
        """Both are folded. The word "hyperadrenia" is no slip for its opposite."""
        return read != meant and {read[:4], meant[:4]} not in self._opposites

    def joined_key(self, first: str, second: str, vocabulary: Collection[str]) -> str:
        """The folded word of which two printed ones are the halves: "small pox", "throm bosis". Empty if none."""
        if len(first + second) < SHORTEST_JOINED or not (first + second[:2]).isalpha():
            return ""
        language = self._language
        halves = (language.fold_word(first), language.fold_word(second))
        has_small_word = any(half in language.stop_words or len(half) < 2 for half in halves)
        if has_small_word and all(half in vocabulary or language.frequency(half) for half in halves):
            return ""
        key = language.fold(first + second)
        return key if key in vocabulary and key != halves[0] else ""

    def are_common_words(self, *keys: str) -> bool:
        """If two halves are, as in "small pox", the gap between them is a spelling and no slip."""
        return all(self._language.frequency(key) >= FRAGMENT_FREQUENCY for key in keys)

    def usual_spelling(self, text: str) -> str:
        """The words of `text` as the ontology most often spells them, which a model of today's usage knows best."""
        language = self._language
        return " ".join(self._spellings.get(language.fold_word(word), [word])[0] for word in language.plain_words(text))

    def is_clean(self, word: str) -> bool:
        folded = self._language.fold_word(word)
        if folded in self._spellings or word in self._clean_words:
            return True
        if self._language.is_compound(folded) or self._procedure_ending.search(folded):
            return True
        return self._language.frequency(word) >= EVERYDAY_FREQUENCY

    def _join_split_words(self, text: str) -> str:
        for left, right in reversed(list(pairwise(WORD.finditer(text)))):
            gap = text[left.end() : right.start()].strip()
            if (not gap or gap in HYPHENS) and self._is_split_word(left[0].lower(), right[0].lower()):
                text = text[: left.end()] + text[right.start() :]
        return text

    def _is_split_word(self, *halves: str) -> bool:
        if self._language.fold_word("".join(halves)) not in self._spellings:
            return False
        return not all(half in self._counts or (len(half) > 2 and self.is_clean(half)) for half in halves)

    def _correct_one(self, printed: str) -> str:
        word = self._cached_correction(printed.lower())
        return printed if word == printed.lower() else cased_like(printed, word)

    def _correction(self, word: str) -> str:
        read = "".join(self._language.plain_words(word))
        if not SHORTEST_WORD <= len(read) <= LONGEST_WORD or self.is_clean(read) or sum(map(str.isdigit, read)) > 2:
            return word
        max_cost = next(cost for letters, cost in MAX_COSTS if letters <= len(read))
        options = []
        for target in self._near_targets(read):
            uses = sum(self._counts[spelling] for spelling in self._spellings[target])
            for form in self._printed_forms(target):
                cost = self._cost(read, form)
                if cost <= max_cost and self._is_likely(read, form, cost):
                    options.append((cost, -uses, form))
        if not options:
            return word
        _, _, best = min(options)
        return best

    def _near_targets(self, read: str) -> set[str]:
        """The folded words that may have been meant."""
        folded = self._language.fold_word(read)
        max_edits = 2 if len(read) < 8 else 3
        # An edit changes at most two counts. That rules out most targets, far more quickly than aligning them.
        changes = abs(self._target_letters - _letter_counts([folded])).sum(axis=0, dtype=np.int8)
        alike = [self._targets[index] for index in np.flatnonzero(changes <= 2 * max_edits).tolist()]
        targets = [target for target in alike if abs(len(target) - len(folded)) <= 2]
        near = process.extract(folded, targets, scorer=OSA.distance, score_cutoff=max_edits, limit=12)
        # A slip can hide the ending that folding takes off, so that "sarcornata" is nowhere near "sarcoma".
        known = [word for word in undo_confusion(read, self._language) if word in self._counts]
        return {target for target, _, _ in near} | set(map(self._language.fold_word, known))

    def _printed_forms(self, folded: str) -> set[str]:
        """The ways in which a word may have been printed: as the names have it, in the plural, or spelt otherwise."""
        language = self._language
        forms = set(self._spellings[folded])
        others = {other for form in forms for other in _with_one_change(form, language.ocr.printed_spellings)}
        others |= {form + language.plural_suffix for form in forms | others}
        return forms | {other for other in others if language.frequency(other) and language.fold_word(other) == folded}

    def _cost(self, read: str, form: str) -> float:
        """What it takes to get from `read` to `form`, with up to two of OCR's usual confusions."""
        distance = OSA.distance(read, form)
        if distance > 4:
            return 4
        undone = undo_confusion(read, self._language)
        if form in undone:
            return CONFUSION_COST
        if distance == 1:
            return OMISSION_COST if len(form) > len(read) else 1
        nearer = [word for word in undone if OSA.distance(word, form) <= 2]
        if any(form in undo_confusion(word, self._language) for word in nearer):
            return 2 * CONFUSION_COST
        return CONFUSION_COST + min((OSA.distance(word, form) for word in nearer), default=3)

    def _is_likely(self, read: str, form: str, cost: float) -> bool:
        shared_start = Prefix.similarity(read, form)
        ending = self._derived_ending.search(read)
        if ending and shared_start >= ending.start() and cost != CONFUSION_COST:
            return False
        frequency = self._language.frequency
        if not frequency(read):
            return True
        if frequency(form) <= RARER * frequency(read) or shared_start == 0 or len(read) <= 5:
            return False
        # People drop and double letters and mix up vowels; another consonant makes another word.
        return self._consonants(read) == self._consonants(form) or form in undo_confusion(read, self._language)

    def _consonants(self, word: str) -> str:
        consonants = re.sub(f"[{self._language.ocr.weak_letters}]", "", word)
        return re.sub(r"(.)\1", r"\1", consonants)


def _letter_counts(words: list[str]) -> np.ndarray:
    """A column for each word, and a row for each letter. Those of other alphabets share the rows of a to z."""
    rows = np.fromiter(map(ord, "".join(words)), int) % LETTER_ROWS
    columns = np.repeat(np.arange(len(words)), [len(word) for word in words])
    counts = np.zeros((LETTER_ROWS, len(words)), np.int8)
    np.add.at(counts, (rows, columns), 1)
    return counts


@lru_cache(maxsize=1000)
def undo_confusion(word: str, language: Language) -> frozenset[str]:
    """What may have been printed, if OCR made one of its usual confusions in `word`."""
    return frozenset(_with_one_change(word, language.ocr.confusions))


def _with_one_change(word: str, changes: list[list[str]]) -> Iterator[str]:
    """`word` with one occurrence of some letters replaced, in every way that the (old, new) pairs allow."""
    for old, new in changes:
        start = word.find(old)
        while start >= 0:
            yield word[:start] + new + word[start + len(old) :]
            start = word.find(old, start + 1)


def cased_like(printed: str, word: str) -> str:
    if printed.isupper():
        return word.upper()
    return word.capitalize() if printed[0].isupper() else word
