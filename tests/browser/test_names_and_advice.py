"""What a lead is told on giving a name that is taken, or a file that belongs on another page."""

from playwright.sync_api import expect

from annotator.jobs.tasks import run_job
from annotator.models import Corpus, Job
from tests.builders import make_corpus, make_member


def preview(page, address, name, content):
    page.goto(address)
    page.locator("input[name=files]").set_input_files({"name": name, "mimeType": "text/plain", "buffer": content})
    page.get_by_role("button", name="Preview").click()
    page.wait_for_url(lambda url: not url.endswith(address))
    run_job(Job.objects.first())
    page.reload()


def test_names_that_differ_only_in_capitals_are_not_taken_for_different_ones(open_page, corpus):
    make_corpus("BMJ_1929")
    page = open_page(make_member(corpus, "site", is_superuser=True))
    for address, button in (("/corpora/new/", "Create"), (f"/corpora/{corpus.pk}/settings/", "Save")):
        page.goto(address)
        page.get_by_label("Name", exact=True).fill("bmj_1929")
        page.get_by_role("button", name=button).click()
        expect(page.get_by_text("There is a corpus “BMJ_1929” already")).to_be_visible()
    assert Corpus.objects.count() == 2
    preview(page, f"/corpora/{corpus.pk}/import/", "a.csv", b"document,text\nMilltown,Croup.\nMILLTOWN,Phthisis.\n")
    expect(page.get_by_text("“Milltown” and “MILLTOWN” differ only in capitals")).to_be_visible()


def test_advice_links_to_a_page_and_names_no_command(open_page, corpus):
    page = open_page(make_member(corpus, "site", is_superuser=True))
    preview(page, f"/corpora/{corpus.pk}/import/", "a.txt", b"1|t|Gout\n1|a|A case of gout.\n")
    assert "import_annotations" not in page.locator("main").inner_text()
    page.get_by_role("link", name="Import annotations").click()
    page.wait_for_url("**/annotations/**")
    preview(page, page.url, "b.jsonl", b'{"text": "A case of gout."}\n')
    expect(page.get_by_role("link", name="Import texts")).to_be_visible()
    page.goto(Job.objects.first().get_absolute_url())
    expect(page.get_by_role("link", name="Import texts")).to_be_visible()
    assert "load_ontology" not in page.locator("main").inner_text()
    page.locator(".banner").get_by_role("link").click()
    expect(page.get_by_role("heading", name="Load a release")).to_be_visible()
