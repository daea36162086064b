"""What leads have removed, until it is restored or purged."""

from __future__ import annotations

from django.conf import settings
from django.db import models
from django.utils import timezone

from annotator.models.corpora import Corpus, Membership, Role
from annotator.models.documents import Document
from annotator.models.people import User


class RemovalQuerySet(models.QuerySet["Removal"]):
    def open_to(self, user: User) -> RemovalQuerySet:
        """Those in the corpora that someone leads, and the removed corpora that they led."""
        led = Membership.with_removed.filter(user=user, is_active=True, role=Role.LEAD).values("corpus")
        found = self if user.is_superuser else self.filter(corpus__in=led)
        return found.filter(models.Q(corpus__is_removed=False) | models.Q(kind=Removal.Kind.CORPUS))

    def keep_scan_of(self, document: Document, user: User | None = None) -> Removal:
        """Call before a document's scan is taken away or replaced."""
        values = {"corpus": document.corpus, "name": document.name, "document": document, "scan": document.scan}
        return self.create(kind=Removal.Kind.SCAN, user=user, **values)


class Removal(models.Model):
    """Removed documents, runs and imports belong to its `holder`, a hidden corpus with no members.

    No query by corpus or by membership finds them there, and their names are free for others.
    """

    class Kind(models.TextChoices):
        CORPUS = "corpus"
        DOCUMENTS = "documents"
        SCAN = "scan"
        RUN = "run"
        IMPORT = "import"

    corpus = models.ForeignKey(Corpus, on_delete=models.CASCADE, related_name="removals")
    kind = models.CharField(max_length=10, choices=Kind)
    name = models.TextField()
    holder = models.OneToOneField(Corpus, null=True, blank=True, on_delete=models.SET_NULL, related_name="held_for")
    document = models.ForeignKey(Document, null=True, blank=True, on_delete=models.CASCADE, related_name="+")
    scan = models.CharField(max_length=100, blank=True, help_text="The file that was that document's scan.")
    state = models.JSONField(default=dict, blank=True, help_text="What else is needed to restore it.")
    is_purging = models.BooleanField(default=False, help_text="Its purge has begun, so it can't be restored.")
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, null=True, blank=True, on_delete=models.PROTECT, related_name="+"
    )
    at = models.DateTimeField(default=timezone.now)

    objects = RemovalQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name


class RemovedWork(models.Model):
    """A removed import's work on a passage that stays. It is out of the tables that gold and pages read."""

    removal = models.ForeignKey(Removal, on_delete=models.CASCADE, related_name="work")
    passage = models.ForeignKey("Passage", on_delete=models.CASCADE, related_name="+")
    text_digest = models.CharField(max_length=64, help_text="Of the text that its offsets count in.")
    rows = models.JSONField(help_text="As Django serializes them.")
    readings = models.JSONField(default=dict, help_text="By id, the fields that were set back in those that stayed.")

    def __str__(self) -> str:
        return f"{self.removal} on {self.passage}"
