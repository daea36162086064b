"""Texts as TF-IDF vectors, for comparing one query with all of them at once."""

from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from itertools import count

import numpy as np


class TermMatrix:
    """Which texts hold which terms. A term counts once in a text, and rarer ones count for more."""

    def __init__(self, texts: Iterable[Iterable[str]]) -> None:
        from scipy.sparse import csr_array  # slow to import, and exact look-ups don't need it

        columns: dict[str, int] = defaultdict(count().__next__)
        ends, found = [0], array("i")
        for terms in texts:
            found.extend(map(columns.__getitem__, terms))
            ends.append(len(found))
        self._terms = sorted(columns)
        self._columns = {term: column for column, term in enumerate(self._terms)}
        sorted_column = np.array([self._columns[term] for term in columns], dtype=np.int32)
        shape = (len(ends) - 1, len(columns))
        by_text = csr_array((np.ones(len(found), np.float32), sorted_column[found], ends), shape=shape)
        by_text.sum_duplicates()
        by_text.data[:] = 1
        by_term = by_text.tocsc()
        self._starts, self._texts = by_term.indptr, by_term.indices
        self._weights = (np.log((len(ends)) / (np.diff(self._starts) + 1)) + 1).astype(np.float32) ** 2
        self._unknown = float(np.log(len(ends)) + 1) ** 2
        self.sizes = np.maximum(by_text @ self._weights, 1e-6)

    def shared(self, terms: Iterable[str]) -> tuple[np.ndarray, float]:
        """The weight that each text shares with `terms`, and their own weight."""
        shared = np.zeros(len(self.sizes), np.float32)
        size = 1e-6
        for term in sorted(set(terms)):
            column = self._columns.get(term)
            if column is None:
                size += self._unknown
            else:
                shared[self._texts[self._starts[column] : self._starts[column + 1]]] += self._weights[column]
                size += float(self._weights[column])
        return shared, size

    def cosines(self, terms: Iterable[str]) -> np.ndarray:
        shared, size = self.shared(terms)
        return shared / np.sqrt(self.sizes * size)

    def starting_with(self, prefix: str) -> np.ndarray:
        """The numbers of the texts that hold a term which starts so."""
        first, last = bisect_left(self._terms, prefix), bisect_left(self._terms, prefix + "\U0010ffff")
        return self._texts[self._starts[first] : self._starts[last]]
