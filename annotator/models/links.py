"""Expiring, single-use links, which stand in for a mail server."""

from __future__ import annotations

import secrets
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from annotator.models.corpora import Corpus, Role
from annotator.models.digests import digest_of
from ontology.errors import InputError

LIFETIMES = {"first_account": timedelta(days=7), "invitation": timedelta(days=14), "reset": timedelta(days=2)}
SPENT = "This link has been used, has expired or was withdrawn; ask your lead for a new one."


class AccessLinkQuerySet(models.QuerySet["AccessLink"]):
    def live(self) -> AccessLinkQuerySet:
        return self.filter(spent_at=None, expires_at__gt=timezone.now())

    def issue(self, kind: str, **details: Any) -> str:
        """The new link's path. Only its hash is kept, so it can't be shown again."""
        token = secrets.token_urlsafe(24)
        self.create(kind=kind, digest=digest_of(token), expires_at=timezone.now() + LIFETIMES[kind], **details)
        return reverse(kind, args=[token])

    def find(self, kind: str, token: str) -> AccessLink | None:
        return self.live().filter(kind=kind, digest=digest_of(token)).first()

    def withdraw(self) -> int:
        return self.live().update(spent_at=timezone.now())


class AccessLink(models.Model):
    class Kind(models.TextChoices):
        """Each is also the name of its route."""

        FIRST_ACCOUNT = "first_account"
        INVITATION = "invitation"
        RESET = "reset", "Password reset"

    kind = models.CharField(max_length=15, choices=Kind)
    digest = models.CharField(max_length=64, unique=True)
    corpus = models.ForeignKey(Corpus, null=True, blank=True, on_delete=models.CASCADE, related_name="links")
    role = models.CharField(max_length=10, choices=Role, default=Role.ANNOTATOR)
    # The account that it opens: one whose password is reset, or an imported annotator's that is taken over.
    account = models.ForeignKey(
        settings.AUTH_USER_MODEL, null=True, blank=True, on_delete=models.CASCADE, related_name="+"
    )
    # Nobody, when it was made in a shell.
    issuer = models.ForeignKey(
        settings.AUTH_USER_MODEL, null=True, blank=True, on_delete=models.CASCADE, related_name="+"
    )
    note = models.CharField(max_length=100, blank=True, help_text="Whom it is for, as a reminder to the lead.")
    expires_at = models.DateTimeField()
    spent_at = models.DateTimeField(null=True, blank=True)

    objects = AccessLinkQuerySet.as_manager()

    def __str__(self) -> str:
        return self.get_kind_display()

    def spend(self) -> None:
        """Call in the transaction that acts on it: of two people who use it at once, one is refused."""
        if not AccessLink.objects.filter(pk=self.pk).withdraw():
            raise InputError(SPENT)
