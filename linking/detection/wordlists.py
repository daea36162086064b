"""What detection knows of a language: the files in its folder `detection/`, with their words folded."""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from linking.detection.words import Keys
from linking.evidence import Evidence
from ontology.languages import Language, in_any_order

# What a phrase says whatever its wording: "renal tumours" and "neoplasm of the kidney" have the same.
Meaning = tuple[str, ...]

RARE_SURNAME = 3  # per million
SHORTEST_SHAPED = 7  # letters: a shorter word is not judged by its ending
CACHED_WORDS = 100_000


class WordLists:
    """Each file begins by explaining its lists. Methods take folded words."""

    def __init__(self, language: Language) -> None:
        self.language = language
        self.stop_words = language.stop_words
        self._read_grammar()
        self._read_sites_and_heads()
        self._read_modifiers()
        self._read_shapes()
        self._read_everyday_words()
        self.is_site = lru_cache(CACHED_WORDS)(self._is_site)
        self.is_disease_shaped = lru_cache(CACHED_WORDS)(self._is_disease_shaped)

    def per_million(self, key: str) -> float:
        """How often the word occurs in everyday text."""
        return 1e6 * self.language.frequency(key)

    def is_adjective_of_site(self, key: str) -> bool:
        return self.is_site(key) and key.endswith(self._site_adjective_endings) and self.meaning([key]) != (key,)

    def is_plural(self, printed: str) -> bool:
        return "".join(self.language.plain_words(printed)).endswith(self.language.plural_suffix)

    def head_of(self, keys: Sequence[str]) -> str:
        """The word that the others qualify: the last, or that before "of"."""
        return keys[keys.index(self.of) - 1] if self.of in keys else keys[-1]

    def meaning(self, keys: Sequence[str]) -> Meaning:
        words = self.language.same_words(keys)
        return _in_fixed_order([self._usual_words.get(word, word) for word in words if word != ","])

    def wider_meanings(self, meaning: Meaning) -> Iterator[Meaning]:
        """What is left to say if the ontology lacks the name: "renal lesion" is some kidney disease."""
        sideless = [part for part in meaning if part not in self.sides]
        plainer = [part for part in sideless if self.modifier_evidence.get(part) is not Evidence.HEREDITY]
        if len(plainer) < len(sideless):
            plainer.append(self._hereditary)
        for parts in dict.fromkeys([meaning, tuple(sideless), _in_fixed_order(plainer)]):
            if parts != meaning:
                yield parts
            if any(map(self._is_specific, parts)):
                for position, part in enumerate(parts):
                    for wider in self._wider_heads.get(part, ()):
                        yield _in_fixed_order([*parts[:position], wider, *parts[position + 1 :]])

    def _is_specific(self, part: str) -> bool:
        if part == self._hereditary or part in self._site_meanings:
            return True
        return part not in self.modifiers and part not in self._usual_words

    def _is_site(self, key: str) -> bool:
        meaning = self.meaning([key])
        return len(meaning) == 1 and (key in self._sites or meaning[0] in self._site_meanings)

    def _is_disease_shaped(self, key: str) -> bool:
        if len(key) < SHORTEST_SHAPED or key in self._harmless:
            return False
        return key.endswith(self.disease_endings) or self.language.is_compound(key)

    def _read_grammar(self) -> None:
        grammar = tomllib.loads((self.language.folder / "detection" / "grammar.toml").read_text(encoding="utf-8"))
        self.of: str = grammar["of"]
        self.in_: str = grammar["in"]
        self.to: str = grammar["to"]
        self.with_: str = grammar["with"]
        self.and_: str = grammar["and"]
        self.type: str = grammar["type"]
        self.negation: str = grammar["negation"]
        self.disease: str = grammar["disease"]
        self.syndrome: str = grammar["syndrome"]
        self.general_heads = (self.disease, self.syndrome)
        self.prepositions = frozenset(grammar["prepositions"])
        self.articles = frozenset(grammar["articles"])
        self.definite_articles = frozenset(grammar["definite_articles"])
        self.caused = frozenset(grammar["caused"])
        self.conjunctions = [tuple(phrase.split()) for phrase in grammar["conjunctions"]]
        self.list_separators = {tuple(phrase.split()) for phrase in grammar["list_separators"]}
        self.never_last_endings = tuple(grammar["never_last_endings"])
        self.possessive: str = grammar["possessive"]
        self.catalogue_note = re.compile(grammar["catalogue_note"])
        self.run_on_names = re.compile(grammar["run_on_names"])
        self._site_adjective_endings = tuple(grammar["site_adjective_endings"])
        self._hereditary: str = grammar["hereditary"]

    def _read_sites_and_heads(self) -> None:
        same_words = self.language.same_words
        sites, heads = self._by_first_word("sites.tsv"), self._by_first_word("heads.tsv")
        self.heads = frozenset(heads)
        self._sites = frozenset(sites)
        self._usual_words = {word: " ".join(same_words([first])) for word, first in (sites | heads).items()}
        self._site_meanings = {self._usual_words[site] for site in sites}
        self._wider_heads: dict[str, list[str]] = {}
        for head, _, wider in self._rows("heads.tsv", columns=3):
            if wider:
                meaning = same_words(self._keys(head))[0]
                self._wider_heads[meaning] = [same_words([word])[0] for word in self._keys(wider)]

    def _read_modifiers(self) -> None:
        kinds = self._by_kind("modifiers.tsv")
        self.modifiers = frozenset[str]().union(*kinds.values())
        self.sides = kinds.pop("side")
        self.modifiers_of_the_case = self.sides | kinds.pop("course")  # no span is expanded over these
        self.modifier_evidence = {word: Evidence(kind) for kind, words in kinds.items() for word in words}

    def _read_shapes(self) -> None:
        shapes = self._by_kind("shapes.tsv")
        self.disease_endings = tuple(sorted(shapes["ending"]))
        self.adjective_endings = tuple(sorted(shapes["adjective"]))
        self.eponym_heads = shapes["eponym"]
        self.titles = shapes["title"]
        self.people = shapes["person"]
        self.states = shapes["state"]
        self.sensations = shapes["felt"]
        self.injuries = shapes["hurt"]
        self.determiners = shapes["determiner"]
        self._harmless = shapes["harmless"]
        self.noun_endings = [(ending, noun) for ending, nouns in self._rows("adjectives.tsv") for noun in nouns.split()]
        fold = self.language.fold
        self.names_by_ending = [(fold(ending), fold(name)) for ending, name in self._rows("endings.tsv")]

    def _read_everyday_words(self) -> None:
        everyday = self._by_kind("everyday.tsv")
        self.never_alone = everyday["never"]
        self.seldom_alone = everyday["seldom"]
        self.misleading = everyday["misleading"]
        rows = self.language.read_table("detection/phrases.tsv")
        self.misleading_phrases = {self._keys(phrase) for row in rows for phrase in row}
        # By the words before a span and those after it, of which one side is empty.
        self.frames: dict[tuple[Keys, Keys], Evidence] = {}
        for kind, *phrases in self.language.read_table("detection/frames.tsv"):
            for phrase in phrases:
                before, _, after = phrase.partition("_")
                self.frames[self._keys(before), self._keys(after)] = Evidence(f"{kind} frame")

    def _keys(self, words: str) -> Keys:
        return tuple(self.language.fold(words).split())

    def _rows(self, name: str, columns: int = 2) -> list[list[str]]:
        """Padded or cut to the number of columns."""
        return [(row + [""] * columns)[:columns] for row in self.language.read_table(f"detection/{name}")]

    def _by_kind(self, name: str) -> dict[str, frozenset[str]]:
        kinds: dict[str, frozenset[str]] = defaultdict(frozenset)
        for kind, words in self._rows(name):
            kinds[kind] |= set(self._keys(words))
        return kinds

    def _by_first_word(self, name: str) -> dict[str, str]:
        """Each word of a line, with the line's first."""
        rows = self._rows(name)
        return {word: self.language.fold(first) for first, others in rows for word in self._keys(f"{first} {others}")}


word_lists = cache(WordLists)


def _in_fixed_order(parts: Sequence[str]) -> Meaning:
    return tuple(in_any_order(parts).split())
