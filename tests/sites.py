"""Whole sites in processes of their own, as a lead runs them. Tests and benchmarks share this."""

import json
import os
import socket
import subprocess
import sys
import time
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import psutil

ROOT = Path(__file__).parent.parent
STARTER = ROOT / "fixtures" / "starter.obo"
MANAGE = (sys.executable, str(ROOT / "manage.py"))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError("It did not happen.")
        time.sleep(0.05)
    return result


@contextmanager
def postgres_database(server_url):
    import psycopg

    name = f"nosograph_{uuid.uuid4().hex}"
    with psycopg.connect(server_url, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        try:
            yield f"{server_url.rpartition('/')[0]}/{name}"
        finally:
            admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


class Site:
    def __init__(self, folder, program=MANAGE, **variables):
        self.folder, self.program, self.port = Path(folder), program, free_port()
        self.folder.mkdir(parents=True, exist_ok=True)
        self.data, self.log, self.url = self.folder / "data", self.folder / "log", f"http://127.0.0.1:{self.port}"
        self.environment = {
            **{name: value for name, value in os.environ.items() if not name.startswith(("NOSOGRAPH_", "DJANGO_"))},
            "NOSOGRAPH_DATA_DIR": str(self.data),
            "NOSOGRAPH_ONTOLOGY": str(STARTER),
            "NOSOGRAPH_EMBEDDING_MODEL": "none",
            "DATABASE_URL": "",
            **{name: str(value) for name, value in variables.items()},
        }

    def attempt(self, *arguments):
        command = [*self.program, *map(str, arguments)]
        return subprocess.run(command, env=self.environment, cwd=self.folder, capture_output=True, text=True)

    def run(self, *arguments):
        done = self.attempt(*arguments)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def start(self, *arguments):
        with self.log.open("a") as log:
            command = [*self.program, *map(str, arguments)]
            return psutil.Popen(command, env=self.environment, cwd=self.folder, stdout=log, stderr=log)

    def call(self, function, *arguments):
        """What a module-level function returns when it runs in this site. JSON goes both ways."""
        module = getattr(sys.modules[function.__module__].__spec__, "name", function.__module__)
        code = (
            f"import importlib, json, sys; sys.path.append({str(ROOT)!r}); "
            f"function = importlib.import_module({module!r}).{function.__name__}; "
            f"print(json.dumps(function(*json.loads({json.dumps(arguments)!r})), default=str))"
        )
        return json.loads(self.run("shell", "--no-imports", "--command", code))

    def start_server(self):
        server = self.start("serve", "--port", self.port)

        def answers():
            assert server.poll() is None, self.log.read_text()
            with suppress(httpx.TransportError):
                return httpx.get(f"{self.url}/health", trust_env=False).is_success

        wait_for(answers)
        return server

    @contextmanager
    def serving(self):
        server = self.start_server()
        try:
            yield server
        finally:
            server.terminate()
            server.wait(60)
