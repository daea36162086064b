"""Who is calling: the owner of a personal token, or someone signed in who tries the API from its page."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import SAFE_METHODS, BasePermission
from rest_framework.request import Request

from annotator.models import Token, User


class BearerToken(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        token = Token.objects.find(key)
        if token is None:
            raise AuthenticationFailed("This token is unknown or was revoked; make another on the API tokens page.")
        token.note_use()
        return token.user, token


class BearerTokenScheme(OpenApiAuthenticationExtension):
    target_class = BearerToken
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "A personal token, from the API tokens page."}


class TokenMayWrite(BasePermission):
    message = "This token can only read."

    def has_permission(self, request: Request, view: Any) -> bool:
        return request.method in SAFE_METHODS or not (isinstance(request.auth, Token) and request.auth.read_only)
