"""Telling a word whose letters were corrected from one that was replaced by another."""

import re
from functools import cached_property, lru_cache

from rapidfuzz.distance import Levenshtein

from ontology.languages import Language
from ontology.ocr import EVERYDAY_FREQUENCY, RARER, OcrCorrector, undo_confusion

# With any combining accents, at which `\w` would stop, and without the raised number of a footnote.
WORD = re.compile(r"(?:[^\W_¹²³⁰⁴-⁹][\u0300-\u036f]*)+")
SHORTEST_WORD = 4  # in a shorter one, only OCR's usual confusions count as slips
MAX_SLIPS = ((9, 3), (6, 2), (SHORTEST_WORD, 1))  # from so many letters on, this many wrong ones
MAX_DISTANCE = 4  # the most slips, one of which is two letters for one, as "rn" is for "m"
FUNCTION_WORD_FREQUENCY = 1e-3  # about a language's hundred commonest words, of which none names a disease
CACHED = 100_000


class Spelling:
    """`corrector` knows the ontology's words, and `code` is the language of the document, if that is known.

    But for `key`, the methods take keys.
    """

    def __init__(self, language: Language, corrector: OcrCorrector, code: str = "") -> None:
        self._language = language
        self._corrector = corrector
        self._code = code
        self.key = lru_cache(CACHED)(self._key)
        self.is_same_word = lru_cache(CACHED)(self._is_same_word)

    def may_name_something(self, word: str) -> bool:
        """Whether a reader who never saw this word might have marked it."""
        return not word.isdigit() and not self._is_function_word(word)

    def _key(self, word: str) -> str:
        """Without capitals, accents or ligatures."""
        return "".join(self._language.plain_words(word)) or word

    def _is_same_word(self, old: str, new: str) -> bool:
        """Two real words are never the same, however alike: "ileum" is not "ilium"."""
        if old == new:
            return True
        length = min(len(old), len(new))
        if length >= SHORTEST_WORD and self._language.fold_word(old) == self._language.fold_word(new):
            return True
        if _has_long_s_as_f(old, new) and not self._is_real(old):
            return True
        slips = self._slips(old, new)
        if slips > next((most for letters, most in MAX_SLIPS if letters <= length), 1):
            return False
        if not self._corrector.may_be_misread(old, new):
            return False
        is_confusion = self._differ_by_one_confusion(old, new)
        if self._is_real(old) and self._is_real(new):
            # Word lists hold "tbe" and "arid", which on an old page are nearly always "the" and "and".
            return is_confusion and self._is_function_word(old) != self._is_function_word(new)
        if is_confusion:
            return True
        # The new word was written with care, so it may be real although no list has it.
        if length < SHORTEST_WORD or self._is_real(old) or self._is_in_rare_use(old, new):
            return False
        return slips == 1 or (self._is_real(new) and not self._is_nearer_a_third_word(old, slips))

    def _is_in_rare_use(self, old: str, new: str) -> bool:
        """As "dysphasia" is. A common misspelling, such as "diptheria", is far rarer than the right one."""
        frequency = self._language.frequency
        return frequency(old) > 0 and frequency(new) <= RARER * frequency(old)

    def _is_nearer_a_third_word(self, misread: str, slips: int) -> bool:
        """The word "typhns" is a slip for "typhus", and so it is none for "typhoid"."""
        corrected = self._corrector.correct(misread)
        return corrected != misread and self._slips(misread, corrected) < slips

    def _slips(self, one: str, other: str) -> int:
        distance = Levenshtein.distance(one, other)
        for first, second in ((one, other), (other, one)):
            for read, printed in self._language.ocr.confusions:
                is_two_for_one = len(read) != len(printed) and read in first
                if is_two_for_one and Levenshtein.distance(first.replace(read, printed, 1), second) <= distance - 2:
                    return distance - 1
        return distance

    def _differ_by_one_confusion(self, one: str, other: str) -> bool:
        return any(second in undo_confusion(first, self._language) for first, second in ((one, other), (other, one)))

    def _is_real(self, word: str) -> bool:
        return word.isdigit() or self._corrector.is_clean(word) or self._frequency(word) >= EVERYDAY_FREQUENCY

    def _is_function_word(self, word: str) -> bool:
        return word.isalpha() and self._frequency(word) >= FUNCTION_WORD_FREQUENCY

    def _frequency(self, word: str) -> float:
        return self._frequencies.get(word, 0.0)

    @cached_property
    def _frequencies(self) -> dict[str, float]:
        return _frequencies_by_key(self._code or self._language.code, self._language)


def _has_long_s_as_f(read: str, printed: str) -> bool:
    """OCR misreads every long s of a word, so these are not counted as slips."""
    if len(read) != len(printed):
        return False
    return all(one == other or (one, other) == ("f", "s") for one, other in zip(read, printed, strict=True))


@lru_cache(maxsize=4)
def _frequencies_by_key(code: str, language: Language) -> dict[str, float]:
    """Of the everyday words of the language with this code. None are known for some languages."""
    from wordfreq import available_languages, get_frequency_dict  # slow to import

    listed = get_frequency_dict(code) if code in available_languages() else {}
    frequencies: dict[str, float] = {}
    for word, frequency in listed.items():
        if frequency >= EVERYDAY_FREQUENCY:
            key = word if word.isascii() else "".join(language.plain_words(word))
            frequencies[key] = max(frequency, frequencies.get(key, 0.0))
    return frequencies
