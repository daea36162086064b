"""What a sample knows of one stretch of text, such as a year, and the corrected count that follows."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field

from annotator.counting.records import Estimate
from annotator.counting.samples.estimator import StratumPart, estimate_unread
from annotator.counting.samples.frame import Frame, Stratum

FEWEST_IN_GROUP = 10  # passages read: a figure from fewer would be the linker's own under another name
# Of the passages: so much may be outside the frame and unread, so that one late addition spoils no sample.
MOST_OUTSIDE = 0.02


@dataclass(frozen=True, slots=True)
class Weights:
    """What holds for the whole sample."""

    sizes: Mapping[Stratum, int]
    read: Mapping[Stratum, int]
    hits_an_error: float

    @classmethod
    def of(cls, frame: Frame, prefix: list[int]) -> "Weights":
        return cls(frame.sizes(), Counter(map(frame.stratum, prefix)), frame.hits_a_passage())

    @property
    def reach_every_stratum(self) -> bool:
        return all(self.read[stratum] >= min(size, 2) for stratum, size in self.sizes.items())


@dataclass(slots=True)
class Tally:
    """Of its `passages`, any that is not added is taken to be an unread one of `Stratum.OTHER`."""

    passages: int
    gold_hits: int = 0
    read: int = 0
    errors: dict[Stratum, list[int]] = field(default_factory=lambda: defaultdict(list))
    unread: Counter[Stratum] = field(default_factory=Counter)
    unread_hits: int = 0
    outside: int = 0  # passages that are neither in the frame nor gold
    outside_hits: int = 0
    added: int = 0

    def add_read(self, stratum: Stratum, predicted: int, gold: int) -> None:
        self.errors[stratum].append(gold - predicted)
        self.read += 1
        self.add_gold(gold)

    def add_unread(self, stratum: Stratum, predicted: int, passages: int = 1) -> None:
        self.unread[stratum] += passages
        self.unread_hits += predicted
        self.added += passages

    def add_gold(self, gold: int) -> None:
        """Alone, for a passage outside the frame: it stands for itself, and for no other."""
        self.gold_hits += gold
        self.added += 1

    def add_outside(self, hits: int) -> None:
        self.outside += 1
        self.outside_hits += hits
        self.added += 1

    @property
    def is_covered(self) -> bool:
        return self.outside <= MOST_OUTSIDE * self.passages

    def estimate(self, weights: Weights) -> Estimate | None:
        """None if the sample does not cover this text, or too little of it was read."""
        unread = self.unread + Counter({Stratum.OTHER: self.passages - self.added})
        if not self.read or not self.is_covered or (unread and self.read < FEWEST_IN_GROUP):
            return None
        parts = [
            StratumPart(
                size,
                weights.read[stratum],
                self.errors[stratum],
                unread[stratum],
                self.unread_hits if stratum == Stratum.HITS else 0,
            )
            for stratum, size in weights.sizes.items()
            if size
        ]
        value, low, high = (self.gold_hits + each for each in estimate_unread(parts, weights.hits_an_error))
        # Nothing is known of the errors outside: those hits may all be false, or there may be as many again.
        allowance = max(self.outside_hits, high * self.outside / self.passages)
        high += self.outside_hits + allowance
        return Estimate(value + self.outside_hits, math.floor(low), math.ceil(high))  # the truth is a whole number
