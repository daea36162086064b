"""The plain records of counting."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property, lru_cache
from typing import NamedTuple

from annotator.models import Corpus, Membership

UNKNOWN = ""  # the group of text that lacks the detail, such as undated text


class Tier(StrEnum):
    CHECKED = "checked"
    SUGGESTED = "suggested"
    GOLD = "gold"
    TEXT = "text"  # of a query that is words alone, and so rests on no links


class Measure(StrEnum):
    PER_10K = "per_10k"
    HITS = "hits"
    SHARE_OF_MENTIONS = "mentions"  # of all the tier's links, so it is not for words
    SHARE_OF_PASSAGES = "passages"
    SHARE_OF_SERIES = "series"  # of the hits of all series together, such as a disease's names


@dataclass(frozen=True, slots=True)
class Query:
    """Words, a disease or a category. A hit is a link to one of the concepts, or a place where a phrase stands.

    A mention is one hit however many of these it fits.
    """

    text: str  # for addresses; `parse_query` gives this query again
    title: str
    kind: str  # "words", "disease" or "category"
    concepts: frozenset[str] = frozenset()  # every id under which such a link may be stored
    phrases: tuple[str, ...] = ()  # as typed; a word may end in *
    without_phrases: tuple[str, ...] = ()  # a hit within one of these is none
    without_concepts: frozenset[str] = frozenset()  # nor are words within a link to one of these
    beside: tuple[Query, ...] = ()  # hits count only in passages that hold all of these too
    name: str = ""  # and only under this `Hit.name`
    without_names: frozenset[str] = frozenset()  # or under any but these
    pinned_text: str = ""  # of a category: the query that always means the version that is counted
    description: str = ""  # for captions: which version that is, and what it holds
    notices: tuple[str, ...] = ()  # sentences to show with the count, such as that one of its concepts is retired
    typed_beside: int = 0  # how many of `beside`, from the first, are part of `text`
    concept: str = ""  # if it is one disease, that one's id
    is_alone: bool = False  # and if its narrower concepts are left out
    unknown_ids: tuple[str, ...] = ()  # typed ids that the release lacks; an error unless the viewer has links to them

    @property
    def narrowed_by(self) -> tuple[Query, ...]:
        """Those of `beside` that an address gives as `with`."""
        return self.beside[self.typed_beside :]

    @property
    def needs_links(self) -> bool:
        return bool(self.concepts or self.without_concepts) or any(other.needs_links for other in self.beside)

    @property
    def wanted_concepts(self) -> frozenset[str]:
        return _difference(self.concepts, self.without_concepts) if self.without_concepts else self.concepts

    def has_name(self, name: str) -> bool:
        return self.name in ("", name) and name not in self.without_names

    def named(self, hits: list[Hit]) -> list[Hit]:
        """Those under the names that it wants."""
        return [hit for hit in hits if self.has_name(hit.name)]


_difference = lru_cache(maxsize=16)(frozenset[str].difference)  # it is asked for every passage that is read


@dataclass(frozen=True, slots=True)
class Selection:
    """The text that is counted. Excluded and removed passages never are."""

    corpus: Corpus
    viewer: Membership | None = None  # None for the shell, from which nothing is hidden
    tier: Tier = Tier.CHECKED
    since: int | None = None
    until: int | None = None
    facets: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # by a grouping's key, the groups to keep
    documents: frozenset[int] | None = None  # for a selector that is not the whole corpus
    prefix: str = ""  # the start of their names, for captions

    def tier_of(self, query: Query) -> Tier:
        return self.tier if query.needs_links else Tier.TEXT

    @property
    def drops_undated(self) -> bool:
        by_time = (kept for by, kept in self.facets.items() if by in ("year", "decade"))
        return bool(self.since or self.until) or any(UNKNOWN not in kept for kept in by_time)


@dataclass(frozen=True, slots=True)
class Search:
    """All that an address says of what is counted."""

    selection: Selection
    queries: tuple[Query, ...]
    by: str = ""  # a grouping's key; empty for one row
    measure: Measure = Measure.PER_10K
    by_name: bool = False  # a series for each of the leading names of the one query
    shown_names: tuple[str, ...] = ()  # or for each of these


class Size(NamedTuple):
    passages: int = 0
    words: int = 0
    mentions: int = 0  # links of the tier that have a concept

    def plus(self, other: Size) -> Size:
        return Size(self.passages + other.passages, self.words + other.words, self.mentions + other.mentions)


class Extent(NamedTuple):
    """Some text, parted by whether a tier can be counted in it."""

    counted: Size = Size()
    uncovered: Size = Size()  # no run has done it or, for gold, it is not gold
    hidden: Size = Size()  # the viewer may not see its links; `mentions` is 0

    def plus(self, other: Extent) -> Extent:
        return Extent(*(mine.plus(theirs) for mine, theirs in zip(self, other, strict=True)))

    @classmethod
    def total(cls, extents: Collection[Extent]) -> Extent:
        if len(extents) == 1:
            return next(iter(extents))
        return cls(*(Size(*map(sum, zip(*sizes, strict=True))) for sizes in zip(*extents, strict=True)))

    @property
    def whole(self) -> Size:
        return self.counted.plus(self.uncovered).plus(self.hidden)


class PassageHits(NamedTuple):
    passage: int
    document: int
    hits: int


class Hit(NamedTuple):
    passage: int
    start: int
    end: int
    text: str  # as printed
    name: str  # the same for all spellings and hyphenations of the words
    concepts: tuple[str, ...] = ()  # none for words that were found in the text


@dataclass(frozen=True, slots=True)
class Estimate:
    """Hits corrected from a sample's readings, with the ends of their 95% interval."""

    hits: float
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Row:
    """One group of one series. Where no word was counted it is a gap, and its rate is None."""

    group: str  # as a facet takes it
    label: str
    hits: int
    passages: int  # with a hit
    extent: Extent
    corrected: Estimate | None = None

    @property
    def words(self) -> int:
        return self.extent.counted.words

    @property
    def per_10k(self) -> float | None:
        return 10_000 * self.hits / self.words if self.words else None


@dataclass(frozen=True, slots=True)
class Series:
    query: Query
    tier: Tier
    rows: list[Row]  # every series of a search has the same groups, in the same order; `UNKNOWN` is last
    total: Row
    correction: str = ""  # a sentence on the sample behind `Row.corrected`, or on why there is none yet
    undated: Extent = field(default_factory=Extent)  # whether or not the selection's years drop it


def year_order(year: str | None) -> float:
    """For sorting, with the undated last."""
    return int(year) if year else float("inf")


def with_year(label: str, year: str | None) -> str:
    """A document's name need not say when it was written."""
    return f"{year}: {label}" if year else label


@dataclass(frozen=True)
class Counts:
    search: Search
    series: list[Series]
    runs: tuple[int, ...] = ()  # whose suggestions are counted
    printed_names: Mapping[str, str] = field(default_factory=dict)  # for the `name` and `without_names` of the search
    other_corpora: tuple[Corpus, ...] = ()  # counted with the selection's, where a selector spans several
    document_years: Mapping[str, str] = field(default_factory=dict)  # by name, if the groups are documents
    is_complete: bool = True  # False while the links of new text are still being stored

    def value(self, series: Series, row: Row, hits: float | None = None) -> float | None:
        """In the search's measure, with shares in per cent; None for a gap. `hits` stands in for the row's own."""
        counted, measure = row.extent.counted, self.search.measure
        hits = row.hits if hits is None else hits
        if not counted.words:
            return None
        if measure == Measure.HITS:
            return hits
        if measure == Measure.PER_10K:
            return 10_000 * hits / counted.words
        if measure == Measure.SHARE_OF_PASSAGES:
            return 100 * row.passages / counted.passages
        whole = self.denominator(series, row)
        return 100 * hits / whole if whole else None

    @cached_property
    def in_reading_order(self) -> list[int]:
        """The indexes of the rows, with documents from the oldest to the undated."""
        years = [self.document_years.get(row.group) for row in self.series[0].rows]
        return sorted(range(len(years)), key=lambda index: year_order(years[index]))

    def dated_label(self, row: Row) -> str:
        return with_year(row.label, self.document_years.get(row.group))

    def denominator(self, series: Series, row: Row) -> int:
        counted, measure = row.extent.counted, self.search.measure
        if measure == Measure.SHARE_OF_MENTIONS:
            return counted.mentions
        if measure == Measure.SHARE_OF_PASSAGES:
            return counted.passages
        if measure != Measure.SHARE_OF_SERIES:
            return counted.words
        if row is series.total:
            return sum(each.total.hits for each in self.series)
        return self._hits_by_group[row.group]

    @cached_property
    def _hits_by_group(self) -> Counter[str]:
        hits: Counter[str] = Counter()
        for series in self.series:
            hits.update({row.group: row.hits for row in series.rows})
        return hits
