"""A line in the log for each request."""

import logging
import time
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse

from annotator.server.health import health

logger = logging.getLogger(__name__)

View = Callable[[HttpRequest], HttpResponse]


def log_requests(get_response: View) -> View:
    def logged(request: HttpRequest) -> HttpResponse:
        began = time.perf_counter()
        response = get_response(request)
        match = request.resolver_match
        if match is None or match.func is not health:
            # A one-time link is as good as a password, and a query may quote a text: neither belongs in a log.
            path = f"/{match.route}" if match and "token" in match.kwargs else request.path
            user = getattr(getattr(request, "user", None), "pk", None)
            facts = (request.method, path, response.status_code, 1000 * (time.perf_counter() - began))
            logger.info("%s %a %d %.0f ms user=%s from=%s", *facts, user or "-", request.META.get("REMOTE_ADDR"))
        return response

    return logged
