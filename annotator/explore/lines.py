"""A search's lines as a download."""

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from annotator.counting.concordance import read_listing
from annotator.counting.lines_table import lines_table
from annotator.counting.parameters import read_search
from annotator.web.access import membership_in
from annotator.web.downloads import streamed_csv_download
from ontology.errors import InputError


@require_GET
@never_cache
def explore_lines(request: HttpRequest, corpus_id: int) -> HttpResponseBase:
    """Of the first query. With nothing to list, it leads to the page of the same search, which says why."""
    member = membership_in(request, corpus_id)
    page = redirect(reverse("explore", args=[corpus_id], query=request.GET))
    try:
        search = read_search(request.GET, member)
        if not search.queries:
            return page
        site = request.build_absolute_uri("/").removesuffix("/")
        rows = lines_table(search, search.queries[0], read_listing(request.GET), site)
    except InputError:
        return page
    return streamed_csv_download(f"{search.queries[0].title} lines", rows)
