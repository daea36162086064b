"""The phrases of a passage that are names, or say the same as a name."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

from linking.detection.finding import Entry, Finding
from linking.detection.meaning import LINKING_WORDS, is_disease_shaped, meaning, parts
from linking.detection.names import Keys, NameIndex, is_acronym
from linking.detection.speller import frequency
from linking.detection.wordlists import ADJECTIVES, HEADS, MODIFIERS, SITES, WIDER_HEADS
from linking.detection.words import Word, keys_of

REACH = 5  # words on either side of a head
PREPOSITIONS = ("of", "in", "to")
EVERYDAY_FREQUENCY = 1e-5


class PhraseFinder:
    def __init__(self, index: NameIndex) -> None:
        self._index = index
        self.noun_of = lru_cache(maxsize=100_000)(self._noun_of)
        self.is_head = lru_cache(maxsize=100_000)(self._is_head)

    def find(self, words: Sequence[Word], expansions: Mapping[int, Keys]) -> Iterator[Finding]:
        """Overlapping findings. `expansions` gives the long forms of the abbreviations among `words`."""
        keys = keys_of(words)
        for first, stop in self._index.matcher.find(keys):
            if finding := self._named(words, first, stop):
                yield finding
        for position, key in enumerate(keys):
            if self.is_head(key):
                yield from self._around(keys, position, expansions)
            elif noun := self.noun_of(key):
                yield Finding(position, position + 1, "adjective", self._index.names[noun,], frozenset({"adjective"}))

    def look_up(self, keys: Keys) -> tuple[str, tuple[Entry, ...]]:
        """How a phrase matches ("name", "rewording" or "wider"), and what it can mean."""
        if entries := self._index.names.get(keys):
            return "name", entries
        said = meaning(keys)
        if entries := self._index.meanings.get(said):
            return "rewording", entries
        if any(part not in MODIFIERS and part not in HEADS for part in said):
            for position, part in enumerate(said):
                for wider in WIDER_HEADS.get(part, ()):
                    if entries := self._index.meanings.get(
                        tuple(sorted((*said[:position], wider, *said[position + 1 :])))
                    ):
                        return "wider", entries
        return "", ()

    def _named(self, words: Sequence[Word], first: int, stop: int) -> Finding | None:
        keys = keys_of(words[first:stop])
        printed = "".join(word.text for word in words[first:stop])
        if keys in self._index.acronyms and (keys not in self._index.names or is_acronym(printed)):
            entries = tuple(entry for entry in self._index.acronyms[keys] if _is_written(entry.name, printed))
            if entries and (frequency(printed.lower()) < EVERYDAY_FREQUENCY or not _in_capitals(words, first, stop)):
                return Finding(first, stop, "acronym", entries, frozenset({"acronym"}))
        return Finding(first, stop, "name", self._index.names[keys]) if keys in self._index.names else None

    def _around(self, keys: Keys, head: int, expansions: Mapping[int, Keys]) -> Iterator[Finding]:
        starts = [head, *self._reach(keys, head, -1, expansions)]
        takes_more = keys[head + 1 : head + 2] and keys[head + 1] in (*PREPOSITIONS, "type")
        ends = [head, *(self._reach(keys, head, 1, expansions) if takes_more else ())]
        for first in starts:
            for last in ends:
                phrase = keys[first : last + 1]
                source, entries = self.look_up(phrase)
                if not entries and first < last and any(place in expansions for place in range(first, last + 1)):
                    spelt_out = (
                        key for place in range(first, last + 1) for key in expansions.get(place, (keys[place],))
                    )
                    source, entries = self.look_up(tuple(spelt_out))
                if entries:
                    yield Finding(first, last + 1, source, entries, frozenset({source} - {"name"}))

    def _reach(self, keys: Keys, head: int, step: int, expansions: Mapping[int, Keys]) -> Iterator[int]:
        """The places on one side of `head` at which a name could begin or end."""
        for position in range(head + step, head + step * (REACH + 1), step):
            if not 0 <= position < len(keys) or keys[position] == ",":
                return
            if keys[position] in LINKING_WORDS:
                if step < 0:
                    return
            elif (
                position in expansions or self._index.parts.issuperset(parts(keys[position])) or keys[position] in SITES
            ):
                yield position
            else:
                return

    def _is_head(self, key: str) -> bool:
        return key in HEADS or (key,) in self._index.names or is_disease_shaped(key)

    def _noun_of(self, key: str) -> str:
        if len(key) < 7 or key in SITES:
            return ""
        nouns = (key.removesuffix(ending) + noun for ending, noun in ADJECTIVES if key.endswith(ending))
        return next((noun for noun in nouns if (noun,) in self._index.names), "")


def _is_written(acronym: str, printed: str) -> bool:
    """Capitals tell "ALL" from "all"."""
    letters = "".join(filter(str.isalnum, acronym))
    return "".join(filter(str.isalnum, printed)) in (letters, letters.upper(), letters + "s")


def _in_capitals(words: Sequence[Word], first: int, stop: int) -> bool:
    neighbours = [*words[max(0, first - 1) : first], *words[stop : stop + 1]]
    return any(word.text.isupper() for word in neighbours) or all(word.is_mark for word in neighbours)
