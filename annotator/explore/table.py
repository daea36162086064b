"""A search's counts as downloads."""

from dataclasses import replace

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache

from annotator.counting.finding import Finder
from annotator.counting.names import names_table
from annotator.counting.parameters import read_search
from annotator.counting.records import Measure
from annotator.counting.series import count
from annotator.counting.table import table
from annotator.web.access import membership_in
from annotator.web.downloads import csv_download
from ontology.errors import InputError


@never_cache
def explore_table(request: HttpRequest, corpus_id: int) -> HttpResponse:
    """With nothing to count, it leads to the page of the same search, which says why."""
    member = membership_in(request, corpus_id)
    try:
        counts = count(read_search(request.GET, member))
    except InputError:
        counts = None
    if counts is None or not counts.series:
        return redirect(reverse("explore", args=[corpus_id], query=request.GET))
    titles = " ".join(query.title for query in counts.search.queries)
    return csv_download(f"{titles} counts", table(counts))


@never_cache
def explore_names(request: HttpRequest, corpus_id: int) -> HttpResponse:
    """Every name of the first query. With nothing to count, it too leads to the page."""
    member = membership_in(request, corpus_id)
    page = redirect(reverse("explore", args=[corpus_id], query=request.GET))
    try:
        search = read_search(request.GET, member)
        if not search.queries:
            return page
        finder = Finder(search.selection)
        whole = replace(search, queries=search.queries[:1], measure=Measure.PER_10K, by_name=False)
        rows = list(names_table(count(whole, finder), finder))
    except InputError:
        return page
    return csv_download(f"{search.queries[0].title} names", rows)
