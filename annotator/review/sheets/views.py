"""The pages on which a sheet is downloaded, previewed, applied and taken back."""

import io

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.text import slugify
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from annotator.annotating import actions
from annotator.checking import index
from annotator.files.scratch import scratch_folder
from annotator.formats.report import counted
from annotator.models import AppliedSheet, Job
from annotator.progress import Silent
from annotator.review.access import reviewer_in
from annotator.review.forms import NameFilterForm
from annotator.review.names import list_names
from annotator.review.sheets import jobs
from annotator.review.sheets.forms import MOST_DOWNLOADED, DownloadForm, UploadForm
from annotator.review.sheets.writing import write_names
from ontology.errors import InputError

SHEETS_A_PAGE = 20
SENTENCES_SHOWN = 1_000  # under each heading of a report


def sheet(request: HttpRequest, corpus_id: int) -> HttpResponse:
    member = reviewer_in(request, corpus_id)
    corpus = member.corpus
    upload = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if upload.is_valid():
        job = jobs.start_preview(member.user, corpus, upload.cleaned_data["file"])
        return redirect("review_sheet_job", corpus.pk, job.pk)
    form = NameFilterForm(request, corpus)
    preparation = index.prepare(corpus)
    total = list_names(corpus, form.name_filter, limit=0).total if preparation.is_ready else 0
    applied = corpus.applied_sheets.select_related("user").order_by("-pk")
    standing = Count("decisions", filter=Q(decisions__withdrawn_at=None))
    context = {
        "corpus": corpus,
        "form": form,
        "upload": upload,
        "preparation": preparation,
        "total": total,
        "most": min(total, MOST_DOWNLOADED),
        "waiting": jobs.waiting_jobs(member.user, corpus),
        "page": Paginator(applied.annotate(standing=standing), SHEETS_A_PAGE).get_page(request.GET.get("page")),
    }
    return render(request, "review/sheets/sheet.html", context)


@require_safe
@never_cache
def download(request: HttpRequest, corpus_id: int) -> HttpResponse | FileResponse:
    member = reviewer_in(request, corpus_id)
    form, choices = NameFilterForm(request, member.corpus), DownloadForm(request.GET)
    if not (choices.is_valid() and form.is_valid() and index.prepare(member.corpus).is_ready):
        if choices.errors:
            messages.warning(request, f"A download is XLSX or CSV, and has from 1 to {MOST_DOWNLOADED:,} names.")
        return redirect(f"{reverse('review_sheet', args=[corpus_id])}?{request.GET.urlencode()}")
    name = f"{slugify(member.corpus.name)[:80] or 'corpus'}-names.{choices.cleaned_data['format'] or 'xlsx'}"
    limit = choices.cleaned_data["limit"] or MOST_DOWNLOADED
    with scratch_folder(settings.DATA_DIR, ".sheet-") as folder:
        write_names(member.user, member.corpus, form.name_filter, folder / name, Silent(), limit)
        return FileResponse(io.BytesIO((folder / name).read_bytes()), as_attachment=True, filename=name)


@require_safe
@never_cache
def job(request: HttpRequest, corpus_id: int, job_id: int) -> HttpResponse:
    found = _own_job(request, corpus_id, job_id, jobs.PREVIEW, jobs.APPLY)
    if request.headers.get("HX-Request"):
        if found.is_unfinished:
            return render(request, "review/sheets/progress.html", {"job": found})
        return HttpResponseClientRefresh()
    if started := jobs.applying_after(found):
        return redirect("review_sheet_job", corpus_id, started.pk)
    report = jobs.report_of(found)
    sections = [*report.sections, ("Newly decided", report.decided)] if report else []
    context = {
        "corpus": found.corpus,
        "job": found,
        "is_preview": found.kind == jobs.PREVIEW,
        "report": report,
        "sections": [(heading, each[:SENTENCES_SHOWN], len(each)) for heading, each in sections if each],
        "applied": AppliedSheet.objects.filter(pk=report.sheet).first() if report and report.sheet else None,
    }
    return render(request, "review/sheets/job.html", context)


@require_POST
def apply(request: HttpRequest, corpus_id: int, job_id: int) -> HttpResponse:
    preview = _own_job(request, corpus_id, job_id, jobs.PREVIEW)
    try:
        return redirect("review_sheet_job", corpus_id, jobs.start_applying(preview).pk)
    except InputError as error:
        messages.warning(request, str(error))
        return redirect("review_sheet", corpus_id)


@require_POST
def discard(request: HttpRequest, corpus_id: int, job_id: int) -> HttpResponse:
    found = _own_job(request, corpus_id, job_id, jobs.PREVIEW, jobs.APPLY)
    jobs.discard(found)
    if found.kind == jobs.APPLY or jobs.applying_after(found):
        return redirect("review_sheet_job", corpus_id, found.pk)
    return redirect("review_sheet", corpus_id)


@require_POST
def take_back(request: HttpRequest, corpus_id: int, sheet_id: int) -> HttpResponse:
    member = reviewer_in(request, corpus_id)
    applied = get_object_or_404(member.corpus.applied_sheets, pk=sheet_id)
    count = actions.take_back_sheet(member.user, applied)
    withdrawn = f"{applied} is taken back, with {counted(count, 'decision')}." if count else f"{applied} is taken back."
    messages.success(request, f"{withdrawn} Uploading it again brings its decisions back.")
    return redirect("review_sheet", corpus_id)


def _own_job(request: HttpRequest, corpus_id: int, job_id: int, *kinds: str) -> Job:
    """Jobs' own pages are for leads, and a reviewer need be none."""
    member = reviewer_in(request, corpus_id)
    return get_object_or_404(member.corpus.jobs.filter(kind__in=kinds, user=member.user), pk=job_id)
