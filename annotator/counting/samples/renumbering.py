"""Giving a sample's passages other numbers, for a file or for another site.

It loses the passages that get none. What is left is a random sample of what is left.
"""

from collections.abc import Mapping

from annotator.counting.samples.frame import Frame
from annotator.models.passages import PassageQuerySet
from ontology.grouping import group_by_key

RENUMBERED = ("corpus", "documents", "frame", "order", "size")  # the fields in which a record and a row differ


def numbers_by_document(passages: PassageQuerySet) -> dict[str, list[int]]:
    rows = passages.visible().values_list("document__name", "line", "number")
    return group_by_key((name, number) for name, _, number in sorted(rows) if number)


def renumbered(frame: Frame, order: list[int], size: int, new: Mapping[int, int]) -> tuple[Frame, list[int], int]:
    kept = [number for number in order if number in new and number in frame]
    return frame.renumbered(new), [new[number] for number in kept], len(set(order[:size]).intersection(kept))
