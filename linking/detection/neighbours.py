"""Words too garbled to mend alone, mended by the word beside them: "cachexia strumpirva"."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from itertools import pairwise

from rapidfuzz import process
from rapidfuzz.distance import OSA

from linking.detection.meaning import is_disease_shaped
from linking.detection.speller import may_be_misread
from linking.detection.wordlists import ADJECTIVE_ENDINGS, FUNCTION_WORDS, per_million
from linking.detection.words import Keys, Word

SHORTEST = 6  # letters
# Tuned so that the clean words of the Manual of Surgery and Children's Diseases stay as they are.
LIKENESS = 0.8


class Neighbours:
    def __init__(self, names: Collection[Keys], vocabulary: frozenset[str]) -> None:
        self._vocabulary = vocabulary
        beside: defaultdict[tuple[str, int], set[str]] = defaultdict(set)
        for keys in names:
            for left, right in pairwise(keys):
                beside[left, 1].add(right)
                beside[right, -1].add(left)
        self._beside = {place: sorted(keys) for place, keys in beside.items() if place[0] not in FUNCTION_WORDS}

    def mend(self, words: Sequence[Word]) -> list[Word]:
        mended = list(words)
        for position, word in enumerate(words):
            if len(word.key) >= SHORTEST and word.key not in self._vocabulary and _is_no_word(word):
                expected = [
                    *(self._beside.get((words[position - 1].key, 1), ()) if position else ()),
                    *(self._beside.get((words[position + 1].key, -1), ()) if position + 1 < len(words) else ()),
                ]
                found = process.extractOne(word.key, expected, scorer=OSA.normalized_similarity, score_cutoff=LIKENESS)
                if found and may_be_misread(word.key, found[0]) and not _is_other_word(word.key, found[0]):
                    mended[position] = word._replace(key=found[0], mended=_cased(found[0], word.text))
        return mended


def _is_no_word(word: Word) -> bool:
    return not per_million(word.key) and not per_million(word.text.lower())


def _is_other_word(read: str, meant: str) -> bool:
    """A well-formed word two letters from another is more likely a rare one than a slip."""
    well_formed = is_disease_shaped(read) or read.endswith(ADJECTIVE_ENDINGS)
    return read[:-3] == meant[: len(read) - 3] or (well_formed and OSA.distance(read, meant) > 1)


def _cased(key: str, printed: str) -> str:
    return key.upper() if printed.isupper() else key.capitalize() if printed[0].isupper() else key
