"""Signing in, and one's own profile."""

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from annotator.accounts.forms import ChangePasswordForm, ProfileForm, SignInForm
from annotator.models import Membership, Role, User
from annotator.web.access import membership_in, signed_in


class SignIn(LoginView):
    template_name = "accounts/sign_in.html"
    form_class = SignInForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        has_accounts = User.objects.able_to_sign_in().exists()
        return super().get_context_data(has_accounts=has_accounts, program=settings.PROGRAM, **kwargs)


def profile(request: HttpRequest) -> HttpResponse:
    user = signed_in(request)
    form = ProfileForm(request.POST or None, {"expertise": user.expertise})
    if form.is_valid():
        User.objects.filter(pk=user.pk).update(**form.changes)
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
