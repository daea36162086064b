"""What a lead may change about a member."""

from types import EllipsisType

from django.core.exceptions import PermissionDenied
from django.db import transaction

from annotator.annotating.exposure import record_labels_open_to
from annotator.models import AccessLink, Corpus, Membership, Role, User


def why_unchangeable(lead: User, member: Membership) -> str:
    """Why this lead can't change this membership; empty if they can. A corpus thus never loses its last lead."""
    if member.user_id == lead.pk:
        return "You can't change your own membership; another lead can."
    if member.user.is_sample:
        return "This is a model-labelled sample reader, who can't sign in."
    if member.user.is_superuser and not lead.is_superuser:
        return "A lead of the whole site leads every corpus."
    return ""


@transaction.atomic
def change_membership(
    lead: User,
    member: Membership,
    *,
    role: str | None = None,
    is_active: bool | None = None,
    leads_site: bool | None = None,
    may_review: bool | EllipsisType | None = ...,
) -> None:
    """Change what is given. Their work stays, and still counts. Only a site lead may give `leads_site`.

    A `may_review` of None leaves it to their role.
    """
    # Two leads who demote each other at once take turns, and the second is no longer a lead.
    Corpus.objects.select_for_update(no_key=True).get(pk=member.corpus_id)
    if not Membership.objects.of(lead, Role.LEAD).filter(corpus=member.corpus_id).exists():
        raise PermissionDenied
    member.refresh_from_db()
    if reason := why_unchangeable(lead, member):
        raise PermissionDenied(reason)
    if leads_site is not None and leads_site != member.user.is_superuser:
        if not User.objects.filter(pk=lead.pk, is_superuser=True).exists():
            raise PermissionDenied
        member.user.is_superuser = leads_site
        member.user.save(update_fields=["is_superuser"])
    if may_review is not ...:
        member.may_review = may_review
        member.save(update_fields=["may_review"])
    if member.user.is_superuser:
        member.user.memberships.update(role=Role.LEAD, is_active=True)
        return
    role = member.role if role is None else role
    is_active = member.is_active if is_active is None else is_active
    if member.takes_passages and (role == Role.ANNOTATOR or not is_active):
        record_labels_open_to([member], member.corpus.passages.all())
    if role == Role.ANNOTATOR:
        member.take_passages()  # before the role changes: it notes until when a curator could see every label
    if not is_active:
        AccessLink.objects.filter(account=member.user, corpus=member.corpus_id).withdraw()
        member.corpus.rewind_queue()  # what is assigned to them goes to others
    member.role, member.is_active = role, is_active
    member.save(update_fields=["role", "is_active"])
