"""A line in the log for each request."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress

from django.db import Error
from django.http import HttpRequest, HttpResponse

from annotator.site.server.health import health

logger = logging.getLogger(__name__)
View = Callable[[HttpRequest], HttpResponse]


def log_requests(get_response: View) -> View:
    def logged(request: HttpRequest) -> HttpResponse:
        began = time.perf_counter()
        response = get_response(request)
        match = request.resolver_match
        if match is None or match.func is not health:
            user = None
            with suppress(Error):  # looking them up may be what failed
                user = getattr(getattr(request, "user", None), "pk", None)
            # Without the query, which may quote a text.
            facts = (request.method, request.path, response.status_code, 1000 * (time.perf_counter() - began))
            logger.info("%s %a %d %.0f ms user=%s from=%s", *facts, user or "-", request.META.get("REMOTE_ADDR"))
        return response

    return logged
