"""Telling of a fault of the site: to a monitor at `/health`, and in answer to a request that failed."""

import logging
import os
import sys

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.cache import add_never_cache_headers
from django.utils.deprecation import MiddlewareMixin
from django.views.decorators.cache import never_cache

from annotator import vocabulary
from annotator.faults import (
    DamagedDatabase,
    DatabaseUnavailable,
    DiskFull,
    MissingRelease,
    SiteFault,
    find_fault,
    is_disk_full,
)
from annotator.models import OntologyRelease
from annotator.site.database import DamageMonitor

logger = logging.getLogger(__name__)

UNKNOWN_FAILURE = "The server failed on this request; try again, and if it goes on, see the server's log."
RETRY_SECONDS = 30

damage_monitor = DamageMonitor()


@login_not_required
@never_cache
def health(request: HttpRequest) -> JsonResponse:
    try:
        answer = _check_site()
    except Error as error:
        fault = find_fault(error) or DatabaseUnavailable()
        answer = {"status": fault.status, "detail": str(fault)}
    return JsonResponse(answer, status=200 if answer["status"] == "ok" else 503)


def _check_site() -> dict[str, str]:
    if is_disk_full(settings.DATA_DIR):
        raise DiskFull
    if not os.access(settings.DATA_DIR, os.W_OK):
        return {"status": "read-only", "detail": "The data directory can't be written to; check its disk and owner."}
    if damage_monitor.is_found():
        raise DamagedDatabase
    active = OntologyRelease.objects.active()
    if active is None:
        return {"status": "no ontology", "detail": f"No ontology is loaded yet; run `{settings.PROGRAM} setup`."}
    # On disk, not in memory: the next worker or restart will need it.
    if not vocabulary.is_whole(vocabulary.releases_folder() / active.digest):
        raise MissingRelease(str(active))
    return {"status": "ok"}


class SiteFaultMiddleware(MiddlewareMixin):
    """A known fault costs the log one line, since every open page goes on asking and the disk may be full."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        fault = find_fault(error)
        if fault is None:
            return None
        logger.error("%s (%s: %s)", fault, type(error).__name__, str(error).partition("\n")[0])
        return _error_response(request, fault)


def server_error(request: HttpRequest) -> HttpResponse:
    """Django's last resort, also for what fails outside a view."""
    return _error_response(request, find_fault(sys.exception()))


def _error_response(request: HttpRequest, fault: SiteFault | None) -> HttpResponse:
    """The cause and what to do about it, as a page or as JSON. It needs no database."""
    if isinstance(fault, DamagedDatabase):
        damage_monitor.suspect()
    response: HttpResponse
    if request.path.startswith("/api/") or request.content_type == "application/json":
        response = JsonResponse({"detail": str(fault or UNKNOWN_FAILURE)})
    else:
        response = HttpResponse(render_to_string("500.html", {"fault": fault}))
    response.status_code = 503 if fault else 500
    if fault:
        response["Retry-After"] = RETRY_SECONDS
    add_never_cache_headers(response)
    return response
