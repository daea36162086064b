"""The orders of a concordance. Each is over all hits, and the same every time."""

import random
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from enum import StrEnum
from itertools import accumulate, islice
from operator import attrgetter
from typing import NamedTuple

from annotator.counting.finding import Finder
from annotator.counting.records import Hit, PassageHits, Query
from annotator.models import Passage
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


def places(
    finder: Finder, query: Query, found: Sequence[PassageHits], order: Order, seed: int = 1, skip: int = 0
) -> Iterator[Place]:
    """Of the hits in `found`, after the first `skip`. Raises `InputError` if they are too many for the order."""
    if order in BY_WORDS and not order.allows(total := sum(each.hits for each in found)):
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


def _documents_in_order(finder: Finder, documents: Iterable[int], order: Order) -> list[int]:
    """Undated ones come last, whichever way the dates run."""
    names, dates = map(finder.groups.details.of_documents, ("document", "date"))
    by_name = sorted(documents, key=lambda pk: (names.get(pk, "").casefold(), pk))
    if order == Order.DOCUMENT:
        return by_name
    dated = sorted(filter(dates.get, by_name), key=dates.__getitem__, reverse=order == Order.NEWEST)
    return dated + [pk for pk in by_name if not dates.get(pk)]


def _by_document(finder: Finder, found: Sequence[PassageHits], order: Order, skip: int = 0) -> Iterator[Place]:
    """Only the documents that are reached are asked for the order of their passages."""
    by_document: dict[int, list[PassageHits]] = defaultdict(list)
    for each in found:
        by_document[each.document].append(each)
    for document in _documents_in_order(finder, by_document, order):
        here = {each.passage: each.hits for each in by_document[document]}
        total = sum(here.values())
        if skip < total:
            in_order = _passages_in_order(document, here)
            yield from islice((Place(pk, hit) for pk in in_order for hit in range(here[pk])), skip, None)
        skip = max(skip - total, 0)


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


def _at_random(found: Sequence[PassageHits], seed: int) -> Iterator[Place]:
    in_order = sorted(found, key=attrgetter("passage"))
    ends = list(accumulate(map(attrgetter("hits"), in_order)))
    for drawn in shuffled(ends[-1] if ends else 0, seed):
        index = bisect_right(ends, drawn)
        yield Place(in_order[index].passage, drawn - ends[index] + in_order[index].hits)


def _by_words(finder: Finder, query: Query, found: Sequence[PassageHits], order: Order) -> list[Place]:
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
