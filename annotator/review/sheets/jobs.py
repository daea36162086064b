"""Sheets from the browser. One job previews an upload, whose file it keeps, and a second applies it."""

import json
import re
import shutil
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path, PurePosixPath
from typing import cast

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.utils import timezone

from annotator.checking import index
from annotator.formats.texts.names import storable
from annotator.jobs.tasks import run_job, start_job
from annotator.models import Corpus, Job, Membership, User
from annotator.progress import Progress
from annotator.review.sheets.applying import SheetReport, apply_sheet
from ontology.errors import InputError

PREVIEW, APPLY = "preview_sheet", "apply_sheet"
REPORT = "report.json"
KEPT_DAYS = 7
# Up to these, the request does the job itself, so that a small sheet waits behind no import.
BYTES_AT_ONCE = 200_000
DECISIONS_AT_ONCE = 200


def start_preview(user: User, corpus: Corpus, file: UploadedFile) -> Job:
    _remove_old_files()
    name = storable(file.name or "sheet")
    suffix = PurePosixPath(name).suffix
    stored_name = "sheet" + (suffix if re.fullmatch(r"\.\w{1,10}", suffix) else "")
    with transaction.atomic():  # so that no worker begins before the file is there
        job = start_job(PREVIEW, f"Preview the sheet {name}", user, corpus, "previews", name=name, file=stored_name)
        with _file_of(job).open("wb") as copy:
            shutil.copyfileobj(file, copy)
    if _is_quick(job):
        run_job(job)
    return job


def start_applying(preview: Job) -> Job:
    """A second click leads to the first one's job. Raises `InputError` if there is nothing to apply."""
    with transaction.atomic():
        preview = Job.objects.select_for_update().get(pk=preview.pk)
        if started := applying_after(preview):
            return started
        report = report_of(preview)
        if report is None or not _file_of(preview).exists():
            raise InputError("That sheet is no longer kept; upload it again.")
        name = preview.arguments["name"]
        job = start_job(APPLY, f"Apply the sheet {name}", preview.user, preview.corpus, name=name, preview=preview.pk)
    if report.stored <= DECISIONS_AT_ONCE and _is_quick(preview):
        run_job(job)
    return job


def applying_after(preview: Job) -> Job | None:
    """The job that is applying a preview's file, or has done so."""
    jobs = Job.objects.filter(corpus=preview.corpus_id, kind=APPLY, arguments__preview=preview.pk)
    return jobs.exclude(status__in=[Job.Status.FAILED, Job.Status.CANCELLED]).first()


def waiting_jobs(user: User, corpus: Corpus) -> list[Job]:
    """The user's previews that have been neither applied nor discarded, and their sheets that are being applied."""
    jobs = corpus.jobs.filter(user=user)
    previews = [job for job in jobs.filter(kind=PREVIEW)[:10] if not applying_after(job) and _is_of_use(job)]
    return [*jobs.filter(kind=APPLY).unfinished(), *previews]


def discard(job: Job) -> None:
    """Stop a job, and forget a preview's file unless it is being applied."""
    job.cancel()
    if job.kind == PREVIEW and applying_after(job) is None:
        job.remove_files()


def report_of(job: Job) -> SheetReport | None:
    path = job.folder / REPORT
    return SheetReport(**json.loads(path.read_text())) if job.status == Job.Status.DONE and path.exists() else None


def preview_job(job: Job, progress: Progress) -> str:
    return _run(job, job, progress)


def apply_job(job: Job, progress: Progress) -> str:
    """The decisions are those of whoever uploaded the sheet, though a lead may have started the job again."""
    return _run(job, Job.objects.filter(pk=job.arguments["preview"]).first(), progress)


def _run(job: Job, preview: Job | None, progress: Progress) -> str:
    if preview is None or not _file_of(preview).exists():
        raise InputError("That sheet is no longer kept; upload it again.")
    user, corpus = cast(User, preview.user), cast(Corpus, job.corpus)
    if not any(member.reviews for member in Membership.objects.of(user).filter(corpus=corpus)):
        raise InputError(f"{user} no longer reviews this corpus's terms.")
    report = apply_sheet(user, corpus, _file_of(preview), job.arguments["name"], progress, dry_run=job is preview)
    (job.folder / REPORT).write_text(json.dumps(asdict(report)))
    return report.headline


def _file_of(preview: Job) -> Path:
    return preview.folder / str(preview.arguments["file"])


def _is_quick(preview: Job) -> bool:
    path = _file_of(preview)  # which a worker has removed if it was quicker, and failed
    is_small = path.exists() and path.stat().st_size <= BYTES_AT_ONCE
    return is_small and index.prepare(cast(Corpus, preview.corpus)).is_complete


def _is_of_use(preview: Job) -> bool:
    report = report_of(preview)
    return preview.is_unfinished or bool(report and report.stored)


def _remove_old_files() -> None:
    old = Job.objects.filter(kind__in=[PREVIEW, APPLY], created_at__lt=timezone.now() - timedelta(KEPT_DAYS))
    for job in old.exclude(pk__in=Job.objects.unfinished()):
        job.remove_files()
