"""The production server, which is waitress, and the lock that keeps a site to one server."""

import errno
import socket
from contextlib import AbstractContextManager
from typing import Any

import psutil
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver, reverse
from filelock import FileLock, Timeout
from waitress import create_server
from waitress.task import ThreadedTaskDispatcher

from ontology.errors import InputError

ALL_INTERFACES = ("0.0.0.0", "::")
SAVE_THREADS = 4
OTHER_THREADS = 8


class SaveFirstDispatcher(ThreadedTaskDispatcher):
    """Keeps threads for saves, so that no number of slow pages, searches or downloads makes a save wait."""

    def __init__(self) -> None:
        super().__init__()
        self.set_thread_count(OTHER_THREADS)
        self._save_path = reverse("changes")
        self._saves = ThreadedTaskDispatcher()
        self._saves.set_thread_count(SAVE_THREADS)

    def add_task(self, channel: Any) -> None:
        if getattr(channel.requests[0], "path", "") == self._save_path:  # a malformed request has no path
            self._saves.add_task(channel)
        else:
            super().add_task(channel)

    def shutdown(self, cancel_pending: bool = True, timeout: float = 5) -> bool:
        self._saves.shutdown(cancel_pending, timeout)
        return super().shutdown(cancel_pending, timeout)


def server_lock() -> AbstractContextManager[Any]:
    """Held by the server, and by whatever must not happen while one runs."""
    try:
        return FileLock(settings.DATA_DIR / "serve.lock", timeout=0).acquire()
    except Timeout:
        raise InputError(f"A server is running on the site in {settings.DATA_DIR}; stop it first.") from None


def listen(host: str, port: int) -> Any:
    settings.ALLOWED_HOSTS += _host_names(host)
    application = get_wsgi_application()
    get_resolver().check()  # imports every page now, not in someone's first request
    options: dict[str, Any] = {
        # Waitress documents no way to choose a dispatcher, so its version is bounded and a test covers this.
        "_dispatcher": SaveFirstDispatcher(),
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


def site_url(host: str, port: int) -> str:
    """What to open in a browser."""
    name = socket.gethostname() if host in ALL_INTERFACES else _bracketed(host)
    return settings.PUBLIC_URL or f"http://{name}:{port}"


def _host_names(host: str) -> list[str]:
    if host not in ALL_INTERFACES:
        return [_bracketed(host)]
    addresses = [address for interface in psutil.net_if_addrs().values() for address in interface]
    own = [_bracketed(each.address) for each in addresses if each.family in (socket.AF_INET, socket.AF_INET6)]
    return [socket.gethostname(), f"{socket.gethostname()}.local", *own]


def _bracketed(host: str) -> str:
    return f"[{host}]" if ":" in host else host
