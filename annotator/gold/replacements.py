"""What a corpus's curators made of concepts that a release changed.

Annotations stay as they were. Gold and figures read them through these replacements.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from annotator.gold.rule import Canonical
from linking.spans import LinkedSpan


@dataclass(frozen=True, slots=True)
class ConceptReplacement:
    """The concept that stands for another from now on, as the curator saw it. It may be the same one, kept."""

    concept: str
    label: str  # empty for a concept that was kept although the release no longer has it
    release: str
    broader: bool = False
    curator: str = ""  # a pseudonym
    at: str = ""


class Replacements:
    """Reads `Corpus.settlements`. A replacement may itself have been replaced after a later release."""

    def __init__(self, stored: Mapping[str, Mapping[str, Any]]) -> None:
        self.by_concept = {concept: ConceptReplacement(**values) for concept, values in stored.items()}

    def chain(self, concept: str) -> dict[str, ConceptReplacement]:
        """Each replacement that applies to a concept in turn, by the id that it replaces."""
        chain: dict[str, ConceptReplacement] = {}
        while concept in self.by_concept and concept not in chain:
            chain[concept] = self.by_concept[concept]
            concept = chain[concept].concept
        return chain

    def final(self, concept: str) -> ConceptReplacement | None:
        return next(reversed(self.chain(concept).values()), None)

    def concept(self, concept: str) -> str:
        final = self.final(concept) if concept in self.by_concept else None
        return final.concept if final else concept

    def concepts(self, concepts: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(self.concept, concepts)))

    def then(self, canonical: Canonical) -> Canonical:
        """`canonical`, such that a concept and its replacement are no disagreement."""
        return (lambda concept: canonical(self.concept(concept))) if self.by_concept else canonical

    def applied_to(self, span: LinkedSpan) -> LinkedSpan:
        span, first = replace(span, concepts=self.concepts(span.concepts)), span.concepts[:1]
        for replacement in self.chain(first[0]).values() if first else ():
            if replacement.label:
                broader = span.broader or replacement.broader
                span = replace(span, label=replacement.label, release=replacement.release, broader=broader)
        return span
