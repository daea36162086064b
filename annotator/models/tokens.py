"""Personal tokens for the REST API."""

from __future__ import annotations

import secrets
from datetime import timedelta
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import models
from django.utils import timezone

from annotator.models.digests import digest_of

if TYPE_CHECKING:
    from annotator.models.people import User

PREFIX = "nsg_"  # so that one found in a notebook or a log is known for what it is
# Noting every use would turn each read into a write.
USE_NOTED_EVERY = timedelta(minutes=5)


class TokenQuerySet(models.QuerySet["Token"]):
    def live(self) -> TokenQuerySet:
        return self.filter(revoked_at=None, user__is_active=True)

    def issue(self, user: User, name: str, read_only: bool = False) -> str:
        """The new token's secret. Only its hash is kept, so it can't be shown again."""
        secret = PREFIX + secrets.token_urlsafe(32)
        self.create(user=user, name=name, read_only=read_only, digest=digest_of(secret))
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
