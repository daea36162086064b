"""The passages of the samples for corrected counts, which go before all others in every queue.

Assignments reserve none of their readings, since one absent assignee would hold up a whole sample.
"""

from functools import cached_property
from itertools import zip_longest

from annotator.models import Corpus, Passage
from ontology.grouping import batched

BATCH = 5000  # passages' numbers in one query


class DrawnPassages:
    """Of the samples that are not stopped."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus

    def __contains__(self, passage: Passage) -> bool:
        return passage.number in self._places

    @cached_property
    def waiting(self) -> list[int]:
        """The ids of those that need readings, in their random order."""
        rows = []
        for numbers in batched(self._places, BATCH):
            passages = Passage.objects.numbered(self._corpus.pk, numbers)
            rows += list(passages.values_list("number", "pk", "standing", "is_excluded"))
        rows.sort(key=lambda row: self._places[row[0]])
        return [pk for _, pk, standing, is_excluded in rows if standing == Passage.Standing.WAITING and not is_excluded]

    @cached_property
    def _places(self) -> dict[int | None, int]:
        """By number. Several samples take turns."""
        samples = self._corpus.count_samples.filter(is_stopped=False).only("corpus", "order", "size")
        turns = zip_longest(*(sample.numbers for sample in samples))
        numbers = dict.fromkeys(number for turn in turns for number in turn if number)
        return {number: place for place, number in enumerate(numbers)}
