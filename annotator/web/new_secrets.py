"""Making a link or a token so that a second click, a reload or Back shows the same one, though only its hash is kept.

A form carries a random nonce. With the form's values that gives a ticket, which stands in the address of the page
that shows the secret. The secret is a keyed hash of the ticket and of the browser's CSRF cookie, which the server
does not store. So it can be worked out again only in that browser, and only until it signs out.
"""

import base64
import hashlib
import json
import secrets
from datetime import datetime, timedelta

from django import forms
from django.http import HttpRequest
from django.middleware.csrf import get_token
from django.utils import timezone
from django.utils.crypto import salted_hmac

SHOWN_FOR = timedelta(hours=1)  # so that a browser's history is no list of working secrets


class SecretForm(forms.Form):
    nonce = forms.CharField(widget=forms.HiddenInput, required=False, initial=secrets.token_hex)

    def ticket(self, request: HttpRequest) -> str:
        """The same for the same form with the same values. One sent without a nonce is never the same."""
        values = self.cleaned_data | {"nonce": self.cleaned_data["nonce"] or secrets.token_hex()}
        return hashlib.sha256(json.dumps([request.path, values], sort_keys=True).encode()).hexdigest()[:32]


def secret_for(request: HttpRequest, ticket: str) -> str:
    get_token(request)  # which gives the browser its cookie, if it has none
    known_to_browser = f"{request.META['CSRF_COOKIE']}:{request.session.session_key}:{ticket}"
    digest = salted_hmac("nosograph.new_secrets", known_to_browser, algorithm="sha256").digest()
    return base64.urlsafe_b64encode(digest).decode().rstrip("=")


def is_still_shown(made_at: datetime) -> bool:
    return timezone.now() - made_at < SHOWN_FOR
