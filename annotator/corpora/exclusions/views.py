"""The page on which a lead excludes passages, and overrules what imports have excluded."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from annotator.corpora.exclusions.boilerplate import (
    boilerplate_of,
    count_by_kind,
    count_put_back_without_suggestions,
    excluded_in,
    outside_excluded_documents,
)
from annotator.corpora.filters import FilterForm
from annotator.corpora.forms import ExclusionForm
from annotator.corpora.settings import set_excluded
from annotator.formats.report import counted
from annotator.formats.texts.boilerplate.kinds import NAMES
from annotator.models import Corpus, Passage, Reading, Role
from annotator.models.passages import PassageQuerySet
from annotator.web.access import corpus_for, signed_in

EXCLUSIONS_A_PAGE = 25
EVERY_KIND = "all"
BY_HAND = "none"


class ExclusionFilter(FilterForm):
    document = forms.CharField(max_length=255, required=False, widget=forms.SearchInput({"placeholder": "Its name"}))
    kind = forms.ChoiceField(
        required=False,
        choices=[
            ("", "Any"),
            *((kind, several.capitalize()) for kind, (_, several) in NAMES.items()),
            (BY_HAND, "Excluded by a lead"),
        ],
    )
    state = forms.ChoiceField(required=False, choices=[("", "Excluded"), ("put_back", "Put back")])

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request)
        self.auto_id = "filter_%s"  # the page's other form has a field `document` too


@never_cache
def exclusions(request: HttpRequest, corpus_id: int) -> HttpResponse:
    """`?document=` narrows the counts, the list, and what the buttons for a kind act on."""
    corpus = corpus_for(request, corpus_id, Role.LEAD)
    filters = ExclusionFilter(request)
    name = request.GET.get("document", "").strip()
    in_document = {"document__name": filters.wanted.get("document", "")} if name else {}
    boilerplate = boilerplate_of(corpus).filter(**in_document)
    if not name:
        boilerplate = outside_excluded_documents(boilerplate, corpus)
    kind = request.POST.get("kind")
    form = ExclusionForm(None if kind else request.POST or None, corpus, initial={"document": name})
    if kind in (*NAMES, EVERY_KIND):
        chosen = boilerplate if kind == EVERY_KIND else boilerplate.filter(exclusion_reason=kind)
        return _change(request, corpus, chosen.filter(is_excluded="include" in request.POST))
    if form.is_valid():
        return _change(request, corpus, form.passages)
    listed = _listed(corpus, filters).filter(**in_document).select_related("document").order_by("number")
    skips = corpus.readings.filter(status=Reading.Status.SKIPPED, passage__is_excluded=False)
    skips = skips.visible_to(signed_in(request)).select_related("passage__document").order_by("-updated_at")
    kinds = count_by_kind(boilerplate)
    context = {
        "corpus": corpus,
        "form": form,
        "filters": filters,
        "document_name": name,
        "kinds": kinds,
        "kinds_excluded": sum(row.excluded for row in kinds),
        "kinds_put_back": sum(row.put_back for row in kinds),
        "without_suggestions": count_put_back_without_suggestions(corpus),
        "page": Paginator(listed, EXCLUSIONS_A_PAGE).get_page(request.GET.get("page")),
        "skips": skips[:EXCLUSIONS_A_PAGE],
    }
    return render(request, "corpora/exclusions.html", context)


def _change(request: HttpRequest, corpus: Corpus, passages: PassageQuerySet) -> HttpResponse:
    excluding = "include" not in request.POST
    count = set_excluded(corpus, passages, excluding)
    messages.success(request, f"{counted(count, 'passage')} {'excluded' if excluding else 'put back'}.")
    if count and not excluding and corpus.sample_size:
        messages.info(request, "To let them into the sample, arrange the queue again under Settings.")
    return redirect(request.get_full_path())


def _listed(corpus: Corpus, filters: ExclusionFilter) -> PassageQuerySet:
    is_put_back = filters.wanted.get("state") == "put_back"
    found = boilerplate_of(corpus).filter(is_excluded=False) if is_put_back else excluded_in(corpus)
    if kind := filters.wanted.get("kind"):
        found = found.filter(exclusion_reason="" if kind == BY_HAND else kind)
    return Passage.objects.filter(pk__in=found.values("pk"))
