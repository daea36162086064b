"""What the page of one concept or one term holds: a chart for each source, and passages in context."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import Max, Min
from django.utils.safestring import SafeString

from annotator.annotating.exposure import record_help
from annotator.explore.counts import Count, Side, count_by
from annotator.explore.timeline import Bar, Timeline
from annotator.explore.usage import Usage, Use, Uses
from annotator.models import Help, Passage
from annotator.web.highlights import Highlight, excerpt

CHARTED = 25
LISTED = 300
PASSAGES_A_PAGE = 20
NO_KEY = "-"  # stands in an address for no suitable concept


@dataclass(frozen=True, slots=True)
class Chart:
    source: str
    step: int
    total: int
    undated: int
    peak: int
    rows: list[tuple[Count, list[Bar]]]
    rarer: list[Count]
    unlisted: int


@dataclass(frozen=True, slots=True)
class Quotation:
    use: Use
    label: str
    passage: Passage
    excerpt: SafeString


class Record:
    """`side` is what the uses are counted by: terms for a concept, and concepts for a term."""

    def __init__(self, usage: Usage, side: Side, experts: Uses, model: Uses) -> None:
        self._usage, self.side = usage, side
        self._uses = {"experts": experts, "model": model}
        self.counts = {source: count_by(side, uses, usage) for source, uses in self._uses.items()}

    def page(self, wanted: Mapping[str, Any]) -> dict[str, Any]:
        """`wanted` may choose the passages' `source`, `only` one key, a `year` and a `page`."""
        # The whole corpus's years, so that a name is seen to come and to go.
        span = self._usage.member.corpus.documents.included().aggregate(first=Min("year"), last=Max("year"))
        timeline = Timeline.spanning(**span) if span["first"] is not None else None
        unasked = self._uses["experts"].found or self._usage.member.takes_passages
        source = wanted.get("source") or ("experts" if unasked else "model")
        chosen = [c for c in self.counts[source] if wanted.get("only") in (None, c.key or NO_KEY)]
        uses = [use for count in chosen for use in count.uses if wanted.get("year") in (None, use.year)]
        uses.sort(key=lambda use: (use.year is None, use.year, use[:4]))
        page = Paginator(uses, PASSAGES_A_PAGE).get_page(wanted.get("page"))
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

    def table(self) -> Iterator[tuple[Any, ...]]:
        yield ("source", "name", "concept", "year", "links", "estimated")
        for source, counts in self.counts.items():
            for count in counts:
                concept = count.key if self.side == "concept" else "|".join(c.key for c in count.counterparts)
                for year, links in count.by_year.items():
                    yield (source, count.title, concept, year, links, "yes" if count.step > 1 else "no")

    def _chart(self, source: str, timeline: Timeline | None) -> Chart:
        counts = self.counts[source]
        peak = max((count.by_year[year] for count in counts[:CHARTED] for year in count.years), default=0)
        return Chart(
            source=source,
            step=self._uses[source].step,
            total=sum(count.total for count in counts),
            undated=sum(count.by_year.get(None, 0) for count in counts),
            peak=peak,
            rows=[(count, timeline.bars(count.by_year, peak) if timeline else []) for count in counts[:CHARTED]],
            rarer=counts[CHARTED:LISTED],
            unlisted=len(counts[LISTED:]),
        )

    def _quote(self, page: Page, source: str) -> list[Quotation]:
        passages = Passage.objects.select_related("document").in_bulk({use.passage for use in page})
        if source == "model":
            record_help(self._usage.member.user, passages, [Help.SUGGESTIONS])
        kind = "proposed" if source == "model" else "mine"
        quotations = []
        for use in page:
            passage, label = passages[use.passage], Count("concept", use.concept, [use], 1, self._usage).title
            quotations.append(
                Quotation(use, label, passage, excerpt(passage.text, [Highlight(use.start, use.end, kind)]))
            )
        return quotations
