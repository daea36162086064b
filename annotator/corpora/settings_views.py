"""A lead's pages for a corpus's settings, and for the passages that are left out."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize

from annotator import vocabulary
from annotator.corpora import settings
from annotator.corpora.progress import tally_corpus
from annotator.corpora.settings_forms import ExclusionForm, SettingsForm
from annotator.models import Passage, Reading, Role
from annotator.web.access import corpus_for, signed_in

PASSAGES_A_PAGE = 25


def corpus_settings(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus = corpus_for(request, corpus_id, Role.LEAD)
    form = SettingsForm(request.POST or None, corpus, vocabulary.current_release())
    if form.is_valid():
        job = settings.change_settings(signed_in(request), corpus, form.changes, rearrange="rearrange" in request.POST)
        messages.success(request, "The settings are saved.")
        return redirect(job) if job else redirect("corpus_settings", corpus.pk)
    return render(request, "corpora/settings.html", {"corpus": corpus, "form": form, "tally": tally_corpus(corpus)})


def exclusions(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus = corpus_for(request, corpus_id, Role.LEAD)
    form = ExclusionForm(request.POST or None, corpus, initial={"document": request.GET.get("document", "")})
    if form.is_valid():
        excluding = "include" not in request.POST
        count = settings.set_excluded(corpus, form.passages, excluding)
        messages.success(request, f"{count:,} passage{pluralize(count)} {'excluded' if excluding else 'put back'}.")
        return redirect("exclusions", corpus.pk)
    # Written with `in`, and with every standing, so that the queue's index serves it.
    left_out = corpus.passages.filter(standing__in=Passage.Standing.values, is_excluded__in=[True]).values("pk")
    excluded = Passage.objects.filter(pk__in=left_out).select_related("document").order_by("number")
    skips = corpus.readings.filter(status=Reading.Status.SKIPPED, passage__is_excluded=False)
    skips = skips.visible_to(signed_in(request)).select_related("passage__document").order_by("-updated_at")
    context = {
        "corpus": corpus,
        "form": form,
        "page": Paginator(excluded, PASSAGES_A_PAGE).get_page(request.GET.get("page")),
        "skips": skips[:PASSAGES_A_PAGE],
    }
    return render(request, "corpora/exclusions.html", context)
