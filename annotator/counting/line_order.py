"""The orders of a concordance. Each is over all hits, and the same every time."""

import random
from collections.abc import Collection, Iterator, Sequence
from enum import StrEnum
from itertools import groupby, islice
from typing import NamedTuple

import numpy as np

from annotator.checking.index_statements import among
from annotator.counting.arrays import Found
from annotator.counting.finding import Finder
from annotator.counting.records import Hit, Query
from annotator.models import Document, Passage
from ontology.errors import InputError
from ontology.grouping import batched
from ontology.languages import DEFAULT_LANGUAGE, Language, load_language

MOST_SORTED_BY_WORDS = 10_000  # hits; each one's passage must be read, for every page
SORTING_REACH = 60  # characters beside a hit that decide its place
BATCH = 500
ORDER_BATCH = 5000


class Order(StrEnum):
    DATE = "date"
    NEWEST = "newest"
    DOCUMENT = "document"
    NAME = "name"
    BEFORE = "before"
    AFTER = "after"
    RANDOM = "random"

    @property
    def label(self) -> str:
        return ORDER_LABELS[self]

    def allows(self, hits: int) -> bool:
        return self not in BY_WORDS or hits <= MOST_SORTED_BY_WORDS


BY_WORDS = (Order.NAME, Order.BEFORE, Order.AFTER)
ORDER_LABELS = {
    Order.DATE: "Oldest first",
    Order.NEWEST: "Newest first",
    Order.DOCUMENT: "Document",
    Order.NAME: "Name",
    Order.BEFORE: "Word before",
    Order.AFTER: "Word after",
    Order.RANDOM: "Random",
}


class Place(NamedTuple):
    passage: int
    hit: int  # among those of the passage, from 0


def places(finder: Finder, query: Query, found: Found, order: Order, seed: int = 1, skip: int = 0) -> Iterator[Place]:
    """Of the hits in `found`, after the first `skip`. Raises `InputError` if they are too many for the order."""
    if order in BY_WORDS and not order.allows(total := found.total):
        raise InputError(
            f"Up to {MOST_SORTED_BY_WORDS:,} lines can be sorted by their words, and this search has {total:,}. "
            "Narrow it by years, a facet or a name, or choose another order."
        )
    if order == Order.RANDOM:
        return islice(_at_random(found, seed), skip, None)
    if order in BY_WORDS:
        return islice(_by_words(finder, query, found, order), skip, None)
    return _by_document(finder, found, order, skip)


def texts_of(passages: Sequence[int]) -> dict[int, str]:
    """Of those that are still included."""
    texts: dict[int, str] = {}
    for ids in batched(passages, BATCH):
        texts.update(Passage.objects.filter(pk__in=ids).included().values_list("pk", "text"))
    return texts


def shuffled(size: int, seed: int) -> Iterator[int]:
    """The numbers below `size`, by Fisher and Yates's shuffle, which is taken only as far as it is read."""
    generator = random.Random(seed)
    moved: dict[int, int] = {}
    for position in range(size):
        # Of the generator's methods, only this one is promised to stay the same in later Pythons.
        other = position + int(generator.random() * (size - position))
        yield moved.get(other, other)
        moved[other] = moved.pop(position, position)


def _documents_in_order(finder: Finder, documents: list[int], order: Order) -> Iterator[int]:
    """Undated ones come last, whichever way the dates run. Names are read only as far as they are needed."""
    dates = {} if order == Order.DOCUMENT else finder.groups.details.of_documents("date")
    by_date = sorted(filter(dates.get, documents), key=dates.__getitem__, reverse=order == Order.NEWEST)
    by_date += [pk for pk in documents if not dates.get(pk)]
    names: dict[int, str] = {}
    read = given = 0
    for _, same_date in groupby(by_date, key=lambda pk: dates.get(pk, "")):
        alike = list(same_date)
        given += len(alike)
        if given > read:
            ahead, read = by_date[read : given + BATCH], given + BATCH
            names.update(Document.objects.filter(pk__in=among(ahead)).values_list("pk", "name"))
        yield from sorted(alike, key=lambda pk: (names.get(pk, "").casefold(), pk))


def _by_document(finder: Finder, found: Found, order: Order, skip: int = 0) -> Iterator[Place]:
    """Only the documents that are reached are asked for the order of their passages."""
    by_document = np.argsort(found.documents, kind="stable")
    passages, hits = found.passages[by_document], found.hits[by_document]
    documents, starts, sizes = np.unique(found.documents[by_document], return_index=True, return_counts=True)
    totals = np.add.reduceat(hits, starts).tolist()
    place_of = {document: place for place, document in enumerate(documents.tolist())}
    for document in _documents_in_order(finder, list(place_of), order):
        place = place_of[document]
        if skip < totals[place]:
            own = slice(starts[place], starts[place] + sizes[place])
            here = dict(zip(passages[own].tolist(), hits[own].tolist(), strict=True))
            in_order = _passages_in_order(document, here)
            yield from islice((Place(pk, hit) for pk in in_order for hit in range(here[pk])), skip, None)
        skip = max(skip - totals[place], 0)


def _passages_in_order(document: int, passages: Collection[int]) -> Iterator[int]:
    """A table's rows may be one document of a million passages, so it is read only as far as is needed."""
    if len(passages) == 1:
        yield from passages
    elif len(passages) <= BATCH:
        yield from Passage.objects.filter(pk__in=list(passages)).order_by("line").values_list("pk", flat=True)
    else:
        rows = Passage.objects.filter(document=document).order_by("line").values_list("pk", "line")
        last_line = -1
        while batch := list(rows.filter(line__gt=last_line)[:ORDER_BATCH]):
            yield from (pk for pk, _ in batch if pk in passages)
            last_line = batch[-1][1]


def _at_random(found: Found, seed: int) -> Iterator[Place]:
    ends = np.cumsum(found.hits)
    for drawn in shuffled(found.total, seed):
        index = np.searchsorted(ends, drawn, side="right")
        yield Place(int(found.passages[index]), int(drawn - ends[index] + found.hits[index]))


def _by_words(finder: Finder, query: Query, found: Found, order: Order) -> list[Place]:
    """Those with the same words go by date."""
    language = load_language(DEFAULT_LANGUAGE)
    keys: dict[Place, list[str]] = {}
    for ids in batched((each.passage for each in found), BATCH):
        texts = texts_of(ids)
        for pk, hits in finder.hits_in(query, texts).items():
            keys |= {Place(pk, index): _key(hit, texts[pk], order, language) for index, hit in enumerate(hits)}
    by_date = _by_document(finder, found, Order.DATE)
    return sorted(by_date, key=lambda place: keys.get(place, []))


def _key(hit: Hit, text: str, order: Order, language: Language) -> list[str]:
    """The nearest word first."""
    if order == Order.NAME:
        return [hit.name]
    if order == Order.BEFORE:
        return language.plain_words(text[max(hit.start - SORTING_REACH, 0) : hit.start])[::-1]
    return language.plain_words(text[hit.end : hit.end + SORTING_REACH])
