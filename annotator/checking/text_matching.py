"""Finding names in a text, in whole words and in any of their spellings."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

from annotator.checking.neighbours import BETWEEN_WORDS, POSSESSIVE
from annotator.fulltext.words import TERM_WORD
from annotator.models.spans import term_of
from ontology.grouping import group_by_key
from ontology.languages import DEFAULT_LANGUAGE, load_language, needs_capitals

SHORTENED = re.compile(r"(?:[A-Z]|St|ST|Ste)\.\s*")  # as in "B. coli" and "St. Vitus's dance"
MOST_REMEMBERED = 500_000  # words, which take some 60 MB


def is_abbreviation(text: str) -> bool:
    """Such as "ALL" and "A.L.L.", which say nothing of "all"."""
    return needs_capitals(text.strip().replace(".", ""))


class NameMatcher:
    def __init__(self, names: Mapping[str, str]) -> None:
        """`names` has a printed form for each term."""
        self._names = names
        self._by_first_word = group_by_key((term.split()[0], term) for term in names if term)
        self._other_words: set[str] = set()  # as a text's spaces part them; no name begins in any

    def find(self, text: str) -> Iterator[tuple[int, int, str]]:
        """The start, end and term of each place. Names may overlap."""
        if not self._names or not self._may_hold_a_name(text):
            return
        fold = load_language(DEFAULT_LANGUAGE).fold_word
        words = list(TERM_WORD.finditer(text))
        for index, word in enumerate(words):
            for term in self._by_first_word.get(fold(word[0]), ()):
                run = words[index : index + term.count(" ") + 1]
                if printed := _as_printed(text, run, term, self._names[term]):
                    yield word.start(), word.start() + len(printed), term

    def _may_hold_a_name(self, text: str) -> bool:
        """Most texts of a corpus hold only words that have been met, which is quick to tell."""
        words = text.split()
        if self._other_words.issuperset(words):
            return False
        if len(self._other_words) > MOST_REMEMBERED:
            self._other_words.clear()
        fold = load_language(DEFAULT_LANGUAGE).fold_word
        for word in set(words) - self._other_words:
            if not self._by_first_word.keys().isdisjoint(map(fold, TERM_WORD.findall(word))):
                return True
            self._other_words.add(word)
        return False


def _as_printed(text: str, words: Sequence[re.Match[str]], term: str, name: str) -> str:
    """Empty unless these words of the text are the name."""
    printed = text[words[0].start() : words[-1].end()]
    if POSSESSIVE.fullmatch(printed[-2:]) and not POSSESSIVE.fullmatch(name[-2:]):
        printed = printed[:-2]
    if term_of(printed) != term or not _belong_together(text, words, name):
        return ""
    if is_abbreviation(name) and not printed.removesuffix("s").isupper():
        return ""
    return printed


def _belong_together(text: str, words: Sequence[re.Match[str]], name: str) -> bool:
    """A stop, a comma or a dash parts two words, unless the name has that mark there too."""
    marks = [name[left.end() : right.start()].strip() for left, right in pairwise(TERM_WORD.finditer(name))]
    for index, (left, right) in enumerate(pairwise(words)):
        between = text[left.end() : right.start()]
        is_in_name = marks[index : index + 1] == [between.strip()]
        if not (is_in_name or BETWEEN_WORDS.fullmatch(between) or SHORTENED.fullmatch(left[0] + between)):
            return False
    return True
