"""The API's two pages: someone's tokens, and the browsable schema."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from annotator.models import Token
from annotator.models.tokens import PREFIX, digest_of
from annotator.web.access import active_member, signed_in
from annotator.web.new_secrets import SecretForm, is_still_shown, secret_for


class TokenForm(SecretForm):
    name = forms.CharField(max_length=100, help_text="What will use it, such as “my notebook”.")
    read_only = forms.BooleanField(required=False, label="Read only")


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def tokens(request: HttpRequest) -> HttpResponse:
    user = active_member(request) if request.method == "POST" else signed_in(request)
    form = TokenForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        name, ticket = form.cleaned_data["name"], form.ticket(request)
        secret = PREFIX + secret_for(request, ticket)
        if not user.tokens.live().filter(name=name).exclude(digest=digest_of(secret)).exists():
            Token.objects.issue(user, name, form.cleaned_data["read_only"], secret)
            return redirect("new_token", ticket)
        form.add_error("name", "You have a token of this name already; revoke it, or choose another name.")
    return render(request, "api/tokens.html", {"form": form, "tokens": user.tokens.live()})


@never_cache
@require_safe
def new_token(request: HttpRequest, ticket: str) -> HttpResponse:
    secret = PREFIX + secret_for(request, ticket)
    token = Token.objects.find(secret)
    if token is None or not is_still_shown(token.created_at):
        messages.info(request, "That token can't be shown again. If it is listed here, it still works.")
        return redirect("tokens")
    address = request.build_absolute_uri(reverse("api:overview"))
    context = {"made": token, "secret": secret, "tokens": signed_in(request).tokens.live(), "address": address}
    return render(request, "api/tokens.html", context)


@require_POST
def revoke(request: HttpRequest, token_id: int) -> HttpResponse:
    token = get_object_or_404(signed_in(request).tokens, pk=token_id)
    Token.objects.filter(pk=token.pk).revoke()
    messages.success(request, f"“{token}” is revoked, and no longer works.")
    return redirect("tokens")


@require_safe
def docs(request: HttpRequest) -> HttpResponse:
    return render(request, "api/docs.html")
