"""Train, validation and test, by whole documents."""

import hashlib
import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate

from ontology.errors import InputError

NAMES = {1: ("train",), 2: ("train", "test"), 3: ("train", "validation", "test")}


def read_shares(text: str) -> tuple[float, ...]:
    """`80/10/10` or `0.9,0.1`, as shares that add up to one."""
    parts = re.split(r"[/,:\s]+", text.replace("%", "").strip())
    if len(parts) not in (2, 3) or not all(re.fullmatch(r"\d{0,6}\.?\d{1,6}", p) and float(p) for p in parts):
        raise InputError(f"The splits “{text[:40]}” should read like 80/10/10 (train, validation, test) or 90/10.")
    return tuple(float(part) / sum(map(float, parts)) for part in parts)


class Splits:
    """A document's name decides its split, so it stays there as the corpus grows.

    Only where chance would leave a split without any of `documents` is a boundary moved.
    """

    def __init__(self, shares: Sequence[float] = (1,), documents: Iterable[str] = ()) -> None:
        self.names = NAMES[len(shares)]
        self._cuts = list(accumulate(shares))[:-1]
        draws = sorted(set(map(_draw, documents)))
        taken = 0
        for index, cut in enumerate(self._cuts if len(draws) >= len(shares) else ()):
            by_chance = bisect_left(draws, cut)
            taken = min(max(by_chance, taken + 1), len(draws) - (len(self._cuts) - index))
            if taken != by_chance:
                self._cuts[index] = draws[taken]

    def of(self, document: str) -> str:
        return self.names[bisect_right(self._cuts, _draw(document))]


def _draw(name: str) -> float:
    return int.from_bytes(hashlib.sha256(f"split\n{name}".encode()).digest()[:6]) / 2**48
