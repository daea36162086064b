import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from urllib.parse import urlsplit

from django.conf import settings
from django.db import connection
from playwright.sync_api import expect

from annotator.models import Revision
from tests.browser.annotating.editor import saved
from tests.sites import free_port


@contextmanager
def serving(port):
    """A real server process on the tests' database, which is killed without warning."""
    name, given = connection.settings_dict["NAME"], os.environ["DATABASE_URL"]
    database = urlsplit(given)._replace(path=f"/{name}").geturl() if given else f"sqlite:///{name}"
    environment = {**os.environ, "DJANGO_SETTINGS_MODULE": "annotator.settings", "DATABASE_URL": database}
    command = [sys.executable, "-m", "waitress", f"--listen=127.0.0.1:{port}", "annotator.wsgi:application"]
    server = subprocess.Popen(command, env=environment, cwd=settings.ASSETS)
    try:
        while not is_listening(port):
            assert server.poll() is None
            time.sleep(0.1)
        yield
    finally:
        server.kill()
        server.wait()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_changes_outlast_a_restart_of_the_server(open_editor, suggested):
    port = free_port()
    with serving(port):
        editor = open_editor(base_url=f"http://localhost:{port}")
        editor.press("Enter")
        editor.wait_until_saved()
    editor.press("Enter", "k", "m")
    editor.type("while it was down")
    expect(editor.status).to_contain_text("waiting")
    editor.press("Escape", "n")
    expect(editor.page.locator("#leaving-error")).to_be_visible()
    with serving(port):
        editor.wait_until_saved()
    assert saved("text", "comment") == [("phthisis", ""), ("cough", "while it was down")]
    assert Revision.objects.filter(state__comment="").count() == 2
