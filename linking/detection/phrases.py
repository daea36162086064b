"""The phrases of a passage that are names, or say the same as a name."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from linking.detection.detected import DetectedSpan, Entries, SpanSource
from linking.detection.names import NameDictionary, is_listed_acronym
from linking.detection.words import Keys, Word, keys_of
from linking.evidence import Evidence

REACH = 5  # words on either side of a head
COMMON = 3  # per million
SHORTEST_ADJECTIVE = SHORTEST_ENDING = 7  # letters
SHORTEST_PREFIX = 3


class PhraseFinder:
    def __init__(self, dictionary: NameDictionary) -> None:
        self.dictionary = dictionary
        self._lists = dictionary.lists
        self.look_up = lru_cache(maxsize=50_000)(self._look_up)
        self.may_be_head = lru_cache(maxsize=100_000)(self._may_be_head)
        self._entries_of_adjective = lru_cache(maxsize=100_000)(self._look_up_adjective)

    def find(self, words: Sequence[Word], long_forms: Mapping[int, Keys]) -> Iterator[DetectedSpan]:
        """Spans that may overlap. `long_forms` are those of the abbreviations among `words`, by position."""
        keys, dictionary = keys_of(words), self.dictionary
        for first, stop in dictionary.matcher.find(keys):
            name = keys[first:stop]
            if span := self._acronym(name, words, first, stop) or self._name(name, words, first, stop):
                yield span
        for position, key in enumerate(keys):
            if key not in dictionary.words and (entries := dictionary.run_together.get(key)):
                yield DetectedSpan(position, position + 1, SpanSource.NAME, frozenset({Evidence.RUN_TOGETHER}), entries)
            elif self.may_be_head(key):
                yield from self._rewordings(keys, position, long_forms)
            elif entries := self._entries_of_adjective(key):
                yield DetectedSpan.found_by(SpanSource.ADJECTIVE, position, position + 1, entries)
                if position + 1 < len(keys) and keys[position + 1] in self._lists.states:  # "anaemic state"
                    yield DetectedSpan.found_by(SpanSource.REWORDING, position, position + 2, entries)

    def look_up_by_ending(self, key: str) -> Entries:
        """The disease that an unknown word ends in: "periphlebitis" is some phlebitis."""
        names = [key[start:] for start in range(SHORTEST_PREFIX, len(key) - SHORTEST_ENDING + 1)]
        names += [name for ending, name in self._lists.names_by_ending if key.endswith(ending)]
        for name in names:
            if entries := self.dictionary.names.get((name,)):
                return tuple(replace(entry, forms=(), sense=None) for entry in entries if entry.concept)
        return ()

    def _look_up(self, keys: Keys) -> tuple[SpanSource, Entries]:
        """How a phrase matches (NAME, REWORDING or WIDER), and its entries. With no entries, it doesn't."""
        names, meanings = self.dictionary.names, self.dictionary.meanings
        if entries := names.get(keys):
            return SpanSource.NAME, entries
        if keys and self._ends_a_name(keys) and (entries := names.get((*keys, self._lists.syndrome))):
            return SpanSource.REWORDING, entries
        meaning = self._lists.meaning(keys)
        if entries := meanings.get(meaning):
            return SpanSource.REWORDING, entries
        for wider in self._lists.wider_meanings(meaning):
            if entries := meanings.get(wider):
                return SpanSource.WIDER, tuple(replace(entry, forms=()) for entry in entries)
        return SpanSource.NAME, ()

    def _look_up_adjective(self, key: str) -> Entries:
        """The disease that an adjective belongs to."""
        if len(key) < SHORTEST_ADJECTIVE:
            return ()
        lists = self._lists
        nouns = [(key.removesuffix(ending) + noun,) for ending, noun in lists.noun_endings if key.endswith(ending)]
        for keys in (lists.meaning([key]), *nouns):
            if len(keys) == 1 and (entries := self.dictionary.names.get(keys)) and not lists.is_site(key):
                return entries
        return ()

    def _acronym(self, keys: Keys, words: Sequence[Word], first: int, stop: int) -> DetectedSpan | None:
        if keys not in self.dictionary.acronyms:
            return None
        printed = "".join(word.text for word in words[first:stop])
        if keys in self.dictionary.names and not is_listed_acronym(printed):
            return None
        entries = tuple(entry for entry in self.dictionary.acronyms[keys] if self._is_printed_as(entry.name, printed))
        if not entries or (self._lists.per_million(printed.lower()) and _is_among_capitals(words, first, stop)):
            return None
        return DetectedSpan.found_by(SpanSource.ACRONYM, first, stop, entries)

    def _name(self, keys: Keys, words: Sequence[Word], first: int, stop: int) -> DetectedSpan | None:
        lists = self._lists
        entries = self.dictionary.names.get(keys, ())
        if words[first].text.lower() in lists.determiners:
            return None
        if not entries and keys in self.dictionary.headless and words[stop - 1].text[0].isupper():
            evidence = frozenset({Evidence.HEADLESS})
            return DetectedSpan(first, stop, SpanSource.SHORTENED, evidence, self.dictionary.headless[keys])
        if len(keys) == 1 and lists.per_million(keys[0]) >= COMMON and not lists.is_plural(words[first].text):
            # "Secondaries" and "stones" are diseases; "secondary" and "stone" are not.
            entries = tuple(e for e in entries if e.kind is Evidence.LABEL or not lists.is_plural(e.name))
        return DetectedSpan(first, stop, SpanSource.NAME, entries=entries) if entries else None

    def _rewordings(self, keys: Keys, head: int, long_forms: Mapping[int, Keys]) -> Iterator[DetectedSpan]:
        """The phrases around a head that are no name, but mean the same as one."""
        following = keys[head + 1] if head + 1 < len(keys) else ""
        lasts = [head]
        if following in self._lists.prepositions or following == self._lists.type:
            lasts += [last for last in self._edges(keys, head, 1, long_forms) if self._may_be_last(keys[last])]
        for first in (head, *self._edges(keys, head, -1, long_forms)):
            for last in lasts:
                source, entries = self._look_up_expanded(keys, first, last + 1, long_forms)
                if not entries or source is SpanSource.NAME or not self._is_in_order(keys, first, head, last):
                    continue
                evidence = {Evidence(source)}
                if any(map(self._lists.is_site, keys[first : last + 1])):
                    evidence.add(Evidence.SITE_NAMED)
                elif last > head:
                    if (keys[head],) in self.dictionary.names and keys[head] not in self._lists.heads:
                        continue  # the head is a name by itself
                    evidence.add(Evidence.OF_NO_SITE)
                yield DetectedSpan(first, last + 1, source, frozenset(evidence), entries)

    def _look_up_expanded(
        self, keys: Keys, first: int, stop: int, long_forms: Mapping[int, Keys]
    ) -> tuple[SpanSource, Entries]:
        """As printed or, failing that, with the long forms in place of abbreviations."""
        source, entries = self.look_up(keys[first:stop])
        positions = range(first, stop)
        if entries or len(positions) == 1 or long_forms.keys().isdisjoint(positions):
            return source, entries
        source, entries = self.look_up(tuple(key for at in positions for key in long_forms.get(at, (keys[at],))))
        return SpanSource.REWORDING if source is SpanSource.NAME else source, entries

    def _edges(self, keys: Keys, head: int, step: int, long_forms: Mapping[int, Keys]) -> Iterator[int]:
        """The positions on one side of `head` at which a name could begin or end."""
        lists, is_after = self._lists, step > 0
        limit = min(len(keys), max(-1, head + step * (REACH + 1)))
        for position in range(head + step, limit, step):
            key = keys[position]
            if is_after and (key in lists.prepositions or key in lists.definite_articles):
                continue
            if key in lists.stop_words and not (is_after and keys[position - 1] == lists.type):
                return
            is_known = key in self.dictionary.words or key in lists.modifiers or lists.is_site(key)
            if not is_known and position not in long_forms:
                return
            if is_after or key not in lists.sides:
                yield position

    def _is_in_order(self, keys: Keys, first: int, head: int, last: int) -> bool:
        """Meanings ignore order, but "the disease ataxia" and "cold to the head" are no names."""
        lists = self._lists
        if first < head and keys[first] in lists.heads and keys[first] in lists.never_alone:
            return False
        if keys[first].isdigit() or keys[first] in lists.determiners:
            return False
        if last == head:
            return True
        if keys[head + 1] == lists.to and keys[head] not in lists.injuries:
            return False
        if keys[head] in lists.misleading and keys[head] not in lists.heads:
            return False
        return keys[head + 1] in (lists.of, lists.type) or lists.is_site(keys[last])

    def _may_be_head(self, key: str) -> bool:
        if key in self._lists.heads or key in self.dictionary.last_words:
            return True
        return (key,) in self.dictionary.names or self._lists.is_disease_shaped(key)

    def _may_be_last(self, key: str) -> bool:
        lists = self._lists
        return not (key in lists.modifiers or lists.is_adjective_of_site(key) or key.endswith(lists.never_last_endings))

    def _ends_a_name(self, keys: Keys) -> bool:
        return self._lists.is_disease_shaped(keys[-1]) or (len(keys) > 2 and keys[-1] in self._lists.heads)

    def _is_printed_as(self, acronym: str, printed: str) -> bool:
        """Capitals tell "ALL" from "all"."""
        if "." in printed and "." not in acronym:
            return False  # someone's initials
        letters = "".join(filter(str.isalnum, acronym))
        plural = letters + self._lists.language.plural_suffix
        return "".join(filter(str.isalnum, printed)) in (letters, letters.upper(), plural)


def _is_among_capitals(words: Sequence[Word], first: int, stop: int) -> bool:
    nearby = (*words[max(0, first - 2) : first], *words[stop : stop + 2])
    neighbours = [word for word in nearby if word.key[0].isalnum()]
    return not neighbours or any(word.text.isupper() for word in neighbours)
