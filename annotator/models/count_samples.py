"""Random samples of passages, whose readings correct a count."""

from __future__ import annotations

from django.conf import settings
from django.db import models
from django.utils import timezone

from annotator.models.corpora import Corpus
from annotator.models.imports import import_field


class CountSample(models.Model):
    """One draw for one question.

    It knows passages by their numbers, which outlast corrections and removals and are never given to another text.
    """

    corpus = models.ForeignKey(Corpus, on_delete=models.CASCADE, related_name="count_samples")
    query = models.TextField(help_text="A disease or a category, as an address has it.")
    title = models.TextField()
    definition = models.CharField(max_length=64, blank=True, help_text="A digest of what a category held at the draw.")
    tier = models.CharField(max_length=10, help_text="Of the hits by which it was drawn.")
    since = models.PositiveSmallIntegerField(null=True, blank=True)
    until = models.PositiveSmallIntegerField(null=True, blank=True)
    facets = models.JSONField(default=dict, blank=True, help_text="It names no document, since one may be purged.")

    seed = models.PositiveIntegerField()
    size = models.PositiveIntegerField(help_text="How many of `order` are to be read.")
    order = models.JSONField(help_text="Passages' numbers, in the random order.")
    strata = models.JSONField(help_text="How many passages each stratum had, by its name.")
    frame = models.TextField(help_text="A packed `Frame`: each passage's stratum and hits at the draw.")

    is_stopped = models.BooleanField(default=False, help_text="Its passages are not at the front of the queue.")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, on_delete=models.PROTECT, related_name="+")
    drawn_at = models.DateTimeField(default=timezone.now)
    annotation_import = import_field()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Sample for {self.title}"

    @property
    def numbers(self) -> list[int]:
        """Of the passages that are to be read, in their order."""
        return self.order[: self.size]
