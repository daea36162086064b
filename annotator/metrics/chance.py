"""Cohen's κ and Krippendorff's α, written as sums over documents so that they can be resampled.

A library call for each resample would take minutes on a large corpus. The tests compare both with the libraries.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotator.metrics.figures import Figure, Numbers, figure, quotient, resampled_sums

Integers = NDArray[np.int64]


class Aligned(NamedTuple):
    """One span that two readers both marked. Everything is numbered; `unit` stands for the span."""

    document: int
    unit: int
    first_reader: int
    second_reader: int
    first_concept: int
    second_concept: int
    first_flag: int
    second_flag: int


def coefficients(aligned: Sequence[int], when_empty: str) -> dict[str, Figure]:
    """κ and α for concept and flag. Over several pairs, κ pools each pair's observed and expected agreement.

    `aligned` holds the numbers of one `Aligned` after another.
    """
    if not aligned:
        names = ("concept_kappa", "concept_alpha", "flag_kappa", "flag_alpha")
        return {name: figure(np.nan, np.empty(0), {"same": 0, "aligned": 0}, 0, when_empty) for name in names}
    document, unit, one, other, *labels = np.array(aligned, dtype=np.int64).reshape(-1, len(Aligned._fields)).T
    document, pair, weight = _numbered(document), _numbered(one, other), _weights(_numbered(unit), one, other)
    figures = {}
    for what, (first, second) in {"concept": labels[:2], "flag": labels[2:]}.items():
        sums = _Sums(document, pair, weight, first, second)
        values = sums.coefficients(np.asarray(sums.rows.sum(axis=0)).reshape(-1, 1))
        resamples = np.hstack([sums.coefficients(batch) for batch in resampled_sums(sums.rows)])
        counts = {"same": int((first == second).sum()), "aligned": len(first)}
        reason = f"The readers used only one {what} between them, so chance alone would make them agree."
        for row, name in enumerate(("kappa", "alpha")):
            figures[f"{what}_{name}"] = figure(values[row, 0], resamples[row], counts, sums.rows.shape[0], reason)
    return figures


class _Sums:
    """For each document: agreements, weighted disagreements, each pair's two marginals, and the pooled marginal."""

    def __init__(self, document: Integers, pair: Integers, weight: Numbers, first: Integers, second: Integers) -> None:
        from scipy import sparse

        def block(rows: Integers, columns: Integers, amounts: Any, width: int) -> Any:
            cells = np.broadcast_to(amounts, len(rows)).astype(float), (rows, columns)
            return sparse.csr_matrix(cells, shape=(document.max() + 1, width))

        pairs, label = np.tile(pair, 2), _numbered(np.concatenate([first, second]))
        cell = _numbered(pairs, label)
        self.width = int(cell.max()) + 1
        # Cells are numbered pair by pair, so that each pair's are one slice.
        self.pair_starts = np.flatnonzero(np.diff(pairs[np.unique(cell, return_index=True)[1]], prepend=-1))
        blocks = [
            block(document, 0 * document, first == second, 1),
            block(document, 0 * document, 2 * weight * (first != second), 1),
            *(block(document, cells, 1, self.width) for cells in np.split(cell, 2)),
            block(np.tile(document, 2), label, np.tile(weight, 2), label.max() + 1),
        ]
        self.rows = sparse.hstack(blocks, format="csr")

    def coefficients(self, sums: Numbers) -> Numbers:
        """A row of κ and a row of α, with a column for each column of `sums`. NaN where undefined."""
        agreed, disagreed = sums[:2]
        first, second, pooled = np.split(sums[2:], [self.width, 2 * self.width])
        sizes = np.add.reduceat(first, self.pair_starts)
        by_chance = (np.add.reduceat(first * second, self.pair_starts) / np.maximum(sizes, 1)).sum(axis=0)
        kappa = quotient(agreed - by_chance, sizes.sum(axis=0) - by_chance)
        values = pooled.sum(axis=0)
        alpha = 1 - quotient((values - 1) * disagreed, (pooled * (values - pooled)).sum(axis=0))
        return np.array([kappa, alpha])


def _weights(unit: Integers, one: Integers, other: Integers) -> Numbers:
    """Makes each reader's label count once in α. Where m readers are all compared, it is Krippendorff's 1 / (m - 1)."""
    units = np.tile(unit, 2)
    distinct = np.unique(_numbered(units, np.concatenate([one, other])), return_index=True)[1]
    return (np.bincount(units[distinct]) / np.bincount(units))[unit]


def _numbered(major: Integers, minor: Integers | None = None) -> Integers:
    """Number the distinct values, or pairs of values, from 0 in ascending order."""
    keys = major if minor is None else major * (minor.max() + 1) + minor
    return np.unique(keys, return_inverse=True)[1]
