"""An export replaces an earlier export, and nothing else."""

import gzip
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import openpyxl
import pytest
import spacy
from django.conf import settings
from django.core.management import CommandError
from django.db import connection
from spacy.tokens import DocBin

from annotator.exchange.export.destination import new_file, new_folder, own_files
from annotator.formats.annotations.registry import FORMATS
from annotator.models import Annotation, Run
from ontology.errors import InputError
from tests.annotator.exchange.commands import export, import_files
from tests.builders import change

SINGLE_FILES = [name for name, form in FORMATS.items() if form.suffix]
RELEASED = Path(__file__).parent / "released_exports"  # as version 0.1 wrote the fixture `campaign`
ABSTRACT = "17|t|Gout\n17|a|A case of gout.\n17\t0\t4\tGout\tDisease\t{}\n\n"


def assert_refused(path, cause="not from an export"):
    before = path.read_bytes()
    with pytest.raises(InputError, match=cause), new_file(path):
        pytest.fail("The work was begun.")
    assert path.read_bytes() == before


def assert_replaced(path):
    with new_file(path) as draft:
        draft.write_text("new")
    assert path.read_text() == "new"


@pytest.mark.parametrize("form", SINGLE_FILES)
def test_an_export_is_replaced_whatever_its_name_and_whoever_it_is_of(campaign, tmp_path, form):
    for flags in ([], ["--annotator", "expert", "--comments"], ["--run", str(Run.objects.get().pk)], []):
        export(tmp_path / "out", "--format", form, *flags)
    assert_replaced(tmp_path / "out")


@pytest.mark.parametrize("name", sorted(path.name for path in RELEASED.iterdir()))
def test_an_export_of_the_first_release_is_replaced_on_any_site(site, tmp_path, name, request):
    assert_replaced(Path(shutil.copy(RELEASED / name, tmp_path)))
    request.getfixturevalue("campaign")
    assert_replaced(shutil.copy(RELEASED / name, tmp_path / f"again.{name}"))


def test_the_command_refuses_a_source_text_in_one_sentence(campaign, tmp_path):
    (tmp_path / "source.txt").write_text("Phthisis.")
    with pytest.raises(CommandError, match=r"source\.txt is not from an export, or was changed since; move it"):
        export(tmp_path / "source.txt", "--format", "csv")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["Phthisis."]


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffdocument,date,text\r\na,1929,Gout.\r\n",
        '{"id": 0, "title": "a.txt_line_1", "text": "Gout."}\n',
        '{"format": "nosograph", "version": 1}\n{"text": "Gout.", "entities": []}\n',
        '{"id": 0, "title": "Gout", "text": "Gout.", "evaluation_span": [0, 5], "labels": []}\n',
        '{"id": 0, "title": ' + "[" * 100_000 + "\n",
        ABSTRACT.format("D006073"),
        ABSTRACT.format("MESH:D006073"),
        "#curie_map:\n#  DOID: http://purl.obolibrary.org/obo/DOID_\nsubject_label\tobject_id\ngout\tDOID:13189\n",
        "#curie_map:\n",
        "PKU is phenylketonuria.",
        "\n",
    ],
    ids=range(11),
)
def test_a_file_that_only_looks_like_an_export_is_refused(site, tmp_path, content):
    (tmp_path / "dataset.csv").write_bytes(content.encode())
    assert_refused(tmp_path / "dataset.csv")


def test_a_workbook_a_zip_and_a_docbin_of_others_are_refused(site, tmp_path):
    openpyxl.Workbook().save(tmp_path / "texts.xlsx")
    with zipfile.ZipFile(tmp_path / "backup.zip", "w") as archive:
        archive.writestr("secret_key", "key")
    doc = spacy.blank("en")("Gout.")
    DocBin(["ENT_IOB", "ENT_TYPE", "ENT_KB_ID"], docs=[doc]).to_disk(tmp_path / "links.spacy")
    doc.spans["sc"] = [doc[:1]]
    DocBin(docs=[doc]).to_disk(tmp_path / "spans.spacy")
    for path in list(tmp_path.iterdir()):
        assert_refused(path)


def test_real_files_of_others_are_refused(site, shared_data, tmp_path):
    folders = [shared_data / name for name in ("formats", "benchmarks", "bmj1929", "period-gold", "period-terms")]
    for source in (path for folder in folders for path in folder.rglob("*") if path.is_file()):
        content = source.read_bytes()
        (tmp_path / "file").write_bytes(gzip.decompress(content) if source.suffix == ".gz" else content)
        assert_refused(tmp_path / "file")


@pytest.mark.parametrize("form", ["pubtator", "elevant"])
def test_an_imported_corpus_is_told_from_its_export_even_after_its_labels_change(site, tmp_path, form):
    (tmp_path / "source.txt").write_text(ABSTRACT.format("D006073"))
    import_files(tmp_path / "source.txt")
    export(tmp_path / "out", "--format", form, selector="Copy")
    change(Annotation.objects.get(), start=15, end=19, text="gout")
    assert_refused(tmp_path / "source.txt")
    assert_replaced(tmp_path / "out")


@pytest.mark.parametrize(
    ("form", "ours", "theirs"),
    [
        ("pubtator", b"15\t22\tmeasles", b"11\t14\tand"),
        ("elevant", b"[15, 22]", b"[11, 14]"),
        ("csv", b"language\r\n", b"language,checked\r\n"),
        ("csv", b",,\r\n", b",,,a note\r\n"),
        ("sssom", b"DOID:2957", b"DOID:399"),
        ("jsonl", b'\n{"corpus"', b'\n{"text": "Gout.", "entities": []}\n{"corpus"'),
        ("bioc", b"<key>nosograph", b"<key>tagger"),
    ],
)
def test_an_export_that_someone_has_worked_on_is_refused(campaign, tmp_path, form, ours, theirs):
    export(path := tmp_path / "out", "--format", form)
    path.write_bytes(path.read_bytes().replace(ours, theirs))
    assert_refused(path)


@pytest.mark.parametrize("edit", [lambda book: book.create_sheet("Notes"), lambda book: book.active.cell(2, 40, "?")])
def test_a_workbook_that_someone_has_worked_on_is_refused(campaign, tmp_path, edit):
    export(path := tmp_path / "out.xlsx", "--format", "xlsx")
    book = openpyxl.load_workbook(path)
    edit(book)
    book.save(path)
    assert_refused(path)


def test_an_empty_file_is_replaced_but_no_link_is(campaign, tmp_path):
    (tmp_path / "out").touch()
    export(tmp_path / "out", "--format", "csv")
    for name, target in (("link", "out"), ("README.md", "gone")):
        (tmp_path / name).symlink_to(target)
        with pytest.raises(CommandError, match="not an ordinary file"):
            export(tmp_path / name, "--format", "csv")
    with pytest.raises(CommandError, match="not from an export"):
        export(tmp_path)


@pytest.mark.parametrize(
    "name", ["nosograph.sqlite3-journal", "secret_key", "serve.lock", "uploads/a/out.csv", "releases", "jobs/1.lock"]
)
def test_nothing_is_written_among_the_sites_own_files(campaign, tmp_path, name):
    (tmp_path / "site").symlink_to(settings.DATA_DIR)
    for form in ("csv", "hf"):
        with pytest.raises(CommandError, match="where the site keeps its own files"):
            export(tmp_path / "site" / name, "--format", form)


def test_the_database_is_refused_wherever_it_lies(db, tmp_path, monkeypatch):
    monkeypatch.setattr(connection, "vendor", "sqlite")
    monkeypatch.setitem(connection.settings_dict, "NAME", tmp_path / "live.db")
    (tmp_path / "live.db-wal").touch()
    assert_refused(tmp_path / "live.db-wal", "keeps its own files")


def test_period_terms_may_be_exported_straight_into_the_lexicon(campaign, tmp_path, settings):
    settings.DATA_DIR = tmp_path
    export(path := tmp_path / "lexicon" / "terms.sssom.tsv", "--format", "sssom")
    assert_replaced(path)


def test_a_file_that_appears_meanwhile_is_kept(site, tmp_path):
    with pytest.raises(InputError, match="not from an export"), new_file(tmp_path / "out") as draft:
        draft.write_text("an export")
        (tmp_path / "out").write_text("my notes")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["my notes"]


KILLED = """
import os, sys, django
from pathlib import Path
django.setup()
from annotator.exchange.export.destination import new_folder
with new_folder(Path(sys.argv[1])) as folder:
    (folder / "half.parquet").write_text("half")
    os._exit(0)
"""


def test_what_a_killed_export_left_is_cleared_by_the_next(campaign, tmp_path):
    environment = os.environ | {"DJANGO_SETTINGS_MODULE": "annotator.settings"}
    subprocess.run([sys.executable, "-c", KILLED, tmp_path], check=True, env=environment)
    assert list(tmp_path.rglob("half.parquet"))
    export(tmp_path)
    assert not list(tmp_path.glob(".unfinished-*"))
    assert not any("half" in name for name in own_files(tmp_path))


def test_an_export_is_on_the_disk_before_it_takes_its_place(site, tmp_path, monkeypatch):
    synced = []
    monkeypatch.setattr(os, "fsync", lambda descriptor: synced.append((os.fstat(descriptor).st_ino, path.exists())))
    with new_file(path := tmp_path / "file") as draft:
        draft.write_text("rows")
    assert (path.stat().st_ino, False) in synced
    path = tmp_path / "folder" / "part"
    with new_folder(path.parent) as folder:
        (folder / "part").write_text("rows")
    assert (path.stat().st_ino, False) in synced
