"""Keys under which different wordings of one name meet. All take and give folded words."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import filterfalse

from ontology.rules import read_rules
from ontology.spelling import fold

LINKING_WORDS = frozenset(("of", "the", "in", "on", "at", "to", "from", "due", "by", "nos"))


class Equivalents:
    """A file of words and phrases that are read as one."""

    def __init__(self, file_name: str) -> None:
        self._readings = {
            tuple(content_words(fold(other).split())): fold(row[0]).split()
            for row in read_rules(file_name)
            for other in row
        }
        self._phrase_ends = {phrase[-1] for phrase in self._readings if len(phrase) > 1}
        self._longest: dict[str, int] = {}
        for phrase in self._readings:
            self._longest[phrase[0]] = max(len(phrase), self._longest.get(phrase[0], 0))

    def read(self, words: Sequence[str]) -> list[str]:
        if self._phrase_ends.isdisjoint(words):
            return [part for word in words for part in self._readings.get((word,), (word,))]
        result: list[str] = []
        position = 0
        while position < len(words):
            reading, used = [words[position]], 1
            for length in range(self._longest.get(words[position], 0), 0, -1):
                if (phrase := tuple(words[position : position + length])) in self._readings:
                    reading, used = self._readings[phrase], len(phrase)
                    break
            result += reading
            position += used
        return result


def content_words(words: Sequence[str]) -> list[str]:
    """Without the words that only link others. The "a" of "hepatitis A" stays."""
    if "a" not in words and "an" not in words:
        return [word for word in words if word not in LINKING_WORDS]
    return [
        word
        for i, word in enumerate(words)
        if word not in LINKING_WORDS
        and not (word in ("a", "an") and i + 1 < len(words) and (i == 0 or words[i - 1] in LINKING_WORDS))
    ]


SAME = Equivalents("same_words.tsv")
NEAR = Equivalents("near_words.tsv")
_PARTS = dict(read_rules("word_parts.tsv"))
_ROOTS = "|".join(part[:-1] for part in _PARTS if part.endswith("-"))
_ENDINGS = "|".join(part[1:] for part in _PARTS if part.startswith("-"))
COMPOUND = re.compile(f"({_ROOTS})[oe]?({_ENDINGS})")


@lru_cache(maxsize=100_000)
def parts(word: str) -> tuple[str, ...]:
    """The word "nephritis" gives "kidney" and "inflammation"; a word that isn't made so gives itself."""
    found = COMPOUND.fullmatch(word)
    return tuple(fold(f"{_PARTS[f'{found[1]}-']} {_PARTS[f'-{found[2]}']}").split()) if found else (word,)


def same_words(words: Sequence[str]) -> list[str]:
    """The content words, each replaced by the one that stands for all that say the same."""
    return [part for word in SAME.read(content_words(words)) for part in parts(word)]


def run_together(words: Sequence[str]) -> str:
    """The key for lost hyphens and split words: "small pox" and "gastro-enteritis" as single words."""
    joined = "".join(words)
    return joined.replace("oe", "e").replace("ae", "e")


def in_any_order(words: Sequence[str]) -> str:
    """The key for word order. Numbers keep theirs, as "type 1, grade 2" is not "type 2, grade 1"."""
    return " ".join([*filter(str.isdigit, words), *sorted(filterfalse(str.isdigit, words))])
