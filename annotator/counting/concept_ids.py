"""Which stored concept ids are one disease, and the query that finds it."""

from collections.abc import Iterable
from functools import lru_cache

from annotator import vocabulary
from annotator.counting.records import Query
from annotator.gold.replacements import Replacements
from annotator.models import Corpus
from ontology.grouping import group_by_key
from ontology.release import Release

ALONE = " alone"  # after a concept's id: without its narrower concepts


class Diseases:
    """The site's release as one corpus reads it, with its curators' replacements."""

    def __init__(self, corpus: Corpus) -> None:
        self.release = vocabulary.current_release()
        self._replacements = Replacements(corpus.settlements)

    def current(self, stored_id: str) -> str:
        """One id for a concept, those that were replaced by it or merged into it, and the symptom of its name."""
        return self.release.canonical(self.successor(stored_id))

    def successor(self, stored_id: str) -> str:
        """The concept that curators put in its place, or that the ontology merged it into; otherwise itself."""
        concept_id = self._replacements.concept(stored_id)
        was_kept = concept_id in self._replacements.by_concept
        return concept_id if was_kept and concept_id in self.release else _merged(self.release, concept_id)

    def label(self, concept_id: str) -> str:
        concept = self.release.get(concept_id)
        return concept.label if concept else concept_id

    def narrower(self, concept_id: str) -> list[str]:
        """Those directly below it."""
        return sorted({child for id_ in self._with_disease(concept_id) for child in self.release.children(id_)})

    def broader(self, concept_id: str) -> list[str]:
        """Those directly above it."""
        concepts = filter(None, map(self.release.get, self._with_disease(concept_id)))
        return sorted({parent for concept in concepts for parent in concept.parents if parent in self.release})

    def stored_ids(self, concept_ids: Iterable[str], with_narrower: bool = True) -> frozenset[str]:
        """Every id that is `current` as one of these.

        A symptom has the narrower concepts of the disease of its name too. Beyond that, a shared name leads into no
        other hierarchy, so that a branch holds what the ontology shows under it.
        """
        wanted = {id_ for concept_id in concept_ids for id_ in self._with_disease(self.successor(concept_id))}
        found = set().union(*(_ids_of(self.release, id_, with_narrower) for id_ in wanted))
        replaced = self._replacements.by_concept
        return frozenset(found - replaced.keys()) | {id_ for id_ in replaced if self.current(id_) in found}

    def query(self, concept_id: str, is_alone: bool = False) -> Query:
        concept_id = self.successor(concept_id)
        is_alone = is_alone and bool(self.narrower(concept_id))
        ending = ALONE if is_alone else ""
        return Query(
            text=concept_id + ending,
            title=self.label(concept_id) + ending,
            kind="disease",
            concepts=self.stored_ids([concept_id], with_narrower=not is_alone),
            concept=concept_id,
            is_alone=is_alone,
        )

    def _with_disease(self, concept_id: str) -> set[str]:
        return {concept_id, self.release.canonical(concept_id)}


def _merged(release: Release, concept_id: str) -> str:
    """A release may keep a merged concept as a retired one, besides listing it as another's alternative id."""
    concept = release.get(concept_id)
    if concept and not concept.retired:
        return concept_id
    heirs = release.merged_into(concept_id)
    return heirs[0].id if len(heirs) == 1 else concept_id


@lru_cache(maxsize=512)
def _ids_of(release: Release, concept_id: str, with_narrower: bool) -> frozenset[str]:
    concepts = {concept_id, *(release.descendants(concept_id) if with_narrower else ())}
    alike = _ids_by_canonical(release)
    return frozenset(concepts).union(*(alike.get(release.canonical(id_), ()) for id_ in concepts))


@lru_cache(maxsize=2)
def _ids_by_canonical(release: Release) -> dict[str, list[str]]:
    known = {*release, *(alt_id for concept in release.values() for alt_id in concept.alt_ids)}
    return group_by_key((release.canonical(_merged(release, id_)), id_) for id_ in known)
