"""The passages from which a sample is drawn, their strata, and the random order. It knows no Django."""

from __future__ import annotations

import base64
import random
import zlib
from collections.abc import Collection, Mapping, Sequence
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray


class Stratum(IntEnum):
    """The values are a frame's codes. Each hit after the first adds one to that of `HITS`."""

    OTHER = 1
    LIKELY = 2  # it has no hit, but a sign that one was missed
    HITS = 3


# How many of each block a stratum gives while it has any left. Tuned on BC5CDR's training set.
# Most go to the largest, since what might be missed there decides an interval's width.
SHARES = {Stratum.HITS: 5, Stratum.LIKELY: 3, Stratum.OTHER: 12}
# Each block is shuffled, so that a passage's place in the queue does not tell its stratum.
BLOCK = sum(SHARES.values())
BY_CODE = {stratum.value: stratum for stratum in Stratum}
CODE = np.dtype("<u4")


class Frame:
    """A code for each passage's number, which is 0 for one that is not in the frame."""

    def __init__(self, codes: NDArray[np.uint32]) -> None:
        self.codes = codes

    @classmethod
    def of(cls, numbers: Collection[int], likely: Collection[int], hits: Mapping[int, int]) -> Frame:
        """`likely` and `hits` are among `numbers`."""
        codes = np.zeros(max(numbers, default=0) + 1, CODE)
        codes[list(numbers)] = Stratum.OTHER
        codes[list(likely)] = Stratum.LIKELY
        codes[list(hits)] = [Stratum.HITS + count - 1 for count in hits.values()]
        return cls(codes)

    @classmethod
    def unpacked(cls, packed: str, last: int | None = None) -> Frame:
        """Raises `ValueError` if it is damaged, or has a number beyond `last`."""
        stream, most = zlib.decompressobj(), 0 if last is None else (last + 1) * CODE.itemsize
        try:
            data = stream.decompress(base64.b64decode(packed), most)
        except zlib.error as error:
            raise ValueError("The frame is damaged.") from error
        if not stream.eof:
            raise ValueError("The frame is cut short, or too long.")
        return cls(np.frombuffer(data, CODE))

    def packed(self) -> str:
        return base64.b64encode(zlib.compress(self.codes.tobytes())).decode()

    def __contains__(self, number: int) -> bool:
        return number < len(self.codes) and bool(self.codes[number])

    def __len__(self) -> int:
        return int(np.count_nonzero(self.codes))

    def stratum(self, number: int) -> Stratum:
        """Of a passage that is in the frame."""
        return BY_CODE.get(self.codes.item(number), Stratum.HITS)

    def hits(self, number: int) -> int:
        return max(self.codes.item(number) - Stratum.HITS + 1, 0)

    def numbers(self, stratum: Stratum | None = None) -> list[int]:
        """In rising order; with no stratum, all."""
        wanted = self.codes if stratum is None else np.minimum(self.codes, Stratum.HITS) == stratum
        return np.flatnonzero(wanted).tolist()

    def numbers_outside(self, last: int) -> list[int]:
        """All up to `last` that are not in the frame."""
        return [*np.flatnonzero(self.codes == 0).tolist(), *range(len(self.codes), last + 1)]

    def hits_of(self, numbers: NDArray[np.int64]) -> NDArray[np.int64]:
        return np.maximum(self.codes[numbers].astype(np.int64) - Stratum.HITS + 1, 0)

    def sizes(self) -> dict[Stratum, int]:
        counts = np.bincount(np.minimum(self.codes, Stratum.HITS), minlength=Stratum.HITS + 1)
        return {stratum: int(counts[stratum]) for stratum in SHARES}

    def sizes_by_name(self) -> dict[str, int]:
        return {stratum.name.lower(): size for stratum, size in self.sizes().items()}

    def hits_a_passage(self) -> float:
        """The mean of those that have any, and 1 if none has."""
        codes = self.codes[self.codes >= Stratum.HITS]
        return float(codes.mean()) - Stratum.HITS + 1 if len(codes) else 1

    def renumbered(self, new_numbers: Mapping[int, int]) -> Frame:
        """Without the passages that have no new number."""
        kept = {old: new for old, new in new_numbers.items() if old < len(self.codes)}
        codes = np.zeros(max(kept.values(), default=0) + 1, CODE)
        codes[list(kept.values())] = self.codes[list(kept)]
        return Frame(codes)

    def without(self, numbers: Collection[int]) -> Frame:
        codes = self.codes.copy()
        codes[[number for number in numbers if number < len(codes)]] = 0
        return Frame(codes)


def random_order(frame: Frame, seed: int, size: int, begun: Sequence[int] = ()) -> list[int]:
    """At least `size` passages' numbers, in whole blocks, or all that there are. It goes on from `begun`.

    Up to any place in it, each stratum's passages are a simple random sample of that stratum. A larger size with the
    same seed begins with the same passages.
    """
    order, remaining = list(begun), frame.without(begun)
    left = {stratum: remaining.numbers(stratum) for stratum in SHARES}
    while len(order) < size and any(left.values()):
        # Of a generator's methods, only `random` is promised to give the same in every version of Python.
        chance = random.Random(f"{seed} {len(order)}").random
        block = []
        for stratum, quota in _quotas({stratum: len(numbers) for stratum, numbers in left.items()}).items():
            block += [left[stratum].pop(int(chance() * len(left[stratum]))) for _ in range(quota)]
        order += sorted(block, key=lambda _: chance())
    return order


def _quotas(left: Mapping[Stratum, int]) -> dict[Stratum, int]:
    """For one block. The share of a stratum that has run out goes to the others."""
    quotas = dict.fromkeys(SHARES, 0)
    for _ in range(min(BLOCK, sum(left.values()))):
        able = [stratum for stratum in SHARES if quotas[stratum] < left[stratum]]
        quotas[min(able, key=lambda stratum: (quotas[stratum] + 0.5) / SHARES[stratum])] += 1
    return quotas
