"""Hits by passage and text by document, as arrays: a large corpus has too many of either for an object each."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from annotator.counting.records import Extent, PassageHits, Size
from annotator.models.number_columns import Numbers, as_columns

Mask = NDArray[np.bool_]


class Found:
    """Passages with hits, in the order of their ids. It iterates as `PassageHits`."""

    def __init__(self, passages: Numbers, documents: Numbers, hits: Numbers) -> None:
        self.passages, self.documents, self.hits = passages, documents, hits

    @classmethod
    def summed(cls, columns: Numbers) -> Found:
        """From passages, their documents and hits, in any order. Several for one passage add up."""
        passages, documents, hits = columns[:, np.argsort(columns[0], kind="stable")]
        firsts = np.flatnonzero(np.diff(passages, prepend=-1))
        return cls(passages[firsts], documents[firsts], np.add.reduceat(hits, firsts))

    @classmethod
    def of(cls, rows: Sequence[tuple[int, int, int]] = ()) -> Found:
        return cls.summed(as_columns(rows, 3))

    @property
    def total(self) -> int:
        return int(self.hits.sum())

    def where(self, is_kept: Mask) -> Found:
        return Found(self.passages[is_kept], self.documents[is_kept], self.hits[is_kept])

    def within(self, other: Found) -> Found:
        return self.where(np.isin(self.passages, other.passages))

    def without(self, other: Found) -> Found:
        return self.where(~np.isin(self.passages, other.passages)) if other else self

    def __add__(self, other: Found) -> Found:
        if not self or not other:
            return self or other
        return Found.summed(np.hstack([(each.passages, each.documents, each.hits) for each in (self, other)]))

    def __len__(self) -> int:
        return len(self.passages)

    def __iter__(self) -> Iterator[PassageHits]:
        return map(PassageHits, self.passages.tolist(), self.documents.tolist(), self.hits.tolist())


class Extents(Mapping[int, Extent]):
    """By document. `amounts` has the three numbers of each of an extent's three sizes, and a column a document."""

    def __init__(self, documents: Numbers, amounts: Numbers) -> None:
        self.documents, self.amounts = documents, amounts

    def __getitem__(self, document: int) -> Extent:
        return self._by_document[document]

    def __iter__(self) -> Iterator[int]:
        return iter(self.documents.tolist())

    def __len__(self) -> int:
        return len(self.documents)

    @cached_property
    def _by_document(self) -> dict[int, Extent]:
        return dict(zip(self, map(as_extent, self.amounts.T.tolist()), strict=True))


def as_extent(amounts: Sequence[int]) -> Extent:
    return Extent(Size(*amounts[:3]), Size(*amounts[3:6]), Size(*amounts[6:]))


def as_array(ids: Collection[int]) -> Numbers:
    return np.fromiter(ids, np.int64, len(ids))


def sums_at(places: Numbers, amounts: Numbers, size: int) -> Numbers:
    """For each row of `amounts`, its sum at each of `size` places. Floats are exact for sums below 2**53."""
    return np.array([np.bincount(places, row, size) for row in amounts], np.int64)
