"""Which words can stand in a heading that names no disease.

No list of diseases is ever whole. So a heading is harmless only if each of its words is known to be, and a word that
nobody listed keeps it in the queue.
"""

import re
import tomllib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cache, cached_property, lru_cache

from ontology.concept import CLINICAL
from ontology.languages import CACHED_WORDS, DEFAULT_LANGUAGE, LANGUAGES_FOLDER, load_language
from ontology.lexicon import Lexicon
from ontology.release import Release

NUMERAL = re.compile(r"\d+(st|nd|rd|th)?|(?=[ivxl])(xl|l?x{0,3})(ix|iv|v?i{0,3})")
# Rarer words are too often medical. Tuned on West's "Children's Diseases" and on the labels of the Disease Ontology.
EVERYDAY_FREQUENCY = 4e-6
MIN_SHARE_OF_COMMON_WORDS = 0.08  # English prose has about 0.2, and other languages nearly none
LONGEST_NAME = 6  # words


@dataclass(frozen=True, slots=True)
class HeadingWords:
    """A language's `boilerplate.toml`, which the English one explains. The words are as `plain_words` gives them."""

    linking: frozenset[str]
    headings: frozenset[str]
    numbered: frozenset[str]
    page: frozenset[str]
    months: frozenset[str]
    index: frozenset[str]
    contents: frozenset[str]
    see: frozenset[str]
    after_page: frozenset[str]
    prose: frozenset[str]
    doubtful: frozenset[str]


def plain_words(text: str) -> list[str]:
    """Without capitals, accents and punctuation."""
    return load_language(DEFAULT_LANGUAGE).plain_words(text)


@cache
def words_by_language() -> dict[str, HeadingWords]:
    found = {}
    for path in sorted(LANGUAGES_FOLDER.glob("*/boilerplate.toml")):
        lists = tomllib.loads(path.read_text(encoding="utf-8"))
        entries = {}
        for field in fields(HeadingWords):
            listed = lists.get(field.name, [])
            phrases = listed.split() if isinstance(listed, str) else listed
            entries[field.name] = frozenset(" ".join(plain_words(phrase)) for phrase in phrases)
        found[path.parent.name] = HeadingWords(**entries)
    return found


@cache
def in_any_language(name: str) -> frozenset[str]:
    """One of the lists of `HeadingWords`."""
    return frozenset().union(*(getattr(words, name) for words in words_by_language().values()))


def is_stock_heading(words: Sequence[str]) -> bool:
    """Whether it is made of one language's listed words, as "Chapter IV" and "Behandlung" are."""
    rest = {word for word in words if not NUMERAL.fullmatch(word)}
    for listed in words_by_language().values():
        content = rest - listed.linking
        if content and not content - listed.headings - listed.numbered - listed.page:
            return True
    return False


def is_english(words: Sequence[str]) -> bool:
    """Of some prose. In another language an everyday English word may be a disease, as "rage" and "Pest" are."""
    common = words_by_language()[DEFAULT_LANGUAGE].prose
    return bool(words) and sum(word in common for word in words) >= MIN_SHARE_OF_COMMON_WORDS * len(words)


class DiseaseWords:
    """What a site knows to be a disease or a symptom. Its indexes are built when they are first needed."""

    def __init__(self, lexicon: Lexicon, release: Release | None) -> None:
        self._lexicon, self._release = lexicon, release
        self._language = lexicon.language
        self._listed = words_by_language()[DEFAULT_LANGUAGE]
        self._is_disease = lru_cache(CACHED_WORDS)(self._is_disease_word)

    def are_all_everyday(self, words: Sequence[str]) -> bool:
        """Whether these English words are all common ones, and none of them, or of their phrases, names a disease."""
        if not all(map(self._is_everyday, words)) or self.include_a_disease(words):
            return False
        return self._doubtful.isdisjoint(self._keys(word for word in words if word not in self._listed.headings))

    def include_a_disease(self, words: Sequence[str]) -> bool:
        """Whether they hold a name that the site knows, or a word that looks like one."""
        keys = self._language.content_words([self._language.fold_word(word) for word in words])
        for word in words:
            if word not in self._listed.headings and not NUMERAL.fullmatch(word) and self._is_disease(word):
                return True
        return any(phrase in self._names for phrase in _phrases(keys))

    def _is_everyday(self, word: str) -> bool:
        listed = self._listed
        if NUMERAL.fullmatch(word) or word in listed.linking or word in listed.headings or word in listed.months:
            return True
        return word not in in_any_language("linking") and self._language.frequency(word) >= EVERYDAY_FREQUENCY

    def _is_disease_word(self, word: str) -> bool:
        key = self._language.fold_word(word)
        if key in self._heads or key.endswith(self._disease_endings) or self._language.is_compound(key):
            return True
        return any((noun,) in self._names for noun in self._nouns_of(key))

    def _nouns_of(self, key: str) -> Iterator[str]:
        """The word itself, and what it may be the adjective of: "diabetic" gives "diabetes"."""
        yield key
        for ending, noun_endings in self._adjective_endings:
            if key.endswith(ending):
                yield from (self._language.fold_word(key.removesuffix(ending) + noun) for noun in noun_endings.split())

    @cached_property
    def _adjective_endings(self) -> list[list[str]]:
        return self._language.read_table("detection/adjectives.tsv")

    @cached_property
    def _disease_endings(self) -> tuple[str, ...]:
        rows = self._language.read_table("detection/shapes.tsv")
        return tuple(self._keys(words for kind, words in rows if kind == "ending"))

    @cached_property
    def _heads(self) -> set[str]:
        """Words that end the name of a disease, as "fever" does."""
        return self._keys(" ".join(row[:2]) for row in self._language.read_table("detection/heads.tsv"))

    @cached_property
    def _doubtful(self) -> set[str]:
        """Words that may be part of a name that the site lacks, as the "heart" of "soldier's heart" is."""
        sites = [" ".join(row) for row in self._language.read_table("detection/sites.tsv")]
        vague = [words for kind, words in self._language.read_table("detection/everyday.tsv") if kind != "never"]
        return self._keys([*sites, *vague, *self._listed.doubtful]) - self._listed.linking

    @cached_property
    def _names(self) -> set[tuple[str, ...]]:
        """Each name's words in order of the alphabet, so that "heart block" is found in "block of the heart"."""
        names = {sense.name for sense in self._lexicon if sense.concept}
        if release := self._release:
            is_medical = "DOID" in release.namespaces  # its imports name foods, places and parts of the body too
            concepts = [each for each in release.values() if not is_medical or each.namespace in CLINICAL]
            names.update(synonym.name for concept in concepts for synonym in concept.names)
        language = self._language
        found = {tuple(sorted(language.content_words(language.fold(name).split()))) for name in names}
        return found - {(word,) for word in self._keys([*self._listed.headings, *self._listed.linking])}

    def _keys(self, texts: Iterable[str]) -> set[str]:
        return {key for text in texts for key in self._language.fold(text).split()}


def _phrases(keys: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """Each run of several words, as `_names` holds it, and run together: "small pox" is smallpox."""
    for first in range(len(keys)):
        for stop in range(first + 2, min(first + LONGEST_NAME, len(keys)) + 1):
            yield tuple(sorted(keys[first:stop]))
            yield ("".join(keys[first:stop]),)
