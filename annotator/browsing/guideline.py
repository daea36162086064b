"""Reading and editing the guideline."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from annotator import vocabulary
from annotator.access import corpus_for
from annotator.browsing.guideline_text import as_html, revise, text_of
from annotator.models import Role
from annotator.workbench.choices import quick_picks
from ontology.errors import InputError

GUIDELINE_LIMIT = 100_000  # characters


class GuidelineForm(forms.Form):
    text = forms.CharField(
        label="Guideline",
        help_text="Markdown, with tables but no HTML or pictures. Leave it empty to go back to the standard guideline.",
        max_length=GUIDELINE_LIMIT,
        required=False,
        widget=forms.Textarea({"rows": 22}),
    )
    version = forms.IntegerField(widget=forms.HiddenInput)


def guideline(request: HttpRequest, corpus_id: int, version: int | None = None) -> HttpResponse:
    corpus = corpus_for(request, corpus_id)
    is_current = version in (None, corpus.guideline_version)
    earlier = None if is_current else get_object_or_404(corpus.earlier_guidelines, version=version)
    context = {
        "corpus": corpus,
        "html": as_html(earlier.text if earlier else text_of(corpus)),
        "earlier": earlier,
        "versions": corpus.earlier_guidelines.defer("text"),
        "broad_classes": quick_picks(vocabulary.current_release(), corpus),
    }
    return render(request, "browsing/guideline.html", context)


def edit_guideline(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus = corpus_for(request, corpus_id, Role.LEAD)
    initial = {"text": text_of(corpus), "version": corpus.guideline_version}
    form = GuidelineForm(request.POST or None, initial=initial)
    preview = None
    if form.is_valid() and "preview" in request.POST:
        preview = as_html(form.cleaned_data["text"])
    elif form.is_valid():
        try:
            changed = revise(corpus.pk, **form.cleaned_data)
        except InputError as error:
            form = GuidelineForm({"text": form.cleaned_data["text"], "version": initial["version"]})
            form.add_error(None, str(error))
        else:
            messages.success(request, "The new version is saved." if changed else "Nothing was changed.")
            return redirect("guideline", corpus.pk)
    return render(request, "browsing/edit_guideline.html", {"corpus": corpus, "form": form, "preview": preview})
