"""A lead with no shell removes, restores and purges each kind of thing."""

from playwright.sync_api import expect

from annotator.corpora.scans.files import keep_scan
from annotator.jobs.tasks import run_job
from annotator.models import Annotation, Corpus, Job, Passage, User
from annotator.removal.removing import remove, restore
from tests.annotator.removal.mistakes import GOUT, document_target, import_labels, labels, pdf_saying
from tests.browser.accessibility import assert_accessible
from tests.browser.annotating.editor import Editor
from tests.builders import make_passages, read, suggest


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def purge_first(page):
    follow(page, "Purge…")
    page.get_by_label("I understand").check()
    assert_accessible(page)
    press(page, "Purge for good")
    page.wait_for_url("**/jobs/*/")
    run_job(Job.objects.first())
    page.reload()
    expect(page.get_by_text("It is purged.")).to_contain_text("backup")


def test_a_wrong_upload_is_removed_restored_beside_its_replacement_and_purged(open_page, corpus, lead, expert):
    make_passages(corpus, "The first text.", name="kept.txt")
    read(expert, make_passages(corpus, "He had gout.", name="wrong.txt")[0], {"gout": GOUT})
    page = open_page(lead, f"/corpora/{corpus.pk}/documents/")
    follow(page, "Remove documents…")
    page.get_by_label("wrong.txt").check()
    press(page, "Remove the ticked ones…")
    expect(page.get_by_role("listitem").filter(has_text="expert:")).to_have_text("expert: 1 reading, 1 annotation")
    assert_accessible(page)
    press(page, "Remove")
    expect(page.get_by_text("Removed the document “wrong.txt”")).to_be_visible()
    assert page.request.get(f"/corpora/{corpus.pk}/annotate/2/").status == 404

    make_passages(corpus, "The right text.", name="wrong.txt")
    press(page, "Restore")
    expect(page.get_by_role("alert")).to_contain_text("another document named “wrong.txt”")
    assert_accessible(page)
    page.get_by_label("New name").fill("first try")
    press(page, "Restore")
    follow(page, "Documents")
    follow(page, "first try")
    expect(page.locator(".paragraph mark")).to_have_text("gout")

    follow(page, "Remove this document…")
    press(page, "Remove")
    purge_first(page)
    assert sorted(Passage.objects.values_list("number", "text")) == [(1, "The first text."), (3, "The right text.")]


def test_a_scan_a_run_an_import_and_the_corpus_are_each_removed_and_restored(open_page, corpus, tmp_path):
    (passage,) = make_passages(corpus, "He had gout.", name="a.txt", scan=keep_scan(pdf_saying("He had gout.")))
    run = suggest(passage, {"gout": GOUT})
    import_labels(corpus, tmp_path / "labels.jsonl", [labels(passage, {"gout": GOUT})], "--annotator", "roe")
    page = open_page(User.objects.create_superuser("owner"))

    def present():
        return [corpus.documents.get().scan != "", corpus.runs.exists(), Annotation.objects.exists()]

    for address, link, says in (
        (f"documents/{passage.document_id}/", "Remove its scan…", "text and all work on it stay"),
        (f"runs/{run.pk}/", "Remove this run…", "they will see none"),
        ("removed/", f"Remove {corpus.annotation_imports.get()}", "roe: 1 reading, 1 annotation"),
    ):
        page.goto(f"/corpora/{corpus.pk}/{address}")
        follow(page, link)
        expect(page.get_by_text(says)).to_be_visible()
        press(page, "Remove")
        expect(page.get_by_role("heading", name="Removed")).to_be_visible()
    assert present() == [False, False, False]
    for left in (2, 1, 0):
        press(page, "Restore")
        expect(page.get_by_role("button", name="Restore")).to_have_count(left)
    expect(page.get_by_text("Nothing has been removed")).to_be_visible()
    assert present() == [True, True, True]

    follow(page, "The whole corpus")
    press(page, "Remove")
    expect(page.get_by_role("region", name="Removed corpora")).to_contain_text("Journal")
    assert_accessible(page)
    press(page, "Restore")
    expect(page.get_by_role("heading", name="Journal")).to_be_visible()
    page.goto(f"/corpora/{corpus.pk}/remove/")
    press(page, "Remove")
    purge_first(page)
    assert not Corpus.with_removed.exists()


def test_a_tab_left_open_keeps_its_change_until_the_document_is_restored(open_page, corpus, expert):
    (passage,) = make_passages(corpus, "He had gout.", name="a.txt")
    page = open_page(expert)
    with page.expect_request_finished(lambda request: "/work/" in request.url):
        page.goto(passage.get_absolute_url())
    editor = Editor(page)
    removal = remove(document_target(corpus, "a.txt"), None)
    editor.link("gout")
    expect(editor.problem).to_contain_text("has been removed")
    page.goto("/")
    restore(removal)
    press(page, "Try again")
    editor.wait_until_saved()
    assert Annotation.objects.get().text == "gout"
