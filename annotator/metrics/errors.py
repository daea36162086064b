"""A run's commonest errors."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from annotator.metrics.campaign import ReadPassage
from annotator.metrics.concepts import Concepts
from annotator.metrics.judging import Judgement
from linking.scoring import Outcome

LISTED = 20
EXAMPLES = 5


class Error(NamedTuple):
    kind: str
    text: str
    suggested: str
    expected_text: str
    expected: tuple[str, ...]

    @property
    def key(self) -> str:
        """The same error has the same key in every run and report."""
        return hashlib.sha256(json.dumps(self).encode()).hexdigest()[:12]

    @classmethod
    def of(cls, outcome: Outcome) -> "Error":
        gold, guess = outcome.gold, outcome.predicted
        expected_text = _plain(gold.text) if gold else ""
        text = _plain(guess.text) if guess else expected_text
        return cls(outcome.kind, text, guess.concept if guess else "", expected_text, gold.concepts if gold else ())


def errors_in(outcomes: Sequence[Outcome]) -> list[Outcome]:
    """A span with the wrong ends is one error here, though the scorer also counts its mention as missed."""
    nearly = [outcome.gold for outcome in outcomes if outcome.kind == "wrong_span"]
    wrong = (o for o in outcomes if o.kind not in ("right", "ignored"))
    return [outcome for outcome in wrong if outcome.kind != "missed" or outcome.gold not in nearly]


def commonest(judgements: Sequence[Judgement], concepts: Concepts) -> list[dict[str, Any]]:
    places: dict[Error, list[ReadPassage]] = defaultdict(list)
    for judgement in judgements:
        for outcome in errors_in(judgement.outcomes):
            places[Error.of(outcome)].append(judgement.passage)
    return [
        {
            "key": error.key,
            "kind": error.kind,
            "text": error.text,
            "suggested": [{"id": id_, "label": concepts.label(id_)} for id_ in [error.suggested] if id_],
            "expected_text": error.expected_text,
            "expected": [{"id": id_, "label": concepts.label(id_)} for id_ in error.expected],
            "count": len(places[error]),
            "examples": list(dict.fromkeys(passage.number for passage in places[error]))[:EXAMPLES],
        }
        for error in sorted(places, key=lambda error: (-len(places[error]), error))[:LISTED]
    ]


def _plain(text: str) -> str:
    return " ".join(text.lower().split())
