"""OneNet's five questions."""

from collections.abc import Sequence
from dataclasses import dataclass

from linking.llm.entity import Entity
from linking.llm.excerpts import LONGEST_NAME, inline, lettered, letters, prompt, quoted
from linking.llm.model import Model
from linking.prompts import read_prompts
from linking.spans import Candidate
from ontology.release import Release

LONGEST_DEFINITION = 800
SENTENCE_LENGTH = 120
SENTENCE = f"[A-Z] [ -~]{{8,{SENTENCE_LENGTH}}}"
MOST_TOKENS = SENTENCE_LENGTH + 20  # tokens: enough at one a character


@dataclass(frozen=True, slots=True)
class SummarisedOption:
    candidate: Candidate
    text: str


class OneNetJudge:
    def __init__(self, model: Model, release: Release) -> None:
        self._model = model
        self._release = release
        self._prompts = read_prompts("onenet")

    def summarise(self, candidate: Candidate) -> SummarisedOption:
        label = inline(candidate.label, LONGEST_NAME)
        definition = inline(self._release[candidate.concept].definition, LONGEST_DEFINITION)
        if not definition:
            return SummarisedOption(candidate, label)
        prompts = self._prompts["summarise"]
        asked = prompt(prompts["instructions"], prompts["question"].format(label=label, definition=definition))
        summary = inline(self._model.generate(asked, f"root ::= {SENTENCE}", MOST_TOKENS))
        return SummarisedOption(candidate, self._prompts["option"].format(label=label, summary=summary))

    def is_relevant(self, entity: Entity, option: SummarisedOption) -> bool:
        prompts = self._prompts["filter"]
        question = prompts["question"].format(option=option.text, term=entity.term)
        asked = prompt(prompts["instructions"], entity.excerpt.shown(), question)
        return self._model.generate(asked, 'root ::= [Yy] "es" | [Nn] "o"', 1).lower().startswith("y")

    def link_in_context(self, entity: Entity, options: Sequence[SummarisedOption]) -> SummarisedOption:
        return self._pick("contextual", entity.excerpt.shown(), entity.term, options)

    def link_from_prior_knowledge(self, entity: Entity, options: Sequence[SummarisedOption]) -> SummarisedOption:
        return self._pick("prior", "", quoted(entity.mention), options)

    def resolve(self, entity: Entity, contextual: SummarisedOption, prior: SummarisedOption) -> SummarisedOption:
        return self._pick("resolve", entity.excerpt.shown(), entity.term, [contextual, prior])

    def _pick(self, stage: str, excerpt: str, term: str, options: Sequence[SummarisedOption]) -> SummarisedOption:
        if len(options) == 1:
            return options[0]
        prompts = self._prompts[stage]
        question = lettered(prompts["question"].format(term=term), [option.text for option in options])
        grammar = f'root ::= {SENTENCE} "\\n{self._prompts["answer"]}" [{letters(options)}]'
        answer = self._model.generate(prompt(prompts["instructions"], excerpt, question), grammar, MOST_TOKENS)
        return options[letters(options).index(answer[-1])]
