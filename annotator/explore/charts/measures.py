"""How a chart words each measure, and when a value rests on too little."""

import math
from typing import NamedTuple

from annotator.counting.records import Measure

# Below these, one hit more moves a rate by over 5 in 10,000 words, or a share by over 5 points.
FEW_WORDS = 2000
FEW_FOR_A_SHARE = 20


class Wording(NamedTuple):
    title: str
    unit: str  # straight after a number
    after_value: str
    denominator: str  # in the singular


WORDINGS = {
    Measure.PER_10K: Wording("Hits per 10,000 words", "", " per 10,000 words", "word"),
    Measure.HITS: Wording("Hits", "", " hits", "word"),
    Measure.SHARE_OF_MENTIONS: Wording("Share of all linked mentions", "%", "", "linked mention"),
    Measure.SHARE_OF_PASSAGES: Wording("Share of passages with a hit", "%", "", "passage"),
    Measure.SHARE_OF_SERIES: Wording("Share of the hits of all series", "%", "", "hit"),
}
# A sample corrects hits alone, and not the passages that hold them or the other hits of which they are a share.
CORRECTABLE = (Measure.PER_10K, Measure.HITS)


def measure_title(measure: Measure, by_name: bool) -> str:
    is_of_names = by_name and measure == Measure.SHARE_OF_SERIES
    return "Share of the hits under all names" if is_of_names else WORDINGS[measure].title


def number(value: float) -> str:
    """A count as it is. Any other to one decimal, or to two digits if it is under 1, so that only zero reads 0."""
    if isinstance(value, int) or not value:
        return f"{int(value):,}"
    decimals = 1 if abs(value) >= 1 else 1 - math.floor(math.log10(abs(value)))
    return f"{value:,.{decimals}f}"
