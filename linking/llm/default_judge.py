"""CbEL's questions in the default mode: short, and with the answers weighed against retrieval's evidence."""

from collections.abc import Sequence

import numpy as np

from linking.candidates import CandidateFinder
from linking.llm.entity import Entity, named, nearest
from linking.llm.exam import shuffle_key
from linking.llm.excerpts import LONGEST_NAME, inline
from linking.llm.keywords import KeywordSearch
from linking.llm.model import Model
from linking.llm.multiple_choice import MultipleChoice
from linking.mention import Mention
from linking.prompts import read_prompts
from linking.spans import Candidate
from ontology.concept import CLINICAL

MOST_HINTS = 3
SURE_OF_FLAG = 0.75
DISEASE_NAMESPACES = frozenset({*CLINICAL, "MESH", "OMIM"})


class DefaultJudge:
    """`weight` is the exam's; at 1 the model is taken at its word."""

    def __init__(self, model: Model, finder: CandidateFinder, top_k: int, weight: float, seed: int) -> None:
        self._multiple_choice = MultipleChoice(model)
        self._keywords = KeywordSearch(model, finder)
        self.language = finder.search.language
        self._top_k = top_k
        self._weight = weight
        self._seed = seed
        self._prompts, shared = read_prompts("default"), read_prompts("shared")
        only_diseases = DISEASE_NAMESPACES.issuperset(finder.namespaces)
        self._refusals = [shared["none"], shared["no_disease" if only_diseases else "no_term"]]

    def shortlist(self, entity: Entity) -> Entity:
        return self._keywords.search_briefly(entity)

    def choose(self, entity: Entity, context: Sequence[Entity]) -> Entity:
        """One question serves two stages: its probabilities pick a candidate, and keep the top k for later rounds."""
        pairs = [self._pair(term, candidate) for term, candidate in nearest(context, entity.excerpt, MOST_HINTS)]
        hints = self._prompts["known"].format(pairs="; ".join(pairs)) if pairs else ""
        was_refused = entity.choice is None and entity.confidence >= 0.5
        if not entity.candidates or hints == entity.hints or was_refused:
            return entity

        # Shuffled, since in retrieval's order a bias towards the first position would pass for agreement with it.
        shown = sorted(entity.candidates, key=lambda c: shuffle_key(self._seed, entity.mention.query, c.concept))
        options = [*shown, *(None for _ in self._refusals)]
        labels = [*(inline(candidate.label, LONGEST_NAME) for candidate in shown), *self._refusals]
        preamble = [self._prompts["instructions"], entity.excerpt.shown(), hints]
        question = self._prompts["question"].format(term=entity.term)
        by_model = np.array(self._multiple_choice.ask(preamble, question, labels))
        combined = self._weight * by_model + (1 - self._weight) * _retrieval_probabilities(entity.mention, options)

        order = np.argsort(-combined, kind="stable").tolist()
        choice, confidence = options[order[0]], _rounded(combined[order[0]])
        top = [options[n] for n in order if options[n]][: self._top_k]
        scores = [
            {**named(options[n]), "label": labels[n], "score": _rounded(combined[n]), "model": _rounded(by_model[n])}
            for n in order
        ]
        step = {"stage": "round", "round": entity.round, **named(choice), "confidence": confidence}
        return entity.after(
            {**step, "context": pairs, "candidates": scores},
            candidates=tuple(candidate for candidate in entity.candidates if candidate in top),
            choice=choice,
            confidence=confidence,
            decided_by="llm" if order[0] == by_model.argmax() else "retrieval",
            hints=hints,
        )

    def propose_flag(self, entity: Entity) -> Entity:
        """Ask whether the term is outdated, unless the lexicon has said so or it is the concept's own label."""
        term, choice = entity.mention.query, entity.choice
        if not choice or choice.flag != "none" or self._is_label(term, choice):
            return entity
        prompts = read_prompts("shared")["historical"]
        question = prompts["question"].format(term=inline(term, LONGEST_NAME), label=inline(choice.label, LONGEST_NAME))
        _, outdated = self._multiple_choice.ask([prompts["instructions"]], question, prompts["options"])
        outdated = self._weight * outdated + (1 - self._weight) / 2
        flag = "historical" if outdated >= SURE_OF_FLAG else "none"
        return entity.after({"stage": "flag", "flag": flag, "outdated": _rounded(outdated)}, flag=flag)

    def _pair(self, term: str, candidate: Candidate) -> str:
        label = inline(candidate.label, LONGEST_NAME)
        if self._is_label(term, candidate):
            return label
        return self._prompts["pair"].format(term=inline(term, LONGEST_NAME), label=label)

    def _is_label(self, term: str, candidate: Candidate) -> bool:
        return self.language.fold(term) == self.language.fold(candidate.label)


def _retrieval_probabilities(mention: Mention, options: Sequence[Candidate | None]) -> np.ndarray:
    """Its confidence for its first candidate, and the rest shared evenly by the other options."""
    is_first = np.array([option in mention.candidates[:1] for option in options])
    return np.where(is_first, mention.confidence, (1 - mention.confidence) / (len(options) - is_first.sum()))


def _rounded(probability: float) -> float:
    return round(float(probability), 3)
