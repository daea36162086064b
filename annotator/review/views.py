"""The list of names."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotator.review.access import reviewer_in
from annotator.review.forms import NameFilterForm
from annotator.review.names import list_names


def names(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus = reviewer_in(request, corpus_id).corpus
    form = NameFilterForm(request, corpus)
    return render(request, "review/list.html", {"form": form, "names": list_names(corpus, form.name_filter)})
