"""A model that follows a script, behind the same seam as llama.cpp. It sees only the prompts."""

import re
from dataclasses import dataclass

from linking.llm.model import TokenUsage
from linking.prompts import read_prompts
from linking.records import DocumentText, PassageText

NONE, NO_DISEASE = read_prompts("shared")["none"], read_prompts("shared")["no_disease"]
STAGES = {
    table["instructions"].split("{")[0]: stage
    for name in ("shared", "as_published", "onenet")
    for stage, table in read_prompts(name).items()
    if isinstance(table, dict)
}
PRACTICE = tuple(practice["question"] for practice in read_prompts("default")["practice"])


@dataclass
class Asked:
    stage: str
    term: str
    excerpt: str
    hints: str
    options: dict  # label -> letter
    prompt: tuple


def parse(prompt):
    instructions, *context, question = prompt
    options = {label: letter for letter, label in re.findall(r"^([A-Z])\. ([^:\n]*)", question, re.MULTILINE)}
    stage = next((stage for start, stage in STAGES.items() if instructions.startswith(start)), None)
    if question.startswith(PRACTICE):
        stage = "practice"
    elif stage is None:
        stage = "keywords" if not options else "choose" if context else "exam"
    term = re.search(r'"([^"]*)"', question)
    return Asked(stage, term[1] if term else "", "".join(context[:1]), "".join(context[1:]), options, prompt)


class ScriptedModel:
    """Each keyword names a stage, and gives a function of what was asked.

    For `choose`, `exam` and `historical` it returns a label and a confidence; for the others, the answer's text.
    """

    name, digest = "scripted.gguf", "scripted"

    def __init__(self, bias=None, **script):
        self.usage, self.asked, self.bias = TokenUsage(), [], bias or {}
        self.script = {
            "keywords": lambda asked: asked.term,
            "rank": lambda asked: "A, B, C",
            "historical": lambda asked: ("in use today", 0.9),
            "practice": lambda asked: (None, 0),
            **script,
        }

    def questions(self, stage):
        return [asked for asked in self.asked if asked.stage == stage]

    def option_probabilities(self, prompt, letters):
        asked, (label, confidence) = self._answer(prompt)
        chosen = asked.options.get(label, asked.options.get(NONE) if label else None)
        odds = [confidence if letter == chosen else (1 - confidence) / (len(letters) - 1) for letter in letters]
        odds = [p * self.bias.get(letter, 1) for p, letter in zip(odds, letters, strict=True)]
        return [p / sum(odds) for p in odds]

    def generate(self, prompt, grammar, limit):
        asked, answer = self._answer(prompt)
        self.usage.generated += 1
        if asked.stage == "choose":
            return f"{asked.options.get(answer[0], asked.options[NONE])}, confidence {answer[1]}"
        if asked.stage in ("contextual", "prior", "resolve"):
            return f"It is plain.\nAnswer: {asked.options[answer]}"
        return answer

    def speed(self):
        return 10.0

    def _answer(self, prompt):
        asked = parse(prompt)
        self.asked.append(asked)
        self.usage.evaluated += len("".join(prompt).split())
        self.usage.seconds += 0.5
        return asked, self.script[asked.stage](asked)


def document(*texts, year=None):
    return DocumentText("article", tuple(PassageText(n, text) for n, text in enumerate(texts)), year)


def labels(passages):
    return [[(link.text, link.label) for link in passage.links] for passage in passages]


def outcome(passages):
    """What must not depend on the stored answers or on what else was wanted."""
    return [(passage.id, passage.links, passage.rounds, passage.error) for passage in passages]
