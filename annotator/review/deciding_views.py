"""The page on which names are decided, and what its scripts call. Decisions arrive through the outbox."""

from typing import Any

from django import forms
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from annotator.annotating.exposure import record_review_help
from annotator.annotating.forms import SpanForm, checked
from annotator.checking.index import BeingPrepared
from annotator.checking.records import Name, Scope
from annotator.formats.records import LARGEST_NUMBER
from annotator.models import Source
from annotator.models.spans import term_of
from annotator.review import deciding
from annotator.review.access import reviewer_in
from annotator.review.concordance import FIRST_SCREEN
from annotator.review.forms import NameFilterForm
from annotator.web.highlights import Highlight, marked
from ontology.errors import InputError


class ScopeForm(forms.Form):
    """A name by its key, or by the words to `add`."""

    add = forms.CharField(required=False)
    term = forms.CharField(required=False)
    source = forms.ChoiceField(choices=Source.choices, required=False)
    suggested = forms.CharField(required=False)
    before = forms.CharField(required=False)
    after = forms.CharField(required=False)
    text = forms.CharField(required=False)
    limit = forms.IntegerField(required=False, min_value=1, max_value=deciding.MOST_LINES)


class OffsetForm(forms.Form):
    offset = forms.IntegerField(required=False, min_value=0, max_value=LARGEST_NUMBER)


@require_GET
@never_cache
def page(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus = reviewer_in(request, corpus_id).corpus
    form, asked = NameFilterForm(request, corpus), checked(ScopeForm, request.GET)
    first = _scope(asked) if asked["add"] or asked["term"] else None
    setup = deciding.page_setup(corpus, form.query_string, first, _text(asked))
    return render(request, "review/deciding.html", {"corpus": corpus, "form": form, "setup": setup})


@require_GET
@never_cache
def next_names(request: HttpRequest, corpus_id: int) -> HttpResponse:
    member = reviewer_in(request, corpus_id)
    offset = checked(OffsetForm, request.GET)["offset"] or 0
    wanted = NameFilterForm(request, member.corpus).name_filter
    return JsonResponse(deciding.next_names(member.user, member.corpus, wanted, offset))


@require_GET
@never_cache
def name(request: HttpRequest, corpus_id: int) -> HttpResponse:
    member, asked = reviewer_in(request, corpus_id), checked(ScopeForm, request.GET)
    if request.GET.get("account", member.user.pseudonym) != member.user.pseudonym:
        return HttpResponse(status=409)  # the lines would be recorded as another account's help
    limit = asked["limit"] or FIRST_SCREEN
    try:
        return JsonResponse(deciding.name_state(member.user, member.corpus, _scope(asked), _text(asked), limit))
    except BeingPrepared as waiting:
        return JsonResponse({"detail": str(waiting)}, status=503)
    except InputError as error:
        return JsonResponse({"detail": str(error)}, status=400)


@require_GET
@never_cache
def passage(request: HttpRequest, corpus_id: int, number: int) -> HttpResponse:
    """A line's own passage, with nothing marked but the line's words."""
    member = reviewer_in(request, corpus_id)
    found = get_object_or_404(member.corpus.passages.included().assisted().select_related("document"), number=number)
    span = checked(SpanForm, request.GET)
    if not span["start"] < span["end"] <= len(found.text):
        raise BadRequest("The passage has no such words.")
    record_review_help(member.user, [found.pk])
    text = marked(found.text, [Highlight(span["start"], span["end"], "proposed")])
    return render(request, "review/deciding_passage.html", {"passage": found, "text": text})


def _scope(asked: dict[str, Any]) -> Scope:
    if asked["add"]:
        return Scope(Name(term_of(_text(asked)), Source.ADDED, ""))
    found = Name(asked["term"], asked["source"] or Source.SUGGESTED, asked["suggested"])
    return Scope(found, asked["before"], asked["after"])


def _text(asked: dict[str, Any]) -> str:
    """Words to add may come from the text search, in its quotation marks."""
    return " ".join(asked["add"].strip('"“”').split()) or asked["text"]
