"""How near in meaning a query is to each concept's names, and to what is said about it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ontology.embeddings import Embeddings, Row


class Nearness(NamedTuple):
    """For each concept, the best cosine."""

    names: np.ndarray
    prose: np.ndarray


class Meanings:
    """The release's vectors and those of `others`: period names and plain descriptions."""

    def __init__(self, embeddings: Embeddings, others: Sequence[Row], numbers: Mapping[str, int]) -> None:
        self._embeddings = embeddings
        self._others = embeddings.vectors_for([row.text for row in others])
        self._size = len(numbers)
        self._slots = np.array([numbers[r.concept] + r.is_definition * self._size for r in (*embeddings.rows, *others)])

    def nearness(self, queries: Sequence[str]) -> list[Nearness]:
        vectors = self._embeddings.encode(queries)
        cosines = np.hstack([vectors @ part.T for part in (self._embeddings.vectors, self._others) if len(part)])
        result = []
        for row in cosines:
            best = np.zeros(2 * self._size, np.float32)
            np.maximum.at(best, self._slots, row)
            result.append(Nearness(best[: self._size], best[self._size :]))
        return result
