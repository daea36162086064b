"""Details from the upload to the export, publishing without the text, and search by code."""

import csv

from playwright.sync_api import expect

from annotator.jobs.tasks import run_job
from annotator.models import Annotation, Job, OntologyRelease, Role
from ontology.release import build_release
from tests.browser.accessibility import assert_accessible
from tests.browser.annotating.editor import Editor
from tests.builders import make_corpus, make_passages, read, suggest
from tests.ontologies import obo, term

TABLE = b"""document,text,date,language,author,id
Leeds,Two children died of measles.,1931,English,W. Hall,r1
Leeds,The measles came back.,1931,English,W. Hall,r2
Lyon,La rougeole (measles) revient.,1902,fre,A. Roux,r3
"""
PHONE = {"width": 390, "height": 800}


def preview_table(page, corpus):
    page.goto(f"/corpora/{corpus.pk}/import/")
    page.get_by_label("Texts and scans").set_input_files({"name": "t.csv", "mimeType": "text/csv", "buffer": TABLE})
    page.get_by_role("button", name="Upload and preview").click()
    run_latest_job(page, "**/import/*/")


def run_latest_job(page, address="**/jobs/*/"):
    page.wait_for_url(address)
    run_job(Job.objects.first())
    page.goto(page.url)


def download(page, folder):
    run_latest_job(page)
    with page.expect_download() as started:
        page.get_by_role("link", name="Download").click()
    path = folder / started.value.suggested_filename
    started.value.save_as(path)
    return path


def test_a_lead_imports_columns_filters_by_them_and_edits_them_for_good(open_page, corpus, lead):
    page = open_page(lead, viewport=PHONE)
    preview_table(page, corpus)
    expect(page.get_by_text("Further columns kept with the documents: “author”")).to_be_visible()
    page.get_by_role("button", name="Import").click()
    run_latest_job(page)

    page.goto(f"/corpora/{corpus.pk}/explore/?q=measles")
    page.locator("#facets").get_by_role("link", name="French").click()
    expect(page.locator(".kwic li")).to_have_count(1)
    page.locator(".kwic .found").click()
    expect(page.locator(".passage-details")).to_contain_text("id: r3")
    page.goto(f"/corpora/{corpus.pk}/documents/")
    page.get_by_label("Detail").select_option("author")
    page.get_by_label("Its value").fill("hall")
    page.get_by_role("button", name="Filter").click()
    expect(page.locator("tbody tr")).to_contain_text(["Leeds", "English · author: W. Hall"])
    expect(page.locator("tbody")).not_to_contain_text("Lyon")
    assert_accessible(page)
    page.get_by_role("link", name="Leeds").click()

    page.locator("summary", has_text="Edit details").click()
    assert_accessible(page)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    page.get_by_label("Date").fill("some day")
    page.get_by_label("author").fill("")
    page.get_by_label("Language").select_option(label="Swedish")
    page.get_by_label("Name", exact=True).fill("place")
    page.get_by_label("Value").fill("Yorkshire")
    page.get_by_role("button", name="Save details").click()
    expect(page.get_by_text("is not a date")).to_be_visible()
    page.get_by_label("Date").fill("March 1932")
    page.keyboard.press("Enter")
    expect(page.locator("dl.details dd")).to_have_text(["Swedish", "Yorkshire"])
    expect(page.locator("main header")).to_contain_text("1932-03")
    page.get_by_role("link", name="Edit details of passage 2").click()
    assert_accessible(page)
    page.get_by_label("id", exact=True).fill("r2b")
    page.get_by_role("button", name="Save details").click()
    expect(page.locator("#line-2")).to_contain_text("id: r2b")

    preview_table(page, corpus)
    expect(page.get_by_text("“date”, “language”, “author”: edited on the document's page")).to_be_visible()


def test_a_lead_publishes_without_the_text_and_another_adds_it_to_the_same_texts(
    open_page, corpus, lead, expert, tmp_path
):
    texts = ("Two children of the carter died of measles.", "The rest had measles too.")
    for passage in make_passages(corpus, *texts, name="Leeds"):
        read(expert, passage, {"measles": "DOID:8622"})
    corpus.memberships.filter(user=lead).update(takes_passages=False)
    page = open_page(lead, f"/corpora/{corpus.pk}/export/")
    page.get_by_label("Leave out the text").check()
    page.get_by_role("radio", name="PubTator").check()
    page.get_by_role("button", name="Export").click()
    expect(page.get_by_role("alert")).to_contain_text("PubTator can't be written without the text")
    page.get_by_role("radio", name="JSON Lines").check()
    page.get_by_role("button", name="Export").click()
    path = download(page, tmp_path)
    assert "carter" not in path.read_text()

    other = make_corpus("Elsewhere")
    other.add_member(lead, Role.LEAD)
    make_passages(other, texts[0], "The rest had measles also.", name="Leeds")
    page.goto(f"/corpora/{other.pk}/import/annotations/")
    page.get_by_label("Annotated files").set_input_files(path)
    page.get_by_role("button", name="Preview").click()
    run_latest_job(page, "**/annotations/*/")
    expect(page.get_by_text("Leeds (another text at line 2)")).to_be_visible()
    page.get_by_role("button", name="Import the rest").click()
    run_latest_job(page)
    assert list(Annotation.objects.filter(passage__corpus=other).values_list("passage__line", "text")) == [
        (1, "measles")
    ]


def test_a_concept_is_found_by_its_code_and_exported_with_it(open_page, corpus, lead, settings, tmp_path):
    terms = term("DOID:2957", "pulmonary tuberculosis", "xref: ICD10CM:A15"), term("DOID:1", "Leber amaurosis 15")
    (tmp_path / "coded.obo").write_text(obo("2024", *terms))
    OntologyRelease.objects.record(build_release(tmp_path / "coded.obo", settings.DATA_DIR / "releases")).activate()
    (passage,) = make_passages(corpus, "Decline")
    page = open_page(lead, passage.get_absolute_url())
    editor = Editor(page)
    editor.select("Decline")
    editor.picker.get_by_role("combobox").first.fill("A15")
    expect(editor.results.first).to_contain_text("ICD-10 A15")
    expect(editor.picker).not_to_contain_text("Leber")
    with page.expect_response("**/changes/"):
        page.keyboard.press("Enter")
    page.goto(f"/corpora/{corpus.pk}/export/")
    page.get_by_role("radio", name="CSV").check()
    page.get_by_role("button", name="Export").click()
    (row,) = csv.DictReader(download(page, tmp_path).read_text("utf-8-sig").splitlines())
    assert (row["text"], row["icd10"]) == ("Decline", "A15")


def test_a_spreadsheet_says_how_sure_an_accepted_suggestion_was_and_why(open_page, corpus, lead, expert, tmp_path):
    (passage,) = make_passages(corpus, "She had measles.")
    suggest(passage, {"measles": "DOID:8622"}, confidence=0.75, reason="a period name")
    editor = Editor(open_page(expert, passage.get_absolute_url()))
    with editor.page.expect_response("**/changes/"):
        editor.press("Enter")
    page = open_page(lead, f"/corpora/{corpus.pk}/export/")
    page.get_by_role("radio", name="CSV").check()
    page.get_by_role("button", name="Export").click()
    (row,) = csv.DictReader(download(page, tmp_path).read_text("utf-8-sig").splitlines())
    assert (row["confidence"], row["reason"]) == ("0.75", "a period name")
