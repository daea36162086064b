"""A lead's pages about the members of a corpus."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotator.accounts import links, members
from annotator.corpora.progress import tally_corpus, tally_members
from annotator.models import AccessLink, Membership, Role, User
from annotator.models.tokens import LIFETIMES
from annotator.web.access import corpus_for, membership_in
from annotator.web.forms import EditForm

ROLES = [
    (Role.ANNOTATOR, "Annotator: reads passages, and sees only their own labels"),
    (Role.CURATOR, "Curator: also settles disagreements and sees the figures"),
    (Role.LEAD, "Lead: also manages the team, the texts, the settings and exports"),
]


class InvitationForm(forms.Form):
    note = forms.CharField(
        label="Whom it is for", help_text="Only a reminder for the leads.", max_length=100, required=False
    )
    role = forms.ChoiceField(choices=ROLES, widget=forms.RadioSelect, initial=Role.ANNOTATOR)


class MemberForm(EditForm):
    role = forms.ChoiceField(choices=ROLES, widget=forms.RadioSelect)
    is_active = forms.BooleanField(
        label="Active", help_text="Untick to end their access. Their work is kept, and still counts.", required=False
    )


class SiteMemberForm(MemberForm):
    leads_site = forms.BooleanField(
        label="Leads the whole site",
        help_text="They then lead every corpus, whatever is chosen above, and may add corpora and load ontologies.",
        required=False,
    )


@never_cache
def team(request: HttpRequest, corpus_id: int) -> HttpResponse:
    lead = membership_in(request, corpus_id, Role.LEAD)
    corpus, form = lead.corpus, InvitationForm(request.POST or None)
    if form.is_valid():
        path = links.invite(lead, **form.cleaned_data)
        return _show_link(request, path, AccessLink.Kind.INVITATION, form.cleaned_data["note"])
    invitations = corpus.links.live().filter(kind=AccessLink.Kind.INVITATION).select_related("account").order_by("pk")
    context = {
        "corpus": corpus,
        "form": form,
        "tally": tally_corpus(corpus),
        "members": tally_members(corpus),
        "invitations": invitations,
    }
    return render(request, "accounts/team.html", context)


@require_POST
def withdraw_invitation(request: HttpRequest, corpus_id: int, link_id: int) -> HttpResponse:
    found = corpus_for(request, corpus_id, Role.LEAD).links.filter(pk=link_id).withdraw()
    messages.success(request, "The invitation is withdrawn." if found else "That invitation no longer worked anyway.")
    return redirect("team", corpus_id)


def member(request: HttpRequest, corpus_id: int, user_id: int) -> HttpResponse:
    lead, found = _lead_and_member(request, corpus_id, user_id)
    stored: dict[str, Any] = {"role": found.role, "is_active": found.is_active, "leads_site": found.user.is_superuser}
    form_class = SiteMemberForm if lead.user.is_superuser else MemberForm
    form = form_class(request.POST or None, stored)
    if form.is_valid():
        members.change(lead.user, found, **form.changes)
        messages.success(request, f"The membership of {found.user} is saved.")
        return redirect("team", corpus_id)
    context = {
        "member": found,
        "form": form,
        "why_fixed": members.why_fixed(lead.user, found),
        "may_open": links.may_open(lead.user, found.user),
    }
    return render(request, "accounts/member.html", context)


@require_POST
@never_cache
def member_link(request: HttpRequest, corpus_id: int, user_id: int) -> HttpResponse:
    lead, found = _lead_and_member(request, corpus_id, user_id)
    kind = AccessLink.Kind.RESET if found.user.can_sign_in else AccessLink.Kind.INVITATION
    return _show_link(request, links.link_to_account(found.user, lead), kind, found.user.username)


def _lead_and_member(request: HttpRequest, corpus_id: int, user_id: int) -> tuple[Membership, Membership]:
    lead = membership_in(request, corpus_id, Role.LEAD)
    memberships = lead.corpus.memberships.select_related("user")
    return lead, get_object_or_404(memberships, user__in=User.objects.filter(pk=user_id))


def _show_link(request: HttpRequest, path: str, kind: AccessLink.Kind, whom: str) -> HttpResponse:
    """In this one response: a redirect would have to keep the link in the session."""
    url = settings.PUBLIC_URL + path if settings.PUBLIC_URL else request.build_absolute_uri(path)
    context = {
        "url": url,
        "is_local": links.points_at_localhost(url),
        "kind": kind.label,
        "whom": whom,
        "days": LIFETIMES[kind].days,
    }
    return render(request, "accounts/new_link.html", context)
