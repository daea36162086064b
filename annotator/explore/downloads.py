"""A search's counts, names, lines and figure as downloads."""

from collections.abc import Callable
from dataclasses import replace
from functools import wraps

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from annotator.counting.concordance import read_listing
from annotator.counting.finding import Finder
from annotator.counting.lines_table import lines_table
from annotator.counting.names import names_table
from annotator.counting.parameters import read_search
from annotator.counting.queries import NOTHING_TYPED
from annotator.counting.records import Measure, Search
from annotator.counting.series import count
from annotator.counting.table import table
from annotator.explore.charts.figure import FORMATS, draw_figure
from annotator.models import Membership
from annotator.web.access import membership_in
from annotator.web.downloads import attachment, csv_download, streamed_csv_download
from ontology.errors import InputError

View = Callable[..., HttpResponseBase]


def download(view: View) -> View:
    """Gives the view the membership. Where no file can be made, it leads to the search's page, which says why."""

    @never_cache
    @wraps(view)
    def answer(request: HttpRequest, corpus_id: int, **arguments: str) -> HttpResponseBase:
        member = membership_in(request, corpus_id)
        try:
            return view(request, member, **arguments)
        except InputError:
            return redirect(reverse("explore", args=[corpus_id], query=request.GET))

    return answer


@download
def explore_table(request: HttpRequest, member: Membership) -> HttpResponse:
    search = _search(request, member)
    return csv_download(f"{_titles(search)} counts", table(count(search)))


@download
def explore_names(request: HttpRequest, member: Membership) -> HttpResponse:
    """Every name of the first query."""
    search = _search(request, member)
    finder = Finder(search.selection)
    whole = replace(search, queries=search.queries[:1], measure=Measure.PER_10K, by_name=False)
    return csv_download(f"{_titles(whole)} names", names_table(count(whole, finder), finder))


@require_GET
@download
def explore_lines(request: HttpRequest, member: Membership) -> HttpResponseBase:
    """Of the first query."""
    search = _search(request, member)
    site = request.build_absolute_uri("/").removesuffix("/")
    rows = lines_table(search, search.queries[0], read_listing(request.GET), site)
    return streamed_csv_download(f"{search.queries[0].title} lines", rows)


@download
def explore_figure(request: HttpRequest, member: Membership, file_format: str) -> HttpResponse:
    if file_format not in FORMATS:
        raise Http404
    search = _search(request, member)
    disposition = attachment(_titles(search), f".{file_format}", fallback="figure")
    headers = {"Content-Type": FORMATS[file_format], "Content-Disposition": disposition}
    return HttpResponse(draw_figure(count(search), file_format), headers=headers)


def _search(request: HttpRequest, member: Membership) -> Search:
    search = read_search(request.GET, member)
    if not search.queries:
        raise InputError(NOTHING_TYPED)
    return search


def _titles(search: Search) -> str:
    return " ".join(query.title for query in search.queries)
