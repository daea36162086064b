"""Ranking a span's alternatives by their evidence."""

from collections.abc import Iterable
from dataclasses import replace

from linking.evidence import confidence
from linking.mention import Mention

# F1 is highest when what is kept is right at least half as often as the F1 itself.
RETRIEVAL_THRESHOLD = 0.38


def rank(alternatives: Iterable[Mention]) -> Mention:
    """The first that is likely enough, or else the likeliest: where a long span is doubtful, the name in it may do."""
    ranked = []
    for mention in alternatives:
        ranked.append(replace(mention, confidence=confidence(mention.evidence) if mention.candidates else 0.0))
        if ranked[-1].confidence >= RETRIEVAL_THRESHOLD:
            break
    return max(ranked, key=lambda mention: mention.confidence)
