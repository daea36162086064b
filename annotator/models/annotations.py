"""Experts' annotations and their history."""

from __future__ import annotations

import uuid

from django.conf import settings
from django.core.validators import MaxLengthValidator
from django.db import models
from django.utils import timezone

from annotator.models.imports import import_field
from annotator.models.passages import Reading
from annotator.models.people import User
from annotator.models.spans import HINT_FIELDS, ExpertSpan
from linking.spans import COMMENT_LIMIT, MARKS

EDITABLE = ("start", "end", "text", "concept", "flag", "flag_source", *MARKS, "typo", "comment", "removed")


class Origin(models.TextChoices):
    MANUAL = "manual"
    SUGGESTION = "suggestion"
    HINT = "hint"
    REPEAT = "repeat", "Same term elsewhere"
    IMPORT = "import"


class AnnotationQuerySet(models.QuerySet["Annotation"]):
    def current(self) -> AnnotationQuerySet:
        return self.filter(removed=False)

    def votes(self) -> AnnotationQuerySet:
        """Those that count for gold and for scores."""
        return self.current().filter(reading__status=Reading.Status.FINISHED)

    def visible_to(self, user: User) -> AnnotationQuerySet:
        return self.filter(models.Exists(Reading.objects.filter(pk=models.OuterRef("reading")).visible_to(user)))


class Annotation(ExpertSpan):
    class FlagSource(models.TextChoices):
        EXPERT = "expert"
        SUGGESTION = "suggestion"

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    reading = models.ForeignKey(Reading, on_delete=models.PROTECT, related_name="annotations")
    passage = models.ForeignKey("Passage", on_delete=models.PROTECT, related_name="annotations")
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, on_delete=models.PROTECT, related_name="annotations", db_index=False
    )
    flag_source = models.CharField(max_length=10, choices=FlagSource, default=FlagSource.EXPERT)
    comment = models.TextField(blank=True, validators=[MaxLengthValidator(COMMENT_LIMIT)])
    entity_type = models.CharField(max_length=100, blank=True, help_text="As an imported file gave it, such as Gene.")
    origin = models.CharField(max_length=10, choices=Origin, default=Origin.MANUAL)
    suggestion = models.ForeignKey(
        "Suggestion", null=True, blank=True, on_delete=models.PROTECT, related_name="annotations"
    )
    revision = models.PositiveIntegerField(default=1)
    removed = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)
    annotation_import = import_field()

    objects = AnnotationQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["user", *HINT_FIELDS, "unsure", "removed", "passage"], name="own_precedents"),
            models.Index(fields=["term"], name="annotations_by_term"),
            models.Index(fields=["concept"], name="annotations_by_concept"),
            models.Index(fields=["passage"], condition=~models.Q(comment=""), name="commented_annotations"),
        ]

    def __str__(self) -> str:
        return f"{self.text} → {self.concept or 'no suitable concept'}"

    def as_revision(self, change_id: uuid.UUID | None = None) -> Revision:
        """The present state as an unsaved line of history."""
        state = {name: getattr(self, name) for name in (*EDITABLE, "other_concepts", "label", "release")}
        return Revision(annotation=self, number=self.revision, state=state, change_id=change_id, at=self.updated_at)


class Revision(models.Model):
    """An annotation as it stood after one change."""

    annotation = models.ForeignKey(Annotation, on_delete=models.PROTECT, related_name="history", db_index=False)
    number = models.PositiveIntegerField()
    state = models.JSONField()
    change_id = models.UUIDField(null=True, blank=True, help_text="Made by the sender, so that resending is harmless.")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["annotation", "number"], name="one_revision_a_number")]

    def __str__(self) -> str:
        return f"revision {self.number}"


class Receipt(models.Model):
    """A change to a reading or a rejection, so that a late copy can't undo what came after it.

    An annotation's history does the same for changes to it.
    """

    id = models.UUIDField(primary_key=True, help_text="Made by the sender.")

    def __str__(self) -> str:
        return str(self.id)
