"""What the page holds for a search: its totals, its chart, and a page of one query's lines."""

from dataclasses import replace
from typing import Any

from django.core.paginator import Paginator
from django.http import QueryDict

from annotator.counting.concordance import LINES_A_PAGE, concordance, read_listing
from annotator.counting.finding import Finder
from annotator.counting.line_order import MOST_SORTED_BY_WORDS, Order
from annotator.counting.notes import notes
from annotator.counting.parameters import parameters_of
from annotator.counting.records import UNKNOWN, Counts, Query, Tier
from annotator.counting.series import MOST_SERIES, measures_for
from annotator.explore.charts.caption import caption
from annotator.explore.charts.html import page_chart
from annotator.explore.charts.measures import FEW_WORDS, measure_title
from annotator.explore.page.addresses import chosen_series
from annotator.explore.page.chips import QueryChip, narrowings, query_chips
from annotator.models import Membership
from annotator.models.categories import CATEGORY


def result(counts: Counts, finder: Finder, parameters: QueryDict) -> dict[str, Any]:
    """The page's context. Raises `InputError`."""
    search = counts.search
    position, chips = chosen_series(parameters, search), query_chips(counts, finder)
    linked = next((series for series in counts.series if series.tier != Tier.TEXT), None)
    most_words = max(series.total.words for series in counts.series)
    has_points = any(series.total.hits or series.total.corrected for series in counts.series)
    chart = page_chart(counts) if has_points else None
    return {
        "counts": counts,
        "search": search,
        "parameters": parameters_of(search).urlencode(),
        "typed": _as_typed(search.queries),
        "chips": chips,
        "narrowings": narrowings(counts),
        "can_compare": len(chips) < MOST_SERIES,
        "linked": linked,
        "has_words_alone": any(series.tier == Tier.TEXT for series in counts.series),
        "share_decided": _share_decided(finder, search.queries),
        "notes": notes(counts, with_corrections=False),  # their own panel has those
        "has_texts": bool(finder.groups.details.of_documents("year")),
        "is_counted": most_words > 0,
        "most_words": most_words,
        "chart": chart,
        "by_decade": replace(search, by="decade") if chart and _has_thin_years(counts) else None,
        "caption": caption(counts) if chart else "",
        "measures": [(measure, measure_title(measure, search.by_name)) for measure in measures_for(search)],
        "groupings": finder.groups.groupings(),
        "can_save": all(query.kind != "category" for query in search.queries),
        "name_to_add": _name_to_add(search.queries[position]),
        "position": position,
        "chosen": chips[position],
        "open": parameters.getlist("open"),
        **_lines(finder, chips[position], parameters),
    }


def tiers_for(member: Membership, chosen: Tier) -> list[Tier]:
    """Gold is offered only to those who may see any."""
    return [Tier.CHECKED, Tier.SUGGESTED, *([Tier.GOLD] if member.curates or chosen == Tier.GOLD else [])]


def _lines(finder: Finder, chip: QueryChip, parameters: QueryDict) -> dict[str, Any]:
    listing, hits = read_listing(parameters), chip.total.hits
    is_too_many = not listing.order.allows(hits)
    if is_too_many:
        listing = replace(listing, order=Order.DATE)
    lines = concordance(finder, chip.query, listing)
    return {
        "lines": lines,
        "seed": listing.seed if listing.order == Order.RANDOM else None,
        "page": Paginator(range(lines.total), LINES_A_PAGE).get_page(lines.page),
        "orders": [(order, order.allows(hits)) for order in Order],
        "too_many_to_sort": MOST_SORTED_BY_WORDS if is_too_many else None,
    }


def _has_thin_years(counts: Counts) -> bool:
    """Whether most years have so little text that decades would show more."""
    if counts.search.by != "year":
        return False
    rows = [row for row in counts.series[0].rows if row.group != UNKNOWN and row.words]
    decades = {int(row.group) // 10 for row in rows}
    return 1 < len(decades) < len(rows) and sum(row.words < FEW_WORDS for row in rows) > len(rows) / 2


def _as_typed(queries: tuple[Query, ...]) -> str:
    """For the box, so that it can be edited. An id or a key would tell a reader nothing, and its chip names it."""
    if len(queries) > 1:
        return ""
    query = queries[0]
    is_one_id = (query.concept or query.text.startswith(CATEGORY)) and not query.typed_beside
    return "" if is_one_id else query.text


def _share_decided(finder: Finder, queries: tuple[Query, ...]) -> str:
    """In whole per cent, and never rounded to nothing or to all."""
    concepts = frozenset().union(*(query.concepts for query in queries))
    share = finder.links.share_decided(concepts) if concepts else None
    if share is None:
        return ""
    if share in (0, 1):
        return "all" if share else "none"
    return "under 1%" if share < 0.01 else "over 99%" if share > 0.99 else f"{share:.0%}"


def _name_to_add(query: Query) -> str:
    """What a reviewer might add as a name."""
    is_one_name = query.kind == "words" and len(query.phrases) == 1 and "*" not in query.phrases[0]
    return query.phrases[0] if is_one_name else ""
