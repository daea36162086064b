"""Historians' own named sets of concepts and terms. A category is the versions that share its key."""

from __future__ import annotations

import secrets
from dataclasses import dataclass
from functools import cached_property

from django.conf import settings
from django.db import models
from django.utils import timezone

from annotator.formats.annotations.categories import NAME_LIMIT
from annotator.formats.caseless import caseless
from annotator.models.corpora import Corpus
from annotator.models.imports import import_field

CATEGORY = "category:"  # in a query, before a key
PIN = "@"  # and between the key and a version's id


def new_key() -> str:
    return secrets.token_hex(4)


def new_stamp() -> str:
    return secrets.token_hex(3)


@dataclass(frozen=True, slots=True)
class Entry:
    """A concept or a term that a category includes or excludes."""

    concept: str = ""
    label: str = ""  # the concept's, when it was chosen
    release: str = ""  # and the hash of the release that it was chosen from
    narrower: bool = False
    term: str = ""
    excluded: bool = False

    @property
    def subject(self) -> str:
        """A category has one entry for each."""
        return f"concept {self.concept}" if self.concept else f"term {caseless(self.term)}"

    def __str__(self) -> str:
        if not self.concept:
            return f"“{self.term}”"
        return f"{self.label or self.concept} ({self.concept}{' and narrower' if self.narrower else ' alone'})"


class CategoryVersionQuerySet(models.QuerySet["CategoryVersion"]):
    def current(self) -> CategoryVersionQuerySet:
        """The version in force of each category, removed or not."""
        newest = self.filter(is_late=False).order_by().values("corpus", "key").annotate(last=models.Max("pk"))
        return self.filter(pk__in=newest.values("last"))

    def with_author(self) -> CategoryVersionQuerySet:
        """Each with `author_name`: that of whoever saved its category's first version."""
        history = CategoryVersion.objects.filter(corpus=models.OuterRef("corpus"), key=models.OuterRef("key"))
        return self.annotate(author_name=models.Subquery(history.authors()[:1]))

    def authors(self) -> models.QuerySet[CategoryVersion, str]:
        """The user name of each version's, from the first version on."""
        return self.exclude(user=None).order_by("number", "pk").values_list("user__username", flat=True)


class CategoryVersion(models.Model):
    """One save of a category. It is never changed: removing and bringing back are further versions."""

    corpus = models.ForeignKey(Corpus, on_delete=models.CASCADE, related_name="category_versions", db_index=False)
    key = models.CharField(max_length=8, help_text="The category's, and the same on every site.")
    number = models.PositiveIntegerField()
    stamp = models.CharField(max_length=6, default=new_stamp, help_text="Two sites may each have made a version 3.")
    # None where an import gave the category a free name.
    user = models.ForeignKey(settings.AUTH_USER_MODEL, null=True, on_delete=models.PROTECT, related_name="+")
    at = models.DateTimeField(default=timezone.now)

    name = models.CharField(max_length=NAME_LIMIT)
    note = models.TextField(blank=True, help_text="On its reasoning.")
    stored_entries = models.JSONField(default=list, help_text="The fields of each `Entry`.")
    is_removed = models.BooleanField(default=False)

    is_late = models.BooleanField(default=False, help_text="Made elsewhere without sight of a version, which stays.")
    annotation_import = import_field()

    objects = CategoryVersionQuerySet.as_manager()

    class Meta:
        ordering = ["pk"]
        constraints = [
            models.UniqueConstraint(fields=["corpus", "key", "number", "stamp"], name="one_category_version")
        ]

    def __str__(self) -> str:
        return f"{self.name}, version {self.number}"

    @cached_property
    def entries(self) -> tuple[Entry, ...]:
        return tuple(Entry(**values) for values in self.stored_entries)

    @property
    def version_id(self) -> str:
        return f"{self.number}-{self.stamp}"

    @property
    def saved_by(self) -> str:
        return self.user.username if self.user else "An import"

    @property
    def query_text(self) -> str:
        """The query that follows the category's newest version."""
        return CATEGORY + self.key

    @property
    def pinned_text(self) -> str:
        """The query that always means this version."""
        return CATEGORY + self.reference

    @property
    def reference(self) -> str:
        return self.key + PIN + self.version_id

    def history(self) -> CategoryVersionQuerySet:
        """All of its category's versions, the oldest first."""
        return CategoryVersion.objects.filter(corpus=self.corpus_id, key=self.key)
