import shutil

import pytest
from django.conf import settings
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.exchange.export.scope import ExportOptions
from annotator.exchange.jobs import start_export
from annotator.exchange.texts.uploads import Upload
from annotator.jobs.restarting import stopped_jobs
from annotator.jobs.tasks import run_job, start_job
from annotator.models import Job, Role, User
from tests.builders import make_member
from tests.visiting import Visitor


def stopped(job):
    job.cancel()
    return job


@pytest.mark.parametrize("kind", settings.JOBS)
def test_every_kind_starts_again_once(corpus, lead, kind):
    job, visitor = (
        stopped(start_job(kind, "A job", lead, corpus, "prelink", limit=None, deep={"a": [1]})),
        Visitor(lead),
    )
    assert stopped_jobs(corpus.jobs.all()) == [job]
    assert "Start again" in visitor.open("job", job.pk).text
    first, second = (visitor.send("restart_job", job.pk).url for _ in range(2))
    again = Job.objects.exclude(pk=job.pk).get()
    assert first == second == again.get_absolute_url()
    assert (again.status, again.kind, again.queue, again.arguments) == ("waiting", kind, "prelink", job.arguments)
    assert "Start again" not in visitor.open("job", job.pk).text
    assert stopped_jobs(corpus.jobs.all()) == []


@pytest.mark.parametrize("is_kept", [True, False])
def test_an_import_starts_again_while_its_upload_is_kept(corpus, lead, is_kept):
    upload = Upload.receive([SimpleUploadedFile("a.txt", b"He had gout.")], None)
    job, visitor = stopped(upload.start_import(lead, corpus, {"replace_scans": False})), Visitor(lead)
    if not is_kept:
        shutil.rmtree(upload.folder)
    assert ("no longer kept" in visitor.open("job", job.pk).text) != is_kept
    visitor.send("restart_job", job.pk)
    run_job(Job.objects.first())
    assert (Job.objects.count(), corpus.passages.count()) == ((2, 1) if is_kept else (1, 0))


def test_an_uploaded_ontology_goes_with_its_job_until_it_is_cleared(site):
    user = User.objects.create_superuser("site lead")
    job = start_job("read_release", "Read", user, file="own.obo")
    (job.folder / "own.obo").write_text("not an ontology")
    Visitor(user).send("restart_job", stopped(job).pk)
    again = Job.objects.first()
    assert (again.folder / "own.obo").exists()
    run_job(again)
    assert "no longer kept" in Visitor(user).open("job", again.pk).text


def test_only_its_maker_starts_an_export_again(corpus, lead):
    job = stopped(start_export(lead, corpus, ExportOptions("jsonl", confirm=True)))
    other = Visitor(make_member(corpus, "other", Role.LEAD))
    assert "Only lead can" in other.open("job", job.pk).text
    other.send("restart_job", job.pk)
    assert Job.objects.count() == 1


def test_only_a_lead_starts_again_and_only_what_has_stopped(corpus, lead, curator, outsider):
    job = start_job("prelink", "A job", lead, corpus)
    Visitor(lead).send("restart_job", job.pk)
    job.cancel()
    assert [Visitor(user).send("restart_job", job.pk).status_code for user in (curator, outsider)] == [404, 404]
    assert Job.objects.count() == 1
