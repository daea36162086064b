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
from annotator.curation.dispute_detail import Hearing
from annotator.curation.dispute_list import KINDS, Agenda, Place
from annotator.curation.forms import DecisionForm
from annotator.gold.rule import Case
from annotator.gold.store import recompute_outdated
from annotator.gold.votes import Docket, Stale, docket_for, dockets, stamp
from annotator.models import Dispute, Passage, Role
from annotator.web.access import corpus_for, passage_for, signed_in
from annotator.web.highlights import Highlight, marked

DISPUTES_A_PAGE = 50
CONCEPTS_FOUND = 8
STALE = "Nothing was saved: a vote or decision here changed after you opened the page. This is how it stands now."


@require_safe
@never_cache
def disputes(request: HttpRequest, corpus_id: int) -> HttpResponse:
    agenda = Agenda.asked_for(corpus_for(request, corpus_id, Role.CURATOR), signed_in(request), request.GET)
    recompute_outdated()
    page = Paginator(agenda.disputes().select_related("passage__corpus"), DISPUTES_A_PAGE).get_page(
        request.GET.get("page")
    )
    lists, kinds = agenda.tabs()
    context = {"agenda": agenda, "page": page, "lists": lists, "kinds": kinds, "rows": list(_rows(agenda, list(page)))}
    return render(request, "curation/disputes.html", context)


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def dispute(request: HttpRequest, corpus_id: int, number: int, at: int | None = None) -> HttpResponse:
    """With no offset, or one that no stretch has, the passage's most pressing stretch."""
    curator, passage = signed_in(request), passage_for(request, corpus_id, number, Role.CURATOR)
    recompute_outdated()
    agenda, docket = Agenda.asked_for(passage.corpus, curator, request.GET), docket_for(curator, passage)
    case = _case(docket, at)
    if request.method != "POST":
        return _page(request, agenda, docket, case)
    if case and request.POST.get("seen") == stamp(docket, case):
        form = DecisionForm(request.POST, Hearing(docket, case, vocabulary.current_release()))
        if not form.is_valid():
            return _page(request, agenda, docket, case, form, status=400)
        try:
            actions.decide(
                curator,
                passage,
                case.stretch.start,
                request.POST["seen"],
                form.opinions(),
                form.cleaned_data["comment"],
            )
        except Stale:
            docket = docket_for(curator, passage)
        else:
            return _onward(request, agenda, passage, case, withdrawn=form.opinions() is None)
    messages.warning(request, STALE)
    return _page(request, agenda, docket, _case(docket, at), status=409)


@require_safe
def concepts(request: HttpRequest, corpus_id: int) -> HttpResponse:
    """Check boxes for the form field `field`: those that were ticked, and then what the search finds."""
    corpus, search = corpus_for(request, corpus_id, Role.CURATOR), vocabulary.current_search()
    field, query = request.GET.get("field", ""), request.GET.get("q", "").strip()
    ticked = [search.release[id_] for id_ in request.GET.getlist(field) if id_ in search.release]
    found = [match.concept for match in search.search(query, CONCEPTS_FOUND, corpus.namespaces)] if query else []
    context = {"field": field, "concepts": dict.fromkeys([*ticked, *found]), "ticked": [c.id for c in ticked]}
    return render(request, "curation/concepts.html", context | {"in_vain": query and not found})


def _case(docket: Docket, at: int | None) -> Case | None:
    pressing = sorted(docket.cases, key=lambda case: (case.gold is not None, case.state != "open", not case.state))
    return (None if at is None else docket.case_at(at)) or next(iter(pressing), None)


def _place(passage: Passage, case: Case) -> Place:
    return KINDS[case.kind], passage.number or 0, case.stretch.start


def _page(
    request: HttpRequest,
    agenda: Agenda,
    docket: Docket,
    case: Case | None,
    form: DecisionForm | None = None,
    status: int = 200,
) -> HttpResponse:
    passage, comment = docket.passage, request.POST.get("comment", "")
    context: dict[str, Any] = {"agenda": agenda, "passage": passage, "docket": docket, "comment": comment}
    if case is None:
        return render(request, "curation/nothing.html", context, status=status)
    hearing = Hearing(docket, case, vocabulary.current_release())
    highlights = [Highlight(c.stretch.start, c.stretch.end, "here" if c is case else "elsewhere") for c in docket.cases]
    context |= {
        "hearing": hearing,
        "case": case,
        "form": form or DecisionForm(None, hearing, comment=comment),
        "seen": stamp(docket, case),
        "address": agenda.url_of(passage.number, case.stretch.start),
        "words": _words(passage, case),
        "text": marked(passage.text, highlights),
        "gold": hearing.mentions(case.gold or ()),
        "is_own": agenda.curator.pk in docket.readers,
        "others": [
            (other, _words(passage, other), agenda.url_of(passage.number, other.stretch.start))
            for other in docket.cases
            if other is not case
        ],
        "listed": agenda.disputes().count(),
        "next": agenda.neighbour(_place(passage, case)),
        "previous": agenda.neighbour(_place(passage, case), forward=False),
    }
    return render(request, "curation/dispute.html", context, status=status)


def _onward(request: HttpRequest, agenda: Agenda, passage: Passage, case: Case, withdrawn: bool) -> HttpResponse:
    here = agenda.url_of(passage.number, case.stretch.start)
    if withdrawn:
        messages.success(request, "The decision is withdrawn, and the votes count again.")
        return redirect(here)
    has_gold = Passage.objects.filter(pk=passage.pk).gold().exists()
    said = f"Settled “{_words(passage, case)[:80]}”{f'; passage {passage.number} has gold' if has_gold else ''}."
    back = format_html('<a href="{}" data-key="u">Go back to it <kbd aria-hidden="true">U</kbd></a>', here)
    messages.success(request, format_html("{} {}", said, back))
    return redirect(agenda.neighbour(_place(passage, case)) or agenda.url)


def _words(passage: Passage, case: Case) -> str:
    return passage.text[case.stretch.start : case.stretch.end]


def _rows(agenda: Agenda, listed: Sequence[Dispute]) -> Iterator[dict[str, Any]]:
    by_passage = {docket.passage.pk: docket for docket in dockets(list({dispute.passage for dispute in listed}))}
    release = vocabulary.current_release() if listed else None
    for row in listed:
        docket = by_passage[row.passage_id]
        if release and (case := docket.case_at(row.start)):
            hearing = Hearing(docket, case, release)
            url = agenda.url_of(row.passage.number, row.start)
            yield {"dispute": row, "url": url, "words": _words(row.passage, case), "hearing": hearing}
