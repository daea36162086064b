"""The help that experts were shown."""

from django.conf import settings
from django.db import models


class Help(models.TextChoices):
    """Each has a field `saw_<value>` on a reading."""

    SUGGESTIONS = "suggestions"
    HINTS = "hints"
    OTHERS = "others", "Others' spans or labels, or a curator's reply"
    LABELS = "labels", "Others' labels, with their concepts"


OTHERS_LABELS = (Help.OTHERS, Help.LABELS)  # what someone is shown with the others' labels


class Exposure(models.Model):
    """Help that someone has seen for a passage. It counts for whatever they do there afterwards."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, on_delete=models.PROTECT, related_name="+", db_index=False)
    passage = models.ForeignKey("Passage", on_delete=models.CASCADE, related_name="+")
    kind = models.CharField(max_length=12, choices=Help)
    is_from_review = models.BooleanField(
        default=False, db_default=False, help_text="Term review showed them a line of the passage."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "passage", "kind"], name="one_exposure")]

    def __str__(self) -> str:
        return f"{self.user} saw {self.kind}"
