"""OneNet's five questions."""

from collections.abc import Sequence
from dataclasses import dataclass

from linking.llm.entity import Entity
from linking.llm.excerpts import LONGEST_NAME, inline, lettered, letters, prompt, quoted
from linking.llm.model import Model
from linking.prompts import wording
from linking.records import Candidate
from ontology.release import Release

LONGEST_DEFINITION = 800
SENTENCE_LENGTH = 120
SENTENCE = f"[A-Z] [ -~]{{8,{SENTENCE_LENGTH}}}"
LIMIT = SENTENCE_LENGTH + 20  # tokens: enough at one a character


@dataclass(frozen=True, slots=True)
class Option:
    candidate: Candidate
    text: str


class OneNetJudge:
    def __init__(self, model: Model, release: Release) -> None:
        self._model = model
        self._release = release
        self._words = wording("onenet")

    def summarise(self, candidate: Candidate) -> Option:
        label = inline(candidate.label, LONGEST_NAME)
        definition = inline(self._release[candidate.concept].definition, LONGEST_DEFINITION)
        if not definition:
            return Option(candidate, label)
        words = self._words["summarise"]
        asked = prompt(words["instructions"], words["question"].format(label=label, definition=definition))
        summary = inline(self._model.write(asked, f"root ::= {SENTENCE}", LIMIT))
        return Option(candidate, self._words["option"].format(label=label, summary=summary))

    def is_relevant(self, entity: Entity, option: Option) -> bool:
        words = self._words["filter"]
        question = words["question"].format(option=option.text, term=entity.term)
        asked = prompt(words["instructions"], entity.excerpt.shown(), question)
        return self._model.write(asked, 'root ::= [Yy] "es" | [Nn] "o"', 1).lower().startswith("y")

    def link_in_context(self, entity: Entity, options: Sequence[Option]) -> Option:
        return self._pick("contextual", entity.excerpt.shown(), entity.term, options)

    def link_from_prior_knowledge(self, entity: Entity, options: Sequence[Option]) -> Option:
        return self._pick("prior", "", quoted(entity.mention), options)

    def resolve(self, entity: Entity, contextual: Option, prior: Option) -> Option:
        return self._pick("resolve", entity.excerpt.shown(), entity.term, [contextual, prior])

    def _pick(self, stage: str, excerpt: str, term: str, options: Sequence[Option]) -> Option:
        if len(options) == 1:
            return options[0]
        words = self._words[stage]
        question = lettered(words["question"].format(term=term), [option.text for option in options])
        grammar = f'root ::= {SENTENCE} "\\n{self._words["answer"]}" [{letters(options)}]'
        answer = self._model.write(prompt(words["instructions"], excerpt, question), grammar, LIMIT)
        return options[letters(options).index(answer[-1])]
