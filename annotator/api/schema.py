"""The OpenAPI schema: what the serializers don't say for themselves."""

from typing import Any

from drf_spectacular.openapi import AutoSchema

from annotator.api.errors import ErrorSerializer

ERRORS = {
    "4XX": "400: the request is wrong. 401: the token is. 403: your role, or a read-only token, does not allow this. "
    "404: there is no such thing, or it is not open to you. Nothing was changed.",
    "5XX": "503: the site needs mending, as when its disk is full, and `detail` says how; send the request again "
    "later. 500: the server failed in some other way.",
}


class Schema(AutoSchema):
    """The first line of a route's description is its summary."""

    def get_override_parameters(self) -> list[Any]:
        filters = getattr(self.view, "filters", None) if getattr(self.view, "action", "") == "list" else None
        return [*super().get_override_parameters(), *([filters] if filters else [])]

    def get_summary(self) -> str | None:
        return self.get_description().partition("\n")[0]

    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        operation = super().get_operation(*args, **kwargs)
        if operation:
            operation["description"] = operation["description"].partition("\n")[2].strip()
            content = {"application/json": {"schema": self.resolve_serializer(ErrorSerializer, "response").ref}}
            for codes, description in ERRORS.items():
                operation["responses"][codes] = {"content": content, "description": description}
        return operation
