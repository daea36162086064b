"""Authorising a request. To an outsider, a corpus does not exist."""

from typing import cast

from django.core.exceptions import PermissionDenied
from django.http import HttpRequest
from django.shortcuts import get_object_or_404

from annotator.models import Corpus, Membership, Passage, ReplacedPassage, Role, User


def signed_in(request: HttpRequest) -> User:
    """The middleware lets nobody else reach a view."""
    return cast(User, request.user)


def active_member(request: HttpRequest) -> User:
    """For what belongs to no one corpus, such as tokens and the API."""
    user = signed_in(request)
    if not user.has_access:
        raise PermissionDenied("You are no longer an active member of any corpus; a lead can make you one again.")
    return user


def site_lead(request: HttpRequest) -> User:
    user = signed_in(request)
    if not user.is_superuser:
        raise PermissionDenied("Only a lead of the whole site can do this.")
    return user


def membership_in(request: HttpRequest, corpus_id: int, role: Role = Role.ANNOTATOR) -> Membership:
    """The user's membership. It also gives the page that corpus's navigation."""
    memberships = Membership.objects.of(signed_in(request)).select_related("corpus")
    # By `pk`: a look-up through a foreign key fails on a number too large for the database.
    membership = get_object_or_404(memberships, corpus__in=Corpus.objects.filter(pk=corpus_id))
    request.membership = membership  # type: ignore[attr-defined]
    if membership.role not in role.and_above():
        raise PermissionDenied(f"Only a {role.value} of this corpus can do this.")
    return membership


def corpus_for(request: HttpRequest, corpus_id: int, role: Role = Role.ANNOTATOR) -> Corpus:
    return membership_in(request, corpus_id, role).corpus


def passage_for(request: HttpRequest, corpus_id: int, number: int, role: Role = Role.ANNOTATOR) -> Passage:
    """The number of a passage that a correction joined to another, or dropped, leads to the one in its place."""
    passages = corpus_for(request, corpus_id, role).passages.select_related("document")
    replaced = ReplacedPassage.objects.filter(number=number, successor__corpus=corpus_id).order_by("-pk")
    return passages.filter(number=number).first() or get_object_or_404(
        passages, pk__in=replaced.values("successor")[:1]
    )
