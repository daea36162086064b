"""What someone typed, as the words that a text may have in its place."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise, product

from annotator.fulltext.words import (
    APOSTROPHES,
    HYPHENS,
    INNER_SPACE,
    MOST_JOINED,
    SPACE,
    Word,
    joined_key,
    may_join_across_space,
    with_inner_spaces,
    words_from,
)
from ontology.errors import InputError
from ontology.languages import Language

SHORTEST_PREFIX = 3  # letters: a shorter one, such as "th", stands in nearly every passage
SHORTEST_TO_COMPLETE = 5  # letters: a shorter prefix would be completed to other words, as "shoe" to "shea"
LONGEST_WORD = 60  # letters
MOST_WORDS = 30
MISPLACED_STAR = re.compile(r"\*(?:(?<![\w\u0300-\u036f]\*)|(?=\w))")
# These do not part the words of a phrase. Underscores and asterisks are a plain text's italics, and ^ is OCR's.
LIGHT_MARKS = re.compile(rf"[\s{INNER_SPACE}{APOSTROPHES}\"“”„«»_*^]+")
LIGHT_GAP = re.compile(rf"[{HYPHENS}–¬](?![{HYPHENS}])\s*")


@dataclass(frozen=True, slots=True)
class Target:
    """What one word of a text must be, to stand for one typed word or for several that it runs together."""

    first: int
    after: int  # the index of the typed word that follows them
    keys: frozenset[str]
    prefixes: tuple[str, ...] = ()  # of a key
    printed_prefix: str = ""  # of a word as it is spelt
    pairs: frozenset[tuple[str, str]] = frozenset()  # the keys of two words into which a space may part it

    def fits(self, word: Word) -> bool:
        if word.key in self.keys or word.key.startswith(self.prefixes):
            return True
        return bool(self.printed_prefix) and word.plain.startswith(self.printed_prefix)


@dataclass(frozen=True, slots=True)
class Phrase:
    marks: tuple[str, ...]  # what was typed after each word but the last, as `marks_in` gives it
    targets: tuple[Target, ...]

    @property
    def length(self) -> int:
        return len(self.marks) + 1


def parse_phrase(typed: str, language: Language) -> Phrase:
    """Raises `InputError`."""
    text = with_inner_spaces(typed)
    words = typed_words(typed, language)
    is_prefix = [text.startswith("*", word.end) for word in words]
    marks = tuple(marks_in(text[left.end : right.start]) for left, right in pairwise(words))
    targets = []
    for first in range(len(words)):
        for last in range(first, min(first + MOST_JOINED, len(words))):
            if last > first and (is_prefix[last - 1] or not _may_join(text, words[last - 1], words[last], language)):
                break
            targets.append(_target(first, words[first : last + 1], is_prefix[last], language))
    return Phrase(marks, tuple(targets))


def marks_in(gap: str) -> str:
    """The punctuation that parts two words; none for a space, a hyphen or quotation marks."""
    is_hyphen = SPACE.fullmatch(gap) or LIGHT_GAP.fullmatch(gap.replace(INNER_SPACE, " "))
    return "" if is_hyphen else LIGHT_MARKS.sub("", gap)


def typed_words(typed: str, language: Language) -> list[Word]:
    """Raises `InputError` if they can't be searched for."""
    chunks = words_from(with_inner_spaces(typed), 0, language)
    words = [word for chunk in chunks for word in chunk if not word.is_joined]
    if MISPLACED_STAR.search(typed):
        raise InputError("A * may stand only at the end of a word, as in “tubercul*”.")
    if not words:
        raise InputError(f"There is no word in “{typed[:LONGEST_WORD]}”.")
    if len(words) > MOST_WORDS:
        raise InputError(f"A phrase may have at most {MOST_WORDS} words.")
    for word in words:
        if len(word.plain) > LONGEST_WORD:
            raise InputError(f"A word may have at most {LONGEST_WORD} letters.")
        if typed.startswith("*", word.end) and len(word.plain) < SHORTEST_PREFIX:
            raise InputError(f"“{word.plain}*” is too short; type at least {SHORTEST_PREFIX} letters before the *.")
    return words


def _may_join(text: str, left: Word, right: Word, language: Language) -> bool:
    is_spaced = bool(SPACE.fullmatch(text, left.end, right.start))
    return left.is_hyphenated or (is_spaced and may_join_across_space(left.plain, right.plain, language))


def _target(first: int, words: Sequence[Word], is_prefix: bool, language: Language) -> Target:
    plain = "".join(word.plain for word in words)
    choices = [_keys(word, language) for word in words]
    pairs: frozenset[tuple[str, str]] = frozenset()
    if len(words) == 1:
        keys = choices[0]
        pairs = frozenset(
            (language.respell(left), language.respell(right))
            for left, right in _splits(words[0])
            if may_join_across_space(left, right, language)
        )
    else:
        keys = {language.respell(plain), *(joined_key(each, language) for each in product(*choices))}
    if not is_prefix:
        return Target(first, first + len(words), frozenset(keys), pairs=pairs)
    return Target(first, first + len(words), frozenset(keys), _prefixes(plain, language), plain, pairs)


def _splits(word: Word) -> Iterator[tuple[str, str]]:
    for spelling in {word.plain, word.key}:
        yield from ((spelling[:place], spelling[place:]) for place in range(1, len(spelling)))


def _keys(word: Word, language: Language) -> set[str]:
    """Its own, and those that it has when hyphenated: "disc-harge" is respelt at the end of "disc"."""
    hyphenated = (joined_key([language.respell(part) for part in parts], language) for parts in _splits(word))
    return {word.key, *hyphenated}


def _prefixes(plain: str, language: Language) -> tuple[str, ...]:
    """What the keys of its words begin with. A rule that looks at the next letter can't respell a prefix's end."""
    found = {language.respell(stem) for stem in language.search.stems if stem.startswith(plain)}
    if not found and len(key := language.respell(plain)) >= SHORTEST_PREFIX:
        found.add(key)
    if len(plain) >= SHORTEST_TO_COMPLETE:
        found.update(language.respell(plain + ending) for ending in language.search.completions)
    return tuple(sorted({plain, *found}))
