"""Who can read a site's files, and what is cleared from among them."""

import os
import stat
import tempfile
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection
from filelock import FileLock

from annotator.exchange.texts.uploads import Upload
from annotator.files import data_directory
from annotator.files.scratch import scratch_folder
from annotator.models import Job
from annotator.site import cleanup
from tests.sites import Site

KEPT = Path(__file__).parent.parent / "site" / "backups" / "kept" / "0001_initial.zip"


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.fixture
def folder(tmp_path):
    """As `mkdir` usually leaves it."""
    usual = os.umask(0o022)
    (tmp_path / "data").mkdir()
    yield tmp_path / "data"
    os.umask(usual)


def database_facts():
    with connection.cursor() as cursor:
        cursor.execute("CREATE TABLE written (number)")
        pragmas = ("fullfsync", "checkpoint_fullfsync", "synchronous")
        values = [cursor.execute(f"PRAGMA {name}").fetchone()[0] for name in pragmas]
    return values, [mode(Path(f"{connection.settings_dict['NAME']}{end}")) for end in ("", "-wal", "-shm")]


def test_a_new_database_is_private_and_is_written_through_to_the_disk(folder):
    assert Site(folder.parent).call(database_facts) == [[1, 1, 2], [0o600] * 3]
    assert mode(folder) == 0o700


@pytest.mark.slow
def test_a_site_restored_among_other_files_is_private_and_its_exports_are_ordinary(folder):
    (folder / "jobs").mkdir()
    (folder / "jobs" / "application.txt").write_text("mine")
    (folder / "thesis.txt").write_text("mine")
    site = Site(folder.parent)
    site.run("restore", KEPT)
    site.run("export_dataset", "Kept", "--format", "csv", "--out", "out.csv")
    assert {path.name for path in folder.iterdir() if mode(path) & 0o077 and path.suffix != ".lock"} == {"thesis.txt"}
    assert (mode(folder), mode(folder.parent / "out.csv")) == (0o755, 0o644)
    assert (folder / "jobs" / "application.txt").exists()


def test_a_site_that_was_left_open_is_closed(folder):
    files = [folder / name for name in ("nosograph.sqlite3", "nosograph.sqlite3-wal", "serve.lock")]
    for file in files:
        file.touch()
    (folder / "scans").mkdir()
    data_directory.prepare(folder)
    assert [mode(path) for path in (folder, folder / "scans", *files[:2])] == [0o700, 0o700, 0o600, 0o600]


def test_a_home_keeps_its_permissions_and_the_sites_folders_in_it_are_private(folder, monkeypatch):
    monkeypatch.setenv("HOME", str(folder))
    data_directory.prepare(folder)
    assert (mode(folder), mode(folder / "scans"), mode(folder / "cache")) == (0o755, 0o700, 0o700)


def test_someone_elses_folder_keeps_its_permissions(folder, monkeypatch):
    monkeypatch.setattr(data_directory, "_is_mine", lambda path: path != folder)
    data_directory.prepare(folder)
    assert (mode(folder), mode(folder / "scans")) == (0o755, 0o700)


def test_a_folder_that_a_link_leads_to_keeps_its_permissions(folder):
    (folder.parent / "shared").mkdir()
    (folder / "backups").symlink_to(folder.parent / "shared")
    data_directory.prepare(folder)
    assert mode(folder.parent / "shared") == 0o755


@pytest.fixture
def data(db, settings, folder):
    settings.DATA_DIR = folder
    return folder


def left_behind(parent, prefix, name, age=3600):
    parent.mkdir(exist_ok=True)
    folder = Path(tempfile.mkdtemp(prefix=prefix, dir=parent))
    (folder / name).write_text("half")
    then = folder.stat().st_mtime - age
    os.utime(folder, (then, then))
    return folder


def test_setup_clears_what_killed_processes_left_and_nothing_in_use(data):
    dead = [
        left_behind(data, ".export-", "half.csv"),
        left_behind(data, ".restore-", "database.sqlite3"),
        left_behind(data, ".", "doid.obo"),
        left_behind(data / "backups", ".backup-", "draft.zip"),
        left_behind(data / "releases", ".", "concepts.json"),
        left_behind(data / "lexicon", ".", "names.csv"),
    ]
    being_written = left_behind(data / "releases", ".", "concepts.json", age=0)
    with scratch_folder(data, ".upload-") as in_use:
        call_command("setup", "--no-demo")
        assert in_use.exists()
    assert being_written.exists()
    assert [path for path in dead if path.exists()] == []


def test_a_folder_with_a_second_purpose_keeps_its_own_hidden_folders(data):
    (data / "thesis.txt").write_text("mine")
    own, dead = left_behind(data, ".", "wallet"), left_behind(data, ".export-", "half.csv")
    (data / ".export-notes").mkdir()
    cleanup.clear_scratch_files()
    assert (own.exists(), (data / ".export-notes").exists(), dead.exists()) == (True, True, False)


def test_half_a_scan_is_cleared_unless_it_is_being_copied(data):
    (data / "scans").mkdir()
    (data / "scans" / "arriving").write_text("half")
    with FileLock(data / "scans.lock"):
        cleanup.clear_scratch_files()
    assert (data / "scans" / "arriving").exists()
    cleanup.clear_scratch_files()
    assert not (data / "scans" / "arriving").exists()


def test_a_cancelled_jobs_files_are_cleared_once_its_worker_has_gone(data):
    cancelled, done = (Job.objects.create(status=status) for status in (Job.Status.CANCELLED, Job.Status.DONE))
    files = [job.folder / "out.csv" for job in (cancelled, done)]
    for file in files:
        file.touch()
    with cancelled.lock:
        cleanup.clear_job_files()
    assert [file.exists() for file in files] == [True, True]
    cleanup.clear_job_files()
    assert [file.exists() for file in files] == [False, True]


def test_an_upload_that_fails_leaves_nothing_and_sweeps_away_no_folder_of_the_users(data):
    own = left_behind(data / "uploads", "holiday", "photo.jpg", age=10**8)
    broken = SimpleUploadedFile("b.txt", b"text")
    broken.close()
    with pytest.raises(ValueError, match="closed"):
        Upload.receive([SimpleUploadedFile("a.txt", b"text"), broken], None)
    assert [path for path in data.rglob("*") if path.is_file()] == [own / "photo.jpg"]
