import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from django.apps import apps
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.db import connection

from annotator import vocabulary
from annotator.annotating import actions
from annotator.annotating.actions.related_rows import foreign_keys_to
from annotator.checking import index
from annotator.corpora.scans.files import keep_scan
from annotator.exchange.annotations.import_options import ImportOptions
from annotator.exchange.export.scope import ExportOptions
from annotator.exchange.jobs import start_export, start_preview
from annotator.jobs.tasks import run_job, start_job
from annotator.models import Annotation, Corpus, Job, Passage, Removal, User
from annotator.progress import Silent
from annotator.removal.purging import purge, start_purge
from annotator.removal.removing import remove, restore
from annotator.removal.target import Target
from annotator.site.sample import NAME, install_sample
from linking.llm.answers import AnswerStore
from ontology.errors import InputError
from tests.annotator.removal.mistakes import GOUT, WRONG, document_target, make_mistakes, pdf_saying
from tests.builders import make_passages, read, suggest
from tests.commands import run

# Models that hold nothing of any corpus. Any other must lead to one through foreign keys that a purge follows.
OF_THE_WHOLE_SITE = {"User", "Token", "OntologyRelease", "ExportedFile", "Receipt", "IndexChange", "RuleChange"}


@pytest.fixture
def data(site, settings, tmp_path):
    """A data directory of this test's own."""
    folder = tmp_path / "data"
    folder.mkdir()
    (folder / "secret_key").write_text("key")
    (folder / "releases").symlink_to(settings.DATA_DIR / "releases")
    settings.DATA_DIR = folder
    return folder


def files_holding(word, data):
    files = [path for path in data.rglob("*") if path.is_file()]
    if connection.vendor == "sqlite":
        database = Path(connection.settings_dict["NAME"])
        files += database.parent.glob(f"{database.name}*")
    return [path.name for path in files if word.encode() in path.read_bytes() + str(path.name).encode()]


def test_every_model_is_reached_from_a_corpus():
    reached, waiting = set(), [Corpus]
    while waiting:
        reached.add(model := waiting.pop())
        owned = [key for key in foreign_keys_to(model) if not key.null or "CASCADE" in str(key.remote_field.on_delete)]
        waiting += [key.model for key in owned if key.model not in reached]
    assert {
        model.__name__ for model in set(apps.get_app_config("annotator").get_models()) - reached
    } == OF_THE_WHOLE_SITE


def test_no_byte_is_left_in_the_data_directory(transactional_db, data, corpus, expert, teammate, lead, tmp_path):
    (kept,) = make_passages(corpus, "The gout was kept.")
    read(expert, kept, {"gout": GOUT})
    suggest(kept, {"gout": GOUT})
    mistakes = make_mistakes(corpus, [expert, teammate], lead, tmp_path)
    for each in (corpus, mistakes.other_corpus):
        index.refresh(each)
        run_job(start_export(lead, each, ExportOptions("jsonl")))
        upload = SimpleUploadedFile(f"{WRONG}.jsonl", (tmp_path / f"{WRONG}.jsonl").read_bytes())
        run_job(start_preview(lead, each, [upload], ImportOptions()))
    Job.objects.create(kind="prelink", corpus=corpus, status="done", notes=[f"{WRONG}.txt, line 1 failed"])
    answers = AnswerStore(data / "cache")
    answers.get_or_compute("written", lambda: f"about {WRONG}")
    answers.get_or_compute("weighed", lambda: [0.25])
    assert len(files_holding(WRONG, data)) >= 5

    # Another process keeps the database open, as the server does, so that its log is not cleared on closing.
    with closing(sqlite3.connect(connection.settings_dict["NAME"] if connection.vendor == "sqlite" else "")) as server:
        server.execute("SELECT 1 FROM sqlite_master").fetchall()
        for target in mistakes.targets():
            job = start_purge(remove(target, lead), lead)
            run_job(job)
            assert (job.status, job.summary.splitlines()[0]) == ("done", "It is purged.")
        assert files_holding(WRONG, data) == []
    assert list((data / "scans").iterdir()) == []
    assert answers.get_or_compute("weighed", list) == [0.25]
    assert (Corpus.with_removed.get(), Passage.objects.get(), Annotation.objects.get().text) == (corpus, kept, "gout")
    assert not Removal.objects.exists()


def test_a_scan_that_another_document_has_stays_even_while_that_one_is_removed(data, corpus):
    scan = keep_scan(pdf_saying("Shared"))
    for name in "ab":
        make_passages(corpus, "Text.", name=name, scan=scan)
    run("remove", "Journal", "--scan", "b", "--yes")
    assert "A scan stays" in run("remove", "Journal", "--document", "a", "--purge", "--yes")
    assert (data / "scans" / scan).exists()
    run("remove", "Journal", "--document", "b", "--purge", "--yes")
    assert not (data / "scans" / scan).exists()


def test_it_names_the_backups_that_hold_it(transactional_db, data, corpus, tmp_path):
    run("backup", tmp_path / "before.zip")
    make_passages(corpus, "Text.", name="a")
    for name in ("holding.zip", "moved.zip"):
        run("backup", tmp_path / name)
    (tmp_path / "moved.zip").unlink()
    said = run("remove", "Journal", "--document", "a", "--purge", "--yes")
    assert f"still hold it; delete them, or make them again:\n  {tmp_path / 'holding.zip'}\n" in said
    assert f"may hold it:\n  {tmp_path / 'moved.zip'}\n" in said
    assert "before.zip" not in said


def test_it_names_the_backup_that_the_site_was_restored_from(transactional_db, data, corpus, tmp_path):
    make_passages(corpus, "Text.", name="a")
    run("backup", tmp_path / "here.zip")
    moved = (tmp_path / "here.zip").rename(tmp_path / "from another server.zip")
    run("restore", moved, "--force")
    assert f"\n  {moved}\n" in run("remove", "Journal", "--document", "a", "--purge", "--yes")


def test_a_lead_of_one_corpus_is_told_the_names_of_backups_but_not_the_servers_folders(
    transactional_db, data, corpus, lead, tmp_path
):
    make_passages(corpus, "Text.", name="a")
    run("backup", tmp_path / "nightly.zip")
    job = start_purge(remove(document_target(corpus, "a"), lead), lead)
    run_job(job)
    assert "\n  nightly.zip\n" in job.summary


def test_an_accepted_suggestion_outlives_its_run(data, corpus, expert):
    (passage,) = make_passages(corpus, "The gout.")
    wrong = suggest(passage, {"gout": GOUT})
    span = {"start": 4, "end": 8, "text": "gout", "concept": GOUT}
    release, suggestion = vocabulary.current_release(), wrong.suggestions.get()
    actions.save_annotation(expert, passage, Annotation().pk, span, release=release, suggestion=suggestion)
    run("remove", "Journal", "--run", wrong.pk, "--purge", "--yes")
    assert Annotation.objects.values_list("origin", "suggestion", "reading__saw_suggestions").get() == (
        "suggestion",
        None,
        True,
    )


def test_a_purge_that_was_cut_short_can_only_be_finished(data, corpus, expert):
    class Stopping(Silent):
        def show(self, task, done, total=None):
            if task == "Erasing":
                raise KeyboardInterrupt

    read(expert, make_passages(corpus, "The gout.", name="a")[0], {"gout": GOUT})
    removal = remove(document_target(corpus, "a"), None)
    with pytest.raises(KeyboardInterrupt):
        purge([removal], Stopping())
    with pytest.raises(InputError, match="purge has begun"):
        restore(removal)
    run("remove", "Journal", "--document", "a", "--purge", "--yes")
    assert not Passage.objects.exists()


def test_it_waits_for_jobs_and_spares_what_was_restored_meanwhile(data, corpus, lead):
    make_passages(corpus, "Text.", name="a")
    job = start_job("prelink", "Prelink", lead, corpus)
    with pytest.raises(CommandError, match="“Prelink” is not finished"):
        run("remove", "Journal", "--document", "a", "--purge", "--yes")
    assert corpus.documents.exists()
    job.cancel()
    removal = remove(document_target(corpus, "a"), lead)
    job = start_purge(removal, lead)
    assert start_purge(removal, lead) == job
    restore(removal)
    run_job(job)
    assert corpus.passages.exists()


def test_a_corpus_takes_with_it_what_was_removed_from_it_but_no_account(data, corpus, expert):
    make_passages(corpus, "Text.", name="a")
    remove(document_target(corpus, "a"), None)
    purge([remove(Target(corpus), None)], Silent())
    assert (Corpus.with_removed.count(), Passage.objects.count(), User.objects.get()) == (0, 0, expert)


@pytest.mark.parametrize("flags", [[], ["--purge"]])
def test_the_sample_does_not_come_back_on_the_next_start(data, flags):
    install_sample(Silent())
    run("remove", NAME, "--yes", *flags)
    install_sample(Silent())
    assert not Corpus.objects.exists()
