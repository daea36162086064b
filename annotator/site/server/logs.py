"""A line in the log for each request, and what is kept out of the log. Django imports this before any model."""

import logging
import re
import time
from collections.abc import Callable
from contextlib import suppress

from django.db import Error
from django.http import HttpRequest, HttpResponse

logger = logging.getLogger(__name__)

ONE_TIME_LINK = re.compile(r"/(welcome|join|reset)/[\w-]+")

View = Callable[[HttpRequest], HttpResponse]


class RedactingFormatter(logging.Formatter):
    """A one-time link is as good as a password, and Django's own warnings quote a request's path too."""

    def format(self, record: logging.LogRecord) -> str:
        return ONE_TIME_LINK.sub(r"/\1/...", super().format(record))


def log_requests(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        began = time.perf_counter()
        response = get_response(request)
        if request.resolver_match and request.resolver_match.url_name == "health":
            return response
        user_id = None
        with suppress(Error):  # looking them up may be what failed
            user_id = request.user.pk if hasattr(request, "user") else None
        milliseconds = 1000 * (time.perf_counter() - began)
        # Without the query, which may quote a text.
        summary = f"{request.method} {request.path!a} {response.status_code} {milliseconds:.0f} ms"
        logger.info("%s user=%s from=%s", summary, user_id or "-", request.META.get("REMOTE_ADDR"))
        return response

    return middleware
