"""A search's counts as a download."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache

from annotator.counting.parameters import read_search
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
