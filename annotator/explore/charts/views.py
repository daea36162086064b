"""A figure as a download."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.views.decorators.cache import never_cache

from annotator.counting.parameters import read_search
from annotator.counting.series import count
from annotator.explore.charts.figure import FORMATS, draw_figure
from annotator.web.access import membership_in
from ontology.errors import InputError


@never_cache
def explore_figure(request: HttpRequest, corpus_id: int, file_format: str) -> HttpResponse:
    member = membership_in(request, corpus_id)
    if file_format not in FORMATS:
        raise Http404
    try:
        search = read_search(request.GET, member)
        figure = draw_figure(count(search), file_format)
    except InputError:
        return redirect(reverse("explore", args=[corpus_id], query=request.GET))  # which says why
    name = slugify(" ".join(query.title for query in search.queries))[:80] or "figure"
    disposition = content_disposition_header(True, f"{name}.{file_format}")
    return HttpResponse(figure, headers={"Content-Type": FORMATS[file_format], "Content-Disposition": disposition})
