"""CbEL's questions as published: the model writes every answer, and states its confidence."""

from collections.abc import Sequence

from linking.candidates import CandidateFinder
from linking.llm.entity import Entity, named, nearest
from linking.llm.excerpts import LONGEST_NAME, inline, lettered, letters, prompt
from linking.llm.keywords import KeywordSearch
from linking.llm.model import Model
from linking.prompts import read_prompts
from linking.spans import Candidate

LONGEST_DEFINITION = 140
MOST_HINTS = 6
CONFIDENCE = '("0." [0-9] [0-9]? | "1.0")'
MOST_TOKENS = 24  # tokens: enough for either answer at one a character


class PublishedJudge:
    def __init__(self, model: Model, finder: CandidateFinder, top_k: int) -> None:
        self._model = model
        self._keywords = KeywordSearch(model, finder)
        self._release = finder.search.release
        self._top_k = top_k
        self._prompts = read_prompts("as_published")

    def shortlist(self, entity: Entity) -> Entity:
        entity = self._keywords.search_widely(entity)
        if len(entity.candidates) <= self._top_k:
            return entity
        prompts, names = self._prompts["rank"], letters(entity.candidates)
        question = lettered(prompts["question"].format(term=entity.term), [*map(self._described, entity.candidates)])
        answer = self._model.generate(
            prompt(prompts["instructions"].format(k=self._top_k), entity.excerpt.shown(), question),
            f'root ::= [{names}] (", " [{names}]){{0,{self._top_k - 1}}}',
            MOST_TOKENS,
        )
        kept = tuple(entity.candidates[names.index(letter)] for letter in dict.fromkeys(answer.split(", ")))
        return entity.after({"stage": "top k", "candidates": [*map(named, kept)]}, candidates=kept)

    def choose(self, entity: Entity, context: Sequence[Entity]) -> Entity:
        prompts = self._prompts["choose"]
        pairs = [
            prompts["pair"].format(term=inline(term, LONGEST_NAME), description=self._described(candidate))
            for term, candidate in nearest(context, entity.excerpt, MOST_HINTS)
        ]
        hints = prompts["known"].format(pairs="\n".join(pairs)) if pairs else ""
        if not entity.candidates or hints == entity.hints:
            return entity
        options = [*map(self._described, entity.candidates), read_prompts("shared")["none"]]
        question = lettered(prompts["question"].format(term=entity.term), options)
        answer = self._model.generate(
            prompt(prompts["instructions"], entity.excerpt.shown(), hints, question),
            f'root ::= [{letters(options)}] ", confidence " {CONFIDENCE}',
            MOST_TOKENS,
        )
        choice = (*entity.candidates, None)[letters(options).index(answer[0])]
        confidence = float(answer.split()[-1])
        step = {"stage": "round", "round": entity.round, **named(choice), "confidence": confidence, "context": pairs}
        return entity.after(step, choice=choice, confidence=confidence, hints=hints)

    def _described(self, candidate: Candidate) -> str:
        label = inline(candidate.label, LONGEST_NAME)
        definition = inline(self._release[candidate.concept].definition, LONGEST_DEFINITION)
        return self._prompts["option"].format(label=label, definition=definition) if definition else label
