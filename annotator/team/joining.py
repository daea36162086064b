"""The pages that links lead to."""

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from annotator.models import AccessLink, User
from annotator.team import links
from annotator.team.account_forms import AccountForm
from ontology.errors import InputError


@login_not_required
@never_cache
def first_account(request: HttpRequest, token: str) -> HttpResponse:
    link = AccessLink.objects.find(AccessLink.Kind.FIRST_ACCOUNT, token)
    if link is None or User.objects.able_to_sign_in().exists():
        return _spent(request)
    form = AccountForm(request.POST or None)
    if form.is_valid():
        try:
            links.create_first_account(link, form.save(commit=False))
        except InputError:
            return _spent(request)
        return _enter(request, form.instance)
    return render(request, "team/first_account.html", {"form": form})


def _enter(request: HttpRequest, user: User) -> HttpResponse:
    login(request, user, backend="django.contrib.auth.backends.ModelBackend")
    return redirect("home")


def _spent(request: HttpRequest) -> HttpResponse:
    return render(request, "team/link_spent.html", status=410)
