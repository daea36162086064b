"""A figure with its counts and its 95% interval, from resampling whole documents."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields
from functools import lru_cache
from operator import add, attrgetter
from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 1000
SEED = 1929
FEW_DOCUMENTS = 20  # with fewer, intervals from resampling are known to come out too narrow
CELLS_AT_ONCE = 2_000_000  # bounds memory, whatever the number of documents or concepts
NOTHING = 1e-9  # a whole below this is zero but for rounding
DIGITS = 12  # drops only the noise that the order of additions leaves

Numbers = NDArray[np.float64]


class Figure(TypedDict):
    value: float | None
    reason: str | None  # why there is no value
    counts: dict[str, float]  # the part, then what makes up the whole
    documents: int
    interval: list[float] | None
    warning: str | None


class Measure(NamedTuple):
    """A ratio of the fields of a record of counts, and why it may be undefined."""

    name: str
    part: str
    whole: tuple[str, ...]
    reason: str

    def shortfall(self, counts: Any) -> float:
        """How much of the whole counts against the figure."""
        return sum(getattr(counts, name) for name in self.whole) - sides(self.name) * getattr(counts, self.part)


def sides(name: str) -> int:
    """An F1's whole holds both sides' mentions, so that each match counts twice."""
    return 2 if name.endswith("_f1") else 1


def quotient(part: Numbers, whole: Numbers) -> Numbers:
    """NaN where there is nothing to divide by."""
    return part / np.where(whole > NOTHING, whole, np.nan)


def resampled_sums(rows: Any) -> Iterator[Numbers]:
    """Batches of totals of a matrix with a row for each document. Each column of a batch is one resample."""
    draws = _draws(rows.shape[0])
    step = max(1, CELLS_AT_ONCE // max(rows.shape))
    for done in range(0, RESAMPLES, step):
        yield rows.T @ draws[done : done + step].T.astype(float)


@lru_cache(maxsize=2)
def _draws(documents: int) -> NDArray[np.uint8]:
    """For each resample, how many times it draws each document."""
    random = np.random.default_rng(SEED)
    draws = np.empty((RESAMPLES, documents), dtype=np.uint8)
    step = max(1, CELLS_AT_ONCE // documents)
    for batch in np.split(draws, range(step, RESAMPLES, step)):
        drawn = random.integers(documents, size=batch.shape) + documents * np.arange(len(batch))[:, None]
        batch[:] = np.bincount(drawn.ravel(), minlength=batch.size).reshape(batch.shape)
    return draws


def figure(value: float, resamples: Numbers, counts: Mapping[str, float], documents: int, reason: str) -> Figure:
    plain = {name: int(count) if count == int(count) else round(float(count), 3) for name, count in counts.items()}
    result = Figure(value=None, reason=reason, counts=plain, documents=documents, interval=None, warning=None)
    if np.isnan(value):
        return result
    result.update({"value": round(float(value), DIGITS), "reason": None})
    defined = resamples[~np.isnan(resamples)]
    if documents < 2 or not defined.size:
        result["warning"] = "This rests on one document, which gives no interval."
        return result
    result["interval"] = [round(float(bound), DIGITS) for bound in np.percentile(defined, [2.5, 97.5])]
    if documents < FEW_DOCUMENTS:
        result["warning"] = f"This rests on only {documents} documents, so the interval may be too narrow."
    return result


class Tally:
    """Records of counts, such as the scorer's, summed by document. `record` is their dataclass."""

    def __init__(self, record: type[Any]) -> None:
        self.names = [field.name for field in fields(record)]
        self.passages = 0
        self._values = attrgetter(*self.names)
        self._sums: dict[int, tuple[float, ...]] = {}
        self._last_passage: int | None = None

    def add(self, document: int, counts: Any, passage: int | None = None) -> None:
        """Add a passage's records one after another, so that it is counted once."""
        values, earlier = self._values(counts), self._sums.get(document)
        self._sums[document] = tuple(map(add, earlier, values)) if earlier else values
        self.passages += passage != self._last_passage
        self._last_passage = passage

    def __bool__(self) -> bool:
        return bool(self._sums)

    def figures(self, measures: Sequence[Measure], when_empty: str = "") -> dict[str, Figure]:
        """`when_empty` is the reason to give if nothing at all was added."""
        rows = np.array([self._sums[document] for document in sorted(self._sums)], float).reshape(-1, len(self.names))
        totals = rows.sum(axis=0)
        sums = np.hstack([totals[:, None], *(resampled_sums(rows) if len(rows) > 1 else ())])
        figures = {}
        for name, part, whole, reason in measures:
            above, *below = map(self.names.index, (part, *whole))
            values = quotient(sides(name) * sums[above], sums[below].sum(axis=0))
            counts = {self.names[column]: totals[column] for column in (above, *below)}
            behind = int(rows[:, below].any(axis=1).sum())
            figures[name] = figure(values[0], values[1:], counts, behind, reason if self else when_empty or reason)
        return figures
