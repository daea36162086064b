"""Finding names in a text, in whole words and in any of their spellings."""

import re
from collections.abc import Iterator, Mapping

from annotator.checking.neighbours import WORD
from annotator.models.spans import term_of
from ontology.grouping import group_by_key
from ontology.languages import DEFAULT_LANGUAGE, load_language, needs_capitals

POSSESSIVE = re.compile(r"['’][sS]$")


class NameMatcher:
    def __init__(self, names: Mapping[str, str]) -> None:
        """`names` has a printed form for each term."""
        self._names = names
        self._by_first_word = group_by_key((term.split()[0], term) for term in names if term)

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        """The start, end and term of each place. Names may overlap."""
        if not self._names:
            return
        fold = load_language(DEFAULT_LANGUAGE).fold_word
        words = list(WORD.finditer(text))
        for index, word in enumerate(words):
            for term in self._by_first_word.get(fold(word[0]).partition(" ")[0], ()):
                for last in words[index : index + len(term.split())]:
                    printed = POSSESSIVE.sub("", text[word.start() : last.end()])
                    if term_of(printed) == term and (printed.isupper() or not needs_capitals(self._names[term])):
                        yield word.start(), word.start() + len(printed), term
                        break
