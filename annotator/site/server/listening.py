"""The production server."""

import errno
import socket
from typing import Any

import psutil
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver
from filelock import FileLock, Timeout
from waitress import create_server

from annotator.site.server.dispatcher import Lanes
from ontology.errors import InputError

EVERY_ADDRESS = ("0.0.0.0", "::")


def sole_use() -> Any:
    """Held by the server, and by whatever must not happen under it."""
    try:
        return FileLock(settings.DATA_DIR / "serve.lock", timeout=0).acquire()
    except Timeout:
        raise InputError(f"A server is running on the site in {settings.DATA_DIR}; stop it first.") from None


def listen(host: str, port: int) -> Any:
    settings.ALLOWED_HOSTS += _names_of(host)
    application = get_wsgi_application()
    get_resolver().check()  # imports every page now, not in someone's first request
    options: dict[str, Any] = {
        "_dispatcher": Lanes(),
        "max_request_body_size": settings.REQUEST_LIMIT,
        "connection_limit": 500,
    }
    if settings.PUBLIC_URL:
        options |= {"trusted_proxy": settings.PROXY, "trusted_proxy_headers": {"x-forwarded-for"}}
        # The proxy or tunnel ends TLS, and need not say so in any header.
        options["url_scheme"] = settings.PUBLIC_URL.partition(":")[0]
    try:
        return create_server(application, listen=f"{_bracketed(host)}:{port}", ident="Nosograph", **options)
    except (OSError, ValueError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise InputError(f"Port {port} is in use; choose another with --port.") from error
        raise InputError(f"Can't listen on {host}, port {port}: {error}") from error


def address(host: str, port: int) -> str:
    """What to open in a browser."""
    return settings.PUBLIC_URL or f"http://{socket.gethostname() if host in EVERY_ADDRESS else _bracketed(host)}:{port}"


def _names_of(host: str) -> list[str]:
    if host not in EVERY_ADDRESS:
        return [_bracketed(host)]
    cards = psutil.net_if_addrs().values()
    own = [_bracketed(a.address) for card in cards for a in card if a.family in (socket.AF_INET, socket.AF_INET6)]
    return [socket.gethostname(), f"{socket.gethostname()}.local", *own]


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host
