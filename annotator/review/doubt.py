"""What puts the list of names in order."""

from django.db.models import BigIntegerField, Case, Expression, F, When
from django.db.models.functions import Cast, Least

from annotator.models import Source
from annotator.models.name_index import MILLION

# On BC5CDR's training set, a dropped candidate is a disease about twice as often as its first concept is right, which
# is what its confidence estimates. A reviewer can give it any concept.
DISEASES_PER_CONFIDENCE = 2


def expected_changes(source: str, count: int, confidence_sum: int) -> int:
    """How many of a name's unchecked occurrences a decision is expected to change. It and the sum are in millionths."""
    if source == Source.SUGGESTED:
        return count * MILLION - confidence_sum
    return min(DISEASES_PER_CONFIDENCE * confidence_sum, count * MILLION)


def expected_changes_in(count: str, confidence_sum: str) -> Expression:
    """The same, for the database to work out from these columns."""
    occurrences = Cast(count, BigIntegerField()) * MILLION
    return Case(
        When(source=Source.SUGGESTED, then=occurrences - F(confidence_sum)),
        default=Least(DISEASES_PER_CONFIDENCE * F(confidence_sum), occurrences),
        output_field=BigIntegerField(),
    )
