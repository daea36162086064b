"""The Explore page."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotator.web.access import membership_in


def explore(request: HttpRequest, corpus_id: int) -> HttpResponse:
    membership_in(request, corpus_id)
    return render(request, "explore/explore.html")
