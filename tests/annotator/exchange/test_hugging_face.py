import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
from django.core.management import CommandError

from annotator.models import Corpus
from tests.annotator.exchange.commands import ASTHMA, MEASLES, TUBERCULOSIS, export
from tests.builders import make_passages, read, suggest

CREATE, DATASET = "/api/repos/create", "/api/datasets/us/journal"
COMMIT, SETTINGS = f"{DATASET}/commit/main", f"{DATASET}/settings"


def links(rows):
    return [[(row["text"][e["start"] : e["end"]], e["concept"], e["flag"]) for e in row["entities"]] for row in rows]


def test_gold_is_the_default_and_the_other_configurations_open(campaign, tmp_path, load):
    said = export(tmp_path / "out")
    assert links(load()["train"]) == [[("Phthisis", TUBERCULOSIS, "historical"), ("measles", MEASLES, "none")]]
    assert links(load("historical")["train"]) == [[("Phthisis", TUBERCULOSIS, "historical")]]
    assert links(load("suggestions")["train"]) == [[("Asthma", ASTHMA, "none")]]
    assert list(load("votes")["train"]["status"]) == ["finished"] * 4 + ["in_progress"]
    assert said["left_out"]["passages without gold yet, from the configuration gold"] == 3


def test_votes_go_under_pseudonyms_and_comments_only_when_asked_for(campaign, expert, teammate, tmp_path, load):
    export(tmp_path / "out")
    assert set(load("votes")["train"]["annotator"]) == {expert.pseudonym, teammate.pseudonym}
    assert "private" not in str(load("votes")["train"][:])
    assert "teammate" not in (tmp_path / "out" / "README.md").read_text()
    export(tmp_path / "out", "--comments")
    assert "private" in str(load("votes")["train"][:])


def test_it_opens_before_anyone_has_annotated_and_gives_new_rows_later(corpus, expert, tmp_path, load):
    (passage,) = make_passages(corpus, "He had measles.")
    export(tmp_path / "out")
    assert links(load()["train"]) == [[]]
    suggest(passage, {"measles": ASTHMA})
    export(tmp_path / "out")
    assert links(load()["train"]) == [[("measles", ASTHMA, "none")]]
    read(expert, passage, {"measles": MEASLES})
    export(tmp_path / "out")
    assert links(load()["train"]) == [[("measles", MEASLES, "none")]]


def test_the_card_can_be_cited(campaign, site, tmp_path):
    export(tmp_path / "out", "--licence", "CC BY 4.0", "--dataset-version", "1.2")
    card = (tmp_path / "out" / "README.md").read_text()
    for fact in ("license: cc-by-4.0", "Version: 1.2", site.digest, "| Same span and concept (F1) | 0.667"):
        assert fact in card
    files = list((tmp_path / "out").rglob("*.parquet"))
    assert len(files) == 4
    assert all(hashlib.sha256(path.read_bytes()).hexdigest() in card for path in files)


def test_splits_never_divide_a_document(corpus, expert, tmp_path, load):
    for _ in range(6):
        for passage in make_passages(corpus, "One.", "Two."):
            read(expert, passage)
    export(tmp_path / "out", "--splits", "80/10/10")
    documents = [set(split["document"]) for split in load().values()]
    assert (len(documents), sum(map(len, documents))) == (3, 6)


def test_a_file_that_no_export_wrote_is_never_replaced(campaign, tmp_path):
    (tmp_path / "README.md").write_text("my notes")
    with pytest.raises(CommandError, match="not from an export"):
        export(tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["my notes"]


@pytest.fixture
def hub(monkeypatch):
    """A stand-in on loopback, with the bodies that it has `received` by path, and the statuses of its `refusals`."""
    hub = SimpleNamespace(received={}, refusals={}, private=True)

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            hub.received[self.path] = body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            answer = {"url": f"{address}/datasets/us/journal", "commitUrl": f"{address}/datasets/us/journal/commit/1"}
            if "preupload" in self.path:
                plain = {"uploadMode": "regular", "shouldIgnore": False}
                answer["files"] = [file | plain for file in json.loads(body)["files"]]
            if self.path == DATASET:
                files = [{"rfilename": name} for name in ("gold/old.parquet", "LICENSE")]
                answer = {"id": "us/journal", "private": hub.private, "siblings": files}
            if self.path in hub.refusals:
                answer = {"error": "Not with this token"}
            self.send_response(hub.refusals.get(self.path, 200))
            self.send_header("Content-Type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(answer | {"commitOid": "1"}).encode())

        do_GET = do_POST = do_PUT = answer

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        address = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", address)
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
        monkeypatch.setenv("HF_TOKEN", "a stand-in")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield hub
        server.shutdown()


def test_push_needs_a_licence_and_is_private(campaign, tmp_path, hub):
    with pytest.raises(CommandError, match="no licence"):
        export(tmp_path / "out", "--push", "us/journal")
    assert not hub.received
    Corpus.objects.update(licence="CC0-1.0")
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "notes.txt").write_text("not for the hub")
    export(tmp_path / "out", "--push", "us/journal")
    created = json.loads(hub.received[CREATE])
    assert created.get("private") or created["visibility"] == "private"
    sent = [json.loads(line)["value"] for line in hub.received[COMMIT].splitlines()[1:]]
    assert {file["path"].split("/")[0] for file in sent} == {"README.md", "gold", "historical", "votes", "suggestions"}


@pytest.fixture
def push(campaign, tmp_path):
    return lambda *flags: export(tmp_path / "out", "--licence", "CC0-1.0", "--push", "us/journal", *flags)


@pytest.mark.parametrize("status", [401, 403, 409])
def test_a_token_that_may_write_but_not_create_replaces_the_data_and_keeps_it_private(push, hub, status):
    hub.refusals[CREATE] = status
    push()
    sent = map(json.loads, hub.received[COMMIT].splitlines())
    assert [line["value"]["path"] for line in sent if line["key"] == "deletedFile"] == ["gold/old.parquet"]
    assert SETTINGS not in hub.received


def test_such_a_token_publishes_nothing_unasked(push, hub):
    hub.refusals[CREATE], hub.private = 403, False
    with pytest.raises(CommandError, match="is public; add --public"):
        push()
    assert COMMIT not in hub.received


def test_such_a_token_is_told_to_have_the_dataset_made_first(push, hub):
    hub.refusals = {CREATE: 403, DATASET: 404}
    with pytest.raises(CommandError, match=r"nor may create it \(Not with this token\); create the dataset"):
        push()


def test_public_makes_a_private_dataset_public_once_the_upload_has_succeeded(push, hub):
    hub.refusals = {CREATE: 409, COMMIT: 403}
    with pytest.raises(CommandError, match="upload failed"):
        push("--public")
    assert SETTINGS not in hub.received
    del hub.refusals[COMMIT]
    push("--public")
    assert json.loads(hub.received[SETTINGS]) in ({"visibility": "public"}, {"private": False})


def test_public_says_why_a_dataset_stays_private(push, hub):
    hub.refusals = {CREATE: 409, SETTINGS: 403}
    with pytest.raises(CommandError, match=r"was uploaded, but us/journal is still private \(Not with this token\)"):
        push("--public")


def test_the_card_acknowledges_hpo_only_where_its_concepts_are_used(campaign, expert, tmp_path):
    export(tmp_path)
    assert "Phenotype" not in (tmp_path / "README.md").read_text()
    read(expert, campaign[3], {"again": "HP:0000002"})
    export(tmp_path)
    statement = "uses the Human Phenotype Ontology (as included in nosograph-starter 2024-01-31)"
    assert statement in (tmp_path / "README.md").read_text()
