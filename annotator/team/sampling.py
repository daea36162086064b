"""A seeded sample of passages, spread evenly over the years."""

import hashlib
import heapq
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

Year = int | None  # undated documents count as one more year


class Entry(NamedTuple):
    pk: int
    document: str
    line: int
    year: Year


def draw(entries: Iterable[Entry], sizes: Mapping[Year, int], wanted: int, seed: int) -> dict[int, int]:
    """The chosen passages, each with its document's turn. Read by turns, the years come round one after another.

    `sizes` counts the entries of each year. A lot depends on the seed, the document's name and the line alone, so the
    same texts give the same sample on any site, and a larger sample holds the smaller.
    """
    quotas = share_out(sizes, wanted, seed)
    best: dict[Year, list[tuple[int, int, str]]] = defaultdict(list)
    for entry in entries:
        heapq.heappush(best[entry.year], (_lot(seed, entry.document, entry.line), entry.pk, entry.document))
        if len(best[entry.year]) > quotas.get(entry.year, 0):
            heapq.heappop(best[entry.year])
    places: dict[str, tuple[int, int]] = {}
    for year, chosen in best.items():
        names = dict.fromkeys(name for _, _, name in sorted(chosen, reverse=True))
        places |= {name: (turn, _lot(seed, year)) for turn, name in enumerate(names)}
    turns = {name: turn for turn, name in enumerate(sorted(places, key=places.__getitem__))}
    return {pk: turns[name] for chosen in best.values() for _, pk, name in chosen}


def share_out(sizes: Mapping[Year, int], wanted: int, seed: int) -> dict[Year, int]:
    """The same number from each year, as far as it has them. Lots decide which years give one more."""
    quotas = dict.fromkeys(sizes, 0)
    years = sorted(sizes, key=lambda year: _lot(seed, year))
    while wanted and (years := [year for year in years if quotas[year] < sizes[year]]):
        each = max(wanted // len(years), 1)
        for year in years:
            taken = min(each, sizes[year] - quotas[year], wanted)
            quotas[year] += taken
            wanted -= taken
    return quotas


def _lot(*parts: object) -> int:
    return int.from_bytes(hashlib.sha256("\n".join(map(str, parts)).encode()).digest()[:8])
