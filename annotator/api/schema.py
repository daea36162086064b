"""The OpenAPI schema: what the serializers don't say for themselves."""

from typing import Any

from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiResponse

from annotator.api.errors import ErrorSerializer

REFUSALS = {
    "400": "The request is wrong, and nothing was changed.",
    "401": "The token is missing, unknown or revoked.",
    "403": "Your role, or a read-only token, does not allow this.",
    "404": "There is no such thing, or it is not open to you.",
}


class Schema(AutoSchema):
    def get_override_parameters(self) -> list[Any]:
        filters = getattr(self.view, "filters", None) if getattr(self.view, "action", "") == "list" else None
        return [*super().get_override_parameters(), *([filters] if filters else [])]

    def get_summary(self) -> str | None:
        return self.get_description().partition("\n")[0]

    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        operation = super().get_operation(*args, **kwargs)
        if operation:
            operation["description"] = operation["description"].partition("\n")[2].strip()
            for code, meaning in REFUSALS.items():
                refusal = self._get_response_for_code(
                    OpenApiResponse(ErrorSerializer, meaning), code, ["application/json"]
                )
                operation["responses"].setdefault(code, refusal)
        return operation
