"""The list of names, and the history of decisions."""

from typing import Any, NamedTuple
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from annotator import vocabulary
from annotator.annotating import actions
from annotator.checking import index
from annotator.checking.records import Scope
from annotator.formats.records import LARGEST_NUMBER
from annotator.models import Corpus, DroppedCandidate
from annotator.review import descriptions
from annotator.review.access import reviewer_in
from annotator.review.decision_list import file_row, name_histories, rules_from_files, scopes_of
from annotator.review.forms import DecisionFilterForm, NameFilterForm
from annotator.review.names import ListedName, NameFilter, NameList, list_names

NAMES_A_PAGE = 100
HISTORIES_A_PAGE = 50


class NameRow(NamedTuple):
    listed: ListedName
    url: str
    decisions: list[tuple[str, str, str]]  # each a part, what holds there, and the file of names that says so


@require_safe
@never_cache
def names(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus = reviewer_in(request, corpus_id).corpus
    form = NameFilterForm(request, corpus)
    try:
        page, found = _page_of_names(corpus, form.name_filter, request.GET.get("page", ""))
    except index.BeingPrepared as waiting:
        return render(request, "review/preparing.html", {"form": form, "preparation": waiting.preparation})
    if request.headers.get("HX-Request"):  # from the page that waits
        return HttpResponseClientRefresh()
    context = {
        "form": form,
        "preparation": found.preparation,
        "page": page,
        "names": found,
        "rows": [_row(corpus, listed, form.query_string) for listed in found.rows],
        "concept": vocabulary.current_release().get(form.name_filter.concept),
        "has_run": corpus.runs.exists(),
        "has_dropped": DroppedCandidate.objects.filter(run__in=corpus.runs.all()).exists(),
    }
    return render(request, "review/list.html", context | descriptions.shares_in_words(found.progress))


def _page_of_names(corpus: Corpus, wanted: NameFilter, typed: str) -> tuple[Page[Any], NameList]:
    """The list shrinks as names are decided, so a page that is no longer there gives the last."""
    asked = Paginator(range(LARGEST_NUMBER), NAMES_A_PAGE).get_page(typed)
    found = list_names(corpus, wanted, asked.start_index() - 1, NAMES_A_PAGE)
    page = Paginator(range(found.total), NAMES_A_PAGE).get_page(asked.number)
    if found.total and page.number != asked.number:
        found = list_names(corpus, wanted, page.start_index() - 1, NAMES_A_PAGE)
    return page, found


def _row(corpus: Corpus, listed: ListedName, filter_query: str) -> NameRow:
    decisions = [
        (descriptions.part_in_words(rule.scope), descriptions.rule_in_words(rule, listed.name), rule.file)
        for rule in sorted(listed.rules, key=lambda rule: rule.scope.words)
    ]
    return NameRow(
        listed, descriptions.deciding_url(corpus.pk, Scope(listed.name), listed.text, filter_query), decisions
    )


@require_safe
@never_cache
def decisions(request: HttpRequest, corpus_id: int) -> HttpResponse:
    member = reviewer_in(request, corpus_id)
    number, from_files = request.GET.get("page"), rules_from_files(member.corpus)
    form = DecisionFilterForm(request, member.corpus, has_files=bool(from_files))
    context: dict[str, Any] = {"filter": form, "rules_from_files": len(from_files)}
    if form.is_for_files:
        page = Paginator(form.matching(from_files), HISTORIES_A_PAGE).get_page(number)
        context |= {"page": page, "file_rows": [file_row(corpus_id, rule) for rule in page]}
    else:
        scopes = Paginator(scopes_of(form.decisions()), HISTORIES_A_PAGE).get_page(number)
        context |= {"page": scopes, "histories": name_histories(member, scopes)}
    return render(request, "review/decisions.html", context)


@require_POST
def withdraw(request: HttpRequest, corpus_id: int, decision_key: UUID) -> HttpResponse:
    """With `restore`, the withdrawal is taken back. Either leads back to the list as it was filtered."""
    member = reviewer_in(request, corpus_id)
    decision = get_object_or_404(member.corpus.term_decisions, key=decision_key)
    if "restore" in request.POST:
        actions.restore_term_decision(member.user, decision)
        messages.success(request, f"The decision on “{decision.text}” is restored.")
    else:
        actions.withdraw_term_decision(member.user, decision)
        messages.success(request, f"The decision on “{decision.text}” is withdrawn. You can restore it here.")
    return redirect(
        f"{reverse('review_decisions', args=[corpus_id])}?{request.GET.urlencode()}#decision-{decision.key}"
    )
