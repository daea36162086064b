"""The API's two pages: someone's tokens, and the browsable schema."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from annotator.models import Token
from annotator.web.access import active_member, signed_in


class TokenForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="What will use it, such as “my notebook”.")
    read_only = forms.BooleanField(required=False, label="Read only")

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.POST if request.method == "POST" else None)
        self._live = signed_in(request).tokens.live()

    def clean_name(self) -> str:
        # This also keeps a reload of the page from making a second token.
        if self._live.filter(name=self.cleaned_data["name"]).exists():
            raise forms.ValidationError("You have a token of this name already; revoke it, or choose another name.")
        return self.cleaned_data["name"]


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def tokens(request: HttpRequest) -> HttpResponse:
    """A new secret is in this one response: a redirect would have to keep it in the session."""
    user = active_member(request) if request.method == "POST" else signed_in(request)
    form = TokenForm(request)
    secret = Token.objects.issue(user, **form.cleaned_data) if form.is_valid() else ""
    address = request.build_absolute_uri(reverse("api:overview"))
    context = {"form": form, "secret": secret, "tokens": user.tokens.live(), "address": address}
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
