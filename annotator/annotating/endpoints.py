"""What the annotation page's scripts call. The REST API is the contract for other programs; this is not."""

import json
from dataclasses import asdict

from django.core.exceptions import BadRequest
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseGone, JsonResponse
from django.middleware.csrf import get_token
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_http_methods

from annotator import vocabulary
from annotator.annotating import repeats
from annotator.annotating.concept_choices import SearchRequest, choices_for, namespaces_of
from annotator.annotating.forms import RepeatsForm, SearchForm, TextForm, checked
from annotator.annotating.outbox import apply_change
from annotator.annotating.page import passage_state
from annotator.models import Passage
from annotator.web.access import corpus_for, membership_in, passage_for, signed_in

BATCH_LIMIT = 100


@require_http_methods(["GET", "POST"])
@never_cache
def changes(request: HttpRequest) -> HttpResponse:
    """POST applies changes in order. GET gives a fresh CSRF token, for a page that has outlived its own."""
    user = signed_in(request)
    if request.method == "GET":
        return JsonResponse({"token": get_token(request)})
    try:
        sent = json.loads(request.body)
        account, batch = sent["account"], list(sent["changes"])
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise BadRequest("Send an account and a list of changes.") from error
    if len(batch) > BATCH_LIMIT:
        raise BadRequest(f"Send at most {BATCH_LIMIT} changes at once.")
    if account != user.pseudonym:
        return _other_account()
    return JsonResponse({"results": [apply_change(user, change) for change in batch]})


@require_GET
@never_cache
def work(request: HttpRequest, corpus_id: int, number: int) -> HttpResponse:
    user, passage = signed_in(request), passage_for(request, corpus_id, number)
    if request.GET.get("account", user.pseudonym) != user.pseudonym:
        return _other_account()
    if _is_of_earlier_text(request, passage):
        return HttpResponseGone()
    return JsonResponse(passage_state(user, passage, proposals="proposals" in request.GET))


def _is_of_earlier_text(request: HttpRequest, passage: Passage) -> bool:
    """A page that was drawn before a correction counts its offsets in another text."""
    return request.GET.get("passage", str(passage.pk)) != str(passage.pk)


def _other_account() -> HttpResponse:
    return JsonResponse({"message": "This page was opened under another account."}, status=409)


@require_GET
@never_cache
def same_term(request: HttpRequest, corpus_id: int, number: int) -> HttpResponse:
    """Only their number, which is no help with any passage, until the expert asks to be shown them."""
    user, passage = signed_in(request), passage_for(request, corpus_id, number)
    if _is_of_earlier_text(request, passage):
        return HttpResponseGone()
    asked = checked(RepeatsForm, request.GET)
    answer: dict[str, object] = {"count": repeats.count_occurrences(user, passage, asked["start"], asked["end"])}
    if "show" in request.GET:
        answer["occurrences"] = [asdict(found) for found in repeats.show_occurrences(user, passage, **asked)]
    return JsonResponse(answer)


@require_GET
@never_cache
def search(request: HttpRequest, corpus_id: int) -> HttpResponse:
    member, asked = membership_in(request, corpus_id), checked(SearchForm, request.GET)
    corpus, concepts = member.corpus, vocabulary.current_search()
    chosen = asked["namespace"] in namespaces_of(concepts.release, corpus)
    namespaces = [asked["namespace"]] if chosen else corpus.namespaces
    search_request = SearchRequest(asked["q"], asked["words"], asked["context"], namespaces)
    passage = corpus.passages.filter(number=asked["passage"]).first() if asked["passage"] else None
    return JsonResponse(
        {
            "choices": [asdict(choice) for choice in choices_for(concepts, search_request, member, passage)],
            "release": concepts.release.digest,
            "meaning": "ready" if concepts.semantic else "waiting" if concepts.embeddings else "off",
        }
    )


@require_GET
def concept(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus_for(request, corpus_id)
    release = vocabulary.current_release()
    found = release.resolve(checked(TextForm, request.GET)["q"])
    if found is None:
        raise Http404
    related = {"parents": found.parents, "children": release.children(found.id), "replacements": found.replaced_by}
    context = {
        name: sorted((release[id_] for id_ in ids if id_ in release), key=lambda c: c.label.casefold())
        for name, ids in related.items()
    }
    path = release.path_to_root(found.id)[:0:-1]
    definition = found.definition.replace("_", " ")  # DO writes "has_material_basis_in"
    about = {"concept": found, "definition": definition, "path": path}
    return render(request, "annotating/concept.html", about | context)
