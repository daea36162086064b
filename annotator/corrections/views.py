"""Correcting a passage, the list of corrections, and what became of the work."""

from itertools import islice

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Min
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET, require_http_methods, require_POST

from annotator.annotating import actions
from annotator.annotating.carrying.text_change import passage_change, reverse_change, texts_of, why_not_to_take_back
from annotator.annotating.forms import TextForm, checked
from annotator.annotating.unplaced import UnplacedItem, with_details
from annotator.corrections.differences import Difference, OldPassage, differences
from annotator.corrections.forms import CorrectionForm, PlaceForm
from annotator.corrections.placing import candidates, likeliest_words
from annotator.corrections.preview import DIFFERENCES_SHOWN, CorrectionPreview
from annotator.models import Correction, Membership, Passage, Role, UnplacedWork
from annotator.web.access import corpus_for, membership_in, passage_for, signed_in
from ontology.errors import InputError

PAGE_SIZE = 25


@require_http_methods(["GET", "POST"])
@never_cache
def correct_passage(request: HttpRequest, corpus_id: int, number: int) -> HttpResponse:
    user, passage = signed_in(request), passage_for(request, corpus_id, number, Role.LEAD)
    form = CorrectionForm(request.POST if request.method == "POST" else None, passage)
    context = {"passage": passage, "form": form}
    if form.is_stale:
        if form.is_valid() and form.cleaned_data["text"] == passage.text:  # a second click
            return redirect(passage)
        context |= {"form": CorrectionForm(None, passage), "overtaken_text": request.POST.get("text", "")}
        return render(request, "corrections/correct.html", context, status=409)
    if form.is_valid():
        try:
            if request.POST.get("save") == form.text_digest:
                made = actions.correct_passage(user, passage, form.cleaned_data["text"])
                messages.success(request, f"Passage {passage.number} is corrected.")
                return redirect("correction", corpus_id, made.pk)
            change = passage_change(passage, form.cleaned_data["text"])
            context |= {"preview": CorrectionPreview().add(change).seen_by(user), "was_edited": "save" in request.POST}
        except InputError as error:
            form.add_error("text", str(error))
    return render(request, "corrections/correct.html", context)


@require_GET
@never_cache
def corrections(request: HttpRequest, corpus_id: int) -> HttpResponse:
    member = membership_in(request, corpus_id, Role.LEAD)
    work = UnplacedWork.objects.filter(passage__corpus=corpus_id).visible_to(member.user)
    shows_dismissed = "dismissed" in request.GET
    listed = with_details(work.shown().filter(is_dismissed=shows_dismissed))
    unplaced = Paginator(listed, PAGE_SIZE).get_page(request.GET.get("unplaced"))
    made = Correction.objects.filter(document__corpus=corpus_id).select_related("document", "user", "taken_back_by")
    made = made.annotate(count=Count("replaced"), number=Min("replaced__number")).defer("earlier_places")
    context = {
        "corpus": member.corpus,
        "page": Paginator(made.order_by("-pk"), PAGE_SIZE).get_page(request.GET.get("page")),
        "unplaced": unplaced,
        "items": [UnplacedItem(each) for each in unplaced],
        "shows_dismissed": shows_dismissed,
        "dismissed": work.shown().filter(is_dismissed=True).count(),
        "reopened": work.reopened_readings().values("passage", "user").distinct().count(),
    }
    return render(request, "corrections/corrections.html", context)


@require_http_methods(["GET", "POST"])
@never_cache
def correction(request: HttpRequest, corpus_id: int, correction_id: int) -> HttpResponse:
    """GET shows it or, with `take-back`, what taking it back would do. POST takes it back."""
    user, corpus = signed_in(request), corpus_for(request, corpus_id, Role.LEAD)
    made = get_object_or_404(Correction.objects.filter(document__corpus=corpus), pk=correction_id)
    if request.method == "POST":
        try:
            actions.take_back_correction(user, made)
            messages.success(request, "The correction is taken back. The earlier text has its work again.")
        except InputError as error:
            messages.warning(request, str(error))
        return redirect("correction", corpus_id, made.pk)
    work = UnplacedWork.objects.filter(replaced__correction=made).visible_to(user)
    context = {"corpus": corpus, "correction": made, "why_not": why_not_to_take_back(made)}
    if "take-back" in request.GET and not context["why_not"]:
        preview = CorrectionPreview().add(reverse_change(made)).seen_by(user)
        context |= {"preview": preview, "returning": work.shown().count()}
        return render(request, "corrections/take_back.html", context)
    shown = _differences_of(made)
    first = made.replaced.select_related("successor").order_by("line").first()
    context |= {
        "differences": [(made.document.name, each) for each in shown[:DIFFERENCES_SHOWN]],
        "has_more": len(shown) > DIFFERENCES_SHOWN,
        "passage": first.successor if first and not made.is_whole_document else None,
        "items": [UnplacedItem(each) for each in with_details(work.waiting())[:PAGE_SIZE]],
        "waiting": work.waiting().count(),
        "reopened": work.reopened_readings().count(),
    }
    return render(request, "corrections/correction.html", context)


def _differences_of(made: Correction) -> list[Difference]:
    """One more than are shown, if there are more."""
    records = made.replaced.order_by("line").defer("matches")
    old = [OldPassage(each.number, each.text, each.earlier_work["parts"]) for each in records]
    return list(islice(differences(old, texts_of(made.new_passages)), DIFFERENCES_SHOWN + 1))


@require_http_methods(["GET", "POST"])
@never_cache
def place_again(request: HttpRequest, corpus_id: int, work_id: int) -> HttpResponse:
    member = membership_in(request, corpus_id)
    work = _unplaced(member, work_id)
    if work is None:
        return _no_longer_waiting(request)
    if work.user_id != member.user_id or work.kind != UnplacedWork.Kind.ANNOTATION:
        raise Http404
    if request.method == "POST":
        place = checked(PlaceForm, request.POST)
        passage = Passage.objects.visible().filter(corpus=corpus_id, pk=place["passage"]).first()
        try:
            if passage is None:
                raise InputError("The text has been corrected again; choose the words once more.")
            annotation = actions.place_again(member.user, work, passage, place["start"], place["end"])
            return redirect(f"{passage.get_absolute_url()}?annotation={annotation.pk}")
        except (InputError, actions.DuplicateAnnotation) as error:
            messages.warning(request, str(error))
    words = checked(TextForm, request.GET)["q"] if "q" in request.GET else likeliest_words(work)
    context = {"item": UnplacedItem(work), "words": words, "candidates": candidates(work, words)}
    return render(request, "corrections/place_again.html", context)


@require_POST
def dismiss(request: HttpRequest, corpus_id: int, work_id: int) -> HttpResponse:
    """By its author or, since an author may have left, by a lead."""
    member = membership_in(request, corpus_id)
    work = _unplaced(member, work_id)
    if work is None:
        return _no_longer_waiting(request)
    is_dismissed = "bring_back" not in request.POST
    actions.dismiss_unplaced(work, is_dismissed)
    messages.success(request, f"“{work.quote[:80]}” {'is dismissed' if is_dismissed else 'waits for a place again'}.")
    if request.POST.get("from") == "corrections" and member.leads:
        return redirect("corrections", corpus_id)
    return redirect("home" if request.POST.get("from") == "home" else work.passage)


def _unplaced(member: Membership, work_id: int) -> UnplacedWork | None:
    found = UnplacedWork.objects.shown().filter(passage__corpus=member.corpus, pk=work_id).visible_to(member.user)
    return with_details(found if member.leads else found.filter(user=member.user)).first()


def _no_longer_waiting(request: HttpRequest) -> HttpResponse:
    messages.info(request, "That work is not waiting for a place.")
    return redirect("home")
