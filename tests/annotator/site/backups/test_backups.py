import json
import os
import shutil
import stat
import zipfile
from pathlib import Path

import pytest
from django.apps import apps
from django.core import serializers
from django.db import connection

from annotator.counting.words import find_phrases, text_extents, word_hits
from annotator.models import Corpus
from tests.sites import Site, postgres_database

pytestmark = pytest.mark.slow

# One for each released schema, written by that version and never written again. Beside each lie its rows as JSON.
KEPT = sorted((Path(__file__).parent / "kept").glob("*.zip"))


def rows():
    models = apps.get_app_config("annotator").get_models()
    every = (row for model in models for row in model.objects.order_by("pk"))
    return json.loads(serializers.serialize("json", every))


def add_corpus(name):
    return apps.get_model("annotator.Corpus").objects.get_or_create_named(name).pk


def searched_and_read():
    """The hits of one word and the words in each corpus, by the full-text index and by reading."""
    searched, read = [], []
    for corpus in Corpus.objects.all():
        texts = list(corpus.passages.included().values_list("text", flat=True))
        searched.append(sum(each.hits for each in word_hits(corpus, ["measles"])))
        read.append(sum(len(find_phrases(["measles"], 0, text)) for text in texts))
        searched.append(sum(extent.counted.words for extent in text_extents(corpus).values()))
        read.append(sum(len(text.split()) for text in texts))
    return searched, read


def assert_whole(site, archive):
    """Later versions may add fields and rows, and must lose none."""
    now = {(row["model"], row["pk"]): row["fields"] for row in site.call(rows)}
    for row in json.loads(archive.with_suffix(".json").read_text()):
        assert row["fields"].items() <= now[row["model"], row["pk"]].items()
    searched, read = site.call(searched_and_read)
    assert searched == read
    assert any(read[::2])


@pytest.fixture(scope="module")
def restored(tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("restored"))
    site.run("restore", KEPT[-1])
    return site


@pytest.mark.parametrize("archive", KEPT, ids=lambda path: path.stem)
def test_a_released_data_directory_opens_whole(archive, tmp_path):
    site = Site(tmp_path)
    shutil.unpack_archive(archive, site.data)
    (site.data / "database.sqlite3").rename(site.data / "nosograph.sqlite3")
    site.run("setup")
    assert_whole(site, archive)
    assert "DOID:2957" in site.run("search_concepts", "phthisis", "--json")


def test_a_backup_holds_the_files_and_is_private(restored, tmp_path):
    assert_whole(restored, KEPT[-1])
    restored.run("backup", tmp_path / "again.zip")
    before, after = (zipfile.ZipFile(path) for path in (KEPT[-1], tmp_path / "again.zip"))
    files = set(before.namelist()) - {"database.sqlite3", "nosograph-backup.json"}
    assert {name.split("/")[0] for name in files} == {"secret_key", "releases", "scans", "lexicon"}
    assert all(before.read(name) == after.read(name) for name in files)
    assert stat.S_IMODE((tmp_path / "again.zip").stat().st_mode) == 0o600


def test_restoring_over_data_needs_force_and_saves_it_first(restored):
    restored.call(add_corpus, "Added since")
    assert "--force" in restored.attempt("restore", KEPT[-1]).stderr
    restored.run("restore", KEPT[-1], "--force")
    assert "Added since" not in str(restored.call(rows))
    (saved,) = (restored.data / "backups").iterdir()
    assert b"Added since" in zipfile.ZipFile(saved).read("database.sqlite3")


def test_a_damaged_archive_changes_nothing(restored, tmp_path):
    key = (restored.data / "secret_key").read_text()
    with zipfile.ZipFile(KEPT[-1]) as good, zipfile.ZipFile(tmp_path / "altered.zip", "w") as bad:
        for name in good.namelist():
            bad.writestr(name, b"other" if name == "secret_key" else good.read(name))
    (tmp_path / "cut.zip").write_bytes(KEPT[-1].read_bytes()[:-500])
    for name in ("altered.zip", "cut.zip"):
        done = restored.attempt("restore", tmp_path / name, "--force")
        assert (done.returncode, "damaged" in done.stderr) == (1, True)
    assert (restored.data / "secret_key").read_text() == key


def test_a_backup_never_replaces_another_kind_of_file(restored, tmp_path):
    (tmp_path / "thesis.docx").write_text("years of work")
    assert "not a backup" in restored.attempt("backup", tmp_path / "thesis.docx").stderr
    assert (tmp_path / "thesis.docx").read_text() == "years of work"


def test_setup_backs_up_before_it_migrates(tmp_path):
    site = Site(tmp_path)
    site.run("restore", KEPT[-1])
    site.run("migrate", "sessions", "zero", "--skip-checks")
    assert "setup" in site.attempt("prelink", "Kept").stderr
    site.run("setup")
    assert [path.name[:14] for path in (site.data / "backups").iterdir()] == ["before-upgrade"]


def empty_word_index():
    """As a migration does."""
    connection.cursor().execute("DELETE FROM annotator_wordindex")


def test_an_upgrade_that_stopped_before_the_text_was_indexed_counts_nothing_until_it_is_ended(restored):
    restored.call(empty_word_index)
    assert "setup" in restored.attempt("count", "Kept", "measles").stderr
    restored.run("migrate", "--skip-checks")
    assert_whole(restored, KEPT[-1])


def test_a_site_moves_to_postgresql_is_upgraded_there_and_moves_back(tmp_path):
    server = os.environ.get("TEST_POSTGRES_URL") or pytest.skip("TEST_POSTGRES_URL names no PostgreSQL server")
    with postgres_database(server) as url:
        there = Site(tmp_path / "there", DATABASE_URL=url)
        there.run("restore", KEPT[-1])
        assert_whole(there, KEPT[-1])
        assert there.call(add_corpus, "Added there") > 1
        there.run("migrate", "annotator", KEPT[0].stem, "--skip-checks")
        there.run("setup")
        searched, read = there.call(searched_and_read)
        assert searched == read
        there.run("backup", tmp_path / "moved.zip")
    back = Site(tmp_path / "back")
    back.run("restore", tmp_path / "moved.zip")
    assert_whole(back, KEPT[-1])
