import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from annotator.site.server import web_server
from annotator.site.server.web_server import OTHER_THREADS
from tests.sites import free_port, wait_for


class SlowSite:
    """Answers a save at once, and any other request only when it is let go."""

    def __init__(self):
        self.port, self.held, self.let_go = free_port(), [], threading.Event()

    def __call__(self, environ, start_response):
        if environ["PATH_INFO"] != "/changes/":
            self.held.append(environ["PATH_INFO"])
            self.let_go.wait()
        start_response("200 OK", [])
        return [b"done"]

    def ask(self, method, path):
        return httpx.request(method, f"http://127.0.0.1:{self.port}{path}", timeout=30, trust_env=False).text


@pytest.fixture
def site(settings, monkeypatch):
    site, settings.ALLOWED_HOSTS = SlowSite(), []
    monkeypatch.setattr(web_server, "get_wsgi_application", lambda: site)
    server = web_server.listen("127.0.0.1", site.port)
    loop = threading.Thread(target=server.run, daemon=True)
    loop.start()
    yield site
    server.task_dispatcher.shutdown()
    server.trigger.pull_trigger(lambda: server.asyncore.close_all(server._map))
    loop.join(30)


def test_a_save_is_answered_while_slow_pages_hold_every_other_thread(site):
    with ThreadPoolExecutor(2 * OTHER_THREADS) as pool:
        pages = [pool.submit(site.ask, "GET", "/slow/") for _ in range(2 * OTHER_THREADS)]
        try:
            wait_for(lambda: len(site.held) == OTHER_THREADS)
            assert site.ask("POST", "/changes/") == "done"
        finally:
            site.let_go.set()
    assert {page.result() for page in pages} == {"done"}


def test_a_malformed_request_is_refused(site):
    with socket.create_connection(("127.0.0.1", site.port), timeout=30) as connection:
        connection.sendall(b"nonsense\r\n\r\n")
        assert b"400 Bad Request" in connection.recv(100)
