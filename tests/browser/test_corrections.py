from playwright.sync_api import expect

from annotator.corpora.scans.files import keep_scan
from annotator.jobs.tasks import run_job
from annotator.models import Job, Reading
from tests.browser.accessibility import assert_accessible
from tests.browser.annotating.editor import Editor
from tests.builders import annotate, make_passages, read
from tests.corrections import MEASLES, TUBERCULOSIS, correct, quotes, unplaced
from tests.pdfs import column, make_pdf, prose

OCR = "His father died of tubercnlosis, and he had measles as a boy."
PRINTED = "His father died of tuberculosis, and he had morbilli as a boy."


def press(page, name):
    page.get_by_role("button", name=name).click()


def follow(page, name):
    page.get_by_role("link", name=name).click()


def test_a_lead_corrects_a_passage_and_its_reader_places_what_was_left(open_page, corpus, lead, expert):
    (passage,) = make_passages(corpus, OCR, scan=keep_scan(make_pdf(column(prose(1)))))
    annotate(expert, passage, "measles", MEASLES, comment="In 1911.")
    read(expert, passage, {"tubercnlosis": TUBERCULOSIS})

    page = open_page(lead, passage.get_absolute_url())
    follow(page, "Correct the text")
    expect(page.get_by_alt_text("Page 1 of the scan")).to_be_visible()
    page.get_by_label("The text as it is printed").fill(PRINTED)
    press(page, "Preview")
    expect(page.locator("#preview")).to_contain_text("“tubercnlosis”, now “tuberculosis”")
    expect(page.locator("#preview .notice").first).to_contain_text("“measles” → measles")
    assert_accessible(page)
    press(page, "Save the correction")
    follow(page, "All corrections")
    expect(page.locator("main")).to_contain_text("Comment: In 1911.")
    assert_accessible(page)

    theirs = open_page(expert, "/")
    expect(theirs.get_by_role("region", name="was corrected")).to_contain_text("“measles” → measles")
    assert_accessible(theirs)
    theirs.goto(passage.get_absolute_url())
    expect(theirs.locator("#unplaced")).to_contain_text("finish it again")
    assert_accessible(theirs)
    follow(theirs, "Place again")
    expect(theirs.get_by_label("Which words")).to_have_value("morbilli")
    theirs.get_by_label("Which words").fill("had MORBILLI")
    theirs.keyboard.press("Enter")
    expect(theirs.locator("mark.proposed")).to_have_text("had morbilli")
    assert_accessible(theirs)
    press(theirs, "Place it here")
    expect(Editor(theirs).annotations).to_have_count(2)
    assert (quotes(), unplaced()) == (["tuberculosis", "had morbilli"], [])


def test_a_better_transcription_is_previewed_imported_and_taken_back(open_page, corpus, lead, expert):
    passage = make_passages(corpus, OCR, "He got well.", name="a.txt")[0]
    read(expert, passage, {"tubercnlosis": TUBERCULOSIS, "measles": MEASLES})
    page = open_page(lead, f"/corpora/{corpus.pk}/import/")
    file = {"name": "a.txt", "mimeType": "text/plain", "buffer": f"A CASE\n{PRINTED}\nHe got well.".encode()}
    page.get_by_label("Texts and scans").set_input_files([file])
    for button in ("Upload and preview", "Preview as a better transcription"):
        press(page, button)
        expect(page.get_by_text("Reading the files")).to_be_visible()
        run_job(Job.objects.first())
    expect(page.get_by_text("1 can’t be placed.")).to_be_visible()
    expect(page.get_by_text("“tubercnlosis”, now “tuberculosis”")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("button", name="Import", exact=True).click()
    page.wait_for_url("**/jobs/*/")
    run_job(Job.objects.first())

    theirs = open_page(expert, "/")
    press(theirs, "Dismiss")
    expect(theirs.get_by_text("“measles” is dismissed.")).to_be_visible()
    assert (quotes(), unplaced()) == (["tuberculosis"], [])

    page.goto(f"/corpora/{corpus.pk}/import/")
    follow(page, "Corrections")
    follow(page, "a.txt, 1 passage")
    follow(page, "Take it back")
    assert_accessible(page)
    press(page, "Take it back")
    expect(page.get_by_text("The correction is taken back.")).to_be_visible()
    assert (quotes(), Reading.objects.get().status) == (["tubercnlosis", "measles"], "finished")


def test_work_that_waited_offline_during_a_correction_arrives_safely(open_page, corpus, expert):
    passage = make_passages(corpus, OCR, "He got well.")[0]
    page = open_page(expert)
    with page.expect_request_finished(lambda request: "/work/" in request.url):
        page.goto(passage.get_absolute_url())
    editor = Editor(page)
    page.context.set_offline(True)
    editor.link("tubercnlosis", TUBERCULOSIS)
    editor.link("measles", MEASLES)
    editor.press("f")
    expect(editor.status).to_have_text("3 changes waiting")
    correct(passage, f"Then {PRINTED}")

    page.context.set_offline(False)
    expect(editor.problem).to_contain_text("words that you have not seen")
    expect(page.locator("#passage mark.mine")).to_have_text(["tubercnlosis", "measles"])
    assert (quotes(), unplaced(), Reading.objects.get().status) == (["tuberculosis"], ["measles"], "in_progress")
    follow(page, "Open the corrected text")
    expect(page.locator("#passage mark.mine")).to_have_text(["tuberculosis"])
    expect(page.locator("#unplaced")).to_contain_text("“measles”")
