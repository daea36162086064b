"""Secrets that let someone in: single-use links, which stand in for a mail server, and tokens for the REST API."""

from __future__ import annotations

import hashlib
import secrets
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from annotator.models.corpora import Corpus, Role
from annotator.models.people import User
from ontology.errors import InputError

PREFIX = "nsg_"  # so that one found in a notebook or a log is known for what it is
# Noting every use would turn each read into a write.
USE_NOTED_EVERY = timedelta(minutes=5)


class TokenQuerySet(models.QuerySet["Token"]):
    def live(self) -> TokenQuerySet:
        return self.filter(revoked_at=None, user__is_active=True)

    def issue(self, user: User, name: str, read_only: bool = False, secret: str = "") -> str:
        """The new token's secret, of which only the hash is kept. One that was given before changes nothing."""
        secret = secret or PREFIX + secrets.token_urlsafe(32)
        self.get_or_create(digest=digest_of(secret), defaults={"user": user, "name": name, "read_only": read_only})
        return secret

    def find(self, secret: str) -> Token | None:
        return self.live().select_related("user").filter(digest=digest_of(secret)).first()

    def revoke(self) -> int:
        return self.filter(revoked_at=None).update(revoked_at=timezone.now())


class Token(models.Model):
    """It may do what its owner may, at the time of each request."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    read_only = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)
    used_at = models.DateTimeField(null=True, blank=True)
    revoked_at = models.DateTimeField(null=True, blank=True)

    objects = TokenQuerySet.as_manager()

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def note_use(self) -> None:
        now = timezone.now()
        if self.used_at is None or now - self.used_at > USE_NOTED_EVERY:
            self.used_at = now
            self.save(update_fields=["used_at"])


def digest_of(secret: str) -> str:
    """A plain hash will do: the secret is random and long, and can't be guessed as a password can."""
    return hashlib.sha256(secret.encode()).hexdigest()


LIFETIMES = {"first_account": timedelta(days=7), "invitation": timedelta(days=14), "reset": timedelta(days=2)}
SPENT = "This link has been used, has expired or was withdrawn; ask your lead for a new one."


class AccessLinkQuerySet(models.QuerySet["AccessLink"]):
    def live(self) -> AccessLinkQuerySet:
        return self.filter(spent_at=None, expires_at__gt=timezone.now())

    def issue(self, kind: str, token: str = "", **details: Any) -> str:
        """The new link's path. Only its token's hash is kept. A token that was given before changes nothing."""
        token = token or secrets.token_urlsafe(24)
        details |= {"kind": kind, "expires_at": timezone.now() + LIFETIMES[kind]}
        self.get_or_create(digest=digest_of(token), defaults=details)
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
