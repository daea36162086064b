"""A figure with its counts and its 95% interval, from resampling whole documents."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import fields
from operator import attrgetter
from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 1000
SEED = 1929
FEW_DOCUMENTS = 20  # with fewer, intervals from resampling are known to come out too narrow
CELLS_AT_ONCE = 2_000_000  # bounds memory, whatever the number of documents or concepts
DIGITS = 12  # drops only the noise that the order of additions leaves

Numbers = NDArray[np.float64]


class Figure(TypedDict):
    value: float | None
    reason: str | None  # why there is no value
    counts: dict[str, float]
    documents: int
    interval: list[float] | None
    warning: str | None


class Measure(NamedTuple):
    """A property of a record of counts: the fields above and below its line, and why it may be undefined."""

    name: str
    part: tuple[str, ...]
    whole: tuple[str, ...]
    reason: str


def resampled_sums(rows: Any) -> Iterator[Numbers]:
    """Batches of totals of a matrix with a row for each document. Each column of a batch is one resample."""
    documents, columns = rows.shape
    random = np.random.default_rng(SEED)
    step = max(1, CELLS_AT_ONCE // max(documents, columns))
    for done in range(0, RESAMPLES, step):
        size = min(step, RESAMPLES - done)
        drawn = random.integers(documents, size=(size, documents)) + documents * np.arange(size)[:, None]
        times = np.bincount(drawn.ravel(), minlength=size * documents).reshape(size, documents)
        yield rows.T @ times.T.astype(float)


def figure(
    value: float | None, resamples: Sequence[float | None], counts: Mapping[str, float], documents: int, reason: str
) -> Figure:
    plain = {name: int(count) if count == int(count) else round(float(count), 3) for name, count in counts.items()}
    result = Figure(value=None, reason=reason, counts=plain, documents=documents, interval=None, warning=None)
    if value is None or np.isnan(value):
        return result
    result.update({"value": round(float(value), DIGITS), "reason": None})
    defined = np.array(resamples, dtype=float)
    defined = defined[~np.isnan(defined)]
    if documents < 2 or not defined.size:
        result["warning"] = "This rests on one document, which gives no interval."
        return result
    result["interval"] = [round(float(bound), DIGITS) for bound in np.percentile(defined, [2.5, 97.5])]
    if documents < FEW_DOCUMENTS:
        result["warning"] = f"This rests on only {documents} documents, so the interval may be too narrow."
    return result


class Tally:
    """Records of counts, such as the scorer's, gathered by document. `record` is their dataclass."""

    def __init__(self, record: Callable[..., Any]) -> None:
        self.record = record
        self.names = [field.name for field in fields(record)]  # type: ignore[arg-type]
        self.passages: set[int] = set()
        self._values = attrgetter(*self.names)
        self._documents: list[int] = []
        self._rows: list[tuple[float, ...]] = []

    def add(self, document: int, counts: Any, passage: int | None = None) -> None:
        self._documents.append(document)
        self._rows.append(self._values(counts))
        if passage is not None:
            self.passages.add(passage)

    def __len__(self) -> int:
        return len(self._rows)

    def figures(self, measures: Sequence[Measure], when_empty: str = "") -> dict[str, Figure]:
        """`when_empty` is the reason to give if nothing at all was added."""
        documents, row_of = np.unique(np.array(self._documents, dtype=int), return_inverse=True)
        rows = np.zeros((len(documents), len(self.names)))
        np.add.at(rows, row_of, np.array(self._rows, dtype=float).reshape(-1, len(self.names)))
        total = self.record(*rows.sum(axis=0).tolist())
        batches = resampled_sums(rows) if len(documents) > 1 and rows.any() else ()
        resamples = [self.record(*sums) for batch in batches for sums in batch.T.tolist()]
        return {
            name: figure(
                getattr(total, name),
                [getattr(resample, name) for resample in resamples],
                {count: getattr(total, count) for count in (*part, *whole)},
                int(rows[:, [self.names.index(count) for count in whole]].any(axis=1).sum()),
                reason if self._rows else when_empty or reason,
            )
            for name, part, whole, reason in measures
        }
