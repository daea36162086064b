"""Every refusal as JSON, with one sentence under `detail`."""

from collections.abc import Iterator
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import RequestDataTooBig
from django.http import Http404, HttpRequest, JsonResponse
from django.views.decorators.csrf import csrf_exempt
from rest_framework import exceptions, serializers, status
from rest_framework.response import Response
from rest_framework.views import exception_handler

from annotator.checking.index import BeingPrepared
from annotator.faults import find_fault
from ontology.errors import InputError

FIELDS_REPORTED = 20
RETRY_SECONDS = 5


class ErrorSerializer(serializers.Serializer):
    detail = serializers.CharField()
    errors = serializers.DictField(  # type: ignore[assignment]
        child=serializers.CharField(), required=False, help_text="What is wrong with each field or parameter."
    )


class ConflictError(exceptions.APIException):
    status_code = status.HTTP_409_CONFLICT


def respond(error: Exception, context: dict[str, Any]) -> Response | None:
    if find_fault(error):
        return None  # not the caller's doing; `annotator.site.server.health` answers
    if isinstance(error, BeingPrepared):
        return Response({"detail": str(error)}, status.HTTP_409_CONFLICT, headers={"Retry-After": str(RETRY_SECONDS)})
    if isinstance(error, InputError):
        return Response({"detail": str(error)}, status.HTTP_400_BAD_REQUEST)
    if isinstance(error, RequestDataTooBig):
        detail = f"A request holds at most {settings.DATA_UPLOAD_MAX_MEMORY_SIZE:,} bytes; send it in parts."
        return Response({"detail": detail}, status.HTTP_413_REQUEST_ENTITY_TOO_LARGE)
    if isinstance(error, exceptions.ValidationError):
        faults = list(_faults(error.detail))[:FIELDS_REPORTED]
        return Response({"detail": ": ".join(faults[0]), "errors": dict(faults)}, status.HTTP_400_BAD_REQUEST)
    if isinstance(error, Http404):
        error = exceptions.NotFound("There is no such thing, or it is not open to you.")
    elif isinstance(error, exceptions.NotAuthenticated):
        error.detail = exceptions.ErrorDetail("Send a personal token in the header “Authorization: Bearer …”.")
    elif isinstance(error, exceptions.UnsupportedMediaType):
        error.detail = exceptions.ErrorDetail("Send JSON, with the header “Content-Type: application/json”.")
    return exception_handler(error, context)


def _faults(detail: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, str]]:
    """Nested messages, each under a path such as `passages.3.text`."""
    if isinstance(detail, str):
        yield ".".join(path) or "body", detail
        return
    for key, inner in detail.items() if isinstance(detail, dict) else enumerate(detail):
        is_place = key != "non_field_errors" and not (isinstance(detail, list) and isinstance(inner, str))
        yield from _faults(inner, (*path, str(key)) if is_place else path)


@login_not_required
@csrf_exempt
def no_such_route(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"detail": "There is no such route; /api/v1/docs/ lists them."}, status=404)
