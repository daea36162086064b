"""The page on which a category is made or changed, and the parts of it that are fetched as one works."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from annotator.checking.index import BeingPrepared
from annotator.counting.categories.lookup import find_version
from annotator.explore.categories import saving
from annotator.explore.categories.choices import choices_for
from annotator.explore.categories.contributions import contributions
from annotator.explore.categories.definitions import Definition, merged
from annotator.explore.categories.drafts import after_press, draft_context, draft_from_search, sent_draft
from annotator.explore.categories.history import changes_between
from annotator.explore.categories.views import version_or_404
from annotator.formats.annotations.categories import NAME_LIMIT, NOTE_LIMIT
from annotator.models import CategoryVersion, Membership
from annotator.models.categories import PIN
from annotator.web.access import membership_in
from ontology.errors import InputError


@require_http_methods(["GET", "POST"])
def new_category(request: HttpRequest, corpus_id: int) -> HttpResponse:
    """It begins with the queries that are given as `q`."""
    member = membership_in(request, corpus_id)
    if request.method == "GET":
        draft, problems = draft_from_search(request.GET.getlist("q"), member.corpus)
        return _editor(request, member, draft, problems=problems)
    draft = _sent(request)
    try:
        return _after_saving(request, saving.create_category(member, draft))
    except InputError as error:
        return _editor(request, member, draft, problems=[str(error)], is_unsaved=True)


@require_http_methods(["GET", "POST"])
def edit_category(request: HttpRequest, corpus_id: int, reference: str) -> HttpResponse:
    member = membership_in(request, corpus_id)
    current = version_or_404(member, reference.partition(PIN)[0])
    saving.check_may_change(member, current)
    if request.method == "GET":
        return _editor(request, member, Definition.of(current), category=current, seen=current.version_id)
    draft, seen = _sent(request), request.POST.get("seen", "")
    try:
        return _after_saving(request, saving.change_category(member, current, draft, seen))
    except saving.ChangedMeanwhile as error:
        return _with_both_edits(request, member, draft, seen, error)
    except InputError as error:
        return _editor(request, member, draft, category=current, seen=seen, problems=[str(error)], is_unsaved=True)


@require_GET
def category_choices(request: HttpRequest, corpus_id: int) -> HttpResponse:
    choices = choices_for(request.GET.get("find", ""), membership_in(request, corpus_id).corpus)
    return render(request, "explore/categories/choices.html", {"choices": choices})


@require_POST
def category_draft(request: HttpRequest, corpus_id: int) -> HttpResponse:
    """The entries after a press. It stores nothing."""
    member, draft, problem = membership_in(request, corpus_id), _sent(request), ""
    try:
        draft = after_press(draft, request.POST.get("press", ""))
    except InputError as error:
        problem = str(error)
    context = draft_context(draft, member) | {"is_editor": True, "problem": problem}
    return render(request, "explore/categories/draft.html", context)


@require_POST
def category_hits(request: HttpRequest, corpus_id: int) -> HttpResponse:
    """The entries with their hits, which may take a while. It stores nothing."""
    member, draft = membership_in(request, corpus_id), _sent(request)
    query_text = request.POST.get("query_text", "")
    context: dict[str, Any] = {"is_editor": not query_text, "query_text": query_text}
    found = None
    try:
        found = contributions(draft.entries, member)
    except BeingPrepared:
        context["is_being_prepared"] = True
    except InputError as error:
        context["not_counted"] = str(error)
    return render(request, "explore/categories/entries.html", context | draft_context(draft, member, found))


def _sent(request: HttpRequest) -> Definition:
    try:
        return sent_draft(request.POST)
    except InputError as error:
        raise BadRequest(str(error)) from error


def _editor(request: HttpRequest, member: Membership, draft: Definition, **context: Any) -> HttpResponse:
    context |= {"is_editor": True, "name_limit": NAME_LIMIT, "note_limit": NOTE_LIMIT}
    return render(request, "explore/categories/editor.html", context | draft_context(draft, member))


def _after_saving(request: HttpRequest, saved: CategoryVersion) -> HttpResponse:
    messages.success(request, f"“{saved.name}” is saved, as version {saved.number}.")
    if left := request.POST.get("find", "").strip():
        messages.warning(request, f"“{left[:100]}” stood in the box, but was neither included nor excluded.")
    return redirect("category", saved.corpus_id, saved.key)


def _with_both_edits(
    request: HttpRequest, member: Membership, draft: Definition, seen: str, conflict: saving.ChangedMeanwhile
) -> HttpResponse:
    """The editor again, for the member to look over the other's changes beside their own."""
    current = conflict.current
    base = find_version(current.key + PIN + seen, member.corpus)
    both = merged(Definition.of(base) if base else Definition(), Definition.of(current), draft)
    changes = "; ".join(changes_between(base, current)) if base else ""
    problems = [
        f"{conflict} {f'They {changes}. ' if changes else ''}Below are their changes and yours together; where both"
        " changed one thing, yours stands. Look it over, and save again."
    ]
    return _editor(request, member, both, category=current, seen=current.version_id, problems=problems, is_unsaved=True)
