"""CbEL's questions in the default mode: short, and with the answers weighed against retrieval's evidence."""

from collections.abc import Sequence

import numpy as np

from linking.cbel import TOP_K
from linking.llm.candidates import CandidateFinder
from linking.llm.entity import Entity, named, nearest
from linking.llm.exam import shuffled
from linking.llm.excerpts import LONGEST_NAME, inline
from linking.llm.poll import Poll
from linking.mention import Mention
from linking.prompts import wording
from linking.records import Candidate
from ontology.spelling import fold

MOST_HINTS = 3
SURE_OF_FLAG = 0.75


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
        shown = sorted(entity.candidates, key=lambda c: shuffled(self._seed, entity.mention.query, c.concept))
        options = [*shown, *(None for _ in self._refusals)]
        labels = [*(inline(candidate.label, LONGEST_NAME) for candidate in shown), *self._refusals]
        preamble = [self._words["instructions"], entity.excerpt.shown(), hints]
        opinion = np.array(self._poll.ask(preamble, self._words["question"].format(term=entity.term), labels))
        belief = self._weight * opinion + (1 - self._weight) * _retrievals_opinion(entity.mention, options)
        order = np.argsort(-belief, kind="stable").tolist()
        choice, confidence = options[order[0]], _rounded(belief[order[0]])
        top = [options[n] for n in order if options[n]][:TOP_K]
        scores = [
            {**named(options[n]), "label": labels[n], "score": _rounded(belief[n]), "model": _rounded(opinion[n])}
            for n in order
        ]
        step = {"stage": "round", "round": entity.round, **named(choice), "confidence": confidence}
        return entity.after(
            {**step, "context": pairs, "candidates": scores},
            candidates=tuple(candidate for candidate in entity.candidates if candidate in top),
            choice=choice,
            confidence=confidence,
            decided_by="llm" if order[0] == opinion.argmax() else "retrieval",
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
        return entity.after({"stage": "flag", "flag": flag, "outdated": _rounded(outdated)}, flag=flag)

    def _pair(self, term: str, candidate: Candidate) -> str:
        label = inline(candidate.label, LONGEST_NAME)
        return (
            label
            if _is_label(term, candidate)
            else self._words["pair"].format(term=inline(term, LONGEST_NAME), label=label)
        )


def _retrievals_opinion(mention: Mention, options: Sequence[Candidate | None]) -> np.ndarray:
    """Its confidence for its first candidate, and the rest shared evenly by the other options."""
    first = np.array([option in mention.candidates[:1] for option in options])
    return np.where(first, mention.confidence, (1 - mention.confidence) / (len(options) - first.sum()))


def _is_label(term: str, candidate: Candidate) -> bool:
    return fold(term) == fold(candidate.label)


def _rounded(probability: float) -> float:
    return round(float(probability), 3)
