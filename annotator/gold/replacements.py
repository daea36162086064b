"""What a corpus's curators made of concepts that a release changed.

Annotations stay as they were. Gold and figures read them through these settlements.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from annotator.gold.rule import Canonical, Opinion


@dataclass(frozen=True, slots=True)
class Settlement:
    """The concept that stands for another from now on, as the curator saw it. It may be the same one, kept."""

    concept: str
    label: str  # empty for a concept that was kept although the release no longer has it
    release: str
    broader: bool = False
    curator: str = ""  # a pseudonym
    at: str = ""


class Settlements:
    """Reads `Corpus.settlements`. A replacement may itself have been settled after a later release."""

    def __init__(self, stored: Mapping[str, Mapping[str, Any]]) -> None:
        self.by_concept = {concept: Settlement(**values) for concept, values in stored.items()}

    def chain(self, concept: str) -> dict[str, Settlement]:
        """Each settlement that applies to a concept in turn, by the id that it settles."""
        chain: dict[str, Settlement] = {}
        while concept in self.by_concept and concept not in chain:
            chain[concept] = self.by_concept[concept]
            concept = chain[concept].concept
        return chain

    def final(self, concept: str) -> Settlement | None:
        return next(reversed(self.chain(concept).values()), None)

    def concept(self, concept: str) -> str:
        final = self.final(concept) if concept in self.by_concept else None
        return final.concept if final else concept

    def concepts(self, concepts: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(self.concept, concepts)))

    def then(self, canonical: Canonical) -> Canonical:
        """`canonical`, such that a concept and its replacement are no disagreement."""
        return (lambda concept: canonical(self.concept(concept))) if self.by_concept else canonical

    def applied_to(self, opinion: Opinion) -> Opinion:
        opinion, first = replace(opinion, concepts=self.concepts(opinion.concepts)), opinion.concepts[:1]
        for settlement in self.chain(first[0]).values() if first else ():
            if settlement.label:
                broader = opinion.broader or settlement.broader
                opinion = replace(opinion, label=settlement.label, release=settlement.release, broader=broader)
        return opinion
