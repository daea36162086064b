"""Reading and editing the guideline."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.safestring import SafeString, mark_safe
from markdown_it import MarkdownIt

from annotator import vocabulary
from annotator.annotating.concept_choices import quick_picks
from annotator.models import Corpus, Role
from annotator.web.access import corpus_for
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
    return render(request, "corpora/guideline.html", context)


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
    return render(request, "corpora/edit_guideline.html", {"corpus": corpus, "form": form, "preview": preview})


# This preset escapes HTML and refuses script links. The content security policy would block others' pictures.
MARKDOWN = MarkdownIt("js-default").disable("image")


def standard_text() -> str:
    return (settings.FIXTURES / "guideline.md").read_text(encoding="utf-8").strip()


def text_of(corpus: Corpus) -> str:
    return corpus.guideline or standard_text()


def as_html(text: str) -> SafeString:
    tokens = MARKDOWN.parse(text)
    for token in tokens:
        if token.tag == "h1":  # the page has its own
            token.tag = "h2"
        if token.tag in ("th", "td") and (style := token.attrs.pop("style", "")):  # the policy forbids styles
            token.attrSet("class", str(style).removeprefix("text-align:"))
    return mark_safe(MARKDOWN.renderer.render(tokens, MARKDOWN.options, {}))


@transaction.atomic
def revise(corpus_id: int, text: str, version: int) -> bool:
    """Replace `version` and keep it; no text means the standard guideline. Return whether anything changed."""
    corpus = Corpus.objects.select_for_update(no_key=True).get(pk=corpus_id)
    text = text.replace("\r\n", "\n").strip() or standard_text()
    is_as_opened = corpus.earlier_guidelines.filter(version=version, text=text).exists()
    if text == text_of(corpus) or is_as_opened:
        return False
    if version != corpus.guideline_version:
        raise InputError(
            "The guideline was changed while you wrote; read the new version, then save again to replace it."
        )
    corpus.earlier_guidelines.update_or_create(version=version, defaults={"text": text_of(corpus)})
    corpus.guideline = "" if text == standard_text() else text
    corpus.guideline_version += 1
    corpus.save(update_fields=["guideline", "guideline_version"])
    return True
