"""The annotation page, and the ways to it."""

import json

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.db.models import OuterRef, Subquery
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_POST

from annotator import vocabulary
from annotator.annotating import queue
from annotator.annotating.forms import AttemptForm, NumberForm, TextForm, checked
from annotator.annotating.page import is_for_curating, passage_page, practice_page
from annotator.annotating.practice import Lesson, feedback, finish_lesson, lessons
from annotator.models import Corpus, Passage, Reading
from annotator.models.spans import span_values
from annotator.web.access import corpus_for, membership_in, passage_for, signed_in
from linking.spans import LinkedSpan

FILES_LISTED = 12


@require_GET
@never_cache
def passage(request: HttpRequest, corpus_id: int, number: int) -> HttpResponse:
    user, found = signed_in(request), passage_for(request, corpus_id, number)
    if "read" not in request.GET and is_for_curating(user, found):
        return redirect("curate", corpus_id, number)
    switched_off = request.COOKIES.get("automatic_labels") == "off"
    context = passage_page(user, found, switched_off=switched_off)
    return render(request, "annotating/passage.html", context)


@require_GET
@never_cache
def resume(request: HttpRequest, corpus_id: int) -> HttpResponse:
    return _from_queue(request, corpus_for(request, corpus_id), None)


@require_GET
@never_cache
def next_passage(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus = corpus_for(request, corpus_id)
    form = NumberForm({"number": request.GET.get("after")})
    after = corpus.passages.filter(number=form.cleaned_data["number"]).first() if form.is_valid() else None
    return _from_queue(request, corpus, after)


def _from_queue(request: HttpRequest, corpus: Corpus, after: Passage | None) -> HttpResponse:
    if found := queue.next_passage(signed_in(request), corpus, after):
        if request.GET.get("shown", str(found.number)) != str(found.number):
            messages.info(request, f"Your queue has moved on since the home page was shown; {found.number} is next.")
        return redirect(found)
    finished = Reading.objects.filter(user=signed_in(request), corpus=corpus).included().finished().count()
    withheld = queue.Queue(membership_in(request, corpus.pk)).withheld(after)
    first = corpus.passages.visible().order_by("number").first()
    context = {"corpus": corpus, "finished": finished, "back": after or first, "withheld": withheld}
    return render(request, "annotating/done.html", context)


@require_GET
def go_to_number(request: HttpRequest, corpus_id: int) -> HttpResponse:
    passages = corpus_for(request, corpus_id).passages.visible().order_by("number")
    form = NumberForm(request.GET)
    if form.is_valid() and (found := passages.filter(number__gte=form.cleaned_data["number"]).first()):
        if found.number != form.cleaned_data["number"]:
            messages.warning(request, f"There is no such passage; this is the next, number {found.number}.")
        return redirect(found)
    last = passages.last()
    if last is None:
        raise Http404
    messages.warning(request, f"There is no such passage; this is the last, number {last.number}.")
    return redirect(last)


@require_GET
def files(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus = corpus_for(request, corpus_id)
    documents = corpus.documents.visible().order_by("name")
    for word in checked(TextForm, request.GET)["q"].split()[:10]:
        documents = documents.filter(name__icontains=word) | documents.filter(title__icontains=word)
    first = Passage.objects.visible().filter(document=OuterRef("pk")).order_by("line").values("number")[:1]
    found = list(documents.annotate(first=Subquery(first)).filter(first__isnull=False)[: FILES_LISTED + 1])
    context = {"corpus": corpus, "documents": found[:FILES_LISTED], "has_more": len(found) > FILES_LISTED}
    return render(request, "annotating/files.html", context)


@require_GET
def practice(request: HttpRequest, corpus_id: int, number: int = 1) -> HttpResponse:
    context = practice_page(corpus_for(request, corpus_id), _lesson(number), number)
    return render(request, "annotating/practice.html", context)


@require_POST
def practice_feedback(request: HttpRequest, corpus_id: int, number: int) -> HttpResponse:
    corpus_for(request, corpus_id)
    try:
        attempts = [LinkedSpan(**span_values(checked(AttemptForm, dict(sent)))) for sent in json.loads(request.body)]
    except (ValueError, TypeError, RecursionError) as error:
        raise BadRequest("Send a list of annotations.") from error
    remarks = feedback(_lesson(number), attempts, vocabulary.current_release())
    finish_lesson(signed_in(request), number)
    context = {"remarks": remarks, "all_right": all(remark.is_right for remark in remarks)}
    return render(request, "annotating/feedback.html", context)


@require_POST
def end_practice(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus = corpus_for(request, corpus_id)
    finish_lesson(signed_in(request), len(lessons()))
    return redirect("resume", corpus.pk)


def _lesson(number: int) -> Lesson:
    if not 1 <= number <= len(lessons()):
        raise Http404
    return lessons()[number - 1]
