"""The list of categories, and the page of one with its history."""

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_GET, require_POST

from annotator.counting.categories.concepts import EntryConcepts
from annotator.counting.categories.lookup import categories_in, find_version
from annotator.counting.categories.queries import describe
from annotator.explore.categories import saving
from annotator.explore.categories.definitions import Definition
from annotator.explore.categories.drafts import draft_context
from annotator.explore.categories.history import history_of
from annotator.models import CategoryVersion, Membership
from annotator.models.categories import PIN
from annotator.web.access import membership_in
from ontology.errors import InputError


def version_or_404(member: Membership, reference: str) -> CategoryVersion:
    if version := find_version(reference, member.corpus):
        return version
    raise Http404


@require_GET
def categories(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus = membership_in(request, corpus_id).corpus
    rows = [
        (each, describe(each.entries), EntryConcepts(each.entries, corpus).all_notices())
        for each in categories_in(corpus)
    ]
    return render(request, "explore/categories/list.html", {"rows": rows, "removed": categories_in(corpus, True)})


@require_GET
def category(request: HttpRequest, corpus_id: int, reference: str) -> HttpResponse:
    """With a version's id, that version."""
    member = membership_in(request, corpus_id)
    version = version_or_404(member, reference)
    current = version.history().current().with_author().get()
    context = {
        "version": version,
        "current": current,
        "query_text": version.pinned_text if PIN in reference else version.query_text,
        "history": history_of(current),
        "may_change": saving.may_change(member, current),
    }
    return render(request, "explore/categories/category.html", context | draft_context(Definition.of(version), member))


@require_POST
def remove_category(request: HttpRequest, corpus_id: int, reference: str) -> HttpResponse:
    member = membership_in(request, corpus_id)
    version = version_or_404(member, reference)
    try:
        saving.remove_category(member, version, request.POST.get("seen", ""))
    except InputError as error:
        messages.error(request, str(error))
    return redirect("category", corpus_id, version.key)


@require_POST
def bring_back_category(request: HttpRequest, corpus_id: int, reference: str) -> HttpResponse:
    member = membership_in(request, corpus_id)
    version = version_or_404(member, reference)
    try:
        saved = saving.bring_back(member, version, request.POST.get("seen", ""))
    except InputError as error:
        messages.error(request, str(error))
    else:
        renamed = "" if saved.name == version.name else f" Another category has taken the name “{version.name}”."
        messages.success(request, f"It is back, as version {saved.number} of “{saved.name}”.{renamed}")
    return redirect("category", corpus_id, version.key)
