"""A line for each hit of a query, with the words around it and its source."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from math import ceil
from typing import Any

from django import forms

from annotator.corpora.filters import FilterForm, number_field
from annotator.counting.concept_ids import Diseases
from annotator.counting.finding import Finder
from annotator.counting.line_order import BATCH, Order, Place, places
from annotator.counting.links import record_links_shown
from annotator.counting.records import Hit, Query
from annotator.formats.context import words_around
from annotator.models import Document, Passage
from ontology.errors import InputError
from ontology.grouping import batched

LINES_A_PAGE = 50
CONTEXT = 90  # characters on each side


@dataclass(frozen=True, slots=True)
class Listing:
    """Which lines are asked for. An address has these as `sort`, `page` and `seed`."""

    order: Order = Order.DATE
    page: int = 1
    seed: int = 1  # of the random order


@dataclass(frozen=True, slots=True)
class Line:
    before: str
    hit: Hit
    after: str
    passage: Passage
    concepts: tuple[str, ...]  # as they are known now; none for words that were found in the text
    label: str  # of those

    @property
    def document(self) -> Document:
        return self.passage.document

    @property
    def has_scan(self) -> bool:
        return bool(self.document.scan)


@dataclass(frozen=True, slots=True)
class Concordance:
    total: int  # hits, as in the chart
    passages: int
    lines: list[Line]
    order: Order
    page: int
    pages: int
    first: int  # the number of the first line, from 1

    @property
    def last(self) -> int:
        return self.first + len(self.lines) - 1


class _ListingForm(FilterForm):
    sort = forms.ChoiceField(choices=[(order, order) for order in Order], required=False)
    page = number_field()
    seed = number_field()


def read_listing(parameters: Mapping[str, Any]) -> Listing:
    """Raises `InputError`."""
    form = _ListingForm(parameters)
    if not form.is_valid():
        raise InputError(" ".join(f"{name}: {errors[0]}" for name, errors in form.errors.items()))
    page, seed = form.cleaned_data["page"], form.cleaned_data["seed"]
    return Listing(Order(form.cleaned_data["sort"] or Order.DATE), page or 1, 1 if seed is None else seed)


def concordance(finder: Finder, query: Query, listing: Listing | None = None, size: int = LINES_A_PAGE) -> Concordance:
    """One page; past the end, the last. Lines that rest on links are recorded as help. Raises `InputError`."""
    listing = listing or Listing()
    found = finder.passages(query)
    total = found.total
    pages = max(ceil(total / size), 1)
    page = min(listing.page, pages)
    skip = (page - 1) * size
    chosen = list(islice(places(finder, query, found, listing.order, listing.seed, skip), size))
    lines = _Reader(finder, query, CONTEXT).lines(chosen)
    return Concordance(total, len(found), lines, listing.order, page, pages, skip + 1)


def all_lines(finder: Finder, query: Query, listing: Listing, context: int = CONTEXT) -> Iterator[Line]:
    """Whatever the page. Help is recorded for each batch, before its lines are given.

    It raises `InputError` at once if it can't begin. If hits vanish while it is read, it raises that and doesn't end
    as though it had given all.
    """
    found = finder.passages(query)
    ordered = places(finder, query, found, listing.order, listing.seed)
    return _in_batches(_Reader(finder, query, context), ordered, found.total)


def _in_batches(reader: "_Reader", ordered: Iterator[Place], total: int) -> Iterator[Line]:
    given = 0
    for batch in batched(ordered, BATCH):
        lines = reader.lines(batch)
        given += len(lines)
        yield from lines
    if given != total:
        raise InputError("The corpus changed while its lines were read; download them again.")


class _Reader:
    def __init__(self, finder: Finder, query: Query, context: int) -> None:
        self._finder, self._query, self._context = finder, query, context

    def lines(self, chosen: Sequence[Place]) -> list[Line]:
        """Without any that has gone since it was counted."""
        selection = self._finder.selection
        # By id alone, or SQLite would walk the whole corpus.
        by_id = Passage.objects.filter(pk__in={place.passage for place in chosen}).included()
        passages = {
            each.pk: each for each in by_id.prefetch_related("document") if each.corpus_id == selection.corpus.pk
        }
        hits = self._finder.hits_in(self._query, {pk: passage.text for pk, passage in passages.items()})
        lines = [self._line(passages[pk], hits[pk][index]) for pk, index in chosen if index < len(hits.get(pk, ()))]
        if self._query.needs_links:
            record_links_shown(selection, {line.passage.pk for line in lines})
        return lines

    def _line(self, passage: Passage, hit: Hit) -> Line:
        before, after = words_around(passage.text, hit.start, hit.end, self._context)
        concepts = tuple(dict.fromkeys(self._diseases.successor(id_) for id_ in hit.concepts))
        label = "; ".join(self._diseases.label(id_) for id_ in concepts)
        return Line(before, hit, after, passage, concepts, label)

    @cached_property
    def _diseases(self) -> Diseases:
        """Only lines with links need an ontology."""
        return Diseases(self._finder.selection.corpus)
