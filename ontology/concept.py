"""An ontology term."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Synonym:
    name: str
    scope: str = "EXACT"  # or BROAD, NARROW, RELATED


@dataclass(frozen=True, slots=True)
class Concept:
    id: str
    label: str
    definition: str = ""
    synonyms: tuple[Synonym, ...] = ()
    parents: tuple[str, ...] = ()
    xrefs: tuple[str, ...] = ()
    alt_ids: tuple[str, ...] = ()
    retired: bool = False
    replaced_by: tuple[str, ...] = ()

    @property
    def namespace(self) -> str:
        return namespace_of(self.id)


def namespace_of(concept_id: str) -> str:
    """The prefix of a CURIE; empty for an id that has none."""
    prefix, colon, _ = concept_id.partition(":")
    return prefix if colon else ""
