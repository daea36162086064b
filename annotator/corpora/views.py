"""A corpus's pages: its documents and guideline for every member, and its settings for a lead."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache

from annotator import vocabulary
from annotator.annotating.concept_choices import quick_picks
from annotator.corpora.counts import count_passages
from annotator.corpora.details.forms import DocumentForm
from annotator.corpora.document_labels import labelled_passages
from annotator.corpora.filters import DocumentFilter, DocumentViewOptions
from annotator.corpora.forms import GuidelineForm, NewCorpusForm, SettingsForm
from annotator.corpora.guideline import as_html, guideline_text, revise_guideline
from annotator.corpora.settings import change_settings
from annotator.models import Corpus, Passage, Reading, Role
from annotator.web.access import corpus_for, membership_in, signed_in, site_lead
from ontology.errors import InputError

DOCUMENTS_A_PAGE = 50
PASSAGES_A_PAGE = 100


def new_corpus(request: HttpRequest) -> HttpResponse:
    site_lead(request)
    form = NewCorpusForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        return redirect("import_texts", Corpus.objects.get_or_create_named(form.cleaned_data["name"]).pk)
    return render(request, "corpora/new_corpus.html", {"form": form})


def corpus_settings(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus = corpus_for(request, corpus_id, Role.LEAD)
    form = SettingsForm(request.POST or None, corpus, vocabulary.current_release())
    if form.is_valid():
        job = change_settings(signed_in(request), corpus, form.changes, reorder="rearrange" in request.POST)
        messages.success(request, "The settings are saved.")
        return redirect(job) if job else redirect("corpus_settings", corpus.pk)
    context = {"corpus": corpus, "form": form, "passage_counts": count_passages(corpus)}
    return render(request, "corpora/settings.html", context)


def guideline(request: HttpRequest, corpus_id: int, version: int | None = None) -> HttpResponse:
    corpus = corpus_for(request, corpus_id)
    is_current = version in (None, corpus.guideline_version)
    earlier = None if is_current else get_object_or_404(corpus.earlier_guidelines, version=version)
    context = {
        "corpus": corpus,
        "html": as_html(earlier.text if earlier else guideline_text(corpus)),
        "earlier": earlier,
        "versions": corpus.earlier_guidelines.defer("text"),
        "broad_classes": quick_picks(vocabulary.current_release(), corpus),
    }
    return render(request, "corpora/guideline.html", context)


def edit_guideline(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus = corpus_for(request, corpus_id, Role.LEAD)
    initial = {"text": guideline_text(corpus), "version": corpus.guideline_version}
    form = GuidelineForm(request.POST or None, initial=initial)
    preview = None
    if form.is_valid() and "preview" in request.POST:
        preview = as_html(form.cleaned_data["text"])
    elif form.is_valid():
        try:
            changed = revise_guideline(corpus.pk, **form.cleaned_data)
        except InputError as error:
            form = GuidelineForm({"text": form.cleaned_data["text"], "version": initial["version"]})
            form.add_error(None, str(error))
        else:
            messages.success(request, "The new version is saved." if changed else "Nothing was changed.")
            return redirect("guideline", corpus.pk)
    return render(request, "corpora/edit_guideline.html", {"corpus": corpus, "form": form, "preview": preview})


def documents(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus = corpus_for(request, corpus_id)
    form = DocumentFilter(request, corpus)
    found = corpus.documents.visible().filter(form.document_condition()).order_by("name")
    page = Paginator(found, DOCUMENTS_A_PAGE).get_page(request.GET.get("page"))
    listed = list(page)
    groups = Passage.objects.visible().filter(document__in=listed).values_list("document", "is_excluded")
    sizes = {(pk, is_excluded): count for pk, is_excluded, count in groups.annotate(Count("pk"))}
    finished = Reading.objects.filter(user=signed_in(request), corpus=corpus, passage__document__in=listed).finished()
    done = dict(finished.included().values_list("passage__document").annotate(Count("pk")))
    rows = [
        (each, sizes.get((each.pk, False), 0), sizes.get((each.pk, True), 0), done.get(each.pk, 0)) for each in listed
    ]
    return render(request, "corpora/documents.html", {"corpus": corpus, "form": form, "page": page, "rows": rows})


@never_cache
def document(request: HttpRequest, corpus_id: int, document_id: int) -> HttpResponse:
    """`?line=N` opens the page that holds that line, whose anchor is `#line-N`."""
    member = membership_in(request, corpus_id)
    shown = get_object_or_404(member.corpus.documents.visible(), pk=document_id)
    wanted = DocumentViewOptions(request).wanted
    passages = Passage.objects.visible().filter(document=shown).order_by("line")
    passages_before = passages.filter(line__lt=wanted.get("line", 0))
    number = request.GET.get("page") or passages_before.count() // PASSAGES_A_PAGE + 1
    page = Paginator(passages, PASSAGES_A_PAGE).get_page(number)
    with_gold = "gold" in wanted and member.curates
    with_checked = "checked" in wanted
    with_suggestions = "suggestions" in wanted and not with_checked  # one tier at a time
    rows = labelled_passages(
        member, list(page), with_suggestions=with_suggestions, with_checked=with_checked, with_gold=with_gold
    )
    context = {
        "corpus": member.corpus,
        "document": shown,
        "details_form": DocumentForm(None, shown) if member.leads else None,
        "page": page,
        "rows": rows,
        "kinds": {kind for row in rows for kind in row.kinds},
        "with_gold": with_gold,
        "with_suggestions": with_suggestions,
        "with_checked": with_checked,
        "can_suggest": member.curates or member.corpus.suggestions != Corpus.Suggestions.NEVER,
    }
    return render(request, "corpora/document.html", context)
