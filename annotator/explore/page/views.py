"""The page, its parts and the box's completions. All that they show follows from the address."""

from dataclasses import asdict
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django_htmx.http import HttpResponseClientRefresh

from annotator.checking.index import BeingPrepared
from annotator.counting.categories.lookup import categories_in
from annotator.counting.completions import completions
from annotator.counting.finding import Finder
from annotator.counting.parameters import read_search
from annotator.counting.records import Search, Selection
from annotator.counting.series import count
from annotator.explore.page.addresses import address_of, chosen_series
from annotator.explore.page.asking import search_sent, what_is_right, with_grouping
from annotator.explore.page.parts import PARTS, CommonestFilter
from annotator.explore.page.result import result, tiers_for
from annotator.models import Membership
from annotator.web.access import corpus_for, membership_in
from ontology.errors import InputError


@never_cache
def explore(request: HttpRequest, corpus_id: int) -> HttpResponse:
    """The box sends `typed`, and the chart's controls `redraw`. Both lead to the address of the search."""
    member, parameters = membership_in(request, corpus_id), request.GET
    try:
        if "typed" in parameters or "redraw" in parameters:
            search = search_sent(parameters, member)
            return redirect(address_of(search, series=chosen_series(parameters, search), open=parameters.get("open")))
        search = read_search(parameters, member)
        return _result(request, member, search) if search.queries else _start(request, member, search)
    except InputError as error:
        return _problem(request, member, error)


@never_cache
def explore_part(request: HttpRequest, corpus_id: int, part: str) -> HttpResponse:
    member, parameters = membership_in(request, corpus_id), request.GET
    if part not in PARTS:
        raise Http404
    template, context_of = PARTS[part]
    try:
        search = read_search(parameters, member)
        finder = Finder(search.selection)
        search = with_grouping(search, finder.groups.details) if search.queries else search
        context = context_of(finder, search, parameters)
    except BeingPrepared as waiting:
        return render(request, "explore/page/preparing.html", {"preparation": waiting.preparation})
    except InputError as error:
        return render(request, "explore/page/problem_notice.html", {"problem": str(error)})
    shared = {"search": search, "position": chosen_series(parameters, search), "open": parameters.getlist("open")}
    return render(request, f"explore/page/{template}.html", context | shared)


@never_cache
def explore_completions(request: HttpRequest, corpus_id: int) -> HttpResponse:
    found = completions(request.GET.get("typed", ""), corpus_for(request, corpus_id))
    return JsonResponse({"completions": [asdict(each) for each in found]})


def _start(request: HttpRequest, member: Membership, search: Search) -> HttpResponse:
    whole = Search(Selection(member.corpus, member, search.selection.tier), ())
    if search.selection != whole.selection:  # its lists are of the whole corpus
        return redirect(address_of(whole))
    context = {
        "search": whole,
        "has_texts": member.corpus.documents.visible().exists(),
        "categories": categories_in(member.corpus),
        "form": CommonestFilter(request),
    }
    return _render(request, "start", member, context)


def _result(request: HttpRequest, member: Membership, search: Search) -> HttpResponse:
    finder = Finder(search.selection)
    search = with_grouping(search, finder.groups.details)
    is_waiting = bool(request.headers.get("HX-Request"))  # from the page that shows the progress
    try:
        counts = count(search, finder)
        if is_waiting:
            return HttpResponseClientRefresh()
        return _render(request, "result", member, result(counts, finder, request.GET))
    except BeingPrepared as waiting:
        context = {"search": search, "preparation": waiting.preparation}
        return _render(request, "preparing" if is_waiting else "waiting", member, context)


def _problem(request: HttpRequest, member: Membership, error: InputError) -> HttpResponse:
    if request.headers.get("HX-Request"):
        return HttpResponseClientRefresh()
    search, unread = what_is_right(request.GET, member)
    typed = request.GET.get("typed", unread)
    context = {
        "problem": str(error),
        "search": search,
        "typed": "".join(filter(str.isprintable, typed)),
        "is_compared": bool(search.queries) and ("compare" in request.GET or bool(unread)),
    }
    return _render(request, "problem", member, context, status=400)


def _render(
    request: HttpRequest, template: str, member: Membership, context: dict[str, Any], status: int = 200
) -> HttpResponse:
    tiers = tiers_for(member, context["search"].selection.tier)
    return render(request, f"explore/page/{template}.html", context | {"tiers": tiers}, status=status)
