"""Curators' decisions, and the gold that follows from them and from the votes."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from django.conf import settings
from django.db import models
from django.utils import timezone

from annotator.models.imports import import_field
from annotator.models.passages import Passage
from annotator.models.people import User
from annotator.models.spans import HINT_FIELDS, VOTE_FIELDS, ExpertSpan
from linking.spans import LinkedSpan


class Decision(models.Model):
    """How a curator settled one group of overlapping spans. It holds while the votes there stay as they were."""

    passage = models.ForeignKey(Passage, on_delete=models.PROTECT, related_name="decisions")
    curator = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.PROTECT, related_name="decisions")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    votes_digest = models.CharField(max_length=64)
    links_digest = models.CharField(max_length=64, blank=True, help_text="Of the votes' spans and concepts alone.")
    mentions = models.JSONField(default=list, blank=True, help_text="Each a `LinkedSpan`; none means nothing is there.")
    own_dispute = models.BooleanField(default=False, help_text="The curator is one of the passage's readers.")
    is_edit = models.BooleanField(default=False, help_text="On words that the curator chose: added, split or joined.")
    comment = models.TextField(blank=True)
    at = models.DateTimeField(default=timezone.now)
    annotation_import = import_field()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"{self.curator} on {self.passage}, {self.start} to {self.end}"

    @staticmethod
    def mentions_for(spans: Iterable[LinkedSpan]) -> list[dict[str, Any]]:
        return [{name: getattr(span, name) for name in VOTE_FIELDS if name != "text"} for span in spans]

    def spans(self, text: str) -> tuple[LinkedSpan, ...]:
        """`text` is the passage's."""
        return tuple(LinkedSpan(**each, text=text[each["start"] : each["end"]]) for each in self.mentions)


class DisputeQuerySet(models.QuerySet["Dispute"]):
    def visible_to(self, user: User) -> DisputeQuerySet:
        return self.filter(models.Exists(Passage.objects.filter(pk=models.OuterRef("passage")).labels_visible_to(user)))


class Dispute(models.Model):
    """A group of spans on which readers differ or a curator has decided. Written only by `annotator.gold.store`."""

    class Kind(models.IntegerChoices):
        """In the order in which curators meet them."""

        SPAN = 1
        CONCEPT = 2
        FLAG = 3
        MISSED = 4
        AGREED = 5

    class State(models.TextChoices):
        OPEN = "open"
        REOPENED = "reopened"
        OUTVOTED = "outvoted", "Decided by a majority"
        SETTLED = "settled"

    passage = models.ForeignKey(Passage, on_delete=models.CASCADE, related_name="disputes")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    kind = models.PositiveSmallIntegerField(choices=Kind)
    state = models.CharField(max_length=10, choices=State)

    objects = DisputeQuerySet.as_manager()

    def __str__(self) -> str:
        return f"{self.passage}, {self.start} to {self.end}"


class GoldMentionQuerySet(models.QuerySet["GoldMention"]):
    def visible_to(self, user: User) -> GoldMentionQuerySet:
        return self.filter(models.Exists(Passage.objects.filter(pk=models.OuterRef("passage")).labels_visible_to(user)))


class GoldMention(ExpertSpan):
    """Written only by `annotator.gold.store`, and only for a passage whose standing is gold."""

    corpus = models.ForeignKey("Corpus", on_delete=models.CASCADE, related_name="+", db_index=False)
    passage = models.ForeignKey(Passage, on_delete=models.CASCADE, related_name="gold_mentions")
    experts = models.PositiveSmallIntegerField(help_text="How many readers chose this span and concept.")
    settled = models.BooleanField(default=False, help_text="By a curator, not by a majority.")
    own_dispute = models.BooleanField(default=False)

    objects = GoldMentionQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=[*HINT_FIELDS, "unsure", "corpus", "passage"], name="gold_precedents"),
            models.Index(fields=["term"], name="gold_by_term"),
            models.Index(fields=["concept"], name="gold_by_concept"),
        ]

    def __str__(self) -> str:
        return f"{self.text} → {self.concept or 'no suitable concept'}"
