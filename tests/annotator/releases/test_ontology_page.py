from io import StringIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.urls import reverse

from annotator import vocabulary
from annotator.jobs.tasks import run_job
from annotator.models import Job, OntologyRelease
from annotator.releases.loading import stage
from tests.commands import run
from tests.ontologies import NEW, serving

NAMES = b"name,concept,flag\nthe heaves,DOID:14,obsolete\nmurrain,DOID:404,\n"


@pytest.fixture
def as_site_lead(client, site_lead):
    client.force_login(site_lead)
    return client


def finished(response):
    job = Job.objects.latest("pk")
    assert response.url == job.get_absolute_url()
    run_job(job)
    return job


def add_names(client, content=NAMES, name="Our Names.csv"):
    return client.post(reverse("add_names"), {"names": SimpleUploadedFile(name, content)}, follow=True)


def found(query):
    return [match.concept.id for match in vocabulary.current_search().look_up(query)]


def test_an_upload_is_read_then_previewed_and_only_then_used(as_site_lead, passage):
    job = finished(as_site_lead.post(reverse("ontology"), {"file": SimpleUploadedFile("new.obo", NEW.encode())}))
    assert "does not use it yet" in job.summary
    assert vocabulary.current_release().version == "2021-01-01"
    url = reverse("release", args=[OntologyRelease.objects.get(is_active=False).digest])
    assert url in as_site_lead.get(reverse("ontology")).text
    preview = as_site_lead.get(url)
    assert [item.change.was.id for item in preview.context["page"]] == ["DOID:17", "DOID:12", "DOID:13", "DOID:15"]
    assert finished(as_site_lead.post(url)).status == "done"
    assert vocabulary.current_release().version == "2024-01-01"


def test_a_url_is_read_and_a_failed_one_says_why(as_site_lead):
    with serving(NEW.encode()) as address:
        good, bad = (
            finished(as_site_lead.post(reverse("ontology"), {"url": address + p})) for p in ("/tiny.obo", "/x")
        )
    assert (good.status, bad.status) == ("done", "failed")
    assert "Not Found" in bad.summary


def test_the_address_must_be_on_the_web(as_site_lead, files):
    for address in (str(files / "new.obo"), (files / "new.obo").as_uri()):
        assert "starts with http" in as_site_lead.post(reverse("ontology"), {"url": address}).text
    assert not Job.objects.exists()


def test_the_preview_counts_but_hides_labels_that_the_viewer_may_not_see(as_site_lead, site_lead, passage, files):
    site_lead.memberships.update(is_active=False)
    page = as_site_lead.get(reverse("release", args=[stage(str(files / "new.obo")).digest])).text
    assert "It changes 4 annotated concepts" in page
    assert "DOID:12" not in page


def test_only_the_sites_lead_may(client, lead, files):
    client.force_login(lead)
    release = reverse("release", args=[stage(str(files / "new.obo")).digest])
    urls = [reverse("ontology"), release, reverse("names_file", args=["x.csv"])]
    responses = [*map(client.get, urls), *map(client.post, [*urls, reverse("add_names")])]
    assert {response.status_code for response in responses} == {403}


def test_own_names_are_searched_until_they_are_removed(as_site_lead):
    page = add_names(as_site_lead).text
    assert "model-labelled" in page
    assert "The release in use lacks DOID:404" in page
    assert found("the heaves") == ["DOID:14"]
    url = reverse("names_file", args=["our-names.csv"])
    assert b"".join(as_site_lead.get(url).streaming_content) == NAMES
    as_site_lead.post(url)
    assert found("the heaves") == []
    assert as_site_lead.post(url).status_code == 404


def test_own_names_whose_concept_a_release_retires_or_renames_are_named(as_site_lead, upgrade):
    rows = b"name,concept,label\nlung fever,DOID:12,\nthe staggers,DOID:15,mongolism\nstitch,DOID:16,pleuritis\n"
    assert "lacks" not in add_names(as_site_lead, rows).text
    upgrade()
    page = as_site_lead.get(reverse("ontology")).text
    assert "lacks DOID:12 (it is retired), DOID:15 as “mongolism” (it is now “Down syndrome”)." in page
    said = StringIO()
    call_command("search_concepts", "stitch", stdout=StringIO(), stderr=said)
    assert "Some rows of our-names.csv are not used: the release lacks DOID:12" in said.getvalue()
    assert (found("the staggers"), found("stitch")) == ([], ["DOID:18"])


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("our names.csv", b"name,concept\nague,malaria", "line 2"),
        ("our names.csv", b"name,concept\n", "no names"),
        ("our names.xlsx", b"PK", "save the sheet as CSV"),
    ],
)
def test_a_bad_file_of_names_is_refused_and_the_earlier_one_kept(as_site_lead, name, content, cause):
    add_names(as_site_lead)
    assert cause in add_names(as_site_lead, content, name).text
    assert [path.read_bytes() for path in vocabulary.lexicon_files()] == [NAMES]


def test_a_file_broken_on_disk_is_shown_with_its_fault_and_stops_commands_but_no_expert(as_site_lead, corpus):
    add_names(as_site_lead)
    vocabulary.lexicon_files()[0].write_text("nonsense")
    assert "our-names.csv needs a header" in as_site_lead.get(reverse("ontology")).text
    answer = as_site_lead.get(reverse("annotate_search", args=[corpus.pk]), {"q": "asthma"}).json()
    assert answer["choices"][0]["concept"] == "DOID:14"
    with pytest.raises(CommandError, match="needs a header"):
        run("search_concepts", "asthma")
