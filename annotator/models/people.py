"""Experts and leads."""

import secrets
from typing import Any

from django.contrib.auth.models import AbstractUser
from django.db import models, transaction

from annotator.models.corpora import Corpus, Role


def new_pseudonym() -> str:
    return f"expert-{secrets.token_hex(4)}"


class User(AbstractUser):
    """A superuser is a site lead: they lead every corpus, and may add corpora and load ontologies."""

    class Expertise(models.TextChoices):
        DOCTOR = "doctor"
        HISTORIAN = "historian"
        OTHER = "other"

    expertise = models.CharField(max_length=10, choices=Expertise, default=Expertise.OTHER)
    # Random, so that a published dataset can't be traced to a name by hashing guesses.
    pseudonym = models.CharField(max_length=150, unique=True, default=new_pseudonym, editable=False)
    is_sample = models.BooleanField(default=False, help_text="A model-labelled reader of the sample corpus.")

    def save(self, *args: Any, **kwargs: Any) -> None:
        with transaction.atomic():
            super().save(*args, **kwargs)
            if self.is_superuser:
                for corpus in Corpus.objects.exclude(memberships__user=self):
                    corpus.admit(self, Role.LEAD)
