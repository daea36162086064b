"""A concordance as a table with one header row, for a CSV file."""

from collections.abc import Iterable, Iterator
from typing import Any

from django.urls import reverse

from annotator.corpora.details.values import COLUMN
from annotator.counting.concordance import Line, Listing, all_lines
from annotator.counting.finding import Finder
from annotator.counting.line_order import Order
from annotator.counting.notes import notes
from annotator.counting.provenance import provenance
from annotator.counting.records import Counts, Query, Search
from annotator.counting.series import count
from annotator.formats.caseless import caseless

CONTEXT = 200  # characters on each side: a sentence or two, since a file has no passage a click away
DETAILS = ("title", "date", "year", "journal", "source", "pmc_id", "language")
LINE_COLUMNS = ("before", "hit", "after", "name", "concept", "label", "tier", "document", *DETAILS)
PLACE_COLUMNS = ("passage", "line", "start", "end", "page", "has_scan", "address")
SEARCH_COLUMNS = (
    *("query", "hidden_passages", "hidden_words", "uncovered_passages", "uncovered_words"),
    *("hits", "order", "corpus", "run", "release", "search", "selection", "notes"),
)


def lines_table(search: Search, query: Query, listing: Listing, site: str = "") -> Iterator[list[Any]]:
    """The header, and a row for each hit. `site` goes before each address. Raises `InputError` at once if it must.

    The notes stand in the first row. With no hit, one row still says what was searched and how much was left out.
    """
    finder = Finder(search.selection)
    counts = count(Search(search.selection, (query,)), finder)
    lines = all_lines(finder, query, listing, CONTEXT)
    names = search.selection.corpus.documents.visible().order_by("pk").values_list("column_names", flat=True)
    further: dict[str, str] = {}
    for name in (name for each in names for name in each):
        further.setdefault(caseless(name), COLUMN + name)  # or it might have the name of one of our own
    return _rows(lines, further, _search_cells(counts, listing), site)


def _rows(lines: Iterable[Line], further: dict[str, str], shared: dict[str, Any], site: str) -> Iterator[list[Any]]:
    columns = [*LINE_COLUMNS, *further.values(), *PLACE_COLUMNS, *SEARCH_COLUMNS]
    yield columns
    if not shared["hits"]:
        yield [shared.get(column) for column in columns]
    for line in lines:
        details = [*line.document.shown_columns, *line.passage.columns.items()]
        cells = shared | _line_cells(line, site) | {further.get(caseless(name), ""): value for name, value in details}
        yield [cells.get(column) for column in columns]
        shared["notes"] = ""


def _search_cells(counts: Counts, listing: Listing) -> dict[str, Any]:
    series, source = counts.series[0], provenance(counts)
    extent = series.total.extent
    return source._asdict() | {
        "query": series.query.text,
        "search": source.query,
        "hits": series.total.hits,
        "order": f"random, seed {listing.seed}" if listing.order == Order.RANDOM else listing.order.value,
        "hidden_passages": extent.hidden.passages,
        "hidden_words": extent.hidden.words,
        "uncovered_passages": extent.uncovered.passages,
        "uncovered_words": extent.uncovered.words,
        "notes": " ".join(notes(counts)),
    }


def _line_cells(line: Line, site: str) -> dict[str, Any]:
    passage, hit = line.passage, line.hit
    marked = {"start": hit.start, "end": hit.end, "text": passage.pk}
    return {name: getattr(line.document, name) for name in DETAILS} | {
        "before": line.before,
        "hit": hit.text,
        "after": line.after,
        "name": hit.name,
        "concept": "|".join(line.concepts),
        "label": line.label,
        "document": line.document.name,
        "passage": passage.number,
        "line": passage.line,
        "start": hit.start,
        "end": hit.end,
        "page": passage.page,
        "has_scan": "yes" if line.has_scan else "no",
        "address": site + reverse("explore_passage", args=[passage.corpus_id, passage.number], query=marked),
    }
