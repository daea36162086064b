"""What puts the list of names in order."""

from annotator.models import Source


def expected_changes(source: str, count: int, confidence_sum: float) -> float:
    """How many of a name's unchecked occurrences a decision is expected to change, from their summed confidence."""
    return count - confidence_sum if source == Source.SUGGESTED else confidence_sum
