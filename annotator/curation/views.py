from collections.abc import Iterator, Sequence
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.html import format_html
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from annotator import vocabulary
from annotator.annotating import actions
from annotator.curation.dispute_detail import DisputeDetail
from annotator.curation.dispute_list import KINDS, DisputeList, SortKey
from annotator.curation.forms import DecisionForm
from annotator.curation.passage_gold import title_of
from annotator.curation.passage_views import STALE, TAKEN_BACK
from annotator.gold.rule import GroupResult
from annotator.gold.store import recompute_outdated
from annotator.gold.votes import PassageVotes, load_votes, votes_for_curator
from annotator.models import Dispute, Passage, Role
from annotator.web.access import corpus_for, passage_for, signed_in
from annotator.web.highlights import Highlight, marked

DISPUTES_A_PAGE = 50
CONCEPTS_FOUND = 8


@require_safe
@never_cache
def disputes(request: HttpRequest, corpus_id: int) -> HttpResponse:
    dispute_list = DisputeList.asked_for(corpus_for(request, corpus_id, Role.CURATOR), signed_in(request), request.GET)
    recompute_outdated()
    page = Paginator(dispute_list.disputes().select_related("passage__corpus"), DISPUTES_A_PAGE).get_page(
        request.GET.get("page")
    )
    lists, kinds = dispute_list.tabs()
    context = {
        "dispute_list": dispute_list,
        "page": page,
        "lists": lists,
        "kinds": kinds,
        "rows": list(_rows(dispute_list, list(page))),
    }
    return render(request, "curation/disputes.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def dispute(request: HttpRequest, corpus_id: int, number: int, at: int | None = None) -> HttpResponse:
    """With no offset, or one that no group has, the passage's most pressing group."""
    curator, passage = signed_in(request), passage_for(request, corpus_id, number, Role.CURATOR)
    recompute_outdated()
    dispute_list, votes = (
        DisputeList.asked_for(passage.corpus, curator, request.GET),
        votes_for_curator(curator, passage),
    )
    result = _result_to_show(votes, at)
    if request.method != "POST":
        return _page(request, dispute_list, votes, result)
    if result and request.POST.get("seen") == votes.version_token(result):
        form = DecisionForm(request.POST, DisputeDetail(votes, result, vocabulary.current_release()))
        if not form.is_valid():
            return _page(request, dispute_list, votes, result, form, status=400)
        try:
            actions.decide(
                curator,
                passage,
                result.group.start,
                request.POST["seen"],
                form.spans(),
                form.cleaned_data["comment"],
            )
        except actions.StaleDecision:
            votes = votes_for_curator(curator, passage)
        else:
            return _redirect_to_next(request, dispute_list, passage, result, withdrawn=form.spans() is None)
    messages.warning(request, STALE)
    return _page(request, dispute_list, votes, _result_to_show(votes, at), status=409)


@require_safe
def concepts(request: HttpRequest, corpus_id: int) -> HttpResponse:
    """Check boxes for the form field `field`: those that were ticked, and then what the search finds."""
    corpus, search = corpus_for(request, corpus_id, Role.CURATOR), vocabulary.current_search()
    field, query = request.GET.get("field", ""), request.GET.get("q", "").strip()
    ticked = [search.release[id_] for id_ in request.GET.getlist(field) if id_ in search.release]
    found = [match.concept for match in search.search(query, CONCEPTS_FOUND, corpus.namespaces)] if query else []
    context = {"field": field, "concepts": dict.fromkeys([*ticked, *found]), "ticked": [c.id for c in ticked]}
    return render(request, "curation/concepts.html", context | {"in_vain": query and not found})


def _result_to_show(votes: PassageVotes, at: int | None) -> GroupResult | None:
    pressing = sorted(
        votes.results, key=lambda result: (result.gold is not None, result.state != "open", not result.state)
    )
    return (None if at is None else votes.result_at(at)) or next(iter(pressing), None)


def _sort_key(passage: Passage, result: GroupResult) -> SortKey:
    return KINDS[result.kind], passage.number or 0, result.group.start


def _page(
    request: HttpRequest,
    dispute_list: DisputeList,
    votes: PassageVotes,
    result: GroupResult | None,
    form: DecisionForm | None = None,
    status: int = 200,
) -> HttpResponse:
    passage, comment = votes.passage, request.POST.get("comment", "")
    context: dict[str, Any] = {"dispute_list": dispute_list, "passage": passage, "votes": votes, "comment": comment}
    if result is None:
        return render(request, "curation/nothing.html", context, status=status)
    detail = DisputeDetail(votes, result, vocabulary.current_release())
    highlights = [
        Highlight(each.group.start, each.group.end, "here" if each is result else "elsewhere", title_of(each))
        for each in votes.results
    ]
    context |= {
        "detail": detail,
        "result": result,
        "form": form or DecisionForm(None, detail, comment=comment),
        "seen": votes.version_token(result),
        "address": dispute_list.url_of(passage.number, result.group.start),
        "words": _words(passage, result),
        "text": marked(passage.text, highlights),
        "gold": detail.shown(result.gold or ()),
        "is_own": dispute_list.curator.pk in votes.readers,
        "others": [
            (other, _words(passage, other), dispute_list.url_of(passage.number, other.group.start))
            for other in votes.results
            if other is not result
        ],
        "listed": dispute_list.disputes().count(),
        "next": dispute_list.neighbour(_sort_key(passage, result)),
        "previous": dispute_list.neighbour(_sort_key(passage, result), forward=False),
    }
    return render(request, "curation/dispute.html", context, status=status)


def _redirect_to_next(
    request: HttpRequest, dispute_list: DisputeList, passage: Passage, result: GroupResult, withdrawn: bool
) -> HttpResponse:
    here = dispute_list.url_of(passage.number, result.group.start)
    if withdrawn and result.is_edited:
        messages.success(request, TAKEN_BACK)
        return redirect("curate", passage.corpus_id, passage.number)
    if withdrawn:
        messages.success(request, "The decision is withdrawn, and the votes count again.")
        return redirect(here)
    has_gold = Passage.objects.filter(pk=passage.pk).gold().exists()
    said = f"Settled “{_words(passage, result)[:80]}”{f'; passage {passage.number} has gold' if has_gold else ''}."
    back = format_html('<a href="{}" data-key="u">Go back to it <kbd aria-hidden="true">U</kbd></a>', here)
    messages.success(request, format_html("{} {}", said, back))
    return redirect(dispute_list.neighbour(_sort_key(passage, result)) or dispute_list.url)


def _words(passage: Passage, result: GroupResult) -> str:
    return passage.text[result.group.start : result.group.end]


def _rows(dispute_list: DisputeList, listed: Sequence[Dispute]) -> Iterator[dict[str, Any]]:
    by_passage = {votes.passage.pk: votes for votes in load_votes(list({dispute.passage for dispute in listed}))}
    release = vocabulary.current_release() if listed else None
    for row in listed:
        votes = by_passage[row.passage_id]
        if release and (result := votes.result_at(row.start)):
            detail = DisputeDetail(votes, result, release)
            url = dispute_list.url_of(row.passage.number, row.start)
            gold = detail.shown(result.gold or ())
            yield {"dispute": row, "url": url, "words": _words(row.passage, result), "detail": detail, "gold": gold}
