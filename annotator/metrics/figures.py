"""A figure with its counts and its 95% interval.

Mentions in one document tend to be right or wrong together, so they are worth fewer independent cases than their
number. As Korn and Graubard do for surveys, `share_interval` works out how many, and gives the binomial interval for so
many cases. Resampling the documents would not do: it sees no doubt at all in a few documents that are all right.
"""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from operator import add, attrgetter
from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]

TAIL = 0.025
EPSILON = 1e-9  # an amount below this is zero but for rounding
# The worst case, in which each document is wholly right or wrong, weighs as much as this many documents' evidence.
# Chosen on simulated documents: with more, intervals are needlessly wide at 20 to 50 of them.
WORST_CASE_WEIGHT = 0.5
# Halfway between Clopper and Pearson's interval (0), which is too wide, and Jeffreys's (0.5), at times too narrow.
NARROWING = 0.25
DIGITS = 12  # drops only the noise that the order of additions leaves
ONE_DOCUMENT = "This rests on one document, which says little about others, so its interval is wide."


class Figure(TypedDict):
    value: float | None
    reason: str | None  # why there is no value
    counts: dict[str, float]  # the part, then what makes up the whole
    documents: int
    interval: list[float] | None
    warning: str | None


class Ratio(NamedTuple):
    """How a figure follows from the fields of a record of counts, and why it may be undefined."""

    name: str
    part: str
    whole: tuple[str, ...]
    reason: str

    def shortfall(self, counts: Any) -> float:
        """How much of the whole counts against the figure."""
        whole = sum(getattr(counts, field) for field in self.whole)
        return whole - part_weight(self.name) * getattr(counts, self.part)


class CountsByDocument:
    """Records of counts, such as the scorer's, summed by document. `record` is their dataclass."""

    def __init__(self, record: type[Any]) -> None:
        self.passages = 0
        self._fields = [field.name for field in fields(record)]
        self._values_of = attrgetter(*self._fields)
        self._sums: dict[int, tuple[float, ...]] = {}
        self._last_passage: int | None = None

    def __bool__(self) -> bool:
        return bool(self._sums)

    def add(self, document: int, counts: Any, passage: int | None = None) -> None:
        """Add a passage's records one after another, so that it is counted once."""
        values, earlier = self._values_of(counts), self._sums.get(document)
        self._sums[document] = tuple(map(add, earlier, values)) if earlier else values
        if passage != self._last_passage:
            self.passages += 1
            self._last_passage = passage

    def figures(self, ratios: Sequence[Ratio], when_empty: str = "") -> dict[str, Figure]:
        """`when_empty` is the reason to give if nothing at all was added."""
        rows = [self._sums[document] for document in sorted(self._sums)]
        table = np.array(rows, float).reshape(-1, len(self._fields))
        columns = dict(zip(self._fields, table.T, strict=True))
        figures = {}
        for name, part, whole, reason in ratios:
            counts = {field: columns[field].sum() for field in (part, *whole)}
            parts, wholes = columns[part], np.sum([columns[field] for field in whole], axis=0)
            documents = int(np.count_nonzero(wholes))
            if wholes.sum() < EPSILON:
                figures[name] = undefined_figure(counts, documents, when_empty if when_empty and not rows else reason)
                continue
            interval = _f1_interval(parts, wholes) if part_weight(name) == 2 else share_interval(parts, wholes)
            figures[name] = make_figure(part_weight(name) * parts.sum() / wholes.sum(), interval, counts, documents)
        return figures


def part_weight(name: str) -> int:
    """An F1's whole holds both sides' mentions, so that each match counts twice."""
    return 2 if name.endswith("_f1") else 1


def make_figure(value: float, interval: tuple[float, float], counts: Mapping[str, float], documents: int) -> Figure:
    return Figure(
        value=round(float(value), DIGITS),
        reason=None,
        counts=_for_json(counts),
        documents=documents,
        interval=[round(float(bound), DIGITS) for bound in interval],
        warning=ONE_DOCUMENT if documents == 1 else None,
    )


def undefined_figure(counts: Mapping[str, float], documents: int, reason: str) -> Figure:
    return Figure(value=None, reason=reason, counts=_for_json(counts), documents=documents, interval=None, warning=None)


def _for_json(counts: Mapping[str, float]) -> dict[str, float]:
    return {name: int(count) if count == int(count) else round(float(count), 3) for name, count in counts.items()}


def _f1_interval(matches: Numbers, mentions: Numbers) -> tuple[float, float]:
    """A match is one case, though it holds a mention of each side. F1 rises with the share of cases that match."""
    low, high = share_interval(matches, mentions - matches)
    return 2 * low / (1 + low), 2 * high / (1 + high)


def share_interval(parts: Numbers, wholes: Numbers) -> tuple[float, float]:
    """For the sum of `parts` over the sum of `wholes`, which have an entry for each document."""
    from scipy.special import betaincinv  # slow to import, and most requests need no figure

    share = float(np.clip(parts.sum() / wholes.sum(), 0, 1))
    cases = _independent_cases(parts, wholes, share)
    hits, misses = share * cases, (1 - share) * cases
    low = betaincinv(hits + NARROWING, misses + 1 - NARROWING, TAIL)
    high = betaincinv(hits + 1 - NARROWING, misses + NARROWING, 1 - TAIL)
    return min(float(low), share), max(float(high), share)


def _independent_cases(parts: Numbers, wholes: Numbers, share: float) -> float:
    """Between the number of documents, if each is wholly right or wrong, and the number of cases."""
    total, documents = float(wholes.sum()), _effective_count(wholes)
    # Only documents with a miss can show whether misses come together, and likewise for hits.
    evidence = min(documents - 1, _effective_count(parts), _effective_count(wholes - parts))
    if evidence < EPSILON or min(share, 1 - share) < EPSILON:
        return documents
    # Each of these is the share's variance, as a fraction of the variance of a single case.
    correlation = _correlation_within(parts, wholes, share)
    by_correlation = correlation / documents + (1 - correlation) / total
    observed = max(_variance_between(parts, wholes, share) / (share * (1 - share)), by_correlation)
    blended = (evidence * observed + WORST_CASE_WEIGHT / documents) / (evidence + WORST_CASE_WEIGHT)
    return max(1 / blended, documents)


def _variance_between(parts: Numbers, wholes: Numbers, share: float) -> float:
    """The variance of the share, from how far the documents lie from it."""
    total = wholes.sum()
    residuals = (parts - share * wholes) / total
    # A large document pulls the share towards its own, which makes its residual look small.
    return float((residuals**2 / np.maximum(1 - np.abs(wholes) / total, EPSILON)).sum())


def _correlation_within(parts: Numbers, wholes: Numbers, share: float) -> float:
    """How alike two cases of one document are, from 0 to 1.

    Where a few small documents are wholly wrong, this foresees that a large one may be, as their variance does not.
    """
    several = wholes >= 2
    if not several.any():
        return 0.0
    hits, cases = parts[several], wholes[several]
    variance_within = (hits * (cases - hits) / (cases - 1)).sum() / cases.sum()
    return float(np.clip(1 - variance_within / (share * (1 - share)), 0, 1))


def _effective_count(amounts: Numbers) -> float:
    """How many documents of equal size would spread the amount as evenly (Kish's effective size)."""
    sizes = np.abs(amounts)
    return float(sizes.sum() ** 2 / (sizes**2).sum()) if sizes.sum() > EPSILON else 0.0
