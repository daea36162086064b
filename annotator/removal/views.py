"""A lead's pages for removing, restoring and purging. A page that was left open finds out that the thing has gone."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Max
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotator.models import Corpus, Job, Passage, Removal, Role
from annotator.removal import consequences, removing
from annotator.removal.forms import DocumentChoice, NewNameForm, PurgeForm
from annotator.removal.holders import NameTaken
from annotator.removal.purging import start_purge
from annotator.removal.target import Target, title_of_removal
from annotator.web.access import corpus_for, signed_in, site_lead
from ontology.errors import InputError

ROWS_A_PAGE = 50
GONE = "That is no longer among the removed things: it has been restored or purged."


@never_cache
def removed(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus = corpus_for(request, corpus_id, Role.LEAD)
    page = Paginator(corpus.removals.select_related("user"), ROWS_A_PAGE).get_page(request.GET.get("page"))
    context = {
        "corpus": corpus,
        "page": page,
        "rows": [(removal, title_of_removal(removal)) for removal in page],
        "imports": corpus.annotation_imports.all(),
    }
    return render(request, "removal/removed.html", context)


def choose_documents(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus = corpus_for(request, corpus_id, Role.LEAD)
    form = DocumentChoice(request.GET, corpus)
    found = form.matching().order_by("-pk")
    page = Paginator(found, ROWS_A_PAGE).get_page(request.GET.get("page"))
    sizes = dict(
        Passage.objects.visible().filter(document__in=list(page)).values_list("document").annotate(Count("pk"))
    )
    context = {
        "corpus": corpus,
        "q": form.cleaned_data.get("q", ""),
        "page": page,
        "rows": [(document, sizes.get(document.pk, 0)) for document in page],
        "newest": found.aggregate(newest=Max("pk"))["newest"],
    }
    return render(request, "removal/choose.html", context)


def remove_documents(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus = corpus_for(request, corpus_id, Role.LEAD)
    form = DocumentChoice(request.GET, corpus)
    documents = form.chosen()
    if not documents.exists():
        has_gone = bool(form.errors or form.cleaned_data["all_up_to"])
        text = "Some of those documents have been removed already." if has_gone else "Tick the documents to remove."
        messages.warning(request, text)
        return redirect("removed" if has_gone else "choose_documents", corpus.pk)
    return _confirm(request, Target(corpus, documents=documents), reverse("documents", args=[corpus.pk]))


def remove_scan(request: HttpRequest, corpus_id: int, document_id: int) -> HttpResponse:
    corpus = corpus_for(request, corpus_id, Role.LEAD)
    document = get_object_or_404(corpus.documents.visible(), pk=document_id)
    if not document.scan or request.POST.get("scan", document.scan) != document.scan:
        return _already_removed(request, corpus)
    return _confirm(request, Target(corpus, scan_of=document), reverse("document", args=[corpus.pk, document.pk]))


def remove_run(request: HttpRequest, corpus_id: int, run_id: int) -> HttpResponse:
    corpus = corpus_for(request, corpus_id, Role.LEAD)
    run = corpus.runs.filter(pk=run_id).first()
    if run is None:
        return _already_removed(request, corpus)
    return _confirm(request, Target(corpus, run=run), reverse("run", args=[corpus.pk, run.pk]))


def remove_import(request: HttpRequest, corpus_id: int, import_id: int) -> HttpResponse:
    corpus = corpus_for(request, corpus_id, Role.LEAD)
    found = corpus.annotation_imports.filter(pk=import_id).first()
    if found is None:
        return _already_removed(request, corpus)
    return _confirm(request, Target(corpus, annotation_import=found), reverse("removed", args=[corpus.pk]))


def remove_corpus(request: HttpRequest, corpus_id: int) -> HttpResponse:
    removals = Removal.objects.open_to(signed_in(request)).filter(kind=Removal.Kind.CORPUS)
    if removals.filter(corpus__in=Corpus.with_removed.filter(pk=corpus_id)).exists():
        messages.warning(request, str(removing.AlreadyRemoved()))
        return redirect("home")
    corpus = corpus_for(request, corpus_id, Role.LEAD)
    return _confirm(request, Target(corpus), reverse("corpus_settings", args=[corpus.pk]))


@require_POST
def finish(request: HttpRequest, removal_id: int) -> HttpResponse:
    removal = _removal_for(request, removal_id)
    if removal is None:
        return _gone(request)
    return redirect(removing.finish_removal(removal, signed_in(request)) or _list_of(removal))


@require_POST
def restore(request: HttpRequest, removal_id: int) -> HttpResponse:
    removal = _removal_for(request, removal_id)
    if removal is None:
        return _gone(request)
    form, back = NewNameForm(request.POST), _list_of(removal)
    name = form.cleaned_data["name"] if form.is_valid() else ""
    try:
        outcome = removing.restore_or_start_job(removal, signed_in(request), name)
    except NameTaken as taken:
        context = {"title": title_of_removal(removal), "problem": str(taken), "back": back}
        form = NewNameForm(initial={"name": name or taken.suggestion})
        return render(request, "removal/rename.html", {**context, "form": form})
    except InputError as error:
        messages.error(request, str(error))
        return redirect(back)
    if isinstance(outcome, Job):
        return redirect(outcome)
    messages.success(request, outcome)
    return redirect(back)


@never_cache
def purge(request: HttpRequest, removal_id: int) -> HttpResponse:
    removal = _removal_for(request, removal_id)
    if removal is None:
        return _gone(request)
    user = site_lead(request) if removal.kind == Removal.Kind.CORPUS else signed_in(request)
    form = PurgeForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            return redirect(start_purge(removal, user))
        except InputError as error:
            form.add_error(None, str(error))
    context = {"consequences": consequences.of_purging(removal, user), "form": form, "back": _list_of(removal)}
    return render(request, "removal/purge.html", context)


def _confirm(request: HttpRequest, target: Target, back: str) -> HttpResponse:
    user = signed_in(request)
    if request.method != "POST":
        context = {"target": target, "consequences": consequences.of_removing(target, user), "back": back}
        return render(request, "removal/remove.html", context)
    title = target.title
    try:
        removal = removing.begin_removal(target, user)
    except removing.AlreadyRemoved:
        return _already_removed(request, target.corpus)
    if job := removing.finish_removal(removal, user):
        return redirect(job)
    messages.success(request, f"Removed {title}. You can restore it on this page.")
    return redirect(_list_of(removal))


def _removal_for(request: HttpRequest, removal_id: int) -> Removal | None:
    removal = Removal.objects.filter(pk=removal_id).select_related("corpus", "holder").first()
    if removal and removal.kind != Removal.Kind.CORPUS:
        corpus_for(request, removal.corpus_id, Role.LEAD)
    elif removal and not Removal.objects.open_to(signed_in(request)).filter(pk=removal.pk).exists():
        raise Http404
    return removal


def _list_of(removal: Removal) -> str:
    return reverse("home") if removal.kind == Removal.Kind.CORPUS else reverse("removed", args=[removal.corpus_id])


def _already_removed(request: HttpRequest, corpus: Corpus) -> HttpResponse:
    messages.warning(request, str(removing.AlreadyRemoved()))
    return redirect("removed", corpus.pk)


def _gone(request: HttpRequest) -> HttpResponse:
    messages.warning(request, GONE)
    return redirect("home")
