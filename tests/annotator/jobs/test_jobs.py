import inspect

import pytest
from django.conf import settings
from django.urls import reverse
from django.utils.module_loading import import_string
from django_tasks_db.models import DBTaskResult

from annotator.jobs.tasks import run_job, start_job
from annotator.models import Job, Role
from annotator.site.server import supervisor
from ontology.errors import InputError
from tests.builders import make_member


def write_file(job, progress):
    progress.say("Mind the gap.")
    progress.show("Writing", 1, 2)
    job.download = "out.txt"
    (job.folder / job.download).write_text("done")
    return "Wrote <b>it</b>."


def refuse(job, progress):
    raise InputError("That file has no text.")


def crash(job, progress):
    raise ZeroDivisionError("a secret detail")


def cancelled_midway(job, progress):
    Job.objects.get(pk=job.pk).cancel()
    progress.show("Working", 1, 2)
    (job.folder / "went on").touch()
    return "Finished."


@pytest.fixture
def start(lead, corpus, settings, tmp_path):
    settings.DATA_DIR = tmp_path

    def start(function):
        settings.JOBS = {"test": f"{__name__}.{function.__name__}"}
        return start_job("test", "A job", lead, corpus)

    return start


def ended(job):
    run_job(job)
    job.refresh_from_db()
    return job.status, job.summary


def lose_worker(job):
    DBTaskResult.objects.filter(pk=job.task_id).update(status="RUNNING")
    job.update(status=Job.Status.RUNNING)


def test_a_job_reports_and_offers_its_file_to_its_maker_alone(client, start, lead, corpus, expert, outsider):
    job = start(write_file)
    run_job(job)
    download = reverse("job_download", args=[job.pk])
    client.force_login(lead)
    page = client.get(job.get_absolute_url()).text
    assert "Mind the gap." in page
    assert "Wrote &lt;b&gt;it" in page
    assert b"".join(client.get(download).streaming_content) == b"done"
    for user in (expert, outsider, make_member(corpus, "colead", Role.LEAD)):
        client.force_login(user)
        assert client.get(download).status_code == 404


def test_a_mistake_is_told_and_a_fault_is_only_logged(start, caplog):
    assert ended(start(refuse)) == ("failed", "That file has no text.")
    status, summary = ended(start(crash))
    assert status == "failed"
    assert "secret" not in summary
    assert "a secret detail" in caplog.text


def test_cancelling_stops_a_job_at_its_next_report(start):
    job = start(cancelled_midway)
    assert ended(job)[0] == "cancelled"
    assert not (job.folder / "went on").exists()


def test_only_a_lead_cancels(client, start, lead, expert):
    job = start(write_file)
    for user, status in ((expert, "waiting"), (lead, "cancelled")):
        client.force_login(user)
        client.post(reverse("cancel_job", args=[job.pk]))
        assert Job.objects.get().status == status
    assert ended(job)[0] == "cancelled"


def test_a_job_whose_worker_died_is_queued_again_once(start):
    lose_worker(start(write_file))
    supervisor.recover()
    supervisor.recover()
    assert (Job.objects.get().status, DBTaskResult.objects.ready().count()) == ("waiting", 1)


def test_a_job_with_a_living_worker_is_left_alone(start):
    job = start(write_file)
    lose_worker(job)
    with job.lock:
        supervisor.recover()
    assert (Job.objects.get().status, DBTaskResult.objects.ready().count()) == ("running", 0)


def test_a_job_that_keeps_killing_its_worker_is_given_up(start):
    start(write_file)
    for _ in range(supervisor.CRASH_LIMIT):
        lose_worker(Job.objects.get())
        supervisor.recover()
    assert Job.objects.get().status == "failed"


def killed_right_after_a_step(job, progress):
    progress.show("Working", 0)
    progress.show("Working", 1)
    raise SystemExit


def test_a_job_that_gets_further_each_time_is_never_given_up(start):
    start(killed_right_after_a_step)
    for _ in range(2 * supervisor.CRASH_LIMIT):
        with pytest.raises(SystemExit):
            run_job(Job.objects.get())
        lose_worker(Job.objects.get())
        supervisor.recover()
    assert Job.objects.get().status == "waiting"


@pytest.mark.parametrize("kind", settings.JOBS)
def test_every_kind_of_job_names_a_function_of_a_job_and_its_progress(kind):
    assert list(inspect.signature(import_string(settings.JOBS[kind])).parameters) == ["job", "progress"]
