"""Drawing a seeded sample of passages, evenly from each year."""

import hashlib
import heapq
from collections import defaultdict
from collections.abc import Iterable, Mapping

Year = int | None  # undated documents count as one more year
SampleRow = tuple[int, str, int, Year]  # a passage's id, document name, line and year


def draw_sample(rows: Iterable[SampleRow], sizes: Mapping[Year, int], wanted: int, seed: int) -> dict[int, int]:
    """The chosen passages, each with its document's rank. In that order, the years come round one after another.

    `sizes` counts the rows of each year. A passage's chance depends on the seed, the document's name and the line
    alone, so the same texts give the same sample on any site, and a larger sample holds the smaller.
    """
    quotas = yearly_quotas(sizes, wanted, seed)
    chosen: dict[Year, list[tuple[int, int, str]]] = defaultdict(list)
    for pk, document, line, year in rows:
        heap = chosen[year]
        heapq.heappush(heap, (_random_key(seed, document, line), pk, document))
        if len(heap) > quotas.get(year, 0):
            heapq.heappop(heap)
    sort_keys: dict[str, tuple[int, int]] = {}
    for year, heap in chosen.items():
        documents = dict.fromkeys(document for _, _, document in sorted(heap, reverse=True))
        sort_keys |= {document: (index, _random_key(seed, year)) for index, document in enumerate(documents)}
    ranks = {document: rank for rank, document in enumerate(sorted(sort_keys, key=sort_keys.__getitem__))}
    return {pk: ranks[document] for heap in chosen.values() for _, pk, document in heap}


def yearly_quotas(sizes: Mapping[Year, int], wanted: int, seed: int) -> dict[Year, int]:
    """The same number from each year, as far as it has them. The seed decides which years give one more."""
    quotas = dict.fromkeys(sizes, 0)
    years = sorted(sizes, key=lambda year: _random_key(seed, year))
    while wanted and (years := [year for year in years if quotas[year] < sizes[year]]):
        each = max(wanted // len(years), 1)
        for year in years:
            taken = min(each, sizes[year] - quotas[year], wanted)
            quotas[year] += taken
            wanted -= taken
    return quotas


def _random_key(*parts: object) -> int:
    return int.from_bytes(hashlib.sha256("\n".join(map(str, parts)).encode()).digest()[:8])
