"""The concepts that a query resembles without being their name: in its letters, its words or its meaning."""

import sys
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto
from functools import cached_property, lru_cache
from itertools import chain, count

import numpy as np
from rapidfuzz import fuzz

from ontology.concept import CLINICAL, Scope
from ontology.grouping import group_by_key
from ontology.lexicon import Relation
from ontology.lookup import IndexedName, Match, MatchKind, NameIndex, NameKeys
from ontology.semantic import ConceptText, Similarity

CEILING = 0.8  # names score above it
STEM_LETTERS = 6  # enough for "swallow" to meet "swallowing"
FLOOR = 0.3  # below it there is only noise
FLOOR_BESIDE_A_NAME = 0.56  # once the query is known to name something
SHARE_OF_BEST = 0.6  # a runner-up has at least this share of the best score
ALIKE_RATIO = 60  # of 100; below it, the reason for a match is its meaning and not its letters
# The weights were tuned on the project's development queries and on NCBI Disease's development mentions.
LETTERS_WEIGHT, WORDS_WEIGHT, MEANING_WEIGHT = 0.25, 0.15, 0.6
DESCRIPTION_MEANING_WEIGHT, DESCRIPTION_NAMES_WEIGHT, DESCRIPTION_WORDS_WEIGHT = 0.6, 0.2, 0.25
WORDS_ALONE_WEIGHT = 0.8  # for the words shared with a description, when there are no embeddings
RETIRED_PRIOR, NOT_CLINICAL_PRIOR, UNCOMMON_PRIOR = 0.8, 0.88, 0.93
# For a period name that is not its concept's own: "myxoedematous insanity" for psychotic disorder.
INEXACT_NAME_WEIGHT = 0.92


class Comparison(Enum):
    """What a query is compared with."""

    PREFIX = auto()
    NAME = auto()
    DESCRIPTION = auto()


class FuzzyIndex:
    """Its arrays have a value for each of the index's names, or for each of the release's concepts."""

    def __init__(self, index: NameIndex, descriptions: Sequence[ConceptText]) -> None:
        self._index = index
        self._language = index.language
        self._cached_word_stems = lru_cache(maxsize=50_000)(self._word_stems)
        self._descriptions = descriptions
        self._concepts = list(index.release.values())
        self._positions = index.release.positions
        self._namespaces = np.array([concept.namespace for concept in self._concepts])
        self._priors = self._concept_priors()

        names = index.names
        self._concept_of_name = np.array([self._positions[name.concept.id] for name in names])
        self._names_of_concept = group_by_key(zip(self._concept_of_name.tolist(), count()))
        self._name_lengths = np.array([max(len(name.folded), 1) for name in names], np.float32)
        self._name_weights = np.array([_name_weight(name) for name in names])
        self._trigrams = TfidfMatrix(_trigrams(name.folded) for name in names)
        self._near_words = TfidfMatrix(keys.near_words.split() for keys in index.keys)
        self._folded_words = TfidfMatrix(name.folded.split() for name in names)

    def matches(
        self, query: str, similarity: Similarity | None, limit: int, namespaces: Collection[str], is_name: bool
    ) -> Iterator[Match]:
        """The best `limit` concepts for a query. One that `is_name` is not read as a description."""
        keys = NameKeys.of(self._language.fold(query), self._language)
        by_prefix = self._prefix_scores(keys.folded)
        by_spelling = self._spelling_scores(keys)
        by_name = self._best_by_concept(by_spelling)
        if similarity is not None:
            by_name = (1 - MEANING_WEIGHT) * by_name + MEANING_WEIGHT * similarity.names
        evidence = {Comparison.PREFIX: self._best_by_concept(by_prefix), Comparison.NAME: by_name}
        if len(keys.folded.split()) > 1 and not is_name:
            evidence[Comparison.DESCRIPTION] = self._description_scores(keys.folded, similarity)

        scores = np.maximum.reduce(list(evidence.values())) * self._priors
        if namespaces:
            scores *= np.isin(self._namespaces, list(namespaces))
        floor = max(FLOOR_BESIDE_A_NAME if is_name else FLOOR, SHARE_OF_BEST * scores.max())
        found = np.flatnonzero(scores >= floor)
        best = found[np.argsort(-scores[found], kind="stable")[:limit]]

        for position in best.tolist():
            comparison = max(evidence, key=lambda each: evidence[each][position])
            name_scores = by_prefix if comparison is Comparison.PREFIX else by_spelling
            name = self._index.names[max(self._names_of_concept[position], key=name_scores.item)]
            score = CEILING * min(float(scores[position]), 1)
            match = self._explain(keys, name, comparison, score, by_meaning=similarity is not None)
            yield self._index.with_flag(match, name, query)

    def _explain(
        self, query: NameKeys, name: IndexedName, comparison: Comparison, score: float, by_meaning: bool
    ) -> Match:
        def by_name(words: str, kind: MatchKind, relation: Relation) -> Match:
            cited = f"{name.sense.title} {name.text}" if name.sense else name.text
            return replace(name.match(score, f"{words} {cited}", kind), relation=relation)

        if comparison is Comparison.PREFIX:
            place = "start of" if name.folded.startswith(query.folded) else "part of"
            return by_name(place, MatchKind.PREFIX, Relation.RELATED)
        if comparison is Comparison.NAME:
            if set(self._language.same_words(name.folded.split())) < set(query.same_words.split()):
                return by_name("contains", MatchKind.BROADER, Relation.BROADER)
            if not by_meaning or fuzz.token_sort_ratio(query.folded, name.folded) >= ALIKE_RATIO:
                return by_name("resembles", MatchKind.FUZZY, Relation.RELATED)
        reason = "similar meaning" if by_meaning else "words of its description"
        kind = MatchKind.SEMANTIC if by_meaning else MatchKind.FUZZY
        return Match(name.concept, score, reason, kind, name.concept.label, relation=Relation.RELATED)

    def _best_by_concept(self, name_scores: np.ndarray) -> np.ndarray:
        best = np.zeros(len(self._concepts), np.float32)
        np.maximum.at(best, self._concept_of_name, name_scores.astype(np.float32, copy=False))
        return best

    def _spelling_scores(self, query: NameKeys) -> np.ndarray:
        """For each name, how many of its letters and words the query shares."""
        letters = self._trigrams.cosines(_trigrams(query.folded))
        words = self._near_words.cosines(query.near_words.split())
        return self._name_weights * (LETTERS_WEIGHT * letters + WORDS_WEIGHT * words) / (LETTERS_WEIGHT + WORDS_WEIGHT)

    def _prefix_scores(self, folded: str) -> np.ndarray:
        """For each name, a score if every word of the query begins one of its words: more, the less is left to type."""
        names = self._index.names
        words = self._language.content_words(folded.split()) or folded.split()
        words[-1] = self._language.unfinished_word.apply_all(words[-1])
        has_all = np.ones(len(names), bool)
        for word in words:
            has_word = np.zeros(len(names), bool)
            has_word[self._folded_words.starting_with(word)] = True
            has_all &= has_word
        rows = np.flatnonzero(has_all)
        from_start = np.array([names[row].folded.startswith(words[0]) for row in rows.tolist()])
        is_label = np.array([names[row].scope == Scope.LABEL for row in rows.tolist()])
        share_typed = np.minimum(len(folded) / self._name_lengths[rows], 1)
        scores = np.zeros(len(names), np.float32)
        scores[rows] = 0.6 + 0.2 * share_typed + 0.1 * from_start + 0.05 * is_label
        return self._name_weights * scores

    def _description_scores(self, folded: str, similarity: Similarity | None) -> np.ndarray:
        """For each concept, how well the query describes it."""
        shared, query_weight = self._description_stems.shared(self._stems(folded))
        covered = shared / query_weight
        if similarity is None:
            return WORDS_ALONE_WEIGHT * covered
        return (
            DESCRIPTION_MEANING_WEIGHT * similarity.descriptions
            + DESCRIPTION_NAMES_WEIGHT * similarity.names
            + DESCRIPTION_WORDS_WEIGHT * covered
        )

    @cached_property
    def _description_stems(self) -> "TfidfMatrix":
        texts = [f"{concept.label} {concept.definition}" for concept in self._concepts]
        for description in self._descriptions:
            texts[self._positions[description.concept]] += f" {description.text}"
        return TfidfMatrix(map(self._stems, texts))

    def _stems(self, text: str) -> Iterator[str]:
        return chain.from_iterable(map(self._cached_word_stems, text.split()))

    def _word_stems(self, word: str) -> list[str]:
        parts = self._language.same_words(self._language.fold(word).split())
        return [part[:STEM_LETTERS] for part in parts]

    def _concept_priors(self) -> np.ndarray:
        """Other things being equal, an old text speaks of a common disease, not of a rare one or of an organ."""
        # In the Disease Ontology, the other branches are there only to support its diseases and symptoms.
        is_clinical = any(namespace in CLINICAL for namespace in self._index.release.namespaces)
        common = {name.concept.id for name in self._index.names if name.sense}
        common |= {description.concept for description in self._descriptions}
        priors = np.full(len(self._concepts), UNCOMMON_PRIOR if is_clinical else 1, np.float32)
        priors[[self._positions[concept_id] for concept_id in common]] = 1
        priors[[concept.retired for concept in self._concepts]] = RETIRED_PRIOR
        if is_clinical:
            priors[~np.isin(self._namespaces, CLINICAL)] = NOT_CLINICAL_PRIOR
        return priors


class TfidfMatrix:
    """Compares one query with all texts at once. A term counts once in a text, and rarer ones count for more."""

    def __init__(self, texts: Iterable[Iterable[str]]) -> None:
        from scipy.sparse import csr_array  # slow to import, and exact look-ups don't need it

        columns: dict[str, int] = defaultdict(count().__next__)
        ends, found = [0], array("i")
        for terms in texts:
            found.extend(map(columns.__getitem__, terms))
            ends.append(len(found))
        self._terms = sorted(columns)
        self._columns = {term: column for column, term in enumerate(self._terms)}
        sorted_column = np.array([self._columns[term] for term in columns], dtype=np.int32)
        shape = (len(ends) - 1, len(columns))
        by_text = csr_array((np.ones(len(found), np.float32), sorted_column[found], ends), shape=shape)
        by_text.sum_duplicates()
        by_text.data[:] = 1
        by_term = by_text.tocsc()
        self._starts, self._texts = by_term.indptr, by_term.indices
        self._weights = (np.log(len(ends) / (np.diff(self._starts) + 1)) + 1).astype(np.float32) ** 2
        self._unknown_weight = float(np.log(len(ends)) + 1) ** 2
        self._sizes = np.maximum(by_text @ self._weights, 1e-6)

    def shared(self, terms: Iterable[str]) -> tuple[np.ndarray, float]:
        """The weight that each text shares with `terms`, and their own weight."""
        shared = np.zeros(len(self._sizes), np.float32)
        size = 1e-6
        for term in sorted(set(terms)):
            column = self._columns.get(term)
            if column is None:
                size += self._unknown_weight
            else:
                shared[self._texts[self._starts[column] : self._starts[column + 1]]] += self._weights[column]
                size += float(self._weights[column])
        return shared, size

    def cosines(self, terms: Iterable[str]) -> np.ndarray:
        shared, size = self.shared(terms)
        return shared / np.sqrt(self._sizes * size)

    def starting_with(self, prefix: str) -> np.ndarray:
        """The numbers of the texts that hold a term which starts so."""
        first, last = bisect_left(self._terms, prefix), bisect_left(self._terms, prefix + "\U0010ffff")
        return self._texts[self._starts[first] : self._starts[last]]


def _name_weight(name: IndexedName) -> float:
    return INEXACT_NAME_WEIGHT if name.sense and name.sense.relation != Relation.EXACT else 1


def _trigrams(folded: str) -> Iterator[str]:
    return chain.from_iterable(map(_word_trigrams, folded.split()))


@lru_cache(maxsize=50_000)
def _word_trigrams(word: str) -> list[str]:
    padded = f" {word} "
    return [sys.intern(padded[i : i + 3]) for i in range(len(word))]
