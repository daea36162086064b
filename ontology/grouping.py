"""Collecting values by a key, in the order in which they come."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


def group_by_key(pairs: Iterable[tuple[Key, Value]]) -> dict[Key, list[Value]]:
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return dict(groups)


def first_of_each(values: Iterable[Value], key: Callable[[Value], Hashable]) -> tuple[Value, ...]:
    firsts: dict[Hashable, Value] = {}
    for value in values:
        firsts.setdefault(key(value), value)
    return tuple(firsts.values())


def batched(values: Iterable[Value], size: int) -> Iterator[list[Value]]:
    """`itertools` has this only from Python 3.12 on."""
    remaining = iter(values)
    while batch := list(islice(remaining, size)):
        yield batch
