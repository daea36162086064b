"""What a passage's readers, its gold and a run said there, laid out side by side."""

from collections.abc import Sequence
from typing import NamedTuple

from annotator.gold.rule import Vote, apply_rule
from annotator.metrics.acceptance import Offer
from annotator.metrics.comparison import Mark
from annotator.metrics.concepts import Concepts
from annotator.metrics.wording import OUTCOMES
from linking.scoring import Outcome
from linking.spans import LinkedSpan

KINDS = {"agreed": "Alike", "span": "Other words", "concept": "Other concept", "flag": "Other flag", "missed": "Missed"}


class Said(NamedTuple):
    start: int
    end: int
    concepts: list[tuple[str, str]]  # id and label
    remarks: list[str]

    @property
    def cut(self) -> str:
        """For the templates' `slice` of the text."""
        return f"{self.start}:{self.end}"


class Line(NamedTuple):
    sides: list[list[Said]]
    verdict: str
    differs: bool


class Exhibit(NamedTuple):
    sides: list[str]
    lines: list[Line]

    @property
    def differing(self) -> list[Line]:
        return [line for line in self.lines if line.differs]

    @property
    def others(self) -> list[Line]:
        return [line for line in self.lines if not line.differs]


def of_readers(concepts: Concepts, sides: Sequence[tuple[str, Sequence[Mark]]]) -> Exhibit:
    votes = [
        Vote(side, LinkedSpan(mark.start, mark.end, concepts=mark.concepts, flag=mark.flag, unsure=mark.unsure))
        for side, (_, marks) in enumerate(sides)
        for mark in marks
    ]
    lines = []
    for case in apply_rule(votes, range(len(sides)), (), concepts.canonical):
        said: list[list[Said]] = [[] for _ in sides]
        for vote in case.group.votes:
            opinion = vote.span
            remarks = [opinion.flag] * (opinion.flag != "none") + ["unsure"] * opinion.unsure
            said[vote.reader].append(Said(opinion.start, opinion.end, _named(concepts, opinion.concepts), remarks))
        lines.append(Line(said, KINDS[case.kind] if len(sides) > 1 else "", case.kind != "agreed"))
    return Exhibit([name for name, _ in sides], lines)


def of_outcomes(concepts: Concepts, truth: str, outcomes: Sequence[Outcome], expert: str = "") -> Exhibit:
    """The outcomes are the model's, unless an `expert` is named."""
    lines = []
    for outcome in outcomes:
        sides: list[list[Said]] = [[], []]
        if gold := outcome.gold:
            remarks = ["flagged"] * gold.historical + ["unsure"] * gold.unsure
            sides[0].append(Said(gold.start, gold.end, _named(concepts, gold.concepts), remarks))
        if guess := outcome.predicted:
            remarks = [] if expert else [f"confidence {guess.confidence:.2f}"]
            sides[1].append(Said(guess.start, guess.end, _named(concepts, [guess.concept]), remarks))
        lines.append(Line(sides, OUTCOMES[outcome.kind], outcome.kind not in ("right", "ignored")))
    return Exhibit([truth, expert or "Model"], lines)


def of_answer(concepts: Concepts, offer: Offer, answer: str) -> Exhibit:
    said = Said(offer.start, offer.end, _named(concepts, [offer.concept]), [])
    return Exhibit([f"Suggested to {offer.expert}"], [Line([[said]], answer.capitalize(), answer != "accepted")])


def _named(concepts: Concepts, ids: Sequence[str]) -> list[tuple[str, str]]:
    return [(id_, concepts.label(id_)) for id_ in ids if id_]
