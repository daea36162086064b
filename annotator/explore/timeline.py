"""Where the bars of a chart by year stand. Lengths are percentages, so a chart stretches and its text does not."""

from collections.abc import Mapping
from dataclasses import dataclass

FEWEST_YEARS = 11  # so that a single year is a bar and not a block
MOST_TICKS = 7
LOWEST_BAR = 8  # so that a single use shows beside a thousand
BAR_SHARE = 0.8


@dataclass(frozen=True, slots=True)
class Bar:
    year: int
    count: int
    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True, slots=True)
class Timeline:
    years: range

    @classmethod
    def spanning(cls, first: int, last: int) -> "Timeline":
        margin = max(FEWEST_YEARS - (last - first + 1), 0) // 2
        return cls(range(first - margin, last + margin + 1))

    @property
    def ticks(self) -> list[tuple[int, float]]:
        """Round years, each with the place of its middle."""
        every = next(n for n in (2, 5, 10, 20, 50, 100, 500, 2000) if len(self.years) <= n * MOST_TICKS)
        return [(year, self._at(year + 0.5)) for year in self.years if year % every == 0]

    def bars(self, counts: Mapping[int | None, int], peak: int) -> list[Bar]:
        bars, width = [], round(100 * BAR_SHARE / len(self.years), 2)
        for year, count in counts.items():
            if year is not None:
                height = round(max(100 * count / peak, LOWEST_BAR), 1)
                bars.append(
                    Bar(year, count, self._at(year + (1 - BAR_SHARE) / 2), round(100 - height, 1), width, height)
                )
        return bars

    def _at(self, year: float) -> float:
        return round(100 * (year - self.years.start) / len(self.years), 2)
