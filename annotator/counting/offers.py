"""What else a search might have meant: words offer diseases and their other names, and a disease offers words."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

from annotator import vocabulary
from annotator.counting.concept_ids import Diseases
from annotator.counting.finding import Finder
from annotator.counting.linked_names import LinkedDisease, linked_diseases
from annotator.counting.queries import words_query
from annotator.counting.records import Query, Search
from annotator.counting.words import name_key
from ontology.concept import CLINICAL, Scope
from ontology.errors import InputError
from ontology.grouping import first_of_each, group_by_key
from ontology.languages import needs_capitals
from ontology.lexicon import Relation
from ontology.lookup import MatchKind
from ontology.search import ConceptSearch

MOST_DISEASES = 3
MOST_OFFERS = 8  # under one heading
MOST_TRIED = 24  # names under one heading; each takes a search


@dataclass(frozen=True, slots=True)
class Offer:
    label: str
    kind: str  # as a query's
    hits: int | None  # that `search` gives; None while links are being prepared, or if no run covers the selection
    search: Search  # the same selection and chart, with this in the place of the query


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

    def for_words(self) -> Iterator[Offers]:
        meant = self._diseases_meant()
        yield Offers("As a disease, by all its names", [self._offer(self._diseases.query(id_)) for id_ in meant])
        seen = {name_key(phrase) for phrase in self._query.phrases}
        for concept_id in meant:
            names = [name for name in self._names_of(concept_id) if name_key(name) not in seen]
            seen.update(map(name_key, names))
            yield Offers(f"Other names of {self._diseases.label(concept_id)}", self._as_words(names))
        if not self._finder.passages(self._query):
            yield Offers("Near spellings", self._as_words(n for n in self._near_spellings() if name_key(n) not in seen))

    def for_disease(self) -> Iterator[Offers]:
        diseases, concept_id = self._diseases, self._query.concept
        if concept := diseases.release.get(concept_id):
            successors = diseases.release.replacements(concept)
            yield Offers("Replaced by", [self._offer(diseases.query(each.id)) for each in successors])
        if diseases.narrower(concept_id):
            heading = "With its narrower concepts" if self._query.is_alone else "Without its narrower concepts"
            yield Offers(heading, [self._offer(diseases.query(concept_id, is_alone=not self._query.is_alone))])
        yield Offers("As words in the text", self._as_words(self._names_of(concept_id)))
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
        linked = [
            (-name.hits, disease.concept)
            for disease in self._linked.values()
            for name in disease.names
            if name.name in keys or name.name.startswith(starts)
        ]
        clinical = set(CLINICAL).intersection(self._diseases.release.namespaces)
        named = [
            self._diseases.current(match.concept.id)
            for phrase in phrases
            for match in self._concept_search.look_up(phrase, clinical)
            if not match.concept.retired and (needs_capitals(phrase) or not needs_capitals(match.name))
        ]
        return list(dict.fromkeys([*(id_ for _, id_ in sorted(linked)), *named]))[:MOST_DISEASES]

    def _names_of(self, concept_id: str) -> list[str]:
        """Those linked here, and then those that the ontology and the lexicon know."""
        linked = self._linked[concept_id].names if concept_id in self._linked else []
        known = _known_names(self._concept_search).get(concept_id, [])
        return list(first_of_each([*(name.printed for name in linked[:MOST_OFFERS]), *known], key=name_key))

    def _near_spellings(self) -> list[str]:
        search = self._concept_search
        near = []
        for phrase in self._query.phrases[:MOST_DISEASES]:
            near.append(search.corrector.correct(phrase))
            near += [match.name for match in search.search_words(phrase) if match.kind != MatchKind.SEMANTIC]
        return near

    def _as_words(self, names: Iterable[str]) -> list[Offer]:
        queries = []
        for name in list(dict.fromkeys(names))[:MOST_TRIED]:
            with suppress(InputError):
                queries.append(words_query(name))
        return self._with_hits(queries)

    def _as_diseases(self, concept_ids: Iterable[str]) -> list[Offer]:
        linked = self._linked
        queries = [self._diseases.query(id_) for id_ in concept_ids]
        sizes = {query: sum(linked[id_].hits for id_ in query.concepts & linked.keys()) for query in queries}
        return self._with_hits(sorted(filter(sizes.get, queries), key=lambda query: -sizes[query])[:MOST_OFFERS])

    def _with_hits(self, queries: Iterable[Query]) -> list[Offer]:
        found = [offer for offer in map(self._offer, queries) if offer.hits]
        return sorted(found, key=lambda offer: -(offer.hits or 0))[:MOST_OFFERS]

    def _offer(self, offered: Query) -> Offer:
        narrowed = replace(offered, beside=self._query.beside)
        queries = tuple(narrowed if each == self._query else replace(each, name="") for each in self._search.queries)
        hits = None
        with suppress(InputError):
            hits = sum(each.hits for each in self._finder.passages(narrowed))
            if not hits and not any(each.counted.words for each in self._finder.extents(narrowed, "").values()):
                hits = None
        return Offer(offered.title, offered.kind, hits, replace(self._search, queries=queries))


@lru_cache(maxsize=1)
def _known_names(search: ConceptSearch) -> dict[str, list[str]]:
    """By concept: its label, its period names, and its synonyms."""
    canonical = search.release.canonical
    ranked = []
    for name in search.names:
        if name.sense:
            rank = 1 if name.sense.relation == Relation.EXACT else 3
        else:
            rank = {Scope.LABEL: 0, Scope.EXACT: 2}.get(name.scope or Scope.EXACT, 4)
        ranked.append((rank, canonical(name.concept.id), name.text))
    return group_by_key((id_, text) for _, id_, text in sorted(ranked, key=lambda each: each[0]))
