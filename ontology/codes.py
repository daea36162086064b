"""The codes of ICD-10, MeSH and UMLS that a release gives its concepts, and finding concepts by them."""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from ontology.concept import Concept
from ontology.grouping import group_by_key
from ontology.lexicon import Relation
from ontology.lookup import Match, MatchKind
from ontology.release import Release


class System(StrEnum):
    ICD10 = "ICD-10"
    MESH = "MeSH"
    UMLS = "UMLS"


class Code(NamedTuple):
    system: System
    value: str  # such as A15.0, A00-A09, D014376 or C0041296

    def __str__(self) -> str:
        return f"{self.system} {self.value}"


PREFIXES = {
    System.ICD10: r"ICD[ _-]?10(?:[ _-]?(?:CM|WHO))?(?:_\d{4})?|ICD",
    System.MESH: r"MESH|MSH",
    System.UMLS: r"UMLS(?:[ _-]?CUI)?|CUI",
}
# No code has the shape of two systems. Without its dot, a long one of ICD-10 would have MeSH's.
SHAPES = {
    System.ICD10: r"[A-Z]\d[\dA-Z](?:\.[\dA-Z]{0,4}|\d{1,2}|[-–][A-Z]\d[\dA-Z])?",
    System.MESH: r"[CD]\d{6}(?:\d{3})?",
    System.UMLS: r"C\d{7}",
}
# ICD-10 puts a dagger or a star after the two codes of one disease.
PATTERNS = {
    system: re.compile(rf"(?:(?P<prefix>{PREFIXES[system]})[\s:_]*)?(?P<value>{SHAPES[system]})[+*†]?", re.I | re.A)
    for system in System
}
CATEGORY = 3  # the characters of an ICD-10 code before its dot
SCORE_STEP = 0.01  # for each step down or up from the code that was asked for
NARROWER_SCORE, BROADER_SCORE = 0.79, 0.7  # below any concept's own name
RETIRED_SHARE = 0.5


def read_code(text: str) -> Code | None:
    """With or without its prefix, in any case: "A15.0", "a150", "ICD10CM:A15", "MeSH D014376", "C0041296"."""
    for system, pattern in PATTERNS.items():
        if found := pattern.fullmatch(text):
            value = found["value"].upper().replace("–", "-").rstrip(".")
            if system == System.ICD10 and value[CATEGORY:].isdecimal():
                value = f"{value[:CATEGORY]}.{value[CATEGORY:]}"
            return Code(system, value)
    return None


def codes_of(concept: Concept) -> list[Code]:
    """Its cross-references, and its own ids where the ontology is one of those systems."""
    ids = (id_ for id_ in (concept.id, *concept.alt_ids, *concept.xrefs) if ":" in id_)
    return list(dict.fromkeys(filter(None, map(read_code, ids))))


def codes_by_concept(release: Release) -> dict[str, dict[str, list[str]]]:
    """For each id and alternative id, the concept's codes by system."""
    found: dict[str, dict[str, list[str]]] = {}
    for concept in sorted(release.values(), key=lambda concept: not concept.retired):
        if codes := codes_of(concept):
            by_system = group_by_key((code.system.value, code.value) for code in codes)
            found |= dict.fromkeys((concept.id, *concept.alt_ids), by_system)
    return found


class CodeIndex:
    def __init__(self, release: Release) -> None:
        self._concepts = group_by_key((code, concept) for concept in release.values() for code in codes_of(concept))

    def matches(self, code: Code) -> list[Match]:
        """The concepts with this code and, in ICD-10, with those below it; failing both, the nearest above it."""
        found = list(self._with(code, 1.0, MatchKind.ID, Relation.EXACT, str(code)))
        if code.system != System.ICD10:
            return found
        others = [other for other in self._concepts if other.system == code.system and other != code]
        below = sorted(other for other in others if _holds(code.value, other.value))
        for place, other in enumerate(below):
            score = NARROWER_SCORE - SCORE_STEP * (len(other.value) - CATEGORY + place / len(below))
            found += self._with(other, score, MatchKind.PREFIX, Relation.NARROWER, f"{other}, within {code.value}")
        above = [other for other in others if _holds(other.value, code.value)]
        if above and not found:
            nearest = max(above, key=lambda other: ("-" not in other.value, other.value))
            reason = f"{nearest}, which includes {code.value}"
            found += self._with(nearest, BROADER_SCORE, MatchKind.BROADER, Relation.BROADER, reason)
        return found

    def _with(self, code: Code, score: float, kind: MatchKind, relation: Relation, reason: str) -> Iterator[Match]:
        for concept in self._concepts.get(code, ()):
            share = RETIRED_SHARE if concept.retired else 1
            yield Match(concept, score * share, reason, kind, concept.label, relation=relation)


def _holds(wider: str, narrower: str) -> bool:
    """Each is a code of ICD-10, or a block such as A15-A19."""
    first, _, last = wider.partition("-")
    if not last:
        return "-" not in narrower and narrower.startswith(wider)
    return all(first <= end[:CATEGORY] <= last for end in narrower.split("-"))
