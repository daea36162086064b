"""Whether any of many spans covers another, without a look at each."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate


class Intervals:
    """Each is a start and an exclusive end. They may overlap."""

    def __init__(self, spans: Iterable[tuple[int, int]]) -> None:
        ordered = sorted(spans)
        self._starts = [start for start, _ in ordered]
        self._furthest_ends = list(accumulate((end for _, end in ordered), max))

    def cover(self, start: int, end: int) -> bool:
        begun = bisect_right(self._starts, start)
        return begun > 0 and self._furthest_ends[begun - 1] >= end

    def cover_more_than(self, start: int, end: int) -> bool:
        return self.cover(start - 1, end) or self.cover(start, end + 1)
