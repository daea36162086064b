"""Runs of a linker, what they suggest, and what experts reject."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from pathlib import PurePath
from typing import Any

from django.conf import settings
from django.db import models
from django.db.models import Exists, F, OuterRef, Q, Subquery
from django.db.models.functions import Coalesce
from django.utils import dateformat, timezone

from annotator.models.corpora import NAME_LIMIT, Corpus
from annotator.models.imports import import_field
from annotator.models.passages import Passage
from annotator.models.people import User
from annotator.models.spans import KEY_LIMIT, Span, TermField


class Run(models.Model):
    """One execution of a linker on a corpus. The fields from `linker` to `exam` are its `Provenance`."""

    corpus = models.ForeignKey(Corpus, on_delete=models.PROTECT, related_name="runs")
    name = models.CharField(max_length=NAME_LIMIT, blank=True, help_text="As a lead gave it.")
    part = models.CharField(max_length=255, blank=True, help_text="What it had done when it ended. Empty means all.")
    others_fill_in = models.BooleanField(default=False, help_text="If it is chosen, for passages that it has not done.")
    linker = models.CharField(max_length=100)
    mode = models.CharField(max_length=20, default="default")
    detector = models.TextField(blank=True)
    namespaces = models.JSONField(default=list, blank=True, help_text="Those it looked for. None means all.")
    model = models.TextField(blank=True)
    model_hash = models.CharField(max_length=128, blank=True)
    prompts_version = models.CharField(max_length=64, blank=True)
    seed = models.BigIntegerField(default=0)
    parameters = models.JSONField(default=dict, blank=True)
    exam = models.JSONField(default=dict, blank=True)
    release = models.CharField(max_length=64, blank=True)
    is_external = models.BooleanField(default=False, help_text="Another system's predictions.")
    learned_from: models.ManyToManyField[Any, Any] = models.ManyToManyField(
        "Document", blank=True, related_name="+", help_text="Never scored on these."
    )
    fingerprint = models.CharField(max_length=64, blank=True, help_text="Of its inputs; the same again resumes it.")
    mentions_detected = models.PositiveBigIntegerField(default=0)
    tokens_evaluated = models.PositiveBigIntegerField(default=0)
    tokens_generated = models.PositiveBigIntegerField(default=0)
    seconds = models.FloatField(default=0)
    started_at = models.DateTimeField(default=timezone.now)
    annotation_import = import_field()

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint(fields=["corpus", "fingerprint"], condition=~Q(fingerprint=""), name="one_run")
        ]

    def __str__(self) -> str:
        return f"Run {self.pk}: {self.title}"

    @property
    def title(self) -> str:
        return self.name or self.description

    @cached_property
    def description(self) -> str:
        return _describe(self, list(Run.objects.filter(corpus=self.corpus_id).exclude(pk=self.pk)))

    @property
    def documents_learned_from(self) -> Any:
        """Without those that have been removed since."""
        return self.learned_from.filter(corpus=self.corpus_id)

    @property
    def open_parameters(self) -> dict[str, Any]:
        """Without the names that it learned, which come from gold that a viewer may not see."""
        return {name: value for name, value in self.parameters.items() if name != "learned"}


def _describe(run: Run, others: Sequence[Run]) -> str:
    """What ran, with whatever sets it apart from the other runs of its corpus."""
    if run.is_external:
        return run.linker
    own_runs = [other for other in others if not other.is_external]
    parts = _what_ran(run)
    for setting, words in _settings(run).items():
        if any(_settings(other).get(setting, words) != words for other in own_runs):
            parts.append(words)
    parts += [run.part] if run.part else []
    if any(_facts(other) == _facts(run) for other in own_runs):
        parts.append(dateformat.format(timezone.localtime(run.started_at), "j M Y, H:i"))
    return ", ".join(parts)


def _what_ran(run: Run) -> list[str]:
    parts = [
        run.linker,
        run.model,
        "as published" if run.mode == "as-published" else "",
        "with discovery" if run.parameters.get("discover") else "",
        "with names from gold" if run.parameters.get("learned") else "",
        "with term decisions" if run.parameters.get("term_decisions") else "",
    ]
    return [part for part in parts if part]


def _settings(run: Run) -> dict[str, str]:
    """Each linker has a threshold of its own, so thresholds are compared only within one."""
    settings = {"namespaces": " + ".join(sorted(run.namespaces)) or "every namespace"}
    if "threshold" in run.parameters:
        settings[f"threshold of {run.linker}"] = f"threshold {run.parameters['threshold']}"
    settings["detector"] = f"detector {PurePath(run.detector).name}"
    settings["seed"] = f"seed {run.seed}"
    return settings


def _facts(run: Run) -> tuple[object, ...]:
    return _what_ran(run), _settings(run), run.part


def run_by_rule() -> Coalesce:
    """For rows of a run and a passage: the newest own run that has done the passage, and if possible is not held."""
    own = Coverage.objects.filter(
        passage=OuterRef("passage"), run__corpus=OuterRef("run__corpus"), run__is_external=False
    )
    newest_first = own.order_by("-run_id").values("run")  # the index's order, so that no row needs a sort
    return Coalesce(Subquery(newest_first.filter(is_held=False)[:1]), Subquery(newest_first[:1]))


def _is_shown() -> Q:
    """For such rows: whether annotators see the run there. A lead's choice goes before the rule."""
    chosen = "run__corpus__shown_run"
    done_by_chosen = Exists(Coverage.objects.filter(passage=OuterRef("passage"), run=OuterRef(chosen)))
    is_left_to_rule = Q(**{chosen: None}) | (Q(**{f"{chosen}__others_fill_in": True}) & ~done_by_chosen)
    return Q(run__corpus=F("passage__corpus")) & (Q(run=F(chosen)) | (is_left_to_rule & Q(run=run_by_rule())))


def passages_done() -> models.Count:
    """For annotating runs. Removed passages are not counted."""
    return models.Count("coverage", filter=Q(coverage__passage__corpus=F("corpus")))


class CoverageQuerySet(models.QuerySet["Coverage"]):
    def shown(self) -> CoverageQuerySet:
        return self.filter(_is_shown())


class Coverage(models.Model):
    """A passage that a run has done, whether or not it found anything."""

    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="coverage")
    passage = models.ForeignKey(Passage, on_delete=models.CASCADE, related_name="coverage", db_index=False)
    annotation_import = import_field(db_index=False)
    is_held = models.BooleanField(default=False, help_text="Another run came first, and has not been replaced.")
    is_of_earlier_text = models.BooleanField(
        default=False, db_default=False, help_text="Corrected since, so the run does it again if it is started."
    )

    objects = CoverageQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["passage", "run"], name="covered_once")]
        indexes = [models.Index(fields=["run", "is_held"], condition=Q(is_held=True), name="held_coverage")]

    def __str__(self) -> str:
        return f"{self.run} on {self.passage}"


class SuggestionQuerySet(models.QuerySet["Suggestion"]):
    def present(self) -> SuggestionQuerySet:
        """A run or a passage that is removed has left the corpus of the other."""
        return self.filter(run__corpus=F("passage__corpus"))

    def shown(self) -> SuggestionQuerySet:
        """Those of the run that annotators see for each passage."""
        return self.filter(_is_shown())

    def visible_to(self, user: User) -> SuggestionQuerySet:
        """What someone may be shown. Whoever shows them any notes the `Exposure`."""
        passage = Passage.objects.filter(pk=OuterRef("passage"))
        helped = passage.open_to(user).assisted().exclude(corpus__suggestions=Corpus.Suggestions.NEVER)
        shown = Suggestion.objects.filter(pk=OuterRef("pk")).shown()
        return self.present().filter(Exists(passage.labels_visible_to(user)) | (Exists(helped) & Exists(shown)))


class Suggestion(Span):
    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="suggestions")
    passage = models.ForeignKey(Passage, on_delete=models.CASCADE, related_name="suggestions")
    confidence = models.FloatField()
    reason = models.TextField(blank=True)
    from_lexicon = models.BooleanField(default=False, help_text="It rests on the model-labelled lexicon.")
    runners_up = models.JSONField(default=list, blank=True, help_text="Each a `Candidate`.")
    decided_by = models.CharField(max_length=10, default="retrieval")
    trail = models.JSONField(default=list, blank=True)

    objects = SuggestionQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(fields=["term"], name="suggestions_by_term"),
            models.Index(fields=["concept"], name="suggestions_by_concept"),
        ]

    def __str__(self) -> str:
        return f"{self.text} → {self.concept}"


class DroppedCandidateQuerySet(models.QuerySet["DroppedCandidate"]):
    def shown(self) -> DroppedCandidateQuerySet:
        return self.filter(_is_shown())


class DroppedCandidate(Span):
    """A mention that a run detected and did not suggest, with its likeliest concept. Only term review shows these."""

    run = models.ForeignKey(Run, on_delete=models.CASCADE, related_name="dropped_candidates")
    passage = models.ForeignKey(Passage, on_delete=models.CASCADE, related_name="dropped_candidates")
    confidence = models.FloatField()

    objects = DroppedCandidateQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["term"], name="dropped_candidates_by_term")]

    def __str__(self) -> str:
        return f"{self.text} → {self.concept}"


class RejectionQuerySet(models.QuerySet["Rejection"]):
    def current(self) -> RejectionQuerySet:
        return self.filter(withdrawn=False)


class Rejection(models.Model):
    user = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.PROTECT, related_name="+", db_index=False)
    passage = models.ForeignKey(Passage, on_delete=models.PROTECT, related_name="rejections", db_index=False)
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()
    text = models.TextField()
    term = TermField(max_length=KEY_LIMIT, blank=True, editable=False)
    concept = models.CharField(max_length=KEY_LIMIT, blank=True)
    withdrawn = models.BooleanField(default=False)
    at = models.DateTimeField(default=timezone.now)
    annotation_import = import_field()

    objects = RejectionQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["passage", "user", "start", "end", "concept"], name="rejected_once")
        ]
        indexes = [models.Index(fields=["user", "term"], name="own_rejections")]

    def __str__(self) -> str:
        return f"{self.text} is not {self.concept}"
