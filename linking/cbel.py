"""Confidence-based entity linking: Algorithm 1 of Nguyen and Danilova. The two modes differ in their judge."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Protocol

from linking.llm.entity import Entity

THRESHOLD = 0.75  # the paper's τ
TOP_K = 3


class Judge(Protocol):
    def shortlist(self, entity: Entity) -> Entity:
        """Have the model write keywords, and search for candidates with them."""

    def choose(self, entity: Entity, context: Sequence[Entity]) -> Entity:
        """Have the model keep the top k candidates and pick one or none, with a confidence."""


def cbel(
    entities: Iterable[Entity], judge: Judge, threshold: float, rounds: int, known: Sequence[Entity] = ()
) -> tuple[list[Entity], list[Entity]]:
    """Return the linked entities, and the dropped ones. `known` are in the context from the start."""
    unsure = [judge.shortlist(entity) for entity in entities]  # E ← ExtractEntitiesAndCandidates(D)
    linked: list[Entity] = []  # L ← ∅
    context = list(known)  # C ← D
    for t in range(1, rounds + 1):
        judged = [judge.choose(replace(entity, round=t), context) for entity in unsure]
        sure = [entity for entity in judged if entity.is_sure(threshold)]  # H ← {(e, id) | conf(e, id, C) ≥ τ}
        linked += sure  # L ← L ∪ H
        context += sure  # C ← C ∪ H
        unsure = [entity for entity in judged if not entity.is_sure(threshold)]  # E ← E \ H
    return linked, unsure
