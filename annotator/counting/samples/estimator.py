"""The survey difference estimator for a stratified sample, with a 95% interval. It knows no Django.

The count is the predicted hits plus the weighted errors of the passages that were read. Errors are rare and weigh much,
so a normal interval is too short, and has no width where none was seen. Missed and invented hits therefore each get
the gamma interval for a weighted sum of counts (Fay and Feuer's), which allows for errors that were not seen. The
two are joined by adding their squared half-widths (MOVER). With many errors this comes to the normal interval.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

from scipy.special import gammaincinv

TAIL = 0.025
# Fay and Feuer add a whole error. This much gives the rule of three where none was seen, which is a 95% bound.
UNSEEN_ERRORS = 0.7


class StratumPart(NamedTuple):
    """A stratum, and what it has of the text that is counted, which may be one year of it."""

    size: int  # passages of the whole stratum
    read: int  # of those
    errors: Sequence[int]  # gold less predicted hits, for each passage of this part that was read
    unread: int  # passages of this part
    unread_hits: int  # as predicted

    @property
    def weight(self) -> float:
        """How many unread passages each one that was read stands for."""
        return self.size / self.read - 1


class Interval(NamedTuple):
    value: float
    low: float
    high: float


def estimate_unread(parts: Sequence[StratumPart], hits_an_error: float = 1) -> Interval:
    """The true hits of the passages that were not read. A stratum that has any needs two that were.

    `hits_an_error` is by how much a passage is taken to be wrong where no error was seen.
    """
    parts = [part for part in parts if part.unread]
    heaviest = [min(part.weight, part.unread) * hits_an_error for part in parts]
    # No more can be invented than was predicted.
    inventable = [min(weight, part.unread_hits) for weight, part in zip(heaviest, parts, strict=True)]
    missed = _weighted_errors(parts, 1, max(heaviest, default=0))
    invented = _weighted_errors(parts, -1, max(inventable, default=0))
    value = sum(part.unread_hits for part in parts) + missed.value - invented.value
    below = math.hypot(missed.value - missed.low, invented.high - invented.value)
    above = math.hypot(missed.high - missed.value, invented.value - invented.low)
    # A value below zero says that the errors were overrated, so the room above it is kept.
    return Interval(max(value, 0), max(value - below, 0), max(value, 0) + above)


def _weighted_errors(parts: Sequence[StratumPart], sign: int, unseen: float) -> Interval:
    """Of those with this sign. The two signs' variances add up to the stratified variance of the errors."""
    total = variance = 0.0
    for part in parts:
        sizes = [sign * error for error in part.errors if sign * error > 0]
        mean = sign * sum(part.errors) / part.read
        spread = sum(size * (size - mean) for size in sizes) / (part.read - 1)
        total += part.weight * sum(sizes)
        variance += part.size * part.weight * spread  # N²(1 - n/N) s²/n, with the finite population correction
    low = _gamma_quantile(total, variance, TAIL)
    high = _gamma_quantile(total + UNSEEN_ERRORS * unseen, variance + UNSEEN_ERRORS * unseen**2, 1 - TAIL)
    return Interval(total, min(low, total), max(high, total))


def _gamma_quantile(mean: float, variance: float, share: float) -> float:
    if mean <= 0 or variance <= 0:
        return mean
    return float(gammaincinv(mean**2 / variance, share)) * variance / mean
