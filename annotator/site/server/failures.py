"""The answer to a request that the site failed: the cause and its cure, as a page or as JSON. It needs no database."""

import logging
import sys

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.cache import add_never_cache_headers
from django.utils.deprecation import MiddlewareMixin

from annotator.faults import DamagedDatabase, SiteFault, find_fault
from annotator.site.server import health

logger = logging.getLogger(__name__)

UNKNOWN = "The server failed on this request; try again, and if it goes on, see the server's log."
RETRY_SECONDS = 30


class ExplainFaults(MiddlewareMixin):
    """A known fault costs the log one line, since every open page goes on asking and the disk may be full."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        fault = find_fault(error)
        if fault is None:
            return None
        logger.error("%s (%s: %s)", fault, type(error).__name__, str(error).partition("\n")[0])
        return _answer(request, fault)


def server_error(request: HttpRequest) -> HttpResponse:
    """Django's last resort, also for what fails outside a view."""
    return _answer(request, find_fault(sys.exception()))


def _answer(request: HttpRequest, fault: SiteFault | None) -> HttpResponse:
    if isinstance(fault, DamagedDatabase):
        health.damage.suspect()
    response: HttpResponse
    if request.path.startswith("/api/") or request.content_type == "application/json":
        response = JsonResponse({"detail": str(fault or UNKNOWN)})
    else:
        response = HttpResponse(render_to_string("500.html", {"fault": fault}))
    response.status_code = 503 if fault else 500
    if fault:
        response["Retry-After"] = RETRY_SECONDS
    add_never_cache_headers(response)
    return response
