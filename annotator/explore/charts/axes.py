"""A chart's axes. A position is a share of the axis's length, from 0 to 1."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, pairwise
from typing import NamedTuple

# More years than this without text are cut out of the axis, or a mistyped 1066 would squeeze the rest into a corner.
LONGEST_GAP = 150
# These leave room for the labels on either side on a phone of 360 px.
CUT_WIDTH = 0.16
DATED_WIDTH = 0.77  # where there is undated text too
UNDATED_AT = 0.935
UNDATED_WIDTH = 0.13
UNDATED_LABEL = 1.25  # times the distance that a year's label needs
MARGIN = 0.025  # at each end, for half a marker
WIDEST_COLUMN = 0.1
MOST_VALUE_STEPS = 7


class Tick(NamedTuple):
    position: float
    label: str


@dataclass(frozen=True, slots=True)
class ValueAxis:
    """From zero to `top`."""

    title: str
    top: float
    ticks: list[Tick]

    def position(self, value: float) -> float:
        return max(value, 0) / self.top


def value_axis(title: str, highest: float, *, is_whole: bool = False, unit: str = "") -> ValueAxis:
    highest = highest or 1
    least_step = max(highest / MOST_VALUE_STEPS, 1 if is_whole else 0)
    exponent = math.floor(math.log10(least_step))
    step = next(step for step in _round_numbers(exponent) if step >= least_step)
    steps = math.ceil(round(highest / step, 9))
    decimals = max(0, -math.floor(math.log10(step)))
    labels = [f"{index * step:,.{decimals if index else 0}f}{unit}" for index in range(steps + 1)]
    return ValueAxis(title, steps * step, [Tick(index / steps, label) for index, label in enumerate(labels)])


def _round_numbers(first_exponent: int) -> Iterator[float]:
    return (digit * 10**exponent for exponent in count(first_exponent) for digit in (1, 2, 5))


class Stretch(NamedTuple):
    """A part of a time axis that has no cut."""

    first: int
    last: int
    start: float  # the position of `first`


class TimeAxis:
    """Years or decades, each as wide as any other, with a place apart for undated text."""

    def __init__(self, years: Sequence[int], step: int, *, has_undated: bool) -> None:
        """`years` ascend, and `step` is 1, or 10 for decades."""
        self.step = step
        end = (DATED_WIDTH if has_undated else 1.0) if years else 0.0
        self.undated = (UNDATED_AT if years else 0.5) if has_undated else None
        self.parts = [(0.0, end)] if years else []  # of the axis's line
        self.undated_tick = []
        if self.undated is not None:
            self.parts.append((self.undated - UNDATED_WIDTH / 2, self.undated + UNDATED_WIDTH / 2))
            self.undated_tick = [Tick(self.undated, "Undated")]
        self.stretches: list[Stretch] = []
        self.cuts: list[float] = []
        spans = _spans(years)
        columns = sum((last - first) // step + 1 for first, last in spans)
        cut_width = min(CUT_WIDTH, end / 2 / max(len(spans) - 1, 1))
        self._column = (end - 2 * MARGIN - cut_width * (len(spans) - 1)) / columns if years else 1.0
        left = MARGIN
        for first, last in spans:
            if self.stretches:
                self.cuts.append(left - cut_width / 2)
            self.stretches.append(Stretch(first, last, left + self._column / 2))
            left += ((last - first) // step + 1) * self._column + cut_width

    @property
    def column_width(self) -> float:
        """Within which all that belongs to one year or decade is drawn."""
        return min(self._column, WIDEST_COLUMN)

    def position(self, year: int) -> float:
        stretch = next(each for each in self.stretches if year <= each.last)
        return stretch.start + (year - stretch.first) / self.step * self._column

    def ticks(self, least_distance: float) -> list[Tick]:
        """At round years, and one for each stretch that has none, as far as their labels have room."""
        if self.step > 1:
            least_distance *= len("1880s") / len("1880")
        steps = (int(each) * self.step for each in _round_numbers(0))
        step = next(each for each in steps if each / self.step * self._column >= least_distance)
        furthest = self.undated - least_distance * UNDATED_LABEL if self.undated else 1
        ticks: list[Tick] = []
        for first, last, _ in self.stretches:
            for year in range(math.ceil(first / step) * step, last + 1, step) or [first]:
                position = self.position(year)
                if not ticks or ticks[-1].position + least_distance - 1e-9 <= position <= furthest:
                    ticks.append(Tick(position, f"{year}s" if self.step > 1 else str(year)))
        return ticks

    def columns(self) -> list[float]:
        """The position of each year or decade, with or without text."""
        return [self.position(year) for first, last, _ in self.stretches for year in range(first, last + 1, self.step)]


def _spans(years: Sequence[int]) -> list[tuple[int, int]]:
    if not years:
        return []
    gaps = [(before, after) for before, after in pairwise(years) if after - before > LONGEST_GAP]
    firsts = [years[0], *(after for _, after in gaps)]
    lasts = [*(before for before, _ in gaps), years[-1]]
    return list(zip(firsts, lasts, strict=True))
