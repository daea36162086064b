"""Signing in and one's own profile; the pages that one-time links lead to; a lead's pages about the team."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView
from django.db import IntegrityError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.response import TemplateResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from annotator.accounts import link_views, links, members
from annotator.accounts.forms import (
    NAME_TAKEN,
    AccountForm,
    ChangePasswordForm,
    InvitationForm,
    JoinForm,
    MemberForm,
    NewPasswordForm,
    ProfileForm,
    SignInForm,
    SiteMemberForm,
)
from annotator.annotating.assignments import documents_short_of_readers, set_languages
from annotator.corpora.counts import count_members_work, count_passages
from annotator.models import AccessLink, Membership, Role, User
from annotator.web.access import corpus_for, membership_in, signed_in
from annotator.web.new_secrets import SecretForm
from ontology.errors import InputError


class SignInView(LoginView):
    template_name = "accounts/sign_in.html"
    form_class = SignInForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        has_accounts = User.objects.able_to_sign_in().exists()
        return super().get_context_data(has_accounts=has_accounts, program=settings.PROGRAM, **kwargs)


def profile(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    form = ProfileForm(request.POST or None, user)
    if form.is_valid():
        changes = form.changes
        if "languages" in changes:
            set_languages(user, changes.pop("languages"))
        User.objects.filter(pk=user.pk).update(**changes)
        messages.success(request, "Your profile is saved.")
        return redirect("profile")
    curated = Membership.objects.of(user, Role.CURATOR).select_related("corpus").order_by("corpus__name")
    return render(request, "accounts/profile.html", {"form": form, "curated": curated})


def change_password(request: HttpRequest) -> HttpResponse:
    form = ChangePasswordForm(signed_in(request), request.POST or None)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is changed, and you are signed out everywhere else.")
        return redirect("profile")
    return render(request, "accounts/change_password.html", {"form": form})


@require_POST
def take_passages(request: HttpRequest, corpus_id: int) -> HttpResponse:
    """A curator chooses between having a queue and seeing every label."""
    member = membership_in(request, corpus_id, Role.CURATOR)
    member.take_passages(request.POST.get("wanted") == "yes")
    outcome = "have a queue" if member.takes_passages else "see every label"
    messages.success(request, f"You now {outcome} in {member.corpus}.")
    return redirect("profile")


@login_not_required
@never_cache
def use_link(request: HttpRequest, kind: str, token: str) -> HttpResponse:
    if link := links.find_usable(kind, token):
        with suppress(InputError):  # it was spent at the same moment
            return _link_page(request, link)
    return render(request, "accounts/link_expired.html", status=410)


def _link_page(request: HttpRequest, link: AccessLink) -> HttpResponse:
    data = request.POST or None
    if link.kind == AccessLink.Kind.FIRST_ACCOUNT:
        return _account_form_page(request, link, AccountForm(data), links.create_first_account)
    if link.kind == AccessLink.Kind.RESET:
        return _account_form_page(request, link, NewPasswordForm(link.account, data), links.reset_password)
    if request.user.is_authenticated and link.account is None:
        return _join_as_oneself(request, link)
    return _account_form_page(request, link, AccountForm(data, instance=link.account), links.accept_invitation)


def _account_form_page(
    request: HttpRequest, link: AccessLink, form: Any, save: Callable[[AccessLink, User], None]
) -> HttpResponse:
    if form.is_valid():
        user = form.save(commit=False)
        try:
            save(link, user)
        except IntegrityError:  # someone took the name at the same moment
            form.add_error("username", NAME_TAKEN)
        else:
            login(request, user, backend="django.contrib.auth.backends.ModelBackend")
            return redirect("home")
    return render(request, f"accounts/{link.kind}.html", {"form": form, "link": link})


def _join_as_oneself(request: HttpRequest, link: AccessLink) -> HttpResponse:
    """A member does not use the link up: it may be the lead, trying it before they send it."""
    user = signed_in(request)
    existing = Membership.objects.filter(user=user, corpus=link.corpus_id).first()
    form = JoinForm(request.POST if request.method == "POST" else None, {"credit_name": user.credit_name})
    if existing or not form.is_valid():
        return render(request, "accounts/invitation.html", {"link": link, "existing": existing, "join_form": form})
    user.credit_name = form.changes.get("credit_name", user.credit_name)
    links.accept_invitation(link, user)
    messages.success(request, f"You have joined {link.corpus}.")
    return redirect("home")


@never_cache
def team(request: HttpRequest, corpus_id: int) -> HttpResponse:
    lead = membership_in(request, corpus_id, Role.LEAD)
    corpus = lead.corpus
    form = InvitationForm(request.POST or None)
    if made := link_views.make_invitation(request, lead, form):
        return made
    invitations = corpus.links.live().filter(kind=AccessLink.Kind.INVITATION).select_related("account").order_by("pk")
    context = {
        "corpus": corpus,
        "form": form,
        "passage_counts": count_passages(corpus),
        "members": count_members_work(corpus),
        "invitations": invitations,
        "short_of_readers": documents_short_of_readers(corpus).count(),
    }
    return render(request, "accounts/team.html", context)


@require_POST
def withdraw_invitation(request: HttpRequest, corpus_id: int, link_id: int) -> HttpResponse:
    found = corpus_for(request, corpus_id, Role.LEAD).links.filter(pk=link_id).withdraw()
    messages.success(request, "The invitation is withdrawn." if found else "That invitation no longer worked anyway.")
    return redirect("team", corpus_id)


def member(request: HttpRequest, corpus_id: int, user_id: int) -> HttpResponse:
    """Its route is in `annotator.overview`, which adds the member's work to the page."""
    lead, membership = lead_and_member(request, corpus_id, user_id)
    stored = {
        "role": membership.role,
        "is_active": membership.is_active,
        "may_review": membership.may_review,
        "leads_site": membership.user.is_superuser,
    }
    form_class = SiteMemberForm if lead.user.is_superuser else MemberForm
    form = form_class(request.POST or None, stored)
    if form.is_valid():
        members.change_membership(lead.user, membership, **form.changes)
        messages.success(request, f"The membership of {membership.user} is saved.")
        return redirect("team", corpus_id)
    context = {
        "member": membership,
        "form": form,
        "why_unchangeable": members.why_unchangeable(lead.user, membership),
        "may_link_to": links.may_link_to(lead.user, membership.user),
        "link_form": SecretForm(),
        "unused_link": links.unused_link_to(membership.user),
    }
    return TemplateResponse(request, "accounts/member.html", context)


@require_POST
def member_link(request: HttpRequest, corpus_id: int, user_id: int) -> HttpResponse:
    lead, membership = lead_and_member(request, corpus_id, user_id)
    return link_views.make_link_to_account(request, lead, membership.user)


def lead_and_member(request: HttpRequest, corpus_id: int, user_id: int) -> tuple[Membership, Membership]:
    lead = membership_in(request, corpus_id, Role.LEAD)
    memberships = lead.corpus.memberships.select_related("user")
    return lead, get_object_or_404(memberships, user__in=User.objects.filter(pk=user_id))
