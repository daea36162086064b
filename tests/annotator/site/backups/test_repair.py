"""Sites that have lost a scan, a release or their database, and archives that lack one."""

import json
import shutil
import sqlite3
import zipfile
from contextlib import closing
from hashlib import sha256
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from annotator import vocabulary
from annotator.corpora.scans.files import keep_scan
from annotator.files import durable
from annotator.models import Annotation, Corpus, Document, OntologyRelease
from annotator.releases.loading import stage
from tests.builders import annotate, make_corpus, make_member, make_passages
from tests.ontologies import obo, term
from tests.sites import Site

pytestmark = pytest.mark.slow

KEPT = Path(__file__).parent / "kept" / "0001_initial.zip"
MANIFEST = "nosograph-backup.json"
SCAN = b"%PDF-1.4 a scan"


def run(*arguments):
    said = StringIO()
    call_command(*map(str, arguments), stdout=said, stderr=said)
    return said.getvalue()


def ontology(folder, version):
    path = folder / f"{version}.obo"
    path.write_text(obo(version, term("DOID:4", "disease")))
    return path


def rewrite(archive, target, change):
    """An archive with true checksums whose files `change` has replaced or left out, as version 0.1 could write."""
    with zipfile.ZipFile(archive) as source, zipfile.ZipFile(target, "w") as copy:
        files = {name: change(name, source.read(name)) for name in source.namelist() if name != MANIFEST}
        files = {name: content for name, content in files.items() if content is not None}
        for name, content in files.items():
            copy.writestr(name, content)
        checksums = {name: sha256(content).hexdigest() for name, content in files.items()}
        copy.writestr(MANIFEST, json.dumps({"format": 1, "sha256": checksums}))
    return target


@pytest.fixture
def data(transactional_db, settings, tmp_path):
    """The data directory of a site with a scan, and with an annotation made with a release before the present one."""
    settings.DATA_DIR = tmp_path / "data"
    settings.DATA_DIR.mkdir()
    (settings.DATA_DIR / "secret_key").write_text("key")
    stage(str(ontology(tmp_path, "earlier"))).activate()
    corpus = make_corpus()
    (passage,) = make_passages(corpus, "A disease.", name="Lancet.txt", scan=keep_scan(SCAN))
    annotate(make_member(corpus, "expert"), passage, "disease", "DOID:4")
    stage(str(ontology(tmp_path, "present"))).activate()
    return settings.DATA_DIR


@pytest.fixture
def last_night(data, tmp_path):
    run("backup", tmp_path / "site.zip")
    return tmp_path / "site.zip"


def release_file(version):
    return (
        vocabulary.releases_folder() / OntologyRelease.objects.get(version__contains=version).digest / "concepts.json"
    )


LOSSES = {
    "scans deleted": lambda data: shutil.rmtree(data / "scans"),
    "scan altered": lambda data: Document.objects.get().scan_path.write_bytes(SCAN.upper()),
    "releases deleted": lambda data: shutil.rmtree(data / "releases"),
    "release cut short": lambda data: release_file("present").write_text('{"name": "ti'),
    "earlier release deleted": lambda data: release_file("earlier").unlink(),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_the_last_archive_stays_until_what_was_lost_is_put_back(data, last_night, tmp_path, loss):
    before = last_night.read_bytes()
    make_corpus("Added since")
    LOSSES[loss](data)
    for arguments in ([last_night], [last_night, "--incomplete"], [tmp_path / "new.zip"]):
        with pytest.raises(CommandError, match="--files-only"):
            run("backup", *arguments)
    assert last_night.read_bytes() == before
    assert not [*tmp_path.glob("new.zip"), *tmp_path.glob(".backup-*")]

    run("restore", last_night, "--files-only")
    run("backup", last_night)
    assert Corpus.objects.filter(name="Added since").exists()


def test_a_release_that_nothing_needs_holds_up_no_backup(data, tmp_path):
    stage(str(ontology(tmp_path, "only-looked-at")))
    Annotation.objects.update(release="f" * 64)  # as imported from another site
    run("backup", tmp_path / "site.zip")
    for version in ("only-looked-at", "earlier"):
        shutil.rmtree(release_file(version).parent)
    assert "lacks" not in run("backup", tmp_path / "site.zip")


def test_a_site_whose_scan_is_lost_for_good_is_backed_up_night_after_night(data, tmp_path):
    shutil.rmtree(data / "scans")
    for _ in range(2):
        assert "the scan of Lancet.txt" in run("backup", tmp_path / "site.zip", "--incomplete")
    with pytest.raises(CommandError, match=r"Lancet\.txt"):
        run("restore", tmp_path / "site.zip", "--files-only")


def test_a_broken_site_is_kept_as_it_is_and_restored(data, last_night):
    make_corpus("Added since")
    shutil.rmtree(data / "scans")
    shutil.rmtree(data / "releases")
    run("restore", last_night, "--force")
    assert Document.objects.get().scan_path.read_bytes() == SCAN
    assert release_file("present").exists()
    (saved,) = (data / "backups").iterdir()
    assert b"Added since" in zipfile.ZipFile(saved).read("database.sqlite3")


@pytest.mark.parametrize("folder", ["scans", "releases"])
def test_an_incomplete_archive_is_restored_only_when_that_is_asked_for(data, last_night, tmp_path, folder):
    archive = rewrite(last_night, tmp_path / "old.zip", lambda name, was: None if name.startswith(folder) else was)
    make_corpus("Added since")
    shutil.rmtree(data / folder)
    with pytest.raises(CommandError, match="--incomplete"):
        run("restore", archive, "--force")
    assert Corpus.objects.count() == 2
    assert "The site lacks" in run("restore", archive, "--force", "--incomplete")
    assert Corpus.objects.count() == 1


def test_an_archives_damaged_scan_never_replaces_the_sites_whole_one(data, last_night, tmp_path):
    archive = rewrite(last_night, tmp_path / "old.zip", lambda name, was: b"rot" if name.startswith("scans") else was)
    run("restore", archive, "--force")
    assert Document.objects.get().scan_path.read_bytes() == SCAN


def test_an_archive_of_a_damaged_database_is_refused(data, last_night, tmp_path):
    archive = rewrite(last_night, tmp_path / "old.zip", lambda name, was: was[:9000] if "sqlite" in name else was)
    with pytest.raises(CommandError, match="use an earlier backup"):
        run("restore", archive, "--force")


def test_a_site_made_anew_does_not_replace_the_archive_of_the_one_that_was_deleted(data, last_night):
    call_command("flush", interactive=False)
    run("setup", "--no-demo")
    with pytest.raises(CommandError, match="This site is empty"):
        run("backup", last_night)


def test_an_archive_is_on_the_disk_before_it_replaces_the_last(data, last_night, monkeypatch):
    before, synced = last_night.read_bytes(), []
    monkeypatch.setattr(durable, "sync", lambda path: synced.append((path.name, last_night.read_bytes() == before)))
    run("backup", last_night)
    assert synced == [("draft.zip", True), (last_night.parent.name, False)]


@pytest.mark.parametrize("loss", ["releases deleted", "release cut short"])
def test_setup_puts_a_release_back_from_its_file_and_never_switches_to_another(data, settings, tmp_path, loss):
    LOSSES[loss](data)
    with pytest.raises(CommandError, match=r"present.*setup --ontology"):
        run("setup")
    settings.DEFAULT_ONTOLOGY = str(tmp_path / "present.obo")
    assert "Put back" in run("setup")
    assert "present" in OntologyRelease.objects.active().version
    assert vocabulary.is_whole(release_file("present").parent)


def test_setup_puts_files_back_from_the_sites_own_backups(data):
    (data / "backups").mkdir()
    run("backup", data / "backups" / "site.zip")
    (data / "backups" / "unreadable.zip").write_text("rot")
    shutil.rmtree(data / "scans")
    shutil.rmtree(data / "releases")
    assert "lacks" not in run("setup")
    assert Document.objects.get().scan_path.read_bytes() == SCAN


def test_another_ontology_can_take_the_place_of_one_that_is_lost_for_good(data, tmp_path):
    shutil.rmtree(data / "releases")
    assert "is ready" in run("setup", "--ontology", ontology(tmp_path, "next"))
    assert "next" in vocabulary.current_release().version


def test_keeping_a_scan_again_replaces_a_damaged_copy(data):
    LOSSES["scan altered"](data)
    assert (data / "scans" / keep_scan(SCAN)).read_bytes() == SCAN


@pytest.fixture
def released(tmp_path):
    """A site in processes of its own, which awaits migration."""
    site = Site(tmp_path)
    shutil.unpack_archive(KEPT, site.data)
    (site.data / "database.sqlite3").rename(site.data / "nosograph.sqlite3")
    return site


def test_a_site_that_has_lost_a_scan_can_be_upgraded(released):
    shutil.rmtree(released.data / "scans")
    done = released.attempt("setup")
    assert (done.returncode, "The site lacks a whole copy of the scan" in done.stderr) == (0, True)
    assert len(list((released.data / "backups").iterdir())) == 1


def garbage_header(file):
    file.write_bytes(b"garbage " * 20 + file.read_bytes()[160:])
    Path(f"{file}-wal").write_bytes(b"a stale log" * 500)


def cut_short(file):
    file.write_bytes(file.read_bytes()[:20_000])


def garbage_in_one_table(file):
    with closing(sqlite3.connect(file)) as database:
        (page,) = database.execute("SELECT rootpage FROM sqlite_master WHERE name = 'annotator_revision'").fetchone()
        (size,) = database.execute("PRAGMA page_size").fetchone()
    with file.open("r+b") as opened:
        opened.seek((page - 1) * size)
        opened.write(b"x" * size)


@pytest.mark.parametrize(
    ("damage", "command"),
    [(garbage_header, ["backup", "site.zip"]), (cut_short, ["migrate"]), (garbage_in_one_table, ["setup"])],
)
def test_a_damaged_database_is_named_set_aside_and_restored(released, damage, command):
    file = released.data / "nosograph.sqlite3"
    damage(file)
    (released.data / "lexicon" / "newer.csv").write_text("name,concept\n")
    refusal = released.attempt(*command)
    assert refusal.returncode == 1
    assert refusal.stderr.count("\n") == 1
    assert "restore ARCHIVE --force" in refusal.stderr

    damaged = file.read_bytes()
    assert "3 passages" in released.run("restore", KEPT, "--force")
    (aside,) = (released.data / "backups").iterdir()
    assert (aside / file.name).read_bytes() == damaged
    assert (aside / "lexicon" / "newer.csv").exists()
