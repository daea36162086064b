"""The Differences page, for curators."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from annotator.checking.history import scope_of
from annotator.corpora.filters import FilterForm, number_field
from annotator.formats.records import LARGEST_NUMBER
from annotator.models import Membership, Role
from annotator.review import descriptions
from annotator.review.differences import contradictions, reviewers
from annotator.web.access import membership_in
from ontology.errors import InputError

NAMES_A_PAGE = 10
DAMAGED = "The form is damaged; open the page again."


class GoldOptions(FilterForm):
    after = number_field()
    kept = forms.BooleanField(required=False)


class ChoiceForm(forms.Form):
    """One of the first two is the button that was pressed."""

    decision = forms.UUIDField(required=False)
    afresh = forms.UUIDField(required=False)
    seen = forms.CharField()

    def clean_seen(self) -> list[UUID]:
        return [forms.UUIDField().clean(key) for key in self.cleaned_data["seen"].split()]


class ContradictionForm(forms.Form):
    passage = forms.IntegerField(min_value=1, max_value=LARGEST_NUMBER)
    digest = forms.CharField()
    action = forms.ChoiceField(choices=[(name, name) for name in ("except", "keep", "ask")])


@require_safe
@never_cache
def differences(request: HttpRequest, corpus_id: int) -> HttpResponse:
    curator = membership_in(request, corpus_id, Role.CURATOR)
    wanted = GoldOptions(request).wanted
    found = contradictions.contradictions(curator, wanted.get("after", 0), "kept" in wanted)
    context = {"contradictions": found, "kept": "kept" in wanted, "after": wanted.get("after")}
    if request.headers.get("HX-Request"):
        return render(request, "review/differences/gold.html", context)
    page = Paginator(reviewers.disputed_histories(curator.corpus), NAMES_A_PAGE).get_page(request.GET.get("page"))
    context |= {"page": page, "differences": [reviewers.reviewers_difference(curator, each) for each in page]}
    return render(request, "review/differences/differences.html", context)


@require_POST
def settle(request: HttpRequest, corpus_id: int) -> HttpResponse:
    """Choose one reviewer's decision or, with `afresh`, set them all aside and go to the deciding page."""
    curator, form = membership_in(request, corpus_id, Role.CURATOR), ChoiceForm(request.POST)
    if not form.is_valid():
        return _refused(request, curator, DAMAGED)
    key = form.cleaned_data["afresh"] or form.cleaned_data["decision"]
    decision = get_object_or_404(curator.corpus.term_decisions, key=key)
    try:
        if form.cleaned_data["afresh"]:
            reviewers.set_aside(curator, decision, form.cleaned_data["seen"])
            if curator.reviews:
                return redirect(descriptions.deciding_url(corpus_id, scope_of(decision), decision.text))
            messages.success(request, f"“{decision.text}” is undecided again.")
        else:
            reviewers.choose(curator, decision, form.cleaned_data["seen"])
            messages.success(request, f"“{decision.text}” is settled. {descriptions.decision_in_words(decision)}.")
    except InputError as error:
        return _refused(request, curator, str(error))
    return _back(request, curator)


@require_POST
def answer_contradiction(request: HttpRequest, corpus_id: int) -> HttpResponse:
    curator, form = membership_in(request, corpus_id, Role.CURATOR), ContradictionForm(request.POST)
    if not form.is_valid():
        return _refused(request, curator, DAMAGED)
    number, digest, action = (form.cleaned_data[name] for name in ("passage", "digest", "action"))
    try:
        found = contradictions.find_contradiction(curator, number, digest)
        place = f"“{found.occurrence.text}” in passage {number:,}"
        if action == "except":
            contradictions.make_exception(curator, found)
            messages.success(request, f"{place} is now an exception. The rule holds everywhere else.")
        elif action == "keep":
            contradictions.keep(curator, found)
            messages.success(request, f"{place} is left as it is, until the rule or the gold changes there.")
        else:
            contradictions.ask_again(found)
            messages.success(request, f"{place} is among the open differences again.")
    except InputError as error:
        return _refused(request, curator, str(error))
    return _back(request, curator)


def _refused(request: HttpRequest, curator: Membership, reason: str) -> HttpResponse:
    messages.warning(request, reason)
    return _back(request, curator)


def _back(request: HttpRequest, curator: Membership) -> HttpResponse:
    query = f"?{request.GET.urlencode()}" if request.GET else ""
    return redirect(reverse("review_differences", args=[curator.corpus_id]) + query)
