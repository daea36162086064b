"""The orders of a concordance. Each is over all hits, and the same every time."""

import random
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import accumulate, islice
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
    total = sum(each.hits for each in found)
    if not order.allows(total):
        raise InputError(
            f"Up to {MOST_SORTED_BY_WORDS:,} lines can be sorted by their words, and this search has {total:,}. "
            "Narrow it by years, a facet or a name, or choose another order."
        )
    if order == Order.RANDOM:
        return islice(_at_random(found, seed), skip, None)
    if order in BY_WORDS:
        return islice(_by_words(finder, query, found, order), skip, None)
    return _by_document(found, _documents_in_order(finder, found, order), skip)


def texts_of(passages: Sequence[int]) -> dict[int, str]:
    """Of those that are still included."""
    texts: dict[int, str] = {}
    for ids in batched(passages, BATCH):
        texts.update(Passage.objects.filter(pk__in=ids).included().values_list("pk", "text"))
    return texts


def _documents_in_order(finder: Finder, found: Sequence[PassageHits], order: Order) -> list[int]:
    """Undated ones come last, whichever way the dates run."""
    wanted = {each.document for each in found}
    rows = finder.selection.corpus.documents.values_list("pk", "name", "date", "year")
    names, dates = {}, {}
    for pk, name, date, year in rows:
        if pk in wanted:
            names[pk], dates[pk] = (name.casefold(), name), date or (f"{year:04}" if year else "")
    documents = sorted(names, key=names.__getitem__)
    if order == Order.DOCUMENT:
        return documents
    dated = sorted(filter(dates.get, documents), key=dates.__getitem__, reverse=order == Order.NEWEST)
    return dated + [pk for pk in documents if not dates[pk]]


def _by_document(found: Sequence[PassageHits], documents: Sequence[int], skip: int) -> Iterator[Place]:
    """Only the documents that are reached are asked for the order of their passages."""
    hits = {each.passage: each.hits for each in found}
    totals: Counter[int] = Counter()
    for each in found:
        totals[each.document] += each.hits
    ends = list(accumulate(totals[document] for document in documents))
    first = bisect_right(ends, skip)
    passages = _passages_in_order(documents[first:])
    from_first = (Place(pk, hit) for pk in passages for hit in range(hits.get(pk, 0)))
    return islice(from_first, skip - (ends[first - 1] if first else 0), None)


def _passages_in_order(documents: Sequence[int]) -> Iterator[int]:
    for document in documents:
        yield from Passage.objects.filter(document=document).order_by("line").values_list("pk", flat=True)


def _at_random(found: Sequence[PassageHits], seed: int) -> Iterator[Place]:
    """Fisher and Yates's shuffle, taken only as far as it is read."""
    in_order = sorted(found)
    ends = list(accumulate(each.hits for each in in_order))
    total, generator = ends[-1] if ends else 0, random.Random(seed)
    moved: dict[int, int] = {}
    for position in range(total):
        # Of the generator's methods, only this one is promised to stay the same in later Pythons.
        other = position + int(generator.random() * (total - position))
        drawn = moved.get(other, other)
        moved[other] = moved.pop(position, position)
        index = bisect_right(ends, drawn)
        yield Place(in_order[index].passage, drawn - ends[index] + in_order[index].hits)


def _by_words(finder: Finder, query: Query, found: Sequence[PassageHits], order: Order) -> list[Place]:
    """Those with the same words go by date."""
    language = load_language(DEFAULT_LANGUAGE)
    keys = {}
    for ids in batched((each.passage for each in found), BATCH):
        texts = texts_of(ids)
        for pk, hits in finder.hits_in(query, texts).items():
            keys |= {Place(pk, index): _key(hit, texts[pk], order, language) for index, hit in enumerate(hits)}
    by_date = _by_document(found, _documents_in_order(finder, found, Order.DATE), 0)
    return sorted(by_date, key=lambda place: keys.get(place, []))


def _key(hit: Hit, text: str, order: Order, language: Language) -> list[str]:
    """The nearest word first."""
    if order == Order.NAME:
        return [hit.name]
    if order == Order.BEFORE:
        return language.plain_words(text[max(hit.start - SORTING_REACH, 0) : hit.start])[::-1]
    return language.plain_words(text[hit.end : hit.end + SORTING_REACH])
