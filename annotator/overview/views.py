"""The lead's overview, and a member's page."""

from datetime import timedelta
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.response import TemplateResponse
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from annotator.accounts import views as accounts
from annotator.annotating.assignments import documents_short_of_readers
from annotator.corpora.counts import count_members_work, count_passages
from annotator.corpora.exclusions.boilerplate import count_excluded_boilerplate
from annotator.gold.store import recompute_outdated
from annotator.metrics import glossary
from annotator.models import Membership, Notice, Role
from annotator.overview import pace
from annotator.overview.member_work import FIGURES, MemberWork
from annotator.overview.needs import needs_of
from annotator.overview.newcomers import set_checked, unchecked_newcomers
from annotator.review.descriptions import shares_in_words
from annotator.review.names import review_progress
from annotator.web.access import membership_in, signed_in
from annotator.web.highlights import marked

WEEKS_AT_FIRST = 12
PASSAGES_A_PAGE = 10


@require_safe
@never_cache
def overview(request: HttpRequest, corpus_id: int) -> HttpResponse:
    lead = membership_in(request, corpus_id, Role.LEAD)
    recompute_outdated()
    corpus, today = lead.corpus, timezone.localdate()
    passages, began = count_passages(corpus), pace.first_day(corpus)
    cutoff = pace.monday_of(today) - timedelta(weeks=WEEKS_AT_FIRST - 1)
    has_earlier_weeks = began is not None and began < cutoff and request.GET.get("weeks") != "all"
    weeks = pace.weeks(corpus, cutoff if has_earlier_weeks else began, today) if began else []
    short_documents = documents_short_of_readers(corpus).count()
    context = {
        "corpus": corpus,
        "needs": needs_of(lead, passages, short_documents),
        "passage_counts": passages,
        "forecast": pace.forecast(corpus, passages, began, today),
        "lacks_readers": short_documents > 0,
        "boilerplate": count_excluded_boilerplate(corpus),
        "weeks": weeks,
        "busiest_week": max((week.readings for week in weeks), default=0) or 1,
        "has_earlier_weeks": has_earlier_weeks,
        "running_jobs": corpus.jobs.unfinished().count(),
        "notices": Notice.objects.posted().filter(corpus=corpus).count(),
    }
    if progress := review_progress(corpus):
        context |= {"review_progress": progress, **shares_in_words(progress)}
    return render(request, "overview/overview.html", context)


@never_cache
def member(request: HttpRequest, corpus_id: int, user_id: int) -> HttpResponse:
    """The page on which a membership is changed, with the member's work."""
    response = accounts.member(request, corpus_id, user_id)
    if isinstance(response, TemplateResponse) and response.context_data:
        response.context_data |= _work_of(request, response.context_data["member"])
    return response


@require_POST
def check_member(request: HttpRequest, corpus_id: int, user_id: int) -> HttpResponse:
    _, membership = accounts.lead_and_member(request, corpus_id, user_id)
    set_checked(membership, "undo" not in request.POST)
    messages.success(request, f"{membership.user} is {'' if membership.is_checked else 'no longer '}marked as checked.")
    return redirect("member", corpus_id, user_id)


def _work_of(request: HttpRequest, membership: Membership) -> dict[str, Any]:
    recompute_outdated()
    work = MemberWork(membership, signed_in(request))
    every, differing = work.reading_ids()
    only_differing = request.GET.get("show") == "differences"
    page = Paginator(differing if only_differing else every, PASSAGES_A_PAGE).get_page(request.GET.get("page"))
    (tally,) = count_members_work(membership.corpus, only=membership.user)
    return {
        "work": work,
        "tally": tally,
        "is_newcomer": unchecked_newcomers(membership.corpus).filter(pk=membership.pk).exists(),
        "figures": [glossary.FIGURES[name] for name in FIGURES],
        "listed": {"all": len(every), "differences": len(differing)},
        "only_differing": only_differing,
        "page": page,
        "shown": [
            (reading, marked(reading.passage.text, table.highlights), table)
            for reading, table in work.side_by_side(page)
        ],
    }
