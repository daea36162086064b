"""A full disk, a damaged database and a missing release: everyone is told the cause and what to do."""

import errno
import shutil
import sqlite3
import uuid
from types import SimpleNamespace

import pytest
from django.contrib.sessions.backends.db import SessionStore
from django.core.management import CommandError, call_command
from django.db import DatabaseError, OperationalError
from django.test import Client

from annotator import vocabulary
from annotator.jobs.tasks import run_job, start_job
from annotator.models import Annotation, Corpus, Token
from annotator.site import database
from annotator.site.server import health, supervisor
from tests.builders import make_passages


def failing(error):
    def fail(*arguments, **options):
        raise error

    return fail


@pytest.fixture
def full_disk(monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: SimpleNamespace(free=0))


@pytest.fixture
def no_releases(site, settings, tmp_path):
    settings.DATA_DIR = tmp_path


@pytest.fixture
def browser(lead):
    client = Client(raise_request_exception=False)
    client.force_login(lead)
    return client


@pytest.fixture
def script(lead):
    return Client(raise_request_exception=False, headers={"Authorization": f"Bearer {Token.objects.issue(lead, 'x')}"})


@pytest.fixture(autouse=True)
def no_damage_yet(monkeypatch):
    monkeypatch.setattr(health, "damage_monitor", database.DamageMonitor())


def state(client):
    answer = client.get("/health")
    return answer.status_code, answer.json()["status"]


def test_a_sound_site_is_ok(client, site):
    assert client.get("/health").json() == {"status": "ok"}


def test_health_and_setup_tell_of_a_full_disk(client, site, full_disk):
    assert state(client) == (503, "disk full")
    with pytest.raises(CommandError, match="free some space"):
        call_command("setup")


def test_health_tells_of_a_quota(client, site, monkeypatch):
    monkeypatch.setattr("tempfile.TemporaryFile", failing(OSError(errno.EDQUOT, "Disk quota exceeded")))
    assert state(client) == (503, "disk full")


def test_health_tells_of_a_deleted_release_that_this_process_still_remembers(client, site, settings, tmp_path):
    shutil.copytree(vocabulary.releases_folder(), tmp_path / "releases")
    settings.DATA_DIR = tmp_path
    vocabulary.current_release()
    assert state(client) == (200, "ok")
    shutil.rmtree(tmp_path / "releases")
    assert state(client) == (503, "no ontology")
    assert str(tmp_path) not in client.get("/health").text


@pytest.mark.parametrize(("is_real", "expected"), [(True, (503, "damaged database")), (False, (200, "ok"))])
def test_health_looks_into_damage_that_a_request_met(script, monkeypatch, is_real, expected):
    looks = []
    monkeypatch.setattr(database, "site_is_damaged", lambda thorough: looks.append(thorough) or is_real)
    assert state(script) == (200, "ok")
    monkeypatch.setattr(Corpus.objects, "open_to", failing(DatabaseError("database disk image is malformed")))
    script.get("/api/v1/corpora/")
    assert [state(script), state(script)] == [expected] * 2
    assert len(looks) == 1


@pytest.mark.parametrize(
    ("error", "status", "words"),
    [
        (OperationalError("database or disk is full"), 503, "free some space"),
        (OperationalError('could not extend file "base/1": No space left on device'), 503, "free some space"),
        (OSError(errno.ENOSPC, "No space left on device"), 503, "free some space"),
        (sqlite3.DatabaseError("file is not a database"), 503, "--force"),
        (OperationalError("connection to secret-host failed"), 503, "try again in a moment"),
        (ValueError("secret: database or disk is full"), 500, "log"),
    ],
)
def test_the_api_answers_every_failure_in_json_and_a_page_says_the_same(
    script, browser, monkeypatch, error, status, words
):
    monkeypatch.setattr(Corpus.objects, "open_to", failing(error))
    monkeypatch.setattr("annotator.site.navigation.reverse", failing(error))
    answer, page = script.get("/api/v1/corpora/"), browser.get("/tokens/")
    assert (answer.status_code, page.status_code) == (status, status)
    assert words in answer.json()["detail"]
    assert words in page.text
    assert "secret" not in answer.text + page.text


def test_a_failure_outside_any_view_is_explained_too(browser, monkeypatch):
    monkeypatch.setattr(SessionStore, "load", failing(DatabaseError("database disk image is malformed")))
    page = browser.get("/")
    assert (page.status_code, "database is damaged" in page.text) == (503, True)


def test_a_missing_release_is_not_blamed_on_the_caller_and_the_ontology_page_opens(script, browser, lead, no_releases):
    answer = script.get("/api/v1/concepts/DOID:4/")
    assert (answer.status_code, "setup" in answer.json()["detail"]) == (503, True)
    lead.is_superuser = True
    lead.save()
    assert browser.get("/ontology/").status_code == 200


def test_a_save_that_meets_a_missing_release_is_not_refused_so_the_browser_sends_it_again(
    browser, lead, corpus, settings, tmp_path
):
    (passage,) = make_passages(corpus, "gout")
    span = {"id": str(uuid.uuid4()), "start": 0, "end": 4, "text": "gout", "concept": "DOID:13189"}
    change = {"id": str(uuid.uuid4()), "kind": "annotation", "passage": passage.pk, "state": span, "before": {}}
    body = {"account": lead.pseudonym, "changes": [change]}
    whole, settings.DATA_DIR = settings.DATA_DIR, tmp_path
    assert browser.post("/changes/", body, content_type="application/json").status_code == 503
    settings.DATA_DIR = whole
    assert browser.post("/changes/", body, content_type="application/json").status_code == 200
    assert Annotation.objects.count() == 1


def fill_the_disk(job, progress):
    (job.folder / "half.csv").write_text("half")
    raise OperationalError("database or disk is full")


def test_a_job_that_fills_the_disk_says_so_and_gives_the_room_back(lead, corpus, settings, tmp_path):
    settings.DATA_DIR = tmp_path
    settings.JOBS = {"test": f"{__name__}.fill_the_disk"}
    job = start_job("test", "Export", lead, corpus)
    run_job(job)
    assert (job.status, "free some space" in job.summary) == ("failed", True)
    assert not list(job.folder.iterdir())


def test_jobs_wait_while_the_disk_is_full_and_say_why(browser, lead, corpus, full_disk, monkeypatch):
    monkeypatch.setattr(supervisor, "_start_worker", failing(AssertionError("A worker was started.")))
    job = start_job("export", "Export", lead, corpus)
    supervisor.Supervisor().check()
    assert "disk is full" in browser.get(job.get_absolute_url()).text
