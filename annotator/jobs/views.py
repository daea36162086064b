from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.faults import is_disk_full
from annotator.jobs.restarting import STOPPED, obstacle_to_restarting, restart_job, successor_of
from annotator.models import Job, Role
from annotator.web.access import corpus_for, signed_in
from ontology.errors import InputError


def jobs(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus = corpus_for(request, corpus_id, Role.LEAD)
    visible = Job.objects.open_to(signed_in(request)).select_related("user")
    page = Paginator(visible.filter(corpus=corpus) | visible.filter(corpus=None), 50).get_page(request.GET.get("page"))
    return render(request, "jobs/list.html", {"page": page})


def job(request: HttpRequest, job_id: int) -> HttpResponse:
    template = "jobs/state.html" if request.headers.get("HX-Request") else "jobs/job.html"
    found = _job_for(request, job_id)
    if found.is_unfinished and is_disk_full(settings.DATA_DIR):
        # Shown and not stored, since there is no room to store it.
        found.notes = [*found.notes, "The site's disk is full. This job goes on once some space has been freed."]
    context: dict[str, Any] = {"job": found, "is_stopped": found.status in STOPPED}
    if context["is_stopped"]:
        context |= {"successor": successor_of(found), "obstacle": obstacle_to_restarting(found, signed_in(request))}
    return render(request, template, context)


@require_POST
def restart(request: HttpRequest, job_id: int) -> HttpResponse:
    found = _job_for(request, job_id)
    try:
        return redirect(restart_job(found, signed_in(request)))
    except InputError as error:
        messages.warning(request, str(error))
        return redirect(found)


@require_POST
def cancel(request: HttpRequest, job_id: int) -> HttpResponse:
    found = _job_for(request, job_id)
    found.cancel()
    return redirect(found)


def download(request: HttpRequest, job_id: int) -> FileResponse:
    found = _job_for(request, job_id)
    # An export holds what its maker may see, which may be more than another lead may.
    if found.user != request.user or found.status != Job.Status.DONE or not (found.folder / found.download).is_file():
        raise Http404("This download is no longer kept; export again.")
    return FileResponse((found.folder / found.download).open("rb"), as_attachment=True)


def _job_for(request: HttpRequest, job_id: int) -> Job:
    found = get_object_or_404(Job.objects.open_to(signed_in(request)), pk=job_id)
    if found.corpus_id:
        corpus_for(request, found.corpus_id, Role.LEAD)
    return found
