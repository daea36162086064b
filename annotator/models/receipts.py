"""Which of a browser's changes have arrived."""

from django.db import models


class Receipt(models.Model):
    """A change to a reading or a rejection, so that a late copy can't undo what came after it.

    An annotation's history does the same for changes to it.
    """

    id = models.UUIDField(primary_key=True, help_text="Made by the sender.")

    def __str__(self) -> str:
        return str(self.id)
