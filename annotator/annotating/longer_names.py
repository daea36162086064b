"""Whether a term stands inside a longer name, as "meningitis" does in "serous meningitis"."""

import re
from collections.abc import Iterator
from functools import cache

from ontology.search import ConceptSearch

MOST_FURTHER_WORDS = 3  # "general paralysis of the insane" has three after its first two
REACH = 100  # characters on each side, in which those words are looked for
# A word with what parts it from the term. Any other punctuation ends a name.
NEXT_WORD = re.compile(r"[\s'’\-‐‑–]{1,3}[^\W_]+")


class LongerNames:
    """Of one term, among the names that the ontology and the lexicon know."""

    def __init__(self, search: ConceptSearch, term: str) -> None:
        self._names_of = cache(lambda words: {match.name for match in search.look_up(words) if match.is_name})
        self._term = term

    def around(self, text: str, start: int, end: int) -> str:
        """The shortest such name that holds this span, as printed; or nothing."""
        own_names = self._names_of(self._term) | self._names_of(text[start:end])
        before = _word_ends(text[max(start - REACH, 0) : start][::-1])
        after = list(_word_ends(text[end : end + REACH]))
        windows = [
            text[start - left : end + right]
            for words_before, left in enumerate(before)
            for right in after[: MOST_FURTHER_WORDS - words_before + 1]
        ]
        # The search passes over small words, so "the meningitis of" has just the names that the term has.
        return next((words for words in sorted(windows, key=len) if self._names_of(words) - own_names), "")


def _word_ends(text: str) -> Iterator[int]:
    """How many characters it takes to add no word, one word, and so on."""
    end = 0
    yield end
    for _ in range(MOST_FURTHER_WORDS):
        word = NEXT_WORD.match(text, end)
        if word is None:
            return
        end = word.end()
        yield end
