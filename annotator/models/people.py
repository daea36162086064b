"""Experts and leads."""

import secrets
from typing import Any, ClassVar

from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import AbstractUser, UserManager
from django.db import models, transaction

from annotator.formats.caseless import caseless
from annotator.formats.texts.languages import language_name

CREDIT_NAME_LIMIT = 150


def new_pseudonym() -> str:
    return f"expert-{secrets.token_hex(4)}"


class People(UserManager["User"]):
    def able_to_sign_in(self) -> "models.QuerySet[User]":
        """Not the sample readers, nor imported annotators whom nobody has taken over."""
        return self.filter(is_active=True).exclude(password="").exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX)

    def named_like(self, name: str) -> "models.QuerySet[User]":
        """Whatever the capitals."""
        return self.filter(
            pk__in=[pk for pk, own in self.values_list("pk", "username") if caseless(own) == caseless(name)]
        )

    def named(self, name: str) -> "User | None":
        """The account of this name, whatever its capitals."""
        return self.filter(username=name).first() or (self.able_to_sign_in() & self.named_like(name)).first()


class User(AbstractUser):
    """A superuser is a site lead: they lead every corpus, and may add corpora and load ontologies."""

    class Expertise(models.TextChoices):
        DOCTOR = "doctor"
        HISTORIAN = "historian"
        OTHER = "other"

    expertise = models.CharField(max_length=10, choices=Expertise, default=Expertise.OTHER)
    languages = models.JSONField(default=list, blank=True, help_text="Codes of those that they read. None means any.")
    # Random, so that a published dataset can't be traced to a name by hashing guesses.
    pseudonym = models.CharField(max_length=150, unique=True, default=new_pseudonym, editable=False)
    is_sample = models.BooleanField(default=False, help_text="A model-labelled reader of the sample corpus.")
    credit_name = models.CharField(
        max_length=CREDIT_NAME_LIMIT, blank=True, help_text="For a dataset's acknowledgements. Empty means unnamed."
    )
    has_practised = models.BooleanField(default=False, db_default=False, help_text="They have finished the practice.")

    objects: ClassVar[People] = People()

    @transaction.atomic  # with the memberships that a site lead gets when saved
    def save(self, *args: Any, **kwargs: Any) -> None:
        super().save(*args, **kwargs)

    @property
    def language_names(self) -> list[str]:
        return sorted(map(language_name, self.languages))

    @property
    def can_sign_in(self) -> bool:
        return self.is_active and bool(self.password) and self.has_usable_password()

    @property
    def has_access(self) -> bool:
        """False for someone who has been deactivated in every corpus."""
        return self.is_superuser or self.memberships.filter(is_active=True).exists()
