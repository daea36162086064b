"""An expert's own annotations, and the passages that they have left unfinished."""

from collections.abc import Mapping
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from annotator import vocabulary
from annotator.corpora.filters import AnnotationFilter
from annotator.models import Annotation, Reading
from annotator.models.annotations import AnnotationQuerySet
from annotator.models.spans import term_of
from annotator.web.access import corpus_for, signed_in
from annotator.web.highlights import Highlight, concept_title, excerpt

ANNOTATIONS_A_PAGE = 50
UNFINISHED_LISTED = 20


def my_annotations(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus, form = corpus_for(request, corpus_id), AnnotationFilter(request)
    readings = Reading.objects.filter(user=signed_in(request), corpus=corpus)
    found = _narrowed(Annotation.objects.current().filter(form.mark_condition, reading__in=readings), form.wanted)
    newest = found.select_related("passage__document").order_by("-updated_at", "pk")
    page = Paginator(newest, ANNOTATIONS_A_PAGE).get_page(request.GET.get("page"))
    unfinished = readings.in_progress().filter(annotations__removed=False).order_by("passage__number")
    context = {
        "corpus": corpus,
        "form": form,
        "page": page,
        "rows": [
            (each, excerpt(each.passage.text, [Highlight(each.start, each.end, title=concept_title(each))]))
            for each in page
        ],
        "unfinished": unfinished.values_list("passage__number", flat=True).distinct()[:UNFINISHED_LISTED],
    }
    return render(request, "explore/my_annotations.html", context)


def _narrowed(annotations: AnnotationQuerySet, wanted: Mapping[str, Any]) -> AnnotationQuerySet:
    if term := wanted.get("term"):
        spelt = Q(text__icontains=term) | Q(typo__icontains=term)
        annotations = annotations.filter(spelt | Q(term__contains=term_of(term) or term))
    if name := wanted.get("concept"):
        concept = vocabulary.current_release().resolve(name)
        ids = [concept.id, *concept.alt_ids] if concept else [name]
        named = Q(label__icontains=name) | Q(concept__iexact=name) | Q(concept__istartswith=f"{name.rstrip(':')}:")
        annotations = annotations.filter(named | Q(concept__in=ids) | Q(other_concepts__icontains=f'"{ids[0]}"'))
    if flag := wanted.get("flag"):
        annotations = annotations.filter(flag=flag)
    return annotations
