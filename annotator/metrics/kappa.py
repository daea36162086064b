"""Cohen's κ and Krippendorff's α, written as sums over documents so that they can be given an interval.

Each is 1 less the observed disagreement over the disagreement that chance would give. The tests compare both with
libraries.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from annotator.metrics.figures import EPSILON, Figure, Numbers, make_figure, share_interval, undefined_figure

Integers = NDArray[np.int64]


class AlignedSpan(NamedTuple):
    """One span that two readers both marked. Everything is numbered; `unit` stands for the span."""

    document: int
    unit: int
    first_reader: int
    second_reader: int
    first_concept: int
    second_concept: int
    first_flag: int
    second_flag: int


class _Disagreement(NamedTuple):
    """What each aligned span adds to the observed and to the expected disagreement, and how much it counts."""

    observed: Numbers
    expected: Numbers
    weight: Numbers


def kappa_and_alpha(aligned: Sequence[int], when_empty: str) -> dict[str, Figure]:
    """κ and α for concept and flag. Over several pairs, κ pools each pair's observed and expected agreement.

    `aligned` holds the numbers of one `AlignedSpan` after another.
    """
    if not len(aligned):
        names = ("concept_kappa", "concept_alpha", "flag_kappa", "flag_alpha")
        return {name: undefined_figure({"same": 0, "aligned": 0}, 0, when_empty) for name in names}
    rows = np.array(aligned, dtype=np.int64).reshape(-1, len(AlignedSpan._fields))
    document, unit, first_reader, second_reader, *labels = rows.T
    document = _numbered(document)
    pair = _numbered(first_reader, second_reader)
    weight = _weights(_numbered(unit), first_reader, second_reader)
    figures = {}
    for what, (first, second) in {"concept": labels[:2], "flag": labels[2:]}.items():
        counts = {"same": int((first == second).sum()), "aligned": len(first)}
        reason = f"The readers used only one {what} between them, so chance alone would make them agree."
        figures[f"{what}_kappa"] = _coefficient(_for_kappa(first, second, pair), document, counts, reason)
        figures[f"{what}_alpha"] = _coefficient(_for_alpha(first, second, weight), document, counts, reason)
    return figures


def _for_kappa(first: Integers, second: Integers, pair: Integers) -> _Disagreement:
    """Chance is each reader of a pair drawing from their own labels."""
    cells = _numbered(np.tile(pair, 2), np.concatenate([first, second]))
    of_first, of_second = np.split(cells, 2)
    sizes = np.bincount(pair)
    # How often the other reader used the label that this one gave here.
    by_second = np.bincount(of_second, minlength=cells.max() + 1)[of_first] / sizes[pair]
    by_first = np.bincount(of_first, minlength=cells.max() + 1)[of_second] / sizes[pair]
    alike_by_chance = (np.bincount(pair, by_second) / sizes)[pair]
    expected = 1 - by_first - by_second + alike_by_chance
    return _Disagreement((first != second).astype(float), expected, np.ones(len(pair)))


def _for_alpha(first: Integers, second: Integers, weight: Numbers) -> _Disagreement:
    """Chance is drawing two of everyone's labels, without putting the first back."""
    labels = _numbered(np.concatenate([first, second]))
    values = 2 * weight.sum()
    shares = np.bincount(labels, np.tile(weight, 2)) / values
    of_first, of_second = np.split(shares[labels], 2)
    expected = (1 - of_first - of_second + (shares**2).sum()) * values / (values - 1)
    return _Disagreement(weight * (first != second), weight * expected, weight)


def _coefficient(spans: _Disagreement, document: Integers, counts: Mapping[str, float], reason: str) -> Figure:
    """A span's part of the expected disagreement is its influence on it: a rare flag's few spans hold nearly all."""
    observed = np.bincount(document, spans.observed).astype(float)
    expected = np.bincount(document, spans.expected).astype(float)
    if expected.sum() < EPSILON:
        return undefined_figure(counts, len(expected), reason)
    value = 1 - observed.sum() / expected.sum()
    # The most that observed over expected can be: every span differs, or the coefficient is -1.
    most = min(spans.weight.sum() / expected.sum(), 2)
    low, high = share_interval(observed, most * expected)
    return make_figure(value, (1 - most * high, 1 - most * low), counts, len(expected))


def _weights(unit: Integers, one: Integers, other: Integers) -> Numbers:
    """Makes each reader's label count once in α. Where m readers are all compared, it is Krippendorff's 1 / (m - 1)."""
    units = np.tile(unit, 2)
    distinct = np.unique(_numbered(units, np.concatenate([one, other])), return_index=True)[1]
    return (np.bincount(units[distinct]) / np.bincount(units))[unit]


def _numbered(major: Integers, minor: Integers | None = None) -> Integers:
    """Number the distinct values, or pairs of values, from 0 in ascending order."""
    keys = major if minor is None else major * (minor.max() + 1) + minor
    return np.unique(keys, return_inverse=True)[1]
