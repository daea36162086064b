"""Who may review."""

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest

from annotator.models import Membership
from annotator.web.access import membership_in


def reviewer_in(request: HttpRequest, corpus_id: int) -> Membership:
    member = membership_in(request, corpus_id)
    if not member.reviews:
        raise PermissionDenied("You do not review this corpus's terms; a lead can let you on the Team page.")
    return member
