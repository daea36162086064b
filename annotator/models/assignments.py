"""The documents that a lead has given to particular members."""

from __future__ import annotations

from django.db import models

from annotator.models.corpora import Membership
from annotator.models.documents import Document


class AssignmentQuerySet(models.QuerySet["Assignment"]):
    def in_force(self) -> AssignmentQuerySet:
        """That of a member who is deactivated, or only curates, is kept, and holds nothing back from others."""
        return self.filter(member__is_active=True, member__takes_passages=True)


class Assignment(models.Model):
    document = models.ForeignKey(Document, on_delete=models.CASCADE, related_name="assignments", db_index=False)
    member = models.ForeignKey(Membership, on_delete=models.CASCADE, related_name="assignments", db_index=False)

    objects = AssignmentQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["document", "member"], name="assigned_once")]
        indexes = [models.Index(fields=["member", "document"], name="own_assignments")]

    def __str__(self) -> str:
        return f"{self.document} for {self.member.user}"
