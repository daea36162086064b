from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from annotator.exchange import jobs
from annotator.exchange.export.volunteers import Contributors, reviewers_of
from annotator.exchange.forms import ExportForm, UploadForm
from annotator.exchange.texts.uploads import Upload, preview_of
from annotator.formats.annotations.registry import FORMATS
from annotator.gold.store import recompute_outdated
from annotator.models import Job, Role
from annotator.web.access import corpus_for, signed_in


def export(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus, user = corpus_for(request, corpus_id, Role.LEAD), signed_in(request)
    recompute_outdated()
    form = ExportForm(request.POST if request.method == "POST" else None, corpus=corpus, user=user)
    if form.is_valid():
        return redirect(jobs.start_export(user, corpus, form.options()))
    context = {
        "corpus": corpus,
        "form": form,
        "formats": FORMATS,
        "has_passages": bool(corpus.last_number()),
        "counts": {
            "all": corpus.passages.included().count(),
            "gold": corpus.passages.gold().labels_visible_to(user).count(),
        },
        "contributors": Contributors(corpus.passages.included(), reviewers=reviewers_of(corpus)),
        "recent": jobs.recent_exports(user, corpus),
    }
    return render(request, "exchange/export.html", context)


def upload(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus = corpus_for(request, corpus_id, Role.LEAD)
    is_sent = request.method == "POST" and not corpus.is_sample
    form = UploadForm(request.POST, request.FILES, corpus=corpus) if is_sent else UploadForm(corpus=corpus)
    if form.is_valid():
        job = jobs.start_preview(signed_in(request), corpus, form.cleaned_data["files"], form.options())
        return redirect("annotations_preview", corpus.pk, job.pk)
    limits = {"most_files": settings.DATA_UPLOAD_MAX_NUMBER_FILES, "most_bytes": settings.REQUEST_LIMIT}
    context = {"corpus": corpus, "form": form, "waiting": jobs.waiting_previews(corpus), **limits}
    return render(request, "exchange/upload.html", context)


@require_safe
@never_cache
def preview(request: HttpRequest, corpus_id: int, job_id: int) -> HttpResponse:
    job = _preview_for(request, corpus_id, job_id)
    if request.headers.get("HX-Request"):
        if job.is_unfinished:
            return render(request, "exchange/texts/progress.html", {"job": job})
        return HttpResponseClientRefresh()
    if started := jobs.import_after(job):
        return redirect(started)
    if not Upload.of(job).folder.exists():
        messages.info(request, "Those files have been discarded.")
        return redirect("import_annotations", corpus_id)
    context = {"corpus": job.corpus, "job": job, "upload": Upload.of(job), "preview": preview_of(job)}
    return render(request, "exchange/preview.html", context)


@require_POST
def confirm(request: HttpRequest, corpus_id: int, job_id: int) -> HttpResponse:
    job = _preview_for(request, corpus_id, job_id)
    if job.status != Job.Status.DONE or not Upload.of(job).folder.exists():
        return redirect("annotations_preview", corpus_id, job.pk)
    return redirect(jobs.start_import(signed_in(request), job))


@require_POST
def discard(request: HttpRequest, corpus_id: int, job_id: int) -> HttpResponse:
    job = _preview_for(request, corpus_id, job_id)
    jobs.discard(job)
    return redirect("annotations_preview", corpus_id, job.pk)


def _preview_for(request: HttpRequest, corpus_id: int, job_id: int) -> Job:
    corpus = corpus_for(request, corpus_id, Role.LEAD)
    return get_object_or_404(corpus.jobs.filter(kind="preview_annotations"), pk=job_id)
