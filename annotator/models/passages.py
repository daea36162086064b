"""Passages and experts' readings of them. Who may see whose work follows from both."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from datetime import datetime
from typing import Any

from django.conf import settings
from django.db import connections, models, router, transaction
from django.db.models import Exists, F, OuterRef, Q
from django.urls import reverse
from django.utils import timezone

from annotator.formats.records import Outline
from annotator.formats.texts.boilerplate.kinds import kind_name
from annotator.fulltext.tokens import Condition
from annotator.models import word_index
from annotator.models.corpora import Corpus, Membership, Role
from annotator.models.imports import import_field
from annotator.models.people import User
from ontology.errors import InputError

SHORTEST_DISTINCTIVE = 80  # characters: a shorter passage, such as a heading, may stand in unrelated documents


def _in_queue_of(user: User) -> Q:
    """Whatever the assignments and languages are, since a lead can change those at any time."""
    theirs = Reading.objects.filter(user=user, passage=OuterRef("pk"))
    has_queue = Exists(Membership.objects.of(user).filter(corpus=OuterRef("corpus"), takes_passages=True))
    wanted = Q(finished_readings__lt=F("corpus__readings_required")) | Q(corpus__is_sample=True)
    short_of_readings = Q(is_excluded=False) & wanted
    return has_queue & (Exists(theirs.in_progress()) | (short_of_readings & ~Exists(theirs)))


class PassageQuerySet(models.QuerySet["Passage"]):
    def visible(self) -> PassageQuerySet:
        return self.filter(number__isnull=False)

    def open_to(self, user: User, role: Role = Role.ANNOTATOR) -> PassageQuerySet:
        return self.visible().filter(Exists(Membership.objects.of(user, role).filter(corpus=OuterRef("corpus"))))

    def assisted(self) -> PassageQuerySet:
        """Those outside the share that everyone reads without help."""
        return self.filter(draw__gte=F("corpus__unassisted_share"))

    def labels_visible_to(self, user: User) -> PassageQuerySet:
        """Where someone may see everyone's labels: they curate the corpus, and the passage is not in their queue."""
        return self.open_to(user, Role.CURATOR).filter(~_in_queue_of(user))

    def in_queue_of(self, user: User) -> PassageQuerySet:
        """Those that someone is reading, or may yet be given."""
        return self.filter(_in_queue_of(user))

    def numbered(self, corpus_id: int, numbers: Iterable[int | None]) -> PassageQuerySet:
        """Through a subquery, or SQLite reads the queue's whole index where that holds the wanted columns."""
        return self.filter(pk__in=Passage.objects.filter(corpus=corpus_id, number__in=numbers).values("pk"))

    def included(self) -> PassageQuerySet:
        return self.visible().filter(is_excluded=False)

    def gold(self) -> PassageQuerySet:
        return self.filter(standing=Passage.Standing.GOLD, is_excluded=False)

    def with_tokens(self, condition: Condition) -> PassageQuerySet:
        """By the full-text index. `annotator.fulltext.tokens` makes the conditions."""
        return self.filter(word_index.meeting(connections[self.db], condition))

    def bulk_create(self, objs: Iterable[Any], *args: Any, **kwargs: Any) -> list[Any]:
        with transaction.atomic(using=self.db, savepoint=False):
            passages: list[Any] = super().bulk_create(objs, *args, **kwargs)
            word_index.add(connections[self.db], ((passage.pk, passage.text) for passage in passages))
        return passages


class WordCountField(models.PositiveIntegerField):
    """Worked out from the row's text on every save, `bulk_create` included."""

    def pre_save(self, model_instance: Any, add: bool) -> int:
        count = len(model_instance.text.split())
        setattr(model_instance, self.attname, count)
        return count

    def deconstruct(self) -> Any:
        """Migrations know it as a plain number, so that none depends on this class."""
        name, _, args, options = super().deconstruct()
        return name, "django.db.models.PositiveIntegerField", args, options


class Passage(models.Model):
    """One paragraph. Its text never changes once imported."""

    class Standing(models.TextChoices):
        WAITING = "waiting", "Waiting for readings"
        DISPUTED = "disputed", "Disputed"
        GOLD = "gold", "Gold"

    corpus = models.ForeignKey(Corpus, on_delete=models.PROTECT, related_name="passages", db_index=False)
    document = models.ForeignKey("Document", on_delete=models.CASCADE, related_name="passages", db_index=False)
    line = models.PositiveIntegerField(help_text="Where it starts in the source; also its order in the document.")
    number = models.PositiveIntegerField(null=True, help_text="Its place in the corpus, from 1; none while hidden.")
    offset = models.PositiveBigIntegerField(default=0, help_text="Of its first character in the document.")
    text = models.TextField()
    word_count = WordCountField(default=0, editable=False, help_text="A word is what stands between spaces.")
    page = models.PositiveIntegerField(null=True, blank=True, help_text="Of the scan, from 1.")
    box = models.JSONField(null=True, blank=True, help_text="Left, top, right, bottom, as shares of the page.")
    continues_in = models.JSONField(
        default=list, blank=True, help_text="The page and box of each further column that it runs through."
    )
    columns = models.JSONField(
        default=dict, blank=True, help_text="Further details of its own, by name. One that a lead cleared is empty."
    )
    draw = models.FloatField(help_text="A fixed random number; below the corpus's unassisted share, no help is given.")
    is_excluded = models.BooleanField(default=False)
    exclusion_reason = models.CharField(max_length=20, blank=True, help_text="What its import took it for.")
    excluded_by_import = models.BooleanField(default=False, help_text="Until a lead puts it back, or it gets labels.")
    in_sample = models.BooleanField(default=True, help_text="False when the lead drew a sample that left it out.")
    rank = models.IntegerField(default=0, help_text="The queue goes by rank, lowest first, and then by number.")
    finished_readings = models.PositiveIntegerField(default=0)
    standing = models.CharField(max_length=10, choices=Standing, default=Standing.WAITING)
    gold_is_outdated = models.BooleanField(default=False, help_text="Until it is worked out by changed rules.")

    objects = PassageQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["document", "line"], name="one_passage_a_line"),
            models.UniqueConstraint(fields=["corpus", "number"], name="one_passage_a_number"),
        ]
        indexes = [
            models.Index(
                fields=["corpus", "standing", "is_excluded", "in_sample", "rank", "number", "document"], name="queue"
            ),
            models.Index(
                fields=["corpus", "exclusion_reason", "is_excluded"],
                condition=Q(exclusion_reason__gt=""),
                name="boilerplate",
            ),
            models.Index(fields=["gold_is_outdated"], condition=Q(gold_is_outdated=True), name="outdated_gold"),
            # It has all that counting asks of the passages that a search found, so no row with its text is read.
            models.Index(fields=["corpus", "id", "is_excluded", "number", "document", "word_count"], name="counting"),
            models.Index(fields=["corpus", "number"], condition=~Q(columns={}), name="with_own_columns"),
        ]

    def __str__(self) -> str:
        return f"{self.document.name}, line {self.line}"

    def save(self, **kwargs: Any) -> None:
        alias, is_new = kwargs.get("using") or router.db_for_write(Passage), self._state.adding
        with transaction.atomic(using=alias, savepoint=False):
            super().save(**kwargs)
            if is_new:
                word_index.add(connections[alias], [(self.pk, self.text)])

    def get_absolute_url(self) -> str:
        return reverse("passage", args=[self.corpus_id, self.number])

    @staticmethod
    def draw_for(document_name: str, line: int) -> float:
        """Uniform in [0, 1), and the same on every site, so that an exported corpus keeps its unassisted share."""
        digest = hashlib.sha256(f"{document_name}\n{line}".encode()).digest()
        return int.from_bytes(digest[:6]) / 2**48

    @property
    def taken_for(self) -> str:
        """Such as "page number"; empty for a passage that its import took for text."""
        return kind_name(self.exclusion_reason)

    @property
    def outlines(self) -> list[Outline]:
        """Its own page and box, and then those that it continues in. Empty if it has no page."""
        places = [{"page": self.page, "box": self.box}, *self.continues_in] if self.page else []
        return [Outline(place["page"], tuple(place["box"]) if place["box"] else None) for place in places]

    @property
    def is_unassisted(self) -> bool:
        return self.draw < self.corpus.unassisted_share

    @property
    def shown_columns(self) -> list[tuple[str, str]]:
        return sorted((name, value) for name, value in self.columns.items() if value)

    def check_quote(self, start: int, end: int, quote: str) -> None:
        if not 0 <= start < end <= len(self.text) or self.text[start:end] != quote:
            raise InputError(f"The passage does not read “{quote[:80]}” from {start} to {end}.")


class ReadingQuerySet(models.QuerySet["Reading"]):
    def in_progress(self) -> ReadingQuerySet:
        return self.filter(status=Reading.Status.IN_PROGRESS)

    def finished(self) -> ReadingQuerySet:
        return self.filter(status=Reading.Status.FINISHED)

    def included(self) -> ReadingQuerySet:
        """Those of passages that are not excluded. Tallies of work count only these."""
        return self.filter(passage__is_excluded=False, passage__number__isnull=False)

    def counted(self) -> ReadingQuerySet:
        """The finished ones that gold and figures rest on. A sample reader's count in the sample corpus alone."""
        return self.finished().filter(Q(user__is_sample=False) | Q(corpus__is_sample=True))

    def untouched(self) -> ReadingQuerySet:
        """Those that were opened, and hold nothing that the expert did."""
        rejected_here = models.Q(passage__rejections__user=models.F("user"))
        return self.in_progress().filter(annotations=None).exclude(rejected_here)

    def unassisted(self) -> ReadingQuerySet:
        return self.filter(saw_suggestions=False, saw_hints=False, saw_others=False)

    def visible_to(self, user: User) -> ReadingQuerySet:
        """The one rule of blindness: whose work someone may see. Annotations are visible with their reading."""
        passage = Passage.objects.filter(pk=models.OuterRef("passage"))
        own = models.Q(user=user) & models.Exists(passage.open_to(user))
        return self.filter(own | models.Exists(passage.labels_visible_to(user)))


class Reading(models.Model):
    class Status(models.TextChoices):
        IN_PROGRESS = "in_progress"
        FINISHED = "finished"
        SKIPPED = "skipped"

    class SkipReason(models.TextChoices):
        UNREADABLE = "unreadable"
        NOT_MEDICAL = "not_medical"

    class Source(models.TextChoices):
        """An import adds only to a reading that came the same way, and that nobody has worked on since."""

        SITE = "site", "Made on this site"
        EXPORT = "export", "Made elsewhere, and imported with its own record"
        FILE = "file", "A file's labels, put down to this reader"

    corpus = models.ForeignKey("Corpus", on_delete=models.PROTECT, related_name="readings")
    passage = models.ForeignKey("Passage", on_delete=models.PROTECT, related_name="readings", db_index=False)
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, on_delete=models.PROTECT, related_name="readings", db_index=False
    )
    status = models.CharField(max_length=12, choices=Status, default=Status.IN_PROGRESS)
    skip_reason = models.CharField(max_length=12, choices=SkipReason, blank=True)
    source = models.CharField(max_length=10, choices=Source, default=Source.SITE)
    is_opened = models.BooleanField(
        default=True, db_default=True, help_text="False while it holds only what “Link all” wrote from elsewhere."
    )
    guideline_version = models.PositiveIntegerField(default=1)
    saw_suggestions = models.BooleanField(default=False)
    saw_hints = models.BooleanField(default=False)
    saw_others = models.BooleanField(default=False)
    saw_labels = models.BooleanField(default=False, help_text="Others' concepts too, so it outvotes no dispute.")
    started_at = models.DateTimeField(default=timezone.now)
    updated_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, blank=True)
    annotation_import = import_field()

    objects = ReadingQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["passage", "user"], name="one_reading_each")]
        indexes = [models.Index(fields=["user", "corpus", "status", "updated_at"], name="own_readings")]

    def __str__(self) -> str:
        return f"{self.user} on {self.passage}"

    @property
    def stopped_at(self) -> datetime:
        return self.finished_at or self.updated_at

    @property
    def is_assisted(self) -> bool:
        return self.saw_suggestions or self.saw_hints or self.saw_others

    def add_help(self, kinds: Iterable[str]) -> None:
        """Each is a value of `Help`. Nothing is saved."""
        for kind in kinds:
            setattr(self, f"saw_{kind}", True)
