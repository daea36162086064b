from django.contrib import messages
from django.core.paginator import Paginator
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST

from annotator import vocabulary
from annotator.jobs.tasks import start_job
from annotator.models import Job, OntologyRelease, Role
from annotator.releases import own_names, replacing
from annotator.releases.affected import affected_anywhere, affected_by
from annotator.releases.forms import LoadForm, NamesForm
from annotator.releases.loading import remarks_on
from annotator.web.access import corpus_for, signed_in, site_lead
from ontology.changes import proposals_for
from ontology.errors import InputError
from ontology.release import Release

CHANGES_A_PAGE = 20


def ontology(request: HttpRequest) -> HttpResponse:
    user = site_lead(request)
    form = LoadForm(request.POST, request.FILES) if request.method == "POST" else LoadForm()
    if form.is_valid():
        return redirect(form.start(user))
    return _ontology_page(request, form, NamesForm())


@require_POST
def add_names(request: HttpRequest) -> HttpResponse:
    site_lead(request)
    form = NamesForm(request.POST, request.FILES)
    if form.is_valid():
        try:
            name = own_names.add_file(form.cleaned_data["names"])
        except InputError as error:
            form.add_error("names", str(error))
        else:
            messages.success(request, f"Search and the checked links follow {name} now, and so will the next run.")
            return redirect("ontology")
    return _ontology_page(request, LoadForm(), form)


def names_file(request: HttpRequest, name: str) -> HttpResponse | FileResponse:
    """GET downloads it, and POST removes it."""
    site_lead(request)
    path = own_names.own_file(name)
    if path is None:
        raise Http404("There is no such file of names.")
    if request.method != "POST":
        return FileResponse(path.open("rb"), as_attachment=True)
    path.unlink()
    messages.success(request, f"Removed {name}.")
    return redirect("ontology")


def preview(request: HttpRequest, digest: str) -> HttpResponse:
    user = site_lead(request)
    record, release = get_object_or_404(OntologyRelease, digest=digest), _stored(digest)
    if request.method == "POST":
        return redirect(start_job("switch_release", f"Switch to {record}", user, digest=digest))
    affected, current = affected_anywhere(release, user), _current()
    context = {
        "release": record,
        "remarks": remarks_on(record),
        "page": Paginator(affected, 10 * CHANGES_A_PAGE).get_page(request.GET.get("page")),
        "hidden": len(affected_anywhere(release)) - len(affected),
        "lost_namespaces": sorted(set(current.namespaces if current else ()) - set(release.namespaces)),
    }
    return render(request, "releases/preview.html", context)


def changes(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus, search = corpus_for(request, corpus_id, Role.CURATOR), vocabulary.current_search()
    affected = affected_by(search.release, corpus, signed_in(request))
    page = Paginator(affected, CHANGES_A_PAGE).get_page(request.GET.get("page"))
    context = {
        "corpus": corpus,
        "page": page,
        "items": [(item, proposals_for(item.change, item.before, search)) for item in page],
        "plain": sum(map(replacing.is_plain, affected)),
        "hidden": len(affected_by(search.release, corpus)) - len(affected),
        "settled": sorted(corpus.settlements.items(), key=lambda pair: pair[1]["at"], reverse=True),
        "earlier": corpus.earlier_settlements[::-1],
    }
    return render(request, "releases/changes.html", context)


@require_POST
def settle(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus = corpus_for(request, corpus_id, Role.CURATOR)
    concept = request.POST.get("concept", "")
    chosen_id = request.POST.get("other", "").strip() or request.POST.get("replacement", "")
    try:
        replacement = replacing.replace_concept(corpus, signed_in(request), concept, chosen_id)
    except InputError as error:
        messages.error(request, str(error))
    else:
        messages.success(request, f"Gold and figures now read {concept} as {replacement.label or 'it was'}.")
    return redirect("ontology_changes", corpus.pk)


@require_POST
def settle_plain(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus = corpus_for(request, corpus_id, Role.CURATOR)
    count = replacing.follow_ontology(corpus, signed_in(request))
    messages.success(request, f"Settled {count} merged or renamed concept{pluralize(count)}.")
    return redirect("ontology_changes", corpus.pk)


@require_POST
def reopen(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus = corpus_for(request, corpus_id, Role.CURATOR)
    concept = request.POST.get("concept", "")
    settled = corpus.settlements.get(concept)
    if settled and request.POST.get("seen", settled["concept"]) != settled["concept"]:
        messages.warning(request, f"Nothing was changed: {concept} was settled anew after you opened the page.")
    elif settled:
        replacing.undo_replacement(corpus, signed_in(request), concept)
        messages.success(request, f"{concept} counts as it was annotated again.")
    return redirect("ontology_changes", corpus.pk)


def _ontology_page(request: HttpRequest, load_form: LoadForm, names_form: NamesForm) -> HttpResponse:
    active = OntologyRelease.objects.active()
    context = {
        "remarks": remarks_on(active) if active else [],
        "load_form": load_form,
        "names_form": names_form,
        "releases": OntologyRelease.objects.order_by("-is_active", "-pk"),
        "files": own_names.own_files(_current()),
        "decided": own_names.decided_in(signed_in(request)),
        "jobs": Job.objects.filter(corpus=None).unfinished(),
    }
    return render(request, "releases/ontology.html", context)


def _current() -> Release | None:
    active = OntologyRelease.objects.active()
    return vocabulary.stored_release(active.digest) if active else None


def _stored(digest: str) -> Release:
    release = vocabulary.stored_release(digest)
    if release is None:
        raise Http404("The site knows this release only by name; load its file first.")
    return release
