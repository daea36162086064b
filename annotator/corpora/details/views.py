"""Editing details. A document's form stands on the document's page, and has a page of its own for its errors."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from annotator.corpora.details.editing import edit_document, edit_passage
from annotator.corpora.details.forms import ColumnsForm, DocumentForm, PassageForm
from annotator.models import Role
from annotator.web.access import corpus_for, passage_for
from ontology.errors import InputError


def document_details(request: HttpRequest, corpus_id: int, document_id: int) -> HttpResponse:
    corpus = corpus_for(request, corpus_id, Role.LEAD)
    document = get_object_or_404(corpus.documents.visible(), pk=document_id)
    form = DocumentForm(request.POST or None, document)
    back = reverse("document", args=[corpus.pk, document.pk])
    context = {"corpus": corpus, "subject": document.title or document.name, "back": back}
    return _edit(request, form, partial(edit_document, document), context)


def passage_details(request: HttpRequest, corpus_id: int, number: int) -> HttpResponse:
    passage = passage_for(request, corpus_id, number, Role.LEAD)
    form = PassageForm(request.POST or None, passage)
    back = f"{reverse('document', args=[corpus_id, passage.document_id])}?line={passage.line}#line-{passage.line}"
    context = {"corpus": passage.corpus, "subject": f"passage {number:,}", "passage": passage, "back": back}
    return _edit(request, form, partial(edit_passage, passage), context)


def _edit(
    request: HttpRequest, form: ColumnsForm, save: Callable[[Mapping[str, str]], None], context: dict[str, Any]
) -> HttpResponse:
    if form.is_valid():
        try:
            save(form.checked)
        except InputError as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, "The details are saved." if form.checked else "Nothing was changed.")
            return redirect(context["back"])
    return render(request, "corpora/details/edit.html", context | {"details_form": form})
