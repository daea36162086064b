import hashlib
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest
from huggingface_hub import constants

from linking.llm import download, machine, model_file
from linking.llm.answers import AnswerStore
from linking.llm.model import ModelUnavailable

WEIGHTS = b"GGUF" + bytes(range(250)) * 8
REPOSITORIES = {
    "Qwen/Qwen3-8B-GGUF": ["Qwen3-8B-Q4_K_M.gguf", "Qwen3-8B-Q8_0.gguf"],
    "lab/many": ["README.md", "m-F16.gguf", "m-Q8_0.gguf", "m-Q4_K_M.gguf", "mmproj-Q4_K_M.gguf", "old/m.gguf"],
    "lab/none": ["model.safetensors"],
    "lab/split": ["q8/m-00002-of-00002.gguf", "q8/m-00001-of-00002.gguf"],
    "lab/half": ["m-00001-of-00002.gguf"],
}


def contents(file):
    return WEIGHTS + b"second" if "00002-of" in file else WEIGHTS


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.command, self.path))
        route = self.path.partition("?")[0].removeprefix("/api/models").strip("/")
        repository, _, file = route.partition("/resolve/main/")
        files = REPOSITORIES.get(repository, [])
        listing = {"id": repository, "siblings": [{"rfilename": name} for name in files]}
        body = contents(file) if file else json.dumps(listing).encode()
        asked = self.server.honours_ranges and self.headers.get("Range")
        start = int(asked.removeprefix("bytes=").rstrip("-")) if asked else 0
        status = (206 if asked else 200) if file in files or (files and not file) else 404
        self.send_response(self.server.refusal or status)
        self.send_header("Content-Length", str(len(body) - start))
        self.send_header("ETag", hashlib.sha256(body).hexdigest())
        self.send_header("X-Repo-Commit", "a" * 40)
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(self.as_sent(body[start:]) if file else body)

    def as_sent(self, body):
        """Each of the server's `allowances` cuts one transfer off after so many bytes."""
        if self.server.allowances:
            body = body[: self.server.allowances.pop(0)]
        self.server.sent += len(body)
        return body[:-1] + b"?" if self.server.garbles else body

    do_HEAD = do_GET

    def log_message(self, *args):
        pass


@pytest.fixture(autouse=True)
def hub(monkeypatch, tmp_path):
    """A stand-in for the hub, so that no test here can reach the real one."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.requests, server.refusal = [], None
    server.sent, server.allowances, server.honours_ranges, server.garbles = 0, [], True, False
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    point_at(monkeypatch, server.server_port)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.chdir(tmp_path)
    yield server
    server.shutdown()
    server.server_close()


def point_at(monkeypatch, port):
    endpoint = f"http://127.0.0.1:{port}"
    monkeypatch.setattr(constants, "ENDPOINT", endpoint)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", endpoint + "/{repo_id}/resolve/{revision}/{filename}")


def find(model):
    return model_file.find(model, lambda name, size: None)


def downloads(hub):
    return [path for method, path in hub.requests if method == "GET" and "/resolve/" in path]


@pytest.mark.parametrize(
    ("model", "file"),
    [
        (None, "Qwen3-8B-Q4_K_M.gguf"),
        ("Qwen/Qwen3-8B-GGUF", "Qwen3-8B-Q4_K_M.gguf"),
        ("lab/many", "m-Q4_K_M.gguf"),
        ("lab/many/m-F16.gguf", "m-F16.gguf"),
        ("lab/many/old/m.gguf", "m.gguf"),
    ],
)
def test_a_model_is_downloaded_once_and_then_needs_no_network(hub, model, file):
    path = find(model)
    assert (path.name, path.read_bytes()) == (file, WEIGHTS)
    hub.requests.clear()
    assert find(model) == path
    assert hub.requests == []


def test_the_size_is_told_before_the_download(hub):
    told = []
    model_file.find(None, lambda name, size: told.append((name, size, downloads(hub))))
    assert told == [("Qwen3-8B-Q4_K_M.gguf", len(WEIGHTS), [])]


def test_a_path_that_looks_like_a_repository_is_a_path(hub, tmp_path):
    (tmp_path / "lab/many").mkdir(parents=True)
    (tmp_path / "lab/many/m.gguf").write_bytes(WEIGHTS)
    assert find("lab/many/m.gguf").resolve() == tmp_path / "lab/many/m.gguf"
    with pytest.raises(ModelUnavailable, match="no model file"):
        find("lab/many/other.gguf")
    assert hub.requests == []


@pytest.mark.parametrize("model", ["gone.gguf", "models/gone.gguf", "./a/b", "/no/such/file.gguf", "qwen", "a\0b"])
def test_a_missing_file_is_not_looked_for_on_the_hub(hub, model):
    with pytest.raises(ModelUnavailable, match="no model file"):
        find(model)
    assert hub.requests == []


@pytest.mark.parametrize(
    ("content", "message"),
    [(b"", "not a GGUF"), (b"<html>", "not a GGUF"), (b"version https://git-lfs.github.com/spec/v1", "git lfs pull")],
)
def test_another_kind_of_file_is_refused(tmp_path, content, message):
    (tmp_path / "m.gguf").write_bytes(content)
    with pytest.raises(ModelUnavailable, match=message):
        find("m.gguf")


@pytest.mark.parametrize(
    ("model", "refusal", "message"),
    [
        (None, 403, "refused"),
        (None, 503, "try again later"),
        ("lab/many", 401, "refused"),
        ("lab/unknown", None, "no such model"),
        ("lab/many/unknown.gguf", None, "no such model"),
        ("lab/none", None, "no model in a GGUF"),
    ],
)
def test_a_refusal_is_explained_and_not_retried(hub, model, refusal, message):
    hub.refusal = refusal
    with pytest.raises(ModelUnavailable, match=message):
        find(model)
    assert len([path for _, path in hub.requests if "lab/" in path or "Qwen" in path]) <= 1


@pytest.mark.parametrize("listening", [False, True])
@pytest.mark.parametrize("model", [None, "lab/many"])
def test_a_hub_that_is_down_or_silent_is_given_up(monkeypatch, listening, model):
    monkeypatch.setattr(model_file, "HUB_WAIT_SECONDS", 0.1)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if listening:
            silent.listen()
        point_at(monkeypatch, silent.getsockname()[1])
        with pytest.raises(ModelUnavailable, match=r"check the network.*--model"):
            find(model)


def test_offline_mode_is_named(monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(ModelUnavailable, match="HF_HUB_OFFLINE"):
        find(None)


def test_a_full_disk_is_found_before_the_download(hub, monkeypatch):
    monkeypatch.setattr(download.shutil, "disk_usage", lambda folder: SimpleNamespace(free=10))
    with pytest.raises(ModelUnavailable, match="HF_HOME"):
        find(None)
    assert downloads(hub) == []


def test_a_containers_limit_counts_as_the_memory(monkeypatch, tmp_path):
    (tmp_path / "memory.max").write_text("4000000000\n")
    monkeypatch.setattr(machine, "CONTAINER_LIMITS", [tmp_path / "memory.max"])
    with pytest.raises(ModelUnavailable, match=r"needs about 8\.8 GB of memory .* smaller model"):
        machine.check_memory("big.gguf", 5_030_000_000)


def test_the_hash_follows_the_file(tmp_path):
    path, store = tmp_path / "m.gguf", AnswerStore(tmp_path)
    for content in (WEIGHTS, WEIGHTS + b"more"):
        path.write_bytes(content)
        assert model_file.digest(path, store) == hashlib.sha256(content).hexdigest()


def test_a_download_that_was_stopped_goes_on_from_there(hub, monkeypatch):
    hub.allowances = [1500, 0]
    with pytest.raises(ModelUnavailable, match="goes on from there"):
        find(None)
    monkeypatch.setattr(download.shutil, "disk_usage", lambda folder: SimpleNamespace(free=600))
    assert find(None).read_bytes() == WEIGHTS
    assert hub.sent == len(WEIGHTS)


@pytest.mark.parametrize("honours_ranges", [True, False])
def test_a_download_outlasts_broken_connections(hub, honours_ranges):
    hub.allowances, hub.honours_ranges = [100, 200, 300], honours_ranges
    assert find(None).read_bytes() == WEIGHTS


def test_a_download_that_fails_the_hubs_checksum_is_not_kept(hub):
    hub.garbles = True
    with pytest.raises(ModelUnavailable, match="arrived damaged"):
        find(None)
    hub.garbles = False
    assert find(None).read_bytes() == WEIGHTS


@pytest.mark.parametrize("model", ["lab/split", "lab/split/q8/m-00002-of-00002.gguf"])
def test_a_split_model_is_sized_and_downloaded_whole(hub, model):
    told = []
    path = model_file.find(model, lambda name, size: told.append(size))
    assert path.name == "m-00001-of-00002.gguf"
    assert told == [model_file.size(path)] == [hub.sent] == [2 * len(WEIGHTS) + len("second")]
    hub.requests.clear()
    assert (find(model), hub.requests) == (path, [])


def test_a_split_model_that_lacks_a_part_is_refused(hub, tmp_path):
    with pytest.raises(ModelUnavailable, match="no such model or file"):
        find("lab/half")
    assert downloads(hub) == []
    (tmp_path / "m-00001-of-00002.gguf").write_bytes(WEIGHTS)
    with pytest.raises(ModelUnavailable, match=r"m-00002-of-00002\.gguf is missing"):
        find("m-00001-of-00002.gguf")


def test_the_hash_of_a_split_model_follows_its_last_part(tmp_path):
    first, store = tmp_path / "m-00001-of-00002.gguf", AnswerStore(tmp_path)
    first.write_bytes(WEIGHTS)
    digests = set()
    for content in (WEIGHTS, WEIGHTS + b"more"):
        (tmp_path / "m-00002-of-00002.gguf").write_bytes(content)
        digests.add(model_file.digest(first, store))
    assert len(digests) == 2
