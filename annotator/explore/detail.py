"""What the page of one concept or one term holds: a chart by year for each source, and passages in context."""

import uuid
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import Max, Min
from django.utils.safestring import SafeString

from annotator.annotating.exposure import record_help
from annotator.explore.counts import CountedBy, NameCount, count_by
from annotator.explore.usage import TermOccurrence, TermOccurrences, TermUsage
from annotator.models import Annotation, Help, Passage
from annotator.web.highlights import Highlight, concept_title, excerpt

FEWEST_YEARS = 11  # so that a single year is a bar and not a block
MOST_TICKS = 7
LOWEST_BAR = 8  # so that a single link shows beside a thousand
BAR_SHARE = 0.8
NAMES_CHARTED = 25
NAMES_LISTED = 300
PASSAGES_A_PAGE = 20
NO_KEY = "-"  # stands in an address for no suitable concept


@dataclass(frozen=True, slots=True)
class YearBar:
    year: int
    count: int
    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True, slots=True)
class Timeline:
    """Where the bars stand. Lengths are percentages, so a chart stretches and its text does not."""

    years: range

    @classmethod
    def spanning(cls, first: int, last: int) -> "Timeline":
        margin = max(FEWEST_YEARS - (last - first + 1), 0) // 2
        return cls(range(first - margin, last + margin + 1))

    @property
    def ticks(self) -> list[tuple[int, float]]:
        """Round years, each with the place of its middle."""
        every = next(n for n in (2, 5, 10, 20, 50, 100, 500, 2000) if len(self.years) <= n * MOST_TICKS)
        return [(year, self._at(year + 0.5)) for year in self.years if year % every == 0]

    def bars(self, counts: Mapping[int | None, int], peak: int) -> list[YearBar]:
        bars, width = [], round(100 * BAR_SHARE / len(self.years), 2)
        for year, count in counts.items():
            if year is not None:
                height = round(max(100 * count / peak, LOWEST_BAR), 1)
                left, top = self._at(year + (1 - BAR_SHARE) / 2), round(100 - height, 1)
                bars.append(YearBar(year, count, left, top, width, height))
        return bars

    def _at(self, year: float) -> float:
        return round(100 * (year - self.years.start) / len(self.years), 2)


@dataclass(frozen=True, slots=True)
class YearChart:
    source: str
    step: int
    total: int
    undated: int
    peak: int
    rows: list[tuple[NameCount, list[YearBar]]]
    rarer: list[NameCount]
    unlisted: int


@dataclass(frozen=True, slots=True)
class Quotation:
    occurrence: TermOccurrence
    label: str
    passage: Passage
    excerpt: SafeString
    own_annotation: uuid.UUID | None  # the reader's, on these words


class DetailPage:
    """`side` is what the occurrences are counted by: terms for a concept, and concepts for a term."""

    def __init__(self, usage: TermUsage, side: CountedBy, experts: TermOccurrences, model: TermOccurrences) -> None:
        self._usage = usage
        self.side = side
        self._occurrences = {"experts": experts, "model": model}
        self.counts = {source: count_by(side, occurrences, usage) for source, occurrences in self._occurrences.items()}

    def context(self, wanted: Mapping[str, Any]) -> dict[str, Any]:
        """`wanted` may choose the passages' `source`, `only` one key, a `year` and a `page`."""
        # The whole corpus's years, so that a name is seen to come and to go.
        years = self._usage.member.corpus.documents.included().aggregate(first=Min("year"), last=Max("year"))
        timeline = Timeline.spanning(**years) if years["first"] is not None else None
        starts_with_experts = self._occurrences["experts"].found or self._usage.member.takes_passages
        source = wanted.get("source") or ("experts" if starts_with_experts else "model")
        chosen = [c for c in self.counts[source] if wanted.get("only") in (None, c.key or NO_KEY)]
        occurrences = [
            each for count in chosen for each in count.occurrences if wanted.get("year") in (None, each.year)
        ]
        occurrences.sort(key=lambda each: (each.year is None, each.year, each.place))
        page = Paginator(occurrences, PASSAGES_A_PAGE).get_page(wanted.get("page"))
        return {
            "side": self.side,
            "timeline": timeline,
            "charts": [self._chart(each, timeline) for each in self.counts],
            "source": source,
            "only": chosen[0] if chosen and "only" in wanted else None,
            "year": wanted.get("year"),
            "years": sorted({year for count in chosen for year in count.years}),
            "page": page,
            "quotations": self._quote(page, source),
        }

    def csv_rows(self) -> Iterator[tuple[Any, ...]]:
        yield ("source", "name", "concept", "year", "links", "estimated")
        for source, counts in self.counts.items():
            for count in counts:
                concept = count.key if self.side == "concept" else "|".join(c.key for c in count.counterparts)
                for year, links in count.by_year.items():
                    yield (source, count.title, concept, year, links, "yes" if count.step > 1 else "no")

    def _chart(self, source: str, timeline: Timeline | None) -> YearChart:
        counts = self.counts[source]
        peak = max((count.by_year[year] for count in counts[:NAMES_CHARTED] for year in count.years), default=0)
        return YearChart(
            source=source,
            step=self._occurrences[source].step,
            total=sum(count.total for count in counts),
            undated=sum(count.by_year.get(None, 0) for count in counts),
            peak=peak,
            rows=[(count, timeline.bars(count.by_year, peak) if timeline else []) for count in counts[:NAMES_CHARTED]],
            rarer=counts[NAMES_CHARTED:NAMES_LISTED],
            unlisted=len(counts[NAMES_LISTED:]),
        )

    def _quote(self, page: Page, source: str) -> list[Quotation]:
        passages = Passage.objects.select_related("document").in_bulk({each.passage for each in page})
        if source == "model":
            record_help(self._usage.member.user, passages, [Help.SUGGESTIONS])
        kind = "proposed" if source == "model" else "mine"
        own = Annotation.objects.current().filter(user=self._usage.member.user, passage__in=passages)
        own_ids = {(each.passage_id, each.start, each.end): each.pk for each in own}
        quotations = []
        for each in page:
            passage = passages[each.passage]
            label = NameCount("concept", each.concept, [each], 1, self._usage).title
            shown = excerpt(passage.text, [Highlight(each.start, each.end, kind, concept_title(each))])
            own_id = own_ids.get((each.passage, each.start, each.end))
            quotations.append(Quotation(each, label, passage, shown, own_id))
        return quotations
