"""The experts' own scores, beside the run's on the same passages.

Of two readings, each is taken as the truth in turn. The other one and the run are both scored against it, by the same
scorer. Gold is never the truth here: it is made of the readings, and leaves out their open disputes.
"""

from collections.abc import Iterator
from itertools import permutations
from typing import Any, NamedTuple

from annotator.metrics import agreement
from annotator.metrics.campaign import HELP, ReadPassage, help_given
from annotator.metrics.comparison import Marking, where_both_read
from annotator.metrics.judging import JudgedRun, Score, add_outcomes
from linking.scoring import Outcome, Predicted


class ScoredPair(NamedTuple):
    """One reading as the truth, and how another reader and the run fared against it."""

    passage: ReadPassage
    help: str
    truth: str
    other: str
    of_expert: list[Outcome]
    of_model: list[Outcome]


def scored_pairs(judged: JudgedRun) -> Iterator[ScoredPair]:
    for passage in judged.passages:
        for truth, other in permutations(passage.readings, 2):
            shared, _ = where_both_read(truth.marking, other.marking)
            marks = frozenset([*shared.links.values(), *truth.marking.unlabelled, *other.marking.unlabelled])
            of_expert = judged.concepts.judge(marks, _as_predictions(judged, other.marking), judged.run.namespaces)
            of_model = judged.outcomes(passage, marks)
            yield ScoredPair(passage, help_given(truth, other), truth.reader, other.reader, of_expert, of_model)


def ceiling(judged: JudgedRun) -> dict[str, Any]:
    experts = {given: Score() for given in ("", *HELP)}
    model = {given: Score() for given in ("", *HELP)}
    for pair in scored_pairs(judged):
        add_outcomes([experts[""], experts[pair.help]], pair.passage, pair.of_expert)
        add_outcomes([model[""], model[pair.help]], pair.passage, pair.of_model)
    return {**_by_help(experts), "model": _by_help(model)}


def _by_help(scores: dict[str, Score]) -> dict[str, Any]:
    figures = {}
    for given, score in scores.items():
        reason = agreement.NOTHING_SHARED.get(given, "No passage has been finished by two readers.")
        figures[given] = score.figures(reason.replace("No passage", "No passage of this run"))
    return {**figures.pop(""), **figures}


def _as_predictions(judged: JudgedRun, marking: Marking) -> list[Any]:
    """A run gives a span one concept, so of several this takes the first that the run could have given."""
    predictions = []
    for mark in marking.links.values():
        if mark not in marking.unlabelled and not judged.concepts.is_of_another_type(mark):
            possible = (concept for concept in mark.concepts if judged.may_suggest(concept))
            concept = next(possible, mark.concepts[0] if mark.concepts else "")
            predictions.append(Predicted(mark.start, mark.end, concept, historical=mark.historical, text=mark.text))
    return predictions
