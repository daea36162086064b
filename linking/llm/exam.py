"""Questions whose answers the ontology knows, which decide how much a model's opinion weighs."""

import math
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import astuple, dataclass
from itertools import chain, islice
from typing import Any

from linking import prompts
from linking.llm.answers import AnswerStore
from linking.llm.excerpts import LONGEST_NAME, inline
from linking.llm.machine import time_in_words
from linking.llm.model import Model, explain_failure
from linking.llm.multiple_choice import MultipleChoice
from ontology.checksums import checksum
from ontology.concept import Concept
from ontology.languages import Language
from ontology.release import Release

QUESTIONS = 40
FEWEST_QUESTIONS = 12
CHOICES = 6
EXAM_TOKENS = 4000
WELL_KNOWN = 600  # concepts to draw on: texts name these, and no fair exam asks for a rare syndrome's alias
SHORT_LABEL = 2  # words
WORD = re.compile(r"\w+")
Z = 1.645  # one-sided 95%
LEAST_WEIGHT = 0.1  # with 40 questions, 15 right; guessing gets there once in 800 exams


@dataclass(frozen=True, slots=True)
class ExamQuestion:
    term: str
    options: tuple[str, ...]
    answer: str


@dataclass(frozen=True, slots=True)
class ExamResult:
    questions: int
    right: int

    @property
    def weight(self) -> float:
        """The share of questions on which the model knows and doesn't guess, at the lower end of Wilson's interval."""
        n, right, chance = self.questions, self.right, 1 / CHOICES
        if n < FEWEST_QUESTIONS:
            return 0.0
        accuracy = (right + Z**2 / 2 - Z * math.sqrt(right * (n - right) / n + Z**2 / 4)) / (n + Z**2)
        weight = round((accuracy - chance) / (1 - chance), 2)
        return weight if weight >= LEAST_WEIGHT else 0.0

    def summary(self, model: str, discover: bool = False) -> str:
        overruled = "so it is overruled: retrieval decides every link (--no-exam takes the model at its word)."
        if discover:
            overruled += " The model only quotes mentions that no detector found."
        if self.questions < FEWEST_QUESTIONS:
            return f"This vocabulary is too small to set {model} an exam, {overruled}"
        score = (
            f"In its exam, {model} got {self.right} of {self.questions} questions right, "
            f"where guessing gets about {round(self.questions / CHOICES)}."
        )
        if not self.weight:
            return f"{score} That is no better than chance, within the exam's margin, {overruled}"
        return f"{score} Its opinion has a weight of {self.weight:.2f}, out of 1."

    def record(self, model: str, discover: bool = False) -> dict[str, Any]:
        return {
            "model": model,
            "questions": self.questions,
            "right": self.right,
            "chance": round(1 / CHOICES, 3),
            "weight": self.weight,
            "overruled": not self.weight,
            "summary": self.summary(model, discover),
        }


def run_exam(
    model: Model, questions: Sequence[ExamQuestion], store: AnswerStore, say: Callable[[str], None]
) -> ExamResult:
    """The result is stored, so that a model takes each exam once."""

    def take() -> tuple[int, int]:
        with explain_failure(model):
            time = time_in_words(EXAM_TOKENS / model.speed())
            say(f"{model.name} first sits an exam on this ontology, once; that takes {time}.")
            if len(questions) < FEWEST_QUESTIONS:
                return 0, 0
            multiple_choice = MultipleChoice(model)
            return len(questions), sum(_answers_rightly(multiple_choice, question) for question in questions)

    key = ("exam", model.digest, prompts.version(), [astuple(question) for question in questions])
    return ExamResult(*store.get_or_compute(key, take))


def _answers_rightly(multiple_choice: MultipleChoice, question: ExamQuestion) -> bool:
    """It is asked just as the linker asks its own."""
    default, shared = prompts.read_prompts("default"), prompts.read_prompts("shared")
    options = [*question.options, shared["none"], shared["no_disease"]]
    asked = default["question"].format(term=shared["term"].format(term=question.term))
    probabilities = multiple_choice.ask([default["instructions"]], asked, options)
    return options[probabilities.index(max(probabilities))] == question.answer


def exam_questions(release: Release, namespaces: Collection[str], language: Language) -> list[ExamQuestion]:
    """Withheld synonyms among near neighbours; where synonyms are few, names whose broader concept is to be found.

    Terms that share no word with their answer come first, since matching words is what retrieval does already.
    """
    usable = {c.id: c for c in release.values() if not c.retired and (not namespaces or c.namespace in namespaces)}
    well_known = sorted(_best_known(usable.values()), key=lambda concept: shuffle_key(concept.id))
    synonyms = [(s.name, c, c) for c in well_known for s in c.synonyms if s.scope == "EXACT"]
    broader = [(c.label, c, usable[parent]) for c in well_known for parent in c.parents if parent in usable]
    drafts = [(term, c, answer) for term, c, answer in (*synonyms, *broader) if _is_fair(term, answer, language)]
    drafts.sort(key=lambda draft: _share_a_word(draft[0], draft[2].label, language))
    questions: dict[str, ExamQuestion] = {}
    for term, concept, answer in drafts:
        if len(questions) == QUESTIONS:
            break
        if answer.id not in questions and (question := _question(release, usable, term, concept, answer, language)):
            questions[answer.id] = question
    return list(questions.values())


def shuffle_key(*key: object) -> str:
    """A sort key that puts things in an arbitrary order, the same in every process."""
    return checksum(key)


def _best_known(concepts: Collection[Concept]) -> list[Concept]:
    """Those with a short label whose words the other concepts' definitions use most."""
    uses = Counter(word for concept in concepts for word in set(WORD.findall(concept.definition.lower())))

    def obscurity(concept: Concept) -> tuple[bool, int, str]:
        words = WORD.findall(concept.label.lower())
        return len(words) > SHORT_LABEL, -min((uses[word] for word in words), default=0), shuffle_key(concept.id)

    return sorted(concepts, key=obscurity)[:WELL_KNOWN]


def _is_fair(term: str, answer: Concept, language: Language) -> bool:
    """Abbreviations and numbered types can't be told without a context."""
    has_number = any(letter.isdigit() for letter in term)
    has_word_in_capitals = any(len(word) > 1 and word.isupper() for word in term.split())
    return not has_number and not has_word_in_capitals and language.fold(term) != language.fold(answer.label)


def _share_a_word(term: str, label: str, language: Language) -> bool:
    term_stems, label_stems = ({word[:5] for word in language.fold(name).split()} for name in (term, label))
    return bool(term_stems & label_stems)


def _question(
    release: Release, usable: dict[str, Concept], term: str, concept: Concept, answer: Concept, language: Language
) -> ExamQuestion | None:
    also_right = {concept.id, *release.ancestors(concept.id), *release.descendants(answer.id)}
    names = {language.fold(term), language.fold(answer.label)}
    labels = [inline(answer.label, LONGEST_NAME)]
    for other in (usable[id_] for id_ in chain(_neighbours(release, answer.id), usable) if id_ in usable):
        label = inline(other.label, LONGEST_NAME)
        own_names = (language.fold(name) for name in (other.label, *(synonym.name for synonym in other.synonyms)))
        if other.id not in also_right and label not in labels and names.isdisjoint(own_names):
            labels.append(label)
        if len(labels) == CHOICES:
            options = sorted(labels, key=lambda label: shuffle_key(term, label))
            return ExamQuestion(inline(term, LONGEST_NAME), tuple(options), labels[0])
    return None


def _neighbours(release: Release, concept_id: str) -> Iterator[str]:
    """Siblings, then the siblings of the parent, and so on upwards."""
    for ancestor in islice(release.path_to_root(concept_id), 1, None):
        yield from sorted(release.children(ancestor.id), key=lambda id_: shuffle_key(concept_id, id_))
