"""Long work that was started from the browser."""

from __future__ import annotations

import shutil
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone
from filelock import FileLock

from annotator.models.corpora import Corpus, Role
from annotator.models.people import User


def _jobs_folder() -> Path:
    folder = settings.DATA_DIR / "jobs"
    folder.mkdir(mode=0o700, exist_ok=True)
    return folder


class JobQuerySet(models.QuerySet["Job"]):
    def unfinished(self) -> JobQuerySet:
        return self.filter(status__in=[Job.Status.WAITING, Job.Status.RUNNING])

    def open_to(self, user: User) -> JobQuerySet:
        led = models.Q(corpus__in=Corpus.objects.open_to(user, Role.LEAD))
        return self.filter(led | models.Q(corpus=None)) if user.is_superuser else self.filter(led)


class Job(models.Model):
    class Status(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    kind = models.CharField(max_length=200, help_text="A key of the setting JOBS.")
    arguments = models.JSONField(default=dict)
    title = models.TextField()
    user = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, on_delete=models.PROTECT, related_name="+")
    corpus = models.ForeignKey(Corpus, null=True, on_delete=models.CASCADE, related_name="jobs")
    queue = models.CharField(max_length=20)
    task_id = models.CharField(max_length=64, blank=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.WAITING)
    crashes = models.PositiveSmallIntegerField(default=0, help_text="In a row, with no progress between them.")
    step = models.TextField(blank=True)
    done = models.PositiveBigIntegerField(default=0)
    total = models.PositiveBigIntegerField(null=True)
    notes = models.JSONField(default=list)
    summary = models.TextField(blank=True, help_text="What it did, or why it failed.")
    download = models.TextField(blank=True, help_text="The name of a file in its folder.")
    created_at = models.DateTimeField(default=timezone.now)

    objects = JobQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("job", args=[self.pk])

    @property
    def is_unfinished(self) -> bool:
        return self.status in (self.Status.WAITING, self.Status.RUNNING)

    @property
    def folder(self) -> Path:
        folder = _jobs_folder() / str(self.pk)
        folder.mkdir(mode=0o700, exist_ok=True)
        return folder

    @property
    def lock(self) -> FileLock:
        """Held by whoever runs the job. Unlike a heartbeat, it ends the moment its process does, and no sooner."""
        return FileLock(_jobs_folder() / f"{self.pk}.lock", timeout=0)

    def remove_files(self) -> None:
        shutil.rmtree(_jobs_folder() / str(self.pk), ignore_errors=True)

    def cancel(self) -> None:
        self.update(status=self.Status.CANCELLED, summary="Cancelled. What it had finished is kept.")

    def update(self, **values: Any) -> bool:
        """Change an unfinished job; return whether it still was one."""
        changed = Job.objects.filter(pk=self.pk).unfinished().update(**values)
        if changed:
            vars(self).update(values)
        return bool(changed)
