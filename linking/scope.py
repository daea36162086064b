"""Which labels and predictions are scored at all. `benchmark` and `metrics` both ask here before they call the scorer.

- A label of another type, such as a chemical or a gene, is no mention unless the ontology has its concept.
- A label outside the namespaces that the linker looked in is no mention either. But if the ontology lacks its concept,
  nobody can tell whether a link there is right, so it counts neither way.
- Any other concept that the ontology lacks is scored as it stands, and so is an error for a linker that can't give it.
"""

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cache, cached_property

from linking.scoring import Outcome, match_predictions
from linking.spans import LinkedSpan, Prediction
from ontology.concept import namespace_of
from ontology.grouping import group_by_key
from ontology.release import Release

# What BC5CDR, BioRED and PubTator's own exports label beside diseases.
OTHER_TYPES = {
    *("chemical", "chemicalentity", "gene", "geneorgeneproduct", "species", "organismtaxon", "cellline", "chromosome"),
    *("mutation", "dnamutation", "proteinmutation", "snp", "variant", "sequencevariant"),
}
OTHER_NAMESPACES = {"CHEBI", "NCBITaxon"}  # a chemical and a species, whatever type a file gives them


class ScoringScope:
    """Remembers its answers. With no release, ids are compared as they stand."""

    def __init__(self, release: Release | None) -> None:
        self.release = release
        self.canonical = cache(release.canonical if release is not None else str)
        self.canonical_ids = cache(self._canonical_ids)
        self.namespaces = cache(self._namespaces)
        self.lacks = cache(self._lacks)
        self._acceptable = cache(self._with_owners)

    def outcomes(
        self, labels: Collection[LinkedSpan], predicted: Iterable[Prediction], namespaces: Collection[str]
    ) -> list[Outcome]:
        """Score one passage for a linker that looked in `namespaces`."""
        gold = self.gold(labels, namespaces)
        predictions = [span for span in predicted if self.within(span.concepts[:1], namespaces)]
        # Another system's output may hold the chemicals and genes too.
        if other_types := {label.offsets for label in labels if self.is_of_another_type(label)}:
            other_types -= {mention.offsets for mention in gold}
            predictions = [
                span for span in predictions if not (span.offsets in other_types and self.lacks(span.concepts[:1]))
            ]
        return match_predictions(gold, predictions, self.canonical)

    def gold(self, labels: Iterable[LinkedSpan], namespaces: Collection[str]) -> list[LinkedSpan]:
        """The labels as the scorer should see them. One that repeats another is given once."""
        kept: dict[object, LinkedSpan] = {}
        for label in labels:
            if self.is_of_another_type(label):
                continue
            if not label.unsure and not self.within(label.concepts, namespaces):
                if not self.lacks(label.concepts):
                    continue
                label = replace(label, unsure=True)
            if (acceptable := self._acceptable(label.concepts)) != label.concepts:
                label = replace(label, concepts=acceptable)
            kept.setdefault((label.start, label.end, self.canonical_ids(label.concepts)), label)
        return list(kept.values())

    def label(self, concept: str) -> str:
        return self.release[concept].label if self.release is not None and concept in self.release else ""

    def within(self, concepts: tuple[str, ...], namespaces: Collection[str]) -> bool:
        """No namespaces means all, and "no suitable concept" belongs to every one."""
        return not namespaces or not concepts or not self.namespaces(concepts).isdisjoint(namespaces)

    def with_namesakes(self, concepts: frozenset[str]) -> frozenset[str]:
        """A disease and the symptom of its name are no disagreement, so they are scored or left out together."""
        return concepts.union(*(self._namesakes.get(concept, ()) for concept in concepts))

    def is_of_another_type(self, label: LinkedSpan) -> bool:
        if not self.lacks(label.concepts):
            return False
        return label.type.lower() in OTHER_TYPES or not self.namespaces(label.concepts).isdisjoint(OTHER_NAMESPACES)

    def _lacks(self, concepts: tuple[str, ...]) -> bool:
        """Whether the ontology has none of them."""
        return self.release is None or not any(map(self.release.resolve, concepts))

    def _with_owners(self, concepts: tuple[str, ...]) -> tuple[str, ...]:
        """In MEDIC one OMIM number can be an alternative id of several concepts."""
        if self.release is None:
            return concepts
        owners = [owner.id for concept in concepts for owner in self.release.merged_into(concept)]
        return tuple(dict.fromkeys([*concepts, *owners]))

    def _canonical_ids(self, concepts: tuple[str, ...]) -> frozenset[str]:
        return frozenset(map(self.canonical, concepts))

    def _namespaces(self, concepts: tuple[str, ...]) -> frozenset[str]:
        return frozenset(map(namespace_of, self.with_namesakes(self.canonical_ids(concepts)).union(concepts)))

    @cached_property
    def _namesakes(self) -> dict[str, list[str]]:
        canonical = self.canonical
        return group_by_key((canonical(id_), id_) for id_ in self.release or () if canonical(id_) != id_)
