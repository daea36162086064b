"""What each import of annotations brought, so that it can be removed again."""

from __future__ import annotations

from typing import Any

from django.db import models
from django.utils import timezone

from annotator.models.corpora import Corpus


class AnnotationImport(models.Model):
    """One import of annotated files. The rows that it made point to it."""

    corpus = models.ForeignKey(Corpus, on_delete=models.PROTECT, related_name="annotation_imports")
    name = models.TextField(help_text="Of its files.")
    settings = models.JSONField(default=dict, blank=True, help_text="Those that it changed, each before and after.")
    excluded = models.JSONField(default=list, blank=True, help_text="The ids of the passages that it excluded.")
    put_back = models.JSONField(default=list, blank=True, help_text="Those of the boilerplate that it labelled.")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Import {self.pk}: {self.name}"


class ContinuedReading(models.Model):
    """An import added to a reading that was there already."""

    annotation_import = models.ForeignKey(AnnotationImport, on_delete=models.CASCADE, related_name="continued")
    reading = models.ForeignKey("Reading", on_delete=models.CASCADE, related_name="+")
    before = models.JSONField(help_text="The fields of the reading that the import changed, as they were.")

    def __str__(self) -> str:
        return f"{self.annotation_import} continued {self.reading}"


def import_field(db_index: bool = True) -> Any:
    """For a row that an import may have made."""
    return models.ForeignKey(
        AnnotationImport,
        null=True,
        blank=True,
        editable=False,
        on_delete=models.SET_NULL,
        related_name="+",
        db_index=db_index,
    )
