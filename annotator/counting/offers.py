"""What else a search might have meant: words offer diseases and their other names, and a disease offers words."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from heapq import nsmallest
from itertools import islice
from string import ascii_lowercase
from typing import NamedTuple

from rapidfuzz.distance import OSA

from annotator import vocabulary
from annotator.counting.concept_ids import Diseases
from annotator.counting.finding import Finder
from annotator.counting.linked_names import LinkedDisease, linked_diseases
from annotator.counting.parameters import behind
from annotator.counting.queries import words_query
from annotator.counting.records import Query, Search
from annotator.counting.words import find_phrases, name_key
from ontology.concept import CLINICAL, Scope
from ontology.errors import InputError
from ontology.grouping import first_of_each, group_by_key
from ontology.languages import DEFAULT_LANGUAGE, Language, load_language, needs_capitals
from ontology.lexicon import Relation
from ontology.search import ConceptSearch

MOST_DISEASES = 3
LEAST_SHARE = 0.1  # of the words' links; a disease with fewer is mostly a slip of the linker
MOST_RESPELT = 3  # phrases
MOST_SLIPS = 2
MOST_OFFERS = 12  # under one heading
MOST_TRIED = 40  # names under one heading; each takes a search


@dataclass(frozen=True, slots=True)
class Offer:
    label: str
    kind: str  # as a query's
    hits: int | None  # that `search` gives; None while links are being prepared, or if no run covers the selection
    search: Search  # of this alone, in the same selection


@dataclass(frozen=True, slots=True)
class Offers:
    heading: str
    offers: list[Offer]


def offers(finder: Finder, search: Search, query: Query) -> list[Offers]:
    """For one query of the search. What needs links is left out, or has no number, while those can't be read."""
    if vocabulary.active_release() is None:
        return []
    offerer = _Offerer(finder, search, query)
    found = offerer.for_disease() if query.concept else offerer.for_words() if query.kind == "words" else ()
    return [each for each in found if each.offers]


class _Offerer:
    def __init__(self, finder: Finder, search: Search, query: Query) -> None:
        self._finder, self._search, self._query = finder, search, query
        self._diseases = Diseases(finder.selection.corpus)
        self._concept_search = vocabulary.current_search()
        self._offered_words: list[str] = []

    def for_words(self) -> Iterator[Offers]:
        if self._offer(self._query).hits == 0:
            yield Offers("Near spellings", self._as_words(self._near_spellings()))
        meant = self._diseases_meant()
        yield Offers("As a disease, by all its names", [self._offer(self._diseases.query(id_)) for id_ in meant])
        for concept_id in meant:
            names = self._names_of(concept_id, self._diseases.stored_ids([concept_id]))
            yield Offers(f"Other names of {self._diseases.label(concept_id)}", self._as_words(names))

    def for_disease(self) -> Iterator[Offers]:
        diseases, concept_id = self._diseases, self._query.concept
        if concept := diseases.release.get(concept_id):
            successors = diseases.release.replacements(concept)
            yield Offers("Replaced by", [self._offer(diseases.query(each.id)) for each in successors])
        if diseases.narrower(concept_id):
            heading = "With its narrower concepts" if self._query.is_alone else "Without its narrower concepts"
            yield Offers(heading, [self._offer(diseases.query(concept_id, is_alone=not self._query.is_alone))])
        yield Offers("As words in the text", self._as_words(self._names_of(concept_id, self._query.concepts)))
        yield Offers("Broader", self._as_diseases(diseases.broader(concept_id)))
        yield Offers("Narrower", self._as_diseases(diseases.narrower(concept_id)))

    @cached_property
    def _linked(self) -> dict[str, LinkedDisease]:
        try:
            return {disease.concept: disease for disease in linked_diseases(self._finder)}
        except InputError:
            return {}

    def _diseases_meant(self) -> list[str]:
        """Those that the words were linked to here, the commonest first, and then those that they name."""
        phrases = self._query.phrases
        keys = {name_key(phrase) for phrase in phrases if "*" not in phrase}
        starts = tuple(name_key(phrase) for phrase in phrases if phrase.endswith("*"))
        hits: Counter[str] = Counter()
        for id_, disease in self._linked.items():
            hits[id_] = sum(name.hits for name in disease.names if name.name in keys or name.name.startswith(starts))
        least = max(LEAST_SHARE * hits.total(), 1)
        linked = [id_ for id_, count in hits.most_common(MOST_DISEASES) if count >= least]
        clinical = set(CLINICAL).intersection(self._diseases.release.namespaces)
        named = [
            self._diseases.current(match.concept.id)
            for phrase in phrases
            for match in self._concept_search.look_up(phrase, clinical)
            if not match.concept.retired and (needs_capitals(phrase) or not needs_capitals(match.name))
        ]
        return list(dict.fromkeys([*linked, *named]))[:MOST_DISEASES]

    def _names_of(self, concept_id: str, within: Collection[str]) -> list[str]:
        """The commonest that are linked here to any concept `within`, and then those that the vocabulary knows."""
        linked = [name for id_, disease in self._linked.items() if id_ in within for name in disease.names]
        linked.sort(key=lambda name: -name.hits)
        commonest = [name.printed for name in linked if not needs_capitals(name.printed)][: MOST_TRIED // 2]
        known = _known_names(self._concept_search)
        own = known.get(self._diseases.current(concept_id), [])
        below = [name for id_ in sorted(within) if id_ != concept_id for name in known.get(id_, ())]
        likeliest = nsmallest(2 * MOST_TRIED, [*own, *below], key=lambda name: name.rank)
        # The vocabulary's capitals, since the text's may be those of a heading.
        spelt = {name.text.casefold(): name.text for name in [*below, *own]}
        names = [*(spelt.get(name.casefold(), name) for name in commonest), *(name.text for name in likeliest)]
        return list(first_of_each(names, key=name_key))

    def _near_spellings(self) -> list[str]:
        """Of diseases' names, and of everyday words."""
        search = self._concept_search
        near = []
        for phrase in self._query.phrases[:MOST_RESPELT]:
            near += [search.corrector.correct(phrase), *_one_slip_away(phrase, search.language)]
            names = [match.name for match in search.search_words(phrase)]
            near += [name for name in names if OSA.distance(name_key(name), name_key(phrase)) <= MOST_SLIPS]
        return near

    def _as_words(self, names: Iterable[str]) -> list[Offer]:
        """Those with hits. One is left out if the query or another offer finds it, as "gout" finds "acute gout"."""
        found: list[Offer] = []
        untried = (name for name in names if not find_phrases(self._query.phrases, 0, name))
        for name in sorted(islice(untried, MOST_TRIED), key=lambda name: len(name.split())):
            words = _words(name)
            if any(other in words for other in self._offered_words):
                continue
            with suppress(InputError):
                offer = self._offer(words_query(name))
                if offer.hits and not self._is_only_a_part(name, offer):
                    found.append(offer)
                    self._offered_words.append(words)
        return _commonest(found)

    def _is_only_a_part(self, name: str, offer: Offer) -> bool:
        """Of the query's words, as "pox" is where the text always has "small-pox"."""
        is_within = any(name_key(name) in name_key(phrase) for phrase in self._query.phrases)
        return is_within and offer.hits == self._offer(self._query).hits

    def _as_diseases(self, concept_ids: Iterable[str]) -> list[Offer]:
        linked = self._linked
        queries = [self._diseases.query(id_) for id_ in concept_ids]
        sizes = {query: sum(linked[id_].hits for id_ in query.concepts & linked.keys()) for query in queries}
        largest = sorted(filter(sizes.get, queries), key=lambda query: -sizes[query])[:MOST_OFFERS]
        return _commonest(map(self._offer, largest))

    def _offer(self, offered: Query) -> Offer:
        narrowed = replace(offered, beside=self._query.beside)
        hits = None
        with suppress(InputError):
            hits = sum(tally.hits for tally in self._finder.tally(narrowed, "").values())
            if not hits and not any(each.counted.words for each in self._finder.extents(narrowed, "").values()):
                hits = None
        return Offer(offered.title, offered.kind, hits, behind(replace(self._search, by_name=False), narrowed))


def _commonest(found: Iterable[Offer]) -> list[Offer]:
    return sorted((offer for offer in found if offer.hits), key=lambda offer: -(offer.hits or 0))[:MOST_OFFERS]


def _words(name: str) -> str:
    """With a space on each side, so that one name is in another only as whole words."""
    language = load_language(DEFAULT_LANGUAGE)
    return f" {' '.join(map(language.respell, language.plain_words(name)))} "


def _one_slip_away(word: str, language: Language) -> list[str]:
    """The commonest everyday words that differ by a letter, or by two that have changed places."""
    word = word.lower()
    if not word.isalpha():
        return []
    near = set()
    for place in range(len(word) + 1):
        start, end = word[:place], word[place:]
        near |= {start + end[1:], start + end[:2][::-1] + end[2:]}
        near |= {start + letter + rest for letter in ascii_lowercase for rest in (end, end[1:])}
    return nsmallest(MOST_OFFERS, sorted(filter(language.frequency, near)), key=lambda each: -language.frequency(each))


class _KnownName(NamedTuple):
    text: str
    rank: tuple[int, int]  # the lower, the likelier it is to stand in an old text


@lru_cache(maxsize=1)
def _known_names(search: ConceptSearch) -> dict[str, list[_KnownName]]:
    """By concept. Short names go before long ones, which often hold them; and period names before today's."""
    known = []
    for name in search.names:
        is_same = name.sense.relation == Relation.EXACT if name.sense else name.scope in (Scope.LABEL, Scope.EXACT)
        is_modern = not name.sense and name.scope != Scope.LABEL
        # In the text, the abbreviation COLD would find every cold.
        if not needs_capitals(name.text):
            rank = (len(name.text.split()) + is_modern, not is_same)
            known.append((search.release.canonical(name.concept.id), _KnownName(name.text, rank)))
    return group_by_key(known)
