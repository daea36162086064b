"""What the indexes of words and of links say of a whole corpus, asked once each."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from annotator.counting.arrays import Extents, Found
from annotator.counting.details import Details
from annotator.counting.links import Links
from annotator.counting.records import Selection
from annotator.counting.words import text_extents, word_hits

Answer = TypeVar("Answer")


class Answers:
    """Unlike `functools.cache` on a method, it makes no cycle, so long lists are freed as a request ends."""

    def __init__(self) -> None:
        self._known: dict[Hashable, Any] = {}

    def of(self, function: Callable[..., Answer], *arguments: Hashable) -> Answer:
        key = (function.__name__, *arguments)
        if key not in self._known:
            self._known[key] = function(*arguments)
        return self._known[key]


class Indexes:
    """For one viewer and tier, whatever the selection's years and facets."""

    def __init__(self, selection: Selection) -> None:
        self.links = Links(selection)
        self.details = Details(selection.corpus)
        self._corpus = selection.corpus
        self._answers = Answers()

    def word_hits(self, phrases: tuple[str, ...]) -> Found:
        return self._answers.of(word_hits, self._corpus, phrases) if phrases else Found.of()

    def link_hits(self, concepts: frozenset[str], name: str = "", without_names: frozenset[str] = frozenset()) -> Found:
        return self._answers.of(self.links.hits, concepts, name, without_names) if concepts else Found.of()

    def extents(self, needs_links: bool) -> Extents:
        """By document."""
        return self._answers.of(self.links.extents) if needs_links else self._answers.of(text_extents, self._corpus)

    def runs(self) -> tuple[int, ...]:
        return tuple(self._answers.of(self.links.runs))
