"""What the figures need to know of the ontology: which concepts are scored, and how near two are."""

from collections import defaultdict
from collections.abc import Collection
from functools import cache, cached_property

from annotator.metrics.comparison import Mark
from ontology.concept import namespace_of
from ontology.release import Release


class Concepts:
    """Remembers its answers for one report. With no release, ids are compared as they stand."""

    def __init__(self, release: Release | None) -> None:
        self.release = release
        self.canonical = cache(release.canonical if release is not None else str)
        self.meaning = cache(self._meaning)
        self.lineage = cache(self._lineage)
        self.namespaces = cache(self._namespaces)

    def label(self, concept: str) -> str:
        return self.release[concept].label if self.release is not None and concept in self.release else ""

    def within(self, concepts: tuple[str, ...], namespaces: Collection[str]) -> bool:
        """No namespaces means all, and "no suitable concept" belongs to every one."""
        return not namespaces or not concepts or not self.namespaces(concepts).isdisjoint(namespaces)

    def similarity(self, one: Mark, other: Mark) -> float:
        """The share of their lineages that two marks have in common (Dice): 1 for the same concept."""
        if one.meaning == other.meaning:
            return 1.0
        first, second = self.lineage(one.meaning), self.lineage(other.meaning)
        return 2 * len(first & second) / (len(first) + len(second))

    def _meaning(self, concepts: tuple[str, ...]) -> frozenset[str]:
        return frozenset(map(self.canonical, concepts))

    def _lineage(self, meaning: frozenset[str]) -> frozenset[str]:
        if self.release is None:
            return meaning
        above = (ancestor for concept in self._with_namesakes(meaning) for ancestor in self.release.ancestors(concept))
        return meaning.union(map(self.canonical, above))

    def _namespaces(self, concepts: tuple[str, ...]) -> frozenset[str]:
        return frozenset(map(namespace_of, self._with_namesakes(self.meaning(concepts)).union(concepts)))

    def _with_namesakes(self, meaning: frozenset[str]) -> frozenset[str]:
        """A disease and the symptom of its name are no disagreement, so they are scored or left out together."""
        return meaning.union(*(self._namesakes.get(concept, ()) for concept in meaning))

    @cached_property
    def _namesakes(self) -> dict[str, list[str]]:
        namesakes = defaultdict(list)
        for concept in self.release or ():
            if self.canonical(concept) != concept:
                namesakes[self.canonical(concept)].append(concept)
        return namesakes
