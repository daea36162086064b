"""The page on which a lead assigns documents, and the forms for the languages that someone reads."""

from collections import defaultdict
from typing import Any, NamedTuple

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache

from annotator.annotating.assignments import assign, documents_short_of_readers, set_languages, take_back
from annotator.corpora.assignments.forms import AssignmentFilter, AssignmentForm, LanguagesForm, assignable_members
from annotator.formats.report import counted
from annotator.models import Assignment, Corpus, Document, Membership, Passage, Role, User
from annotator.web.access import corpus_for, signed_in

DOCUMENTS_A_PAGE = 25


class DocumentRow(NamedTuple):
    document: Document
    assignees: list[Membership]
    waiting: int  # passages
    is_short_of_readers: bool


@never_cache
def assignments(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus = corpus_for(request, corpus_id, Role.LEAD)
    # A removed document keeps its assignments, for when it is restored.
    document_count = Count("assignments", filter=Q(assignments__document__corpus=corpus))
    members = list(assignable_members(corpus).annotate(document_count=document_count))
    filters = AssignmentFilter(request, corpus, members)
    found = filters.documents if filters.is_valid() else corpus.documents.none()
    form = AssignmentForm(request.POST if request.method == "POST" else None, corpus, found)
    if form.is_valid():
        messages.success(request, _apply(corpus, form.cleaned_data))
        return redirect(request.get_full_path())
    page = Paginator(found.order_by("name"), DOCUMENTS_A_PAGE).get_page(request.GET.get("page"))
    context = {
        "corpus": corpus,
        "form": filters,
        "errors": [error for errors in form.errors.values() for error in errors],
        "ticked": {name: request.POST.getlist(name) for name in ("members", "documents", "all")},
        "members": members,
        "page": page,
        "rows": _rows(corpus, list(page)),
        "short_of_readers": documents_short_of_readers(corpus).count(),
    }
    return render(request, "corpora/assignments/assignments.html", context)


def member_languages(request: HttpRequest, corpus_id: int, user_id: int) -> HttpResponse:
    corpus = corpus_for(request, corpus_id, Role.LEAD)
    reader = get_object_or_404(User.objects.filter(memberships__corpus=corpus), pk=user_id)
    form = LanguagesForm(request.POST or None, reader, signed_in(request))
    if form.is_valid():
        set_languages(reader, form.changes.get("languages", reader.languages))
        messages.success(request, f"The languages of {reader} are saved.")
        return redirect("assignments", corpus.pk)
    return render(request, "corpora/assignments/languages.html", {"corpus": corpus, "reader": reader, "form": form})


def _apply(corpus: Corpus, sent: dict[str, Any]) -> str:
    members = list(sent["members"])
    names = ", ".join(member.user.username for member in members)
    if sent["take_back"]:
        return f"{counted(take_back(corpus, sent['documents'], members), 'document')} taken back from {names}."
    had_no_queue = [member.user.username for member in members if not member.takes_passages]
    count = assign(corpus, sent["documents"], members)
    outcome = f"{counted(count, 'document')} assigned to {names}." if count else "They had those documents already."
    for name in had_no_queue:
        outcome += f" {name} now has a queue, and sees no one else's labels for the passages in it."
    return outcome


def _rows(corpus: Corpus, documents: list[Document]) -> list[DocumentRow]:
    ids = [document.pk for document in documents]
    assignees = defaultdict(list)
    for each in Assignment.objects.filter(document__in=ids).select_related("member__user").order_by("pk"):
        assignees[each.document_id].append(each.member)
    wanted = Passage.objects.included().filter(document__in=ids, in_sample=True)
    short = wanted.filter(finished_readings__lt=corpus.readings_required)
    waiting = dict(short.values_list("document").annotate(Count("pk")))
    unreadable = set(documents_short_of_readers(corpus).filter(pk__in=ids).values_list("pk", flat=True))
    return [DocumentRow(each, assignees[each.pk], waiting.get(each.pk, 0), each.pk in unreadable) for each in documents]
