import csv
import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotator.jobs.tasks import run_job
from annotator.models import AppliedSheet, Exposure, Job, Membership, TermDecision
from annotator.review.sheets import jobs
from tests.reviewing import checked
from tests.sheets import filled, save


@pytest.fixture
def reviewer(client, expert):
    """One who is no lead, and so has no page of jobs."""
    Membership.objects.filter(user=expert).update(may_review=True)
    client.force_login(expert)
    return expert


def upload(client, corpus, path):
    file = SimpleUploadedFile(path.name, path.read_bytes())
    return client.post(reverse("review_sheet", args=[corpus.pk]), {"file": file}, follow=True)


def press(client, corpus, button, pk):
    return client.post(reverse(f"review_sheet_{button}", args=[corpus.pk, pk]), follow=True)


def test_a_download_follows_the_filter_and_is_recorded_as_help(client, corpus, passages, reviewer):
    response = client.get(reverse("review_sheet_download", args=[corpus.pk]), {"format": "csv", "q": "measles"})
    assert [row["term"] for row in csv.DictReader(io.StringIO(response.getvalue().decode("utf-8-sig")))] == ["measles"]
    assert list(Exposure.objects.values_list("user", "passage")) == [(reviewer.pk, passages[2].pk)]


@pytest.mark.parametrize("query", [{"since": "soon"}, {"limit": 0}, {"format": "pdf"}])
def test_a_wrong_choice_downloads_nothing(client, corpus, passages, reviewer, query):
    response = client.get(reverse("review_sheet_download", args=[corpus.pk]), query, follow=True)
    assert response.redirect_chain and "notice" in response.text and not Exposure.objects.exists()


def test_a_sheet_is_previewed_applied_once_and_taken_back(client, corpus, passages, reviewer, rows, path):
    page = upload(client, corpus, save(path, filled(rows, measles="none", consumption="<b>")))
    assert "would store 1 decision" in page.text and "Row 2: “&lt;b&gt;” is no decision" in page.text
    assert not TermDecision.objects.exists()
    preview = Job.objects.get(kind=jobs.PREVIEW).pk
    for _ in range(2):
        assert "stored 1 decision" in press(client, corpus, "apply", preview).text
    assert TermDecision.objects.get().user == reviewer and checked(passages[2]) == []
    press(client, corpus, "take_back", AppliedSheet.objects.get().pk)
    assert "has since been taken back" in press(client, corpus, "apply", preview).text
    assert checked(passages[2]) != []


def test_a_large_sheet_goes_through_jobs_that_can_be_cancelled(client, corpus, reviewer, rows, path, monkeypatch):
    monkeypatch.setattr(jobs, "BYTES_AT_ONCE", 10)
    assert "<progress" in upload(client, corpus, save(path, filled(rows, measles="none"))).text
    preview = Job.objects.get(kind=jobs.PREVIEW)
    run_job(preview)
    assert "<progress" in press(client, corpus, "apply", preview.pk).text
    assert "Apply the rest" in press(client, corpus, "discard", Job.objects.get(kind=jobs.APPLY).pk).text
    press(client, corpus, "apply", preview.pk)
    run_job(Job.objects.unfinished().get(kind=jobs.APPLY))
    assert TermDecision.objects.count() == 1


def test_a_discarded_sheet_is_not_applied_from_a_tab_left_open(client, corpus, reviewer, rows, path):
    upload(client, corpus, save(path, filled(rows, measles="none")))
    preview = Job.objects.get(kind=jobs.PREVIEW).pk
    press(client, corpus, "discard", preview)
    assert "no longer kept" in press(client, corpus, "apply", preview).text
    assert not TermDecision.objects.exists()


def test_the_wrong_file_is_told_on_the_page(client, corpus, passages, reviewer, path):
    path.write_text("name,age\nAnn,3\n")
    assert "names.csv has no column headed “decision”" in upload(client, corpus, path).text


def test_others_reach_neither_the_pages_nor_a_reviewers_sheet(
    client, corpus, reviewer, teammate, curator, outsider, rows, path
):
    upload(client, corpus, save(path, filled(rows, measles="none")))
    preview = Job.objects.get(kind=jobs.PREVIEW).pk
    press(client, corpus, "apply", preview)
    sheet = AppliedSheet.objects.get().pk
    for user, status in ((teammate, 403), (outsider, 404)):
        client.force_login(user)
        assert client.get(reverse("review_sheet_download", args=[corpus.pk])).status_code == status
        assert upload(client, corpus, path).status_code == status
    Membership.objects.filter(user=teammate).update(may_review=True)
    client.force_login(teammate)
    assert press(client, corpus, "apply", preview).status_code == 404
    assert press(client, corpus, "take_back", sheet).status_code == 403
    client.force_login(curator)
    assert "is taken back, with 1 decision" in press(client, corpus, "take_back", sheet).text
