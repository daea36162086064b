"""The pages that links lead to."""

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.db import IntegrityError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from annotator.accounts import links
from annotator.accounts.forms import NAME_TAKEN, AccountForm, NewPasswordForm
from annotator.models import AccessLink, Membership, User
from annotator.web.access import signed_in
from ontology.errors import InputError


@login_not_required
@never_cache
def first_account(request: HttpRequest, token: str) -> HttpResponse:
    link = links.usable(AccessLink.Kind.FIRST_ACCOUNT, token)
    if link is None or User.objects.able_to_sign_in().exists():
        return _spent(request)
    return _fill_in(request, link, AccountForm(request.POST or None), links.create_first_account)


@login_not_required
@never_cache
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    link = links.usable(AccessLink.Kind.INVITATION, token)
    if link is None:
        return _spent(request)
    if request.user.is_authenticated and link.account is None:
        return _join_as_oneself(request, link)
    return _fill_in(request, link, AccountForm(request.POST or None, instance=link.account), links.accept_invitation)


@login_not_required
@never_cache
def reset(request: HttpRequest, token: str) -> HttpResponse:
    link = links.usable(AccessLink.Kind.RESET, token)
    if link is None:
        return _spent(request)
    return _fill_in(request, link, NewPasswordForm(link.account, request.POST or None), links.reset_password)


def _fill_in(
    request: HttpRequest, link: AccessLink, form: Any, act: Callable[[AccessLink, User], None]
) -> HttpResponse:
    if form.is_valid():
        user = form.save(commit=False)
        try:
            act(link, user)
        except InputError:
            return _spent(request)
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
    if existing or request.method != "POST":
        return render(request, "accounts/invitation.html", {"link": link, "existing": existing})
    try:
        links.accept_invitation(link, user)
    except InputError:
        return _spent(request)
    messages.success(request, f"You have joined {link.corpus}.")
    return redirect("home")


def _spent(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/link_spent.html", status=410)
