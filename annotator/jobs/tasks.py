"""Starting and running jobs. The setting `JOBS` names the function for each kind.

A function takes its `Job` and a `Progress`, and returns a summary. After a crash it is run again from its start.
"""

import logging
import time
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils.module_loading import import_string
from django_tasks import task
from filelock import Timeout

from annotator.faults import find_fault
from annotator.models import Corpus, Job, User
from ontology.errors import InputError

logger = logging.getLogger(__name__)

REPORT_SECONDS = 1.0


@transaction.atomic
def start_job(
    kind: str, title: str, user: User | None, corpus: Corpus | None = None, queue: str = "default", **arguments: Any
) -> Job:
    job = Job.objects.create(kind=kind, title=title, user=user, corpus=corpus, queue=queue, arguments=arguments)
    enqueue(job)
    return job


def enqueue(job: Job) -> None:
    job.task_id = perform_job.using(queue_name=job.queue).enqueue(job.pk).id
    job.save(update_fields=["task_id"])


@task()
def perform_job(job_id: int) -> None:
    """The one task that the queue library knows. Waiting tasks store its dotted path, so it must not move."""
    for job in Job.objects.filter(pk=job_id):
        run_job(job)


def run_job(job: Job) -> None:
    """Run it here and now, unless it has ended or someone else is at it."""
    try:
        lock = job.lock.acquire()
    except Timeout:
        return
    with lock:
        if job.update(status=Job.Status.RUNNING):
            status, summary = _attempt(job)
            if status != Job.Status.DONE:
                job.remove_files()  # first, since they may be what has filled the disk
            job.update(status=status, summary=summary, download=job.download)
            logger.info("Job %s (%r): %s", job.pk, job.title, status)


def _attempt(job: Job) -> tuple[str, str]:
    try:
        function = import_string(settings.JOBS[job.kind])
        return Job.Status.DONE, function(job, _JobProgress(job))
    except _Cancelled:
        return Job.Status.CANCELLED, ""
    except Exception as error:
        if fault := find_fault(error):
            logger.error("Job %s failed: %s", job.pk, error)
            return Job.Status.FAILED, str(fault)
        if isinstance(error, InputError | OSError):
            return Job.Status.FAILED, str(error)
        logger.exception("Job %s failed", job.pk)
        return Job.Status.FAILED, f"It met a fault ({type(error).__name__}); the server's log has the details."


class _Cancelled(BaseException):
    """Not an `Exception`, so that work which carries on past a bad file does not carry on past this."""


class _JobProgress:
    def __init__(self, job: Job) -> None:
        self._job = job
        self._due = 0.0
        self._first: tuple[str, int] | None = None

    def show(self, task: str, done: int, total: int | None = None) -> None:
        self._first = self._first or (task, done)
        crashes = self._job.crashes if (task, done) == self._first else 0
        if time.monotonic() >= self._due or crashes != self._job.crashes:
            self._due = time.monotonic() + REPORT_SECONDS
            if not self._job.update(step=task, done=done, total=total, crashes=crashes):
                raise _Cancelled

    def say(self, message: str) -> None:
        if message not in self._job.notes:
            self._job.update(notes=[*self._job.notes, message][-50:])
