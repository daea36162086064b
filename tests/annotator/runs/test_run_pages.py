import pytest
from django.urls import reverse

from annotator.jobs.tasks import run_job
from annotator.models import Job, Suggestion
from tests.builders import make_passages, suggest


@pytest.fixture
def passage(corpus):
    return make_passages(corpus, "She died of phthisis.")[0]


def test_a_lead_prelinks_from_the_browser_and_opens_a_trail(client, lead, corpus, passage):
    client.force_login(lead)
    response = client.post(reverse("runs", args=[corpus.pk]), {"linker": "retrieval"})
    job = Job.objects.get()
    assert (response.url, job.queue) == (job.get_absolute_url(), "prelink")
    run_job(job)

    suggestion = Suggestion.objects.get()
    trail = reverse("trail", args=[corpus.pk, suggestion.pk])
    assert trail in client.get(reverse("run", args=[corpus.pk, suggestion.run_id])).text
    assert "pulmonary tuberculosis" in client.get(trail).text


def test_a_lead_chooses_the_run_that_annotators_see(client, lead, corpus, passage):
    older, newer = (suggest(passage, {"phthisis": concept}) for concept in ("DOID:2957", "DOID:399"))
    client.force_login(lead)
    for choice, shown in ((older.pk, older), ("", newer)):
        client.post(reverse("show_run", args=[corpus.pk]), {"run": choice})
        assert Suggestion.objects.shown().get().run == shown


def test_only_a_site_lead_names_a_model_file(client, lead, corpus):
    client.force_login(lead)
    client.post(reverse("runs", args=[corpus.pk]), {"linker": "cbel", "model": "own.gguf"})
    assert "model" not in Job.objects.get().arguments


@pytest.mark.parametrize(("who", "status"), [("expert", 403), ("curator", 403), ("outsider", 404)])
def test_others_cannot_start_or_choose_a_run(request, client, corpus, who, status):
    client.force_login(request.getfixturevalue(who))
    for page in ("runs", "show_run"):
        assert client.post(reverse(page, args=[corpus.pk]), {"linker": "retrieval"}).status_code == status
    assert not Job.objects.exists()
