"""The chance that a suggestion is right, span and concept, from the evidence for it."""

import math
from collections.abc import Mapping

from linking.detection.wordlists import DATA
from ontology.rules import read_rules

WEIGHTS = {row[0]: float(row[1]) for row in read_rules(str(DATA / "weights.tsv"))}


def confidence(evidence: Mapping[str, float]) -> float:
    """A logistic model: each piece of evidence adds its weight to the log odds."""
    odds = WEIGHTS["start"] + sum(WEIGHTS[name] * amount for name, amount in sorted(evidence.items()))
    return round(1 / (1 + math.exp(-odds)), 3)
