"""Starting a job again that was cancelled or has failed. It is a new job, with the same arguments."""

from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.db import transaction

from annotator.jobs.tasks import start_job
from annotator.models import Job, User
from annotator.models.jobs import JobQuerySet
from ontology.errors import InputError

STOPPED = (Job.Status.CANCELLED, Job.Status.FAILED)


def successor_of(job: Job) -> Job | None:
    """A later job that does the same, whether it was started from this one's page or in the usual way."""
    later = Job.objects.filter(kind=job.kind, corpus=job.corpus_id, pk__gt=job.pk, arguments=job.arguments)
    return (later.filter(user=job.user_id) if _is_personal(job) else later).first()


def stopped_jobs(jobs: JobQuerySet, most: int = 20) -> list[Job]:
    """The latest of these that were cancelled or have failed, and have not been started again."""
    return [job for job in jobs.filter(status__in=STOPPED)[:most] if successor_of(job) is None]


def obstacle_to_restarting(job: Job, user: User) -> str:
    """Why this user can't start it again; empty if they can."""
    if job.status not in STOPPED:
        return "Only a job that was cancelled or has failed can be started again."
    if job.kind not in settings.JOBS:
        return "It can't be started again, as this version of Nosograph has no such job."
    if _is_personal(job) and job.user != user:
        return f"Only {job.user} can start it again, as an export holds what its maker may see. Make one of your own."
    if not all(path.exists() for path in _uploaded_files(job)):
        return "It can't be started again, as what was uploaded for it is no longer kept. Upload it again."
    return ""


@transaction.atomic
def restart_job(job: Job, user: User) -> Job:
    """A second click leads to the first one's job. Raises `InputError`."""
    job = Job.objects.select_for_update().get(pk=job.pk)
    if job.status in STOPPED and (successor := successor_of(job)):
        return successor
    if obstacle := obstacle_to_restarting(job, user):
        raise InputError(obstacle)
    again = start_job(job.kind, job.title, user, job.corpus, job.queue, **job.arguments)
    if name := job.arguments.get("file"):
        with suppress(FileNotFoundError):  # cleared this moment; the new job then says that it is missing
            (job.folder / name).replace(again.folder / name)
    return again


def _is_personal(job: Job) -> bool:
    return job.kind == "export"


def _uploaded_files(job: Job) -> list[Path]:
    """An argument `upload` names a folder that several jobs share, and `file` a file in the job's own."""
    paths = []
    if upload := job.arguments.get("upload"):
        paths.append(settings.DATA_DIR / "uploads" / upload["token"])
    if name := job.arguments.get("file"):
        paths.append(job.folder / name)
    return paths
