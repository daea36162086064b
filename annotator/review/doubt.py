"""What puts the list of names in order."""

from annotator.models import Source

# On BC5CDR's training set, a dropped candidate is a disease about twice as often as its first concept is right, which
# is what its confidence estimates. A reviewer can give it any concept.
DISEASES_PER_CONFIDENCE = 2


def expected_changes(source: str, count: int, confidence_sum: float) -> float:
    """How many of a name's unchecked occurrences a decision is expected to change, from their summed confidence."""
    if source == Source.SUGGESTED:
        return count - confidence_sum
    return min(DISEASES_PER_CONFIDENCE * confidence_sum, count)
