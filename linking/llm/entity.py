"""A mention on its way through a linker."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from linking.llm.excerpts import Excerpt
from linking.mention import Mention
from linking.spans import Candidate, Prediction
from ontology.grouping import first_of_each


@dataclass(frozen=True, slots=True)
class Entity:
    mention: Mention
    excerpt: Excerpt
    candidates: tuple[Candidate, ...] = ()
    choice: Candidate | None = None
    confidence: float = 0.0  # in the choice, also when that is none
    decided_by: str = "llm"
    flag: str | None = None  # None leaves the choice's own
    round: int = 0  # the last in which it was unsure
    hints: str | None = None  # the enriched context with which it was last judged
    trail: tuple[Mapping[str, Any], ...] = ()

    @property
    def term(self) -> str:
        return self.excerpt.term(self.mention)

    def is_sure(self, threshold: float) -> bool:
        return self.choice is not None and self.confidence >= threshold

    def after(self, step: Mapping[str, Any], **changes: Any) -> "Entity":
        """The entity once a stage has made its changes, with that step on its trail."""
        return replace(self, trail=(*self.trail, step), **changes)

    def link(self) -> Prediction:
        return self.mention.link(
            self.choice, self.confidence, decided_by=self.decided_by, flag=self.flag, trail=self.trail
        )


def named(candidate: Candidate | None) -> dict[str, Any]:
    """A candidate, or the lack of one, for a trail."""
    return {"concept": candidate.concept, "label": candidate.label} if candidate else {"concept": None, "label": ""}


def nearest(context: Sequence[Entity], excerpt: Excerpt, count: int) -> Sequence[tuple[str, Candidate]]:
    """The (term, concept) pairs that enrich an excerpt, each concept once: the latest round's, then the closest."""

    def priority(entity: Entity) -> tuple[int, int]:
        return -entity.round, max(excerpt.start - entity.mention.end, entity.mention.start - excerpt.end, 0)

    pairs = [(entity.mention.text, entity.choice) for entity in sorted(context, key=priority) if entity.choice]
    return first_of_each(pairs, key=lambda pair: pair[1].concept)[:count]
