"""Experts' annotations and their history."""

from __future__ import annotations

import uuid
from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.validators import MaxLengthValidator
from django.db import models
from django.utils import timezone

from annotator.models.passages import Reading
from annotator.models.people import User
from annotator.models.spans import PRECEDENT_FIELDS, ExpertSpan
from ontology.errors import InputError
from ontology.release import Release

COMMENT_LIMIT = 20_000
EDITABLE = ("start", "end", "text", "concept", "flag", "flag_source", "broader", "unsure", "typo", "comment", "removed")


class Conflict(Exception):
    """The change was made to a revision that is no longer the latest. Nothing was written."""

    def __init__(self, current: Annotation) -> None:
        super().__init__("This annotation was changed elsewhere.")
        self.current = current


class Duplicate(Exception):
    """The expert already has this span with this concept. Nothing was written."""

    def __init__(self, existing: Annotation) -> None:
        super().__init__("You have already linked these words to this concept.")
        self.existing = existing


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

    objects = AnnotationQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["user", *PRECEDENT_FIELDS, "unsure", "removed", "passage"], name="own_precedents"),
            models.Index(fields=["term"], name="annotations_by_term"),
            models.Index(fields=["concept"], name="annotations_by_concept"),
        ]

    def __str__(self) -> str:
        return f"{self.text} → {self.concept or 'no suitable concept'}"

    def apply(self, changes: Mapping[str, Any], release: Release) -> None:
        """Set and check fields. The label and the release change only when the concept does."""
        if unknown := set(changes) - set(EDITABLE):
            raise InputError(f"An annotation has no field “{min(unknown)}” that can be changed.")
        for name, value in changes.items():
            if value is None and name != "concept":
                raise InputError(f"The annotation's {name} is missing.")
            if isinstance(value, str) and any(c == "\0" or "\ud800" <= c <= "\udfff" for c in value):
                raise InputError(f"The annotation's {name} holds a character that is not text.")
            if name != "concept":
                setattr(self, name, value)
        if "flag" in changes and "flag_source" not in changes:
            self.flag_source = self.FlagSource.EXPERT
        wanted = changes.get("concept", self.concept) or ""
        if wanted != self.concept or not self.revision:
            self._link(str(wanted), release)
        try:
            self.clean_fields(exclude=["reading", "passage", "user", "suggestion"])
        except ValidationError as error:
            name, messages = next(iter(error.message_dict.items()))
            raise InputError(f"The annotation's {name} is wrong: {messages[0]}") from error

    def _link(self, wanted: str, release: Release) -> None:
        concept = release.resolve(wanted) if wanted else None
        if wanted and concept is None:
            # Undo may go back to a concept of an earlier release.
            earlier = self.history.filter(state__concept=wanted).last()
            if earlier is None:
                raise InputError(f"The ontology has no concept “{wanted[:80]}”.")
            for name in ("concept", "other_concepts", "label", "release"):
                setattr(self, name, earlier.state[name])
            return
        self.concept, self.label = (concept.id, concept.label) if concept else ("", "")
        self.other_concepts, self.release = [], release.digest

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
