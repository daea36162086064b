"""Bookmarks of the pages Search and Terms lead to the same question in Explore."""

from urllib.parse import urlencode

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from annotator.web.access import corpus_for


def to_explore(
    request: HttpRequest, corpus_id: int, concept_id: str = "", name: str = "", route: str = "explore"
) -> HttpResponse:
    address = reverse(route, args=[corpus_for(request, corpus_id).pk])
    asked = {key: request.GET.get(key) for key in ("q", "since", "until")}
    asked["q"] = concept_id or name or asked["q"]
    parameters = urlencode({key: value for key, value in asked.items() if value})
    return redirect(f"{address}?{parameters}" if parameters else address)
