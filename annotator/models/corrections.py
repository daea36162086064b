"""Corrected texts: what they read before, and the work that could not be carried over to them."""

from __future__ import annotations

from django.conf import settings
from django.db import models
from django.db.models import Exists, F, OuterRef, Q
from django.utils import timezone

from annotator.models.corpora import Membership
from annotator.models.passages import Passage, Reading
from annotator.models.people import User


class Correction(models.Model):
    """One change to the text of one document. Taking it back is a further correction."""

    document = models.ForeignKey("Document", on_delete=models.CASCADE, related_name="corrections")
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, null=True, on_delete=models.PROTECT, related_name="+", help_text="None by a command."
    )
    at = models.DateTimeField(default=timezone.now)
    is_whole_document = models.BooleanField(default=False, help_text="A new transcription, and not one passage.")
    takes_back = models.OneToOneField("self", null=True, on_delete=models.CASCADE, related_name="taken_back_by")
    new_passages = models.JSONField(default=list, help_text="The ids of those that it made.")
    earlier_places = models.JSONField(default=dict, help_text="By id, where the passages stood that it only moved.")
    layout_digest = models.CharField(max_length=64, blank=True, help_text="Of the passages and lines that it left.")

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Correction of {self.document}"


class ReplacedPassage(models.Model):
    """A passage that a correction replaced or dropped. Links and late changes find their way on by it."""

    correction = models.ForeignKey(Correction, on_delete=models.CASCADE, related_name="replaced")
    successor = models.ForeignKey(
        Passage, on_delete=models.CASCADE, related_name="+", help_text="The present passage that is in its place."
    )
    old_id = models.PositiveBigIntegerField(db_index=True)
    number = models.PositiveIntegerField(db_index=True)
    line = models.PositiveIntegerField()
    text = models.TextField()
    values = models.JSONField(help_text="Its other columns.")
    matches = models.JSONField(default=list, help_text="Where its words went: each a `Match`.")
    earlier_work = models.JSONField(default=dict, help_text="What taking it back needs, such as readings' states.")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Passage {self.number} before its correction"


class UnplacedWorkQuerySet(models.QuerySet["UnplacedWork"]):
    def present(self) -> UnplacedWorkQuerySet:
        """Without what came with an import that is removed."""
        return self.filter(Q(annotation_import=None) | Q(annotation_import__corpus=F("passage__corpus")))

    def shown(self) -> UnplacedWorkQuerySet:
        """Annotations and decisions, whether or not they were dismissed."""
        return self.present().filter(kind__in=[UnplacedWork.Kind.ANNOTATION, UnplacedWork.Kind.DECISION])

    def waiting(self) -> UnplacedWorkQuerySet:
        return self.shown().filter(is_dismissed=False)

    def reopened_readings(self) -> UnplacedWorkQuerySet:
        """Those that their readers have not finished again."""
        unfinished = Reading.objects.in_progress().filter(passage=OuterRef("passage"), user=OuterRef("user"))
        return self.filter(Exists(unfinished), kind=UnplacedWork.Kind.READING, is_dismissed=False)

    def visible_to(self, user: User) -> UnplacedWorkQuerySet:
        """As with readings. A dropped passage may come back to a queue, whatever holds for the one in its place."""
        passage = Passage.objects.filter(pk=OuterRef("passage"))
        own = Q(user=user) & ~Q(kind=UnplacedWork.Kind.DECISION) & Exists(passage.open_to(user))
        queue = Membership.objects.of(user).filter(corpus=OuterRef("passage__corpus"), takes_passages=True)
        others = Exists(passage.labels_visible_to(user)) & (Q(is_of_dropped_passage=False) | ~Exists(queue))
        return self.filter(own | others)


class UnplacedWork(models.Model):
    """Work for which a corrected text has no sure place. It is kept whole here, and counts nowhere."""

    class Kind(models.TextChoices):
        ANNOTATION = "annotation"
        DECISION = "decision"
        READING = "reading", "A finished reading that was reopened"
        OTHER = "other", "Kept only for taking the correction back"

    replaced = models.ForeignKey(ReplacedPassage, on_delete=models.CASCADE, related_name="unplaced")
    passage = models.ForeignKey(Passage, on_delete=models.CASCADE, related_name="+", help_text="Where it is shown.")
    kind = models.CharField(max_length=10, choices=Kind)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, on_delete=models.PROTECT, related_name="+")
    run = models.ForeignKey("Run", null=True, on_delete=models.CASCADE, related_name="+", help_text="Of suggestions.")
    annotation_import = models.ForeignKey("AnnotationImport", null=True, on_delete=models.CASCADE, related_name="+")
    annotation_id = models.UUIDField(null=True, db_index=True)
    start = models.PositiveIntegerField(default=0, help_text="In the replaced text.")
    end = models.PositiveIntegerField(default=0)
    rows = models.JSONField(default=list, help_text="Its own, and those that depend on it, such as its history.")
    is_of_dropped_passage = models.BooleanField(default=False)
    is_dismissed = models.BooleanField(default=False)

    objects = UnplacedWorkQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Unplaced {self.kind} on {self.passage}"

    @property
    def quote(self) -> str:
        return self.replaced.text[self.start : self.end]
