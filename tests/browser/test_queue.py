"""What reaches a volunteer's queue, as the lead steers it and the volunteer meets it."""

from playwright.sync_api import expect

from annotator.jobs.tasks import run_job
from annotator.models import Job
from tests.browser.accessibility import assert_accessible
from tests.browser.annotating.editor import Editor
from tests.builders import annotate, make_passages, read

BOOK = b"""CHAPTER I.
The child was seen in the morning, and had been ill for a week.
12
MEASLES.
The deaths in that year were as they stand in the rows below.
TABLE I.
Ague 3
Croup 12
FOOTNOTES:
INDEX.
Ague, 7
Measles, 4"""


def test_an_import_spares_the_volunteers_and_the_lead_overrules_it(open_page, corpus, lead, expert):
    page = open_page(lead, f"/corpora/{corpus.pk}/documents/")
    page.get_by_role("link", name="Import some").click()
    page.get_by_label("Texts and scans").set_input_files({"name": "a.txt", "mimeType": "text/plain", "buffer": BOOK})
    page.get_by_role("button", name="Upload and preview").click()
    expect(page.get_by_text("Reading the files")).to_be_visible()
    run_job(Job.objects.first())
    expect(page.get_by_text("Would keep 7 of them out of the queue: 3 headings, 1 page number,")).to_be_visible()
    expect(page.get_by_text("line 3 (excluded: page number)")).to_be_visible()
    page.get_by_role("button", name="Import", exact=True).click()
    page.wait_for_url("**/jobs/*/")
    run_job(Job.objects.first())
    expect(page.get_by_text("Kept 7 of them out of the queue")).to_be_visible()

    volunteer = open_page(expert, "/")
    expect(volunteer.get_by_text("0 of 5 passages")).to_be_visible()
    volunteer.get_by_role("link", name="Start annotating").click()
    expect(volunteer.locator("#passage")).to_contain_text("The child was seen")

    page.goto(f"/corpora/{corpus.pk}/settings/")
    page.get_by_role("link", name="Excluded passages").click()
    page.get_by_role("link", name="1 page numbers excluded").click()
    expect(page.get_by_role("heading", name="1 excluded")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Put back passage 3").click()
    page.get_by_role("button", name="Put back the headings").click()
    expect(page.get_by_text("3 passages put back.")).to_be_visible()
    volunteer.goto("/")
    expect(volunteer.get_by_text("0 of 9 passages")).to_be_visible()
    page.get_by_role("button", name="Exclude 4 again").click()
    expect(page.get_by_text("4 passages excluded.")).to_be_visible()


def test_documents_go_by_assignment_and_by_language(open_page, corpus, lead, expert, teammate):
    make_passages(corpus, "La goutte.", name="french.txt", language="fr")
    make_passages(corpus, "Die Gicht.", name="german.txt", language="de")
    volunteer = open_page(expert, "/profile/")
    volunteer.get_by_label("Swedish").check()
    volunteer.get_by_role("button", name="Save").click()
    expect(volunteer.get_by_text("Your profile is saved.")).to_be_visible()
    volunteer.goto(f"/corpora/{corpus.pk}/annotate/")
    expect(volunteer.get_by_text("does not list: French, German")).to_be_visible()

    page = open_page(lead, f"/corpora/{corpus.pk}/team/")
    expect(page.get_by_text("too few readers for 2 documents")).to_be_visible()
    page.get_by_role("link", name="Assign documents").click()
    page.get_by_role("link", name="change for expert").click()
    page.get_by_label("French").check()
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="1 document").click()
    page.get_by_label("The one document found").check()
    page.get_by_role("button", name="Assign").click()
    expect(page.get_by_role("alert")).to_have_text("Tick at least one member.")
    assert_accessible(page)
    page.get_by_role("checkbox", name="expert").check()
    page.get_by_role("button", name="Assign").click()
    expect(page.get_by_text("1 document assigned to expert.")).to_be_visible()
    expect(page.get_by_text("Too few active members")).to_have_count(0)
    volunteer.reload()
    expect(volunteer.locator("#passage")).to_have_text("Die Gicht.")

    page.get_by_role("link", name="1 assigned to expert").click()
    page.get_by_role("checkbox", name="german.txt").check()
    page.get_by_role("checkbox", name="expert").check()
    page.get_by_role("button", name="Take back").click()
    expect(page.get_by_text("1 document taken back from expert.")).to_be_visible()
    volunteer.goto(f"/corpora/{corpus.pk}/annotate/")
    expect(volunteer.locator("#passage")).to_have_text("La goutte.")


def test_carry_on_opens_the_passage_on_the_card_even_after_link_all(open_page, corpus, expert):
    passages = make_passages(
        corpus, "Ague.", "Two.", "Gout and ague.", "Gout again.", "Five.", "Gout at last.", "Gout."
    )
    annotate(expert, passages[2], "ague", "")
    read(expert, passages[4])
    annotate(expert, passages[5], "Gout", "DOID:13189")

    def carry_on(passage):
        page.goto("/")
        expect(page.get_by_role("region", name="Where you stopped")).to_contain_text(f"passage {passage.number} ·")
        page.get_by_role("link", name="Carry on", exact=True).click()
        page.wait_for_url(f"**{passage.get_absolute_url()}")
        return Editor(page)

    page = open_page(expert)
    editor = carry_on(passages[5])
    editor.open_card("Gout")
    editor.button("Also in 3 other places").click()
    editor.button("Link all 3").click()
    editor.wait_until_saved()
    assert expert.annotations.filter(origin="repeat").count() == 3
    carry_on(passages[5])
