"""The page on which a curator adds, splits and joins a passage's mentions."""

from dataclasses import asdict

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from annotator import vocabulary
from annotator.annotating import actions
from annotator.annotating.page import neighbours
from annotator.annotating.unplaced import own_unplaced
from annotator.curation.dispute_detail import DisputeDetail
from annotator.curation.draft import Draft
from annotator.curation.passage_gold import highlights_of, listed_mentions
from annotator.gold.votes import PassageVotes, votes_for_curator
from annotator.models import Passage, Role
from annotator.web.access import passage_for, signed_in
from annotator.web.highlights import Highlight, marked
from ontology.errors import InputError

STALE = "Nothing was saved: a vote or decision here changed after you opened the page. This is how it stands now."
TAKEN_BACK = "The edit is taken back, and what stood before it holds again."
CORRECTED = "The text was corrected after you opened the page. Select the words again."


@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def curate(request: HttpRequest, corpus_id: int, number: int) -> HttpResponse:
    """A draft grows by GET, so that it outlasts Back and a reload. Only a POST saves."""
    curator, passage = signed_in(request), passage_for(request, corpus_id, number, Role.CURATOR)
    votes = votes_for_curator(curator, passage)
    if request.method != "POST":
        return _page(request, votes)
    try:
        said = _take_back(request, passage) if "take_back" in request.POST else _save(request, votes)
    except actions.StaleDecision:
        messages.warning(request, STALE)
        return _page(request, votes_for_curator(curator, passage), status=409)
    except InputError as error:
        return _page(request, votes, error=f"Nothing was saved. {error}", status=400)
    messages.success(request, said)
    return redirect("curate", corpus_id, number)


def _save(request: HttpRequest, votes: PassageVotes) -> str:
    draft, seen = Draft(votes, request.POST), request.POST.get("seen", "")
    if seen != votes.passage_token:
        if draft.is_saved():
            return "This is saved already."
        raise actions.StaleDecision
    spans = draft.spans()
    curator, comment = signed_in(request), draft.comment.strip()
    actions.edit_gold(curator, votes.passage, seen, spans, kept=draft.kept, settling=draft.settling, comment=comment)
    return f"Saved {' and '.join(f'“{span.text[:60]}”' for span in spans)} as your decision. No vote was cast."


def _take_back(request: HttpRequest, passage: Passage) -> str:
    at = request.POST["take_back"]
    if not at.isdecimal() or len(at) > 9:
        raise actions.StaleDecision
    actions.take_back_edit(signed_in(request), passage, request.POST.get("seen", ""), int(at))
    return TAKEN_BACK


def _page(request: HttpRequest, votes: PassageVotes, error: str = "", status: int = 200) -> HttpResponse:
    passage, release = votes.passage, vocabulary.current_release()
    draft = Draft(votes, request.POST if request.method == "POST" else request.GET)
    if draft.is_of_another_text:
        messages.warning(request, CORRECTED)
    highlights = [*highlights_of(votes), *(Highlight(*each.words.offsets, "new") for each in draft.mentions)]
    numbers = passage.corpus.passages.visible().order_by("number").values_list("number", flat=True)
    context = {
        "passage": passage,
        "votes": votes,
        "draft": draft,
        "error": error,
        "disputes": [DisputeDetail(votes, result, release) for result in draft.disputes],
        "listed": list(listed_mentions(votes)),
        "open_count": sum(result.gold is None for result in votes.results_so_far),
        "text": marked(passage.text, highlights),
        "setup": {"text": passage.text, "highlights": [asdict(each) for each in highlights]},
        "unplaced": own_unplaced(signed_in(request), passage),
        "has_read": passage.readings.filter(user=signed_in(request)).exists(),
        "previous": numbers.filter(number__lt=passage.number).last(),
        "next": numbers.filter(number__gt=passage.number).first(),
        **neighbours(passage),
    }
    return render(request, "curation/curate.html", context, status=status)
