"""What curators say to the team: replies to experts' comments, and notices to everyone."""

from __future__ import annotations

import hashlib

from django.conf import settings
from django.db import models
from django.utils import timezone

from annotator.models.annotations import Annotation
from annotator.models.corpora import Corpus
from annotator.models.passages import Passage
from annotator.models.people import User


def comment_digest(comment: str) -> str:
    """Tells a form's sender which wording they saw. A browser would alter the line breaks of the comment itself."""
    return hashlib.sha256(comment.encode()).hexdigest()


class ReplyQuerySet(models.QuerySet["Reply"]):
    def standing(self) -> ReplyQuerySet:
        return self.filter(is_withdrawn=False)

    def sent_to(self, user: User) -> ReplyQuerySet:
        """Those that someone may read. Whoever shows one must call `record_replies_shown`."""
        passage = Passage.objects.filter(pk=models.OuterRef("annotation__passage")).open_to(user)
        return self.standing().exclude(text="").filter(models.Exists(passage), annotation__user=user)

    def unread(self) -> ReplyQuerySet:
        return self.filter(read_at=None)


class Reply(models.Model):
    """A curator's answer to a comment. Its text never changes: a correction withdraws it, and is a new reply."""

    annotation = models.ForeignKey(Annotation, on_delete=models.CASCADE, related_name="replies")
    comment = models.TextField(help_text="As it read when it was answered. With another wording it is open again.")
    curator = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.PROTECT, related_name="+")
    text = models.TextField(blank=True, help_text="Empty if the question was closed without a reply.")
    is_correction = models.BooleanField(default=False)
    is_withdrawn = models.BooleanField(default=False)
    at = models.DateTimeField(default=timezone.now)
    shown_at = models.DateTimeField(null=True, blank=True, help_text="When the expert was first shown it.")
    read_at = models.DateTimeField(null=True, blank=True, help_text="When they marked it as read.")

    objects = ReplyQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]
        verbose_name_plural = "replies"

    def __str__(self) -> str:
        return f"{self.curator} on {self.annotation}"


class NoticeQuerySet(models.QuerySet["Notice"]):
    def posted(self) -> NoticeQuerySet:
        return self.filter(is_taken_down=False)


class Notice(models.Model):
    """It stands on the home page of every member of the corpus until it is taken down."""

    corpus = models.ForeignKey(Corpus, on_delete=models.CASCADE, related_name="notices")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.PROTECT, related_name="+")
    text = models.TextField()
    is_taken_down = models.BooleanField(default=False)
    at = models.DateTimeField(default=timezone.now)

    objects = NoticeQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Notice by {self.author}"
