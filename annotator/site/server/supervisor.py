"""Keeps jobs moving while the server runs. The queue library restarts no worker and recovers no task."""

import logging
import subprocess
import sys
import time
from contextlib import suppress

import psutil
from django.conf import settings
from django.db import transaction
from django_tasks_db.models import DBTaskResult
from filelock import Timeout

from annotator.faults import is_disk_full
from annotator.jobs.tasks import enqueue
from annotator.models import Job
from annotator.site import cleanup

logger = logging.getLogger(__name__)

CRASH_LIMIT = 5
CLEANUP_SECONDS = 600
NICENESS = 10  # experts' requests go before background work


class Supervisor:
    """A queue has a worker only while it has work, so that an idle site holds no model in memory."""

    def __init__(self) -> None:
        self._workers: dict[str, subprocess.Popen[bytes]] = {}
        self._next_cleanup = 0.0

    def check(self) -> None:
        if time.monotonic() >= self._next_cleanup:
            self._next_cleanup = time.monotonic() + CLEANUP_SECONDS
            cleanup.clear_scratch_files()
            cleanup.clear_job_files()
        if is_disk_full(settings.DATA_DIR):
            return  # a worker would die at once, and its job be blamed
        recover()
        self._workers = {queue: worker for queue, worker in self._workers.items() if worker.poll() is None}
        queues_with_work = set(DBTaskResult.objects.ready().values_list("queue_name", flat=True))
        for queue in queues_with_work - set(self._workers):
            self._workers[queue] = _start_worker(queue)

    def stop(self) -> None:
        """Their jobs go on at the next start."""
        for worker in self._workers.values():
            worker.kill()
            worker.wait()


def recover() -> None:
    """Queue again every unfinished job that is neither queued nor running."""
    for job in Job.objects.unfinished():
        if job.task_id and DBTaskResult.objects.ready().filter(pk=job.task_id).exists():
            continue
        try:
            job.lock.acquire().lock.release()
        except Timeout:
            continue
        crashes = job.crashes + 1 if job.status == Job.Status.RUNNING else job.crashes
        with transaction.atomic():
            if crashes >= CRASH_LIMIT:
                reason = f"It was stopped {crashes} times before it got anywhere; the machine may be short of memory."
                job.update(status=Job.Status.FAILED, summary=reason)
            elif job.update(status=Job.Status.WAITING, crashes=crashes):
                logger.info("Job %s has lost its worker, and is queued again", job.pk)
                enqueue(job)


def _start_worker(queue: str) -> subprocess.Popen[bytes]:
    # -P: a folder called `annotator` in the working directory is not this program.
    command = [sys.executable, "-P", "-m", "annotator", "db_worker", "--queue-name", queue, "--verbosity", "0"]
    command += ["--batch", "--no-startup-delay", "--no-reload", "--skip-checks"]
    # In a group of its own, so that Ctrl-C reaches the server alone and no job is marked as failed by it. Not in a
    # session of its own: Linux may share the cores evenly among sessions, whatever their priority.
    worker = subprocess.Popen(command, stdin=subprocess.DEVNULL, process_group=0)
    lower_priority(worker.pid)
    return worker


def lower_priority(pid: int | None = None) -> None:
    """Lower a process's priority, by default this one's."""
    with suppress(psutil.AccessDenied):  # it is lower already
        psutil.Process(pid).nice(NICENESS)
