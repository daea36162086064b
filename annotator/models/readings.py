"""One expert's work on one passage, and the help that they were shown."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db import models, transaction
from django.utils import timezone

from annotator.models.corpora import Membership
from ontology.errors import InputError

if TYPE_CHECKING:
    from annotator.models.people import User
    from annotator.models.texts import Passage


class Help(models.TextChoices):
    """Each has a field `saw_<value>` on a reading."""

    SUGGESTIONS = "suggestions"
    HINTS = "hints"
    OTHERS = "others", "Others' spans or labels"


class ExposureQuerySet(models.QuerySet["Exposure"]):
    def note(self, user: User, passage_ids: Iterable[int], kinds: Iterable[Help]) -> None:
        """Record that help was shown. Every route that shows any calls this."""
        ids = set(passage_ids)
        known = set(self.filter(user=user, passage__in=ids).values_list("passage", "kind"))
        new = [Exposure(user=user, passage_id=pk, kind=kind) for kind in kinds for pk in ids if (pk, kind) not in known]
        if new:
            with transaction.atomic():
                Exposure.objects.bulk_create(new, ignore_conflicts=True)
                under_way = Reading.objects.filter(user=user, passage__in=ids).in_progress()
                under_way.update(**{f"saw_{exposure.kind}": True for exposure in new})


class Exposure(models.Model):
    """Help that someone has seen for a passage. It counts for whatever they do there afterwards."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.PROTECT, related_name="+", db_index=False)
    passage = models.ForeignKey("Passage", on_delete=models.CASCADE, related_name="+")
    kind = models.CharField(max_length=12, choices=Help)

    objects = ExposureQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "passage", "kind"], name="one_exposure")]

    def __str__(self) -> str:
        return f"{self.user} saw {self.kind}"


class ReadingQuerySet(models.QuerySet["Reading"]):
    def in_progress(self) -> ReadingQuerySet:
        return self.filter(status=Reading.Status.IN_PROGRESS)

    def finished(self) -> ReadingQuerySet:
        return self.filter(status=Reading.Status.FINISHED)

    def unassisted(self) -> ReadingQuerySet:
        return self.filter(saw_suggestions=False, saw_hints=False, saw_others=False)

    def visible_to(self, user: User) -> ReadingQuerySet:
        """The one rule of blindness: whose work someone may see. Annotations are visible with their reading."""
        from annotator.models.texts import Passage  # it filters by readings in turn

        passage = Passage.objects.filter(pk=models.OuterRef("passage"))
        own = models.Q(user=user) & models.Exists(passage.open_to(user))
        return self.filter(own | models.Exists(passage.curated_by(user)))

    @transaction.atomic
    def work_on(self, user: User, passage: Passage) -> Reading:
        """Begin or continue a reading. A finished one stays finished; a skipped one is taken up again."""
        membership = Membership.objects.of(user).filter(corpus=passage.corpus_id).first()
        if membership is None:
            raise PermissionDenied
        passage.lock()
        seen = set(Exposure.objects.filter(user=user, passage=passage).values_list("kind", flat=True))
        if _could_see_labels(membership, passage):
            seen.add(Help.OTHERS)
        membership.take_passages()
        reading = self.filter(user=user, passage=passage).first() or Reading(user=user, corpus_id=passage.corpus_id)
        reading.passage = passage
        if reading.status != Reading.Status.FINISHED:
            reading.status, reading.skip_reason = Reading.Status.IN_PROGRESS, ""
            reading.guideline_version = passage.corpus.guideline_version
        for kind in seen:
            setattr(reading, f"saw_{kind}", True)
        reading.updated_at = timezone.now()
        reading.save()
        return reading

    @transaction.atomic
    def set_status(self, user: User, passage: Passage, status: str, skip_reason: str = "") -> Reading:
        """Finish, skip or reopen a reading. Doing it twice changes nothing, and its annotations stay."""
        from annotator.gold.standing import refresh  # it reads every model

        if status not in Reading.Status.values:
            raise InputError(f"A reading's status is one of {', '.join(Reading.Status.values)}.")
        if status != Reading.Status.SKIPPED:
            skip_reason = ""
        elif skip_reason not in Reading.SkipReason.values:
            raise InputError(f"The reason for skipping is one of {', '.join(Reading.SkipReason.values)}.")
        same = self.filter(user=user, passage=passage, status=status, skip_reason=skip_reason).first()
        if same and Membership.objects.of(user).filter(corpus=passage.corpus_id).exists():
            return same
        reading = self.work_on(user, passage)
        reading.status, reading.skip_reason = status, skip_reason
        reading.finished_at = reading.updated_at if status == Reading.Status.FINISHED else None
        reading.save()
        refresh([passage.pk])
        return reading


def _could_see_labels(membership: Membership, passage: Passage) -> bool:
    others = passage.annotations.exclude(user=membership.user_id)
    if membership.curates and type(passage).objects.filter(pk=passage.pk).curated_by(membership.user).exists():
        return others.exists()
    return bool(membership.unblinded_until) and others.filter(created_at__lt=membership.unblinded_until).exists()


class Reading(models.Model):
    class Status(models.TextChoices):
        IN_PROGRESS = "in_progress"
        FINISHED = "finished"
        SKIPPED = "skipped"

    class SkipReason(models.TextChoices):
        UNREADABLE = "unreadable"
        NOT_MEDICAL = "not_medical"

    corpus = models.ForeignKey("Corpus", on_delete=models.PROTECT, related_name="readings")
    passage = models.ForeignKey("Passage", on_delete=models.PROTECT, related_name="readings", db_index=False)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, on_delete=models.PROTECT, related_name="readings", db_index=False
    )
    status = models.CharField(max_length=12, choices=Status, default=Status.IN_PROGRESS)
    skip_reason = models.CharField(max_length=12, choices=SkipReason, blank=True)
    guideline_version = models.PositiveIntegerField(default=1)
    saw_suggestions = models.BooleanField(default=False)
    saw_hints = models.BooleanField(default=False)
    saw_others = models.BooleanField(default=False)
    started_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, blank=True)

    objects = ReadingQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["passage", "user"], name="one_reading_each")]
        indexes = [models.Index(fields=["user", "corpus", "status", "updated_at"], name="own_readings")]

    def __str__(self) -> str:
        return f"{self.user} on {self.passage}"

    @property
    def is_assisted(self) -> bool:
        return self.saw_suggestions or self.saw_hints or self.saw_others
