"""CbEL's questions in the default mode: short, and with the answers weighed against retrieval's evidence."""

from collections.abc import Sequence

import numpy as np

from linking.cbel import TOP_K
from linking.llm.candidates import CandidateFinder
from linking.llm.entity import Entity, named, nearest
from linking.llm.exam import shuffled
from linking.llm.excerpts import LONGEST_NAME, inline
from linking.llm.poll import Poll
from linking.prompts import wording
from linking.records import Candidate
from ontology.spelling import fold

MOST_HINTS = 3
SURE_OF_FLAG = 0.75
LEAST_DOUBT = 0.02  # retrieval is never so sure that the model can't be heard


class DefaultJudge:
    """`weight` is the exam's; at 1 the model is taken at its word. `refusals` are the options after the candidates."""

    def __init__(self, poll: Poll, finder: CandidateFinder, weight: float, seed: int, refusals: Sequence[str]) -> None:
        self._poll = poll
        self._finder = finder
        self._weight = weight
        self._seed = seed
        self._refusals = refusals
        self._words = wording("default")

    def shortlist(self, entity: Entity) -> Entity:
        return self._finder.search_briefly(entity)

    def choose(self, entity: Entity, context: Sequence[Entity]) -> Entity:
        """One question serves two stages: its probabilities pick a candidate, and keep the top k for later rounds."""
        pairs = [self._pair(*pair) for pair in nearest(context, entity.excerpt, MOST_HINTS)]
        hints = self._words["known"].format(pairs="; ".join(pairs)) if pairs else ""
        refused = entity.choice is None and entity.confidence >= 0.5
        if not entity.candidates or hints == entity.hints or refused:
            return entity
        # In retrieval's order, a liking for the first position would pass for agreement with retrieval.
        shown = sorted(entity.candidates, key=lambda candidate: shuffled(self._seed, candidate.concept))
        options = [*(inline(candidate.label, LONGEST_NAME) for candidate in shown), *self._refusals]
        question = self._words["question"].format(term=entity.term)
        opinion = np.array(
            self._poll.ask([self._words["instructions"], entity.excerpt.shown(), hints], question, options)
        )
        belief = self._weighed(opinion, self._prior(entity, shown))
        best = int(belief.argmax())
        choice = shown[best] if best < len(shown) else None
        top = [shown[index] for index in np.argsort(-belief[: len(shown)], kind="stable")[:TOP_K]]
        confidence = round(float(belief[best]), 3)
        scores = [
            {"concept": candidate and candidate.concept, "label": label, "model": round(p, 3), "score": round(b, 3)}
            for candidate, label, p, b in zip(
                [*shown, *(None for _ in self._refusals)], options, opinion.tolist(), belief.tolist(), strict=True
            )
        ]
        step = {"stage": "round", "round": entity.round, **named(choice), "confidence": confidence, "context": pairs}
        return entity.after(
            {**step, "candidates": sorted(scores, key=lambda score: -score["score"])},
            candidates=tuple(candidate for candidate in entity.candidates if candidate in top),
            choice=choice,
            confidence=confidence,
            decided_by="llm" if best == opinion.argmax() else "retrieval",
            hints=hints,
        )

    def propose_flag(self, entity: Entity) -> Entity:
        """Ask whether the term is outdated, unless the lexicon has said so or it is the concept's own label."""
        if not entity.choice or entity.choice.flag != "none" or _is_label(entity.mention.query, entity.choice):
            return entity
        words = wording("shared")["historical"]
        question = words["question"].format(
            term=inline(entity.mention.query, LONGEST_NAME), label=inline(entity.choice.label, LONGEST_NAME)
        )
        outdated = self._poll.ask([words["instructions"]], question, words["options"])[1]
        outdated = self._weight * outdated + (1 - self._weight) / 2
        flag = "historical" if outdated >= SURE_OF_FLAG else "none"
        return entity.after({"stage": "flag", "flag": flag, "outdated": round(outdated, 3)}, flag=flag)

    def _weighed(self, opinion: np.ndarray, prior: np.ndarray) -> np.ndarray:
        """Bayes' rule, for a model that knows with the probability `weight` and otherwise guesses."""
        if self._weight == 1:
            return opinion
        belief = prior * (self._weight * opinion + (1 - self._weight) / len(opinion))
        return belief / belief.sum()

    def _prior(self, entity: Entity, shown: Sequence[Candidate]) -> np.ndarray:
        """Retrieval's confidence for its first candidate, and the rest shared evenly by the other options."""
        mention = entity.mention
        first = np.array([c in mention.candidates[:1] for c in shown] + [False] * len(self._refusals))
        confidence = min(max(mention.confidence, 1 / len(first)), 1 - LEAST_DOUBT)
        return np.where(first, confidence, (1 - confidence) / (len(first) - 1))

    def _pair(self, term: str, candidate: Candidate) -> str:
        label = inline(candidate.label, LONGEST_NAME)
        return (
            label
            if _is_label(term, candidate)
            else self._words["pair"].format(term=inline(term, LONGEST_NAME), label=label)
        )


def _is_label(term: str, candidate: Candidate) -> bool:
    return fold(term) == fold(candidate.label)
