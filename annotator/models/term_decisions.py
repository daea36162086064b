"""Reviewers' judgements on names, and the lines that they saw when they made them."""

from __future__ import annotations

import uuid

from django.conf import settings
from django.db import models
from django.utils import timezone

from annotator.models.corpora import Corpus
from annotator.models.imports import import_field
from annotator.models.passages import Passage
from annotator.models.spans import KEY_LIMIT, TermField


class Source(models.TextChoices):
    """How an occurrence of a name came to be reviewed."""

    SUGGESTED = "suggested", "Suggested by the linker"
    DROPPED = "dropped", "Dropped by the linker"
    ADDED = "added", "Added from a search of the text"


class Verdict(models.TextChoices):
    LINK = "link", "Link it"
    NONE = "none", "Not a disease"
    OPEN = "open", "Undecided again"


class AppliedSheet(models.Model):
    """One applying of a review sheet. The decisions that it made point to it, so that they can be taken back as one."""

    corpus = models.ForeignKey(Corpus, on_delete=models.CASCADE, related_name="applied_sheets")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, on_delete=models.PROTECT, related_name="+")
    name = models.TextField(help_text="Of its file.")
    written = models.CharField(max_length=40, blank=True, help_text="When the site wrote the sheet, as its rows say.")
    at = models.DateTimeField(default=timezone.now)
    is_taken_back = models.BooleanField(default=False)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name


class TermDecision(models.Model):
    """One judgement on a name. It is never changed, only withdrawn; `checking.rules` says which is in force."""

    id = models.BigAutoField(primary_key=True)
    key = models.UUIDField(default=uuid.uuid4, help_text="Made by the sender, and the same on every site.")
    corpus = models.ForeignKey(Corpus, on_delete=models.PROTECT, related_name="term_decisions", db_index=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, on_delete=models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)

    # Which occurrences it is about.
    text = models.TextField(help_text="The name, in its commonest printed form.")
    term = TermField(max_length=KEY_LIMIT, editable=False)
    source = models.CharField(max_length=10, choices=Source, default=Source.SUGGESTED)
    suggested = models.CharField(max_length=KEY_LIMIT, blank=True, help_text="The concept that the run gave the name.")
    before = models.CharField(max_length=KEY_LIMIT, blank=True, help_text="Only where it follows these words.")
    after = models.CharField(max_length=KEY_LIMIT, blank=True, help_text="Only where these words follow it.")
    other_senses = models.JSONField(
        default=list, blank=True, help_text="Each other source and concept that the name then had. It leaves them be."
    )

    # What it makes of them.
    verdict = models.CharField(max_length=10, choices=Verdict)
    concept = models.CharField(max_length=KEY_LIMIT, blank=True, help_text="Empty means no suitable concept.")
    label = models.TextField(blank=True)
    release = models.CharField(max_length=64, blank=True, help_text="The hash of the release that the reviewer saw.")
    flags = models.JSONField(
        default=dict, blank=True, help_text="By printed form; under “”, for the forms as old as `text`."
    )
    broader = models.BooleanField(null=True, blank=True, help_text="None leaves it as it was suggested.")
    words_before = models.SmallIntegerField(default=0, help_text="Taken into the span or, if negative, left out of it.")
    words_after = models.SmallIntegerField(default=0)
    comment = models.TextField(blank=True)

    # How it stands to others on the same occurrences.
    is_late = models.BooleanField(default=False, help_text="Made without sight of another reviewer's, which stays.")
    settles = models.BooleanField(default=False, help_text="A curator's, which ends all that came before it.")
    withdrawn_at = models.DateTimeField(null=True, blank=True)
    withdrawn_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, null=True, blank=True, on_delete=models.PROTECT, related_name="+"
    )
    sheet = models.ForeignKey(AppliedSheet, null=True, blank=True, on_delete=models.SET_NULL, related_name="decisions")
    annotation_import = import_field()
    withdrawal_import = import_field()  # the one that withdrew it, if it was here already

    class Meta:
        ordering = ["at", "pk"]
        constraints = [models.UniqueConstraint(fields=["corpus", "key"], name="one_term_decision_a_key")]
        indexes = [models.Index(fields=["corpus", "term"], name="term_decisions_by_term")]

    def __str__(self) -> str:
        return f"{self.text} → {self.concept or self.verdict}"


class ReviewedLine(models.Model):
    """An occurrence that the reviewer had before them when they decided."""

    decision = models.ForeignKey(TermDecision, on_delete=models.CASCADE, related_name="lines")
    passage = models.ForeignKey(Passage, on_delete=models.PROTECT, related_name="reviewed_lines")
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    text = models.TextField()
    is_exception = models.BooleanField(default=False, help_text="Unticked: the decision does not hold here.")
    concept = models.CharField(max_length=KEY_LIMIT, blank=True, help_text="What an exception is instead, if given.")
    label = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.text


class KeptDifference(models.Model):
    """A curator saw that a rule and gold differ in a passage, and left both as they are."""

    # None for a rule from a file of names.
    decision = models.ForeignKey(
        TermDecision, null=True, blank=True, on_delete=models.CASCADE, related_name="kept_differences"
    )
    passage = models.ForeignKey(Passage, on_delete=models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64, help_text="Of the gold and the checked link; a change is asked again.")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, on_delete=models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["decision", "passage", "digest"], name="difference_kept_once")]

    def __str__(self) -> str:
        return f"{self.decision} in {self.passage}"
