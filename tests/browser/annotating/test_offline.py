"""Leaving a page, reconnecting and signing out, while the server can't be reached."""

import pytest
from django.db import OperationalError
from playwright.sync_api import expect

from annotator.models import Annotation, Reading
from tests.browser.accessibility import assert_accessible
from tests.browser.annotating.editor import COUGH, MEASLES, TUBERCULOSIS, saved
from tests.builders import annotate, read

OUTAGES = {
    "server down": lambda route: route.abort("connectionrefused"),
    "server down behind a proxy": lambda route: route.fulfill(status=502, body="Bad gateway"),
}


def assert_stays(page, leave):
    address = page.url
    with page.expect_request(lambda request: request.method == "GET"):
        leave()
    expect(page.get_by_role("alert").filter(has_text="you stay on this page")).to_be_in_viewport()
    assert page.url == address
    page.get_by_role("button", name="Dismiss").click()


@pytest.mark.parametrize("outage", ["network down", *OUTAGES])
def test_no_key_link_or_form_leaves_the_page_while_the_server_cannot_be_reached(open_editor, expert, passages, outage):
    read(expert, passages[1])
    editor = open_editor()
    page = editor.page
    editor.link("measles")
    editor.wait_until_saved()
    editor.press("n")
    editor.wait_for_passage(passages[1])
    page.wait_for_load_state("networkidle")
    if outage in OUTAGES:
        page.context.route("**/*", OUTAGES[outage])
    else:
        page.context.set_offline(True)

    assert_stays(page, lambda: editor.press("n"))
    assert_stays(page, page.get_by_role("link", name="Guideline", exact=True).click)
    assert_stays(page, lambda: editor.press("g", "3", "Enter"))
    assert_stays(page, lambda: editor.press("f"))
    editor.button("Go to file").click()
    expect(page.get_by_role("dialog", name="Go to file")).to_contain_text("can't be reached")
    editor.press("Escape")
    assert_stays(page, editor.button("Undo").click)  # of the link, which is in the other passage
    expect(page.locator("#message")).to_contain_text("Undone")

    page.context.unroute("**/*")
    page.context.set_offline(False)
    editor.wait_until_saved()
    editor.press("g", "3", "Enter")
    editor.wait_for_passage(passages[2])
    assert saved("text") == []


@pytest.fixture
def waiting_at_home(open_editor, monkeypatch):
    """Saving fails until `monkeypatch` is undone. No route would do: what a page sends as it is left slips past."""

    def fail(*arguments):
        raise OperationalError("database is locked")

    monkeypatch.setattr("annotator.annotating.endpoints.apply_change", fail)
    editor = open_editor()
    editor.link("measles")
    editor.press("f")
    expect(editor.status).to_have_text("2 changes waiting")
    editor.page.get_by_role("link", name="Nosograph").click()
    editor.page.wait_for_url("/")
    expect(editor.status).to_have_text("2 changes waiting")
    return editor


def test_a_page_shows_true_counts_once_waiting_changes_are_saved(waiting_at_home, monkeypatch):
    editor = waiting_at_home
    page = editor.page
    expect(page.get_by_text("finished 0 passages and made 0 annotations")).to_be_visible()
    typing = page.context.new_page()
    typing.goto("/profile/")
    typing.get_by_label("Doctor").check()
    monkeypatch.undo()
    editor.wait_until_saved()
    assert "finished 1 passage and made 1 annotation" in page.locator("main").inner_text()
    expect(typing.get_by_text("This page may not show them yet")).to_be_visible()
    expect(typing.get_by_label("Doctor")).to_be_checked()


def test_signing_out_with_changes_waiting_warns_first_and_loses_nothing(waiting_at_home):
    editor = waiting_at_home
    page = editor.page
    warning = page.get_by_role("dialog", name="2 changes not saved yet")

    def sign_out():
        page.locator(".masthead-end summary").click()
        editor.button("Sign out").click()
        expect(warning).to_contain_text("sign in here again as expert")

    sign_out()
    assert_accessible(page)
    editor.press("Enter")  # stays
    expect(warning).to_be_hidden()
    page.context.set_offline(True)
    sign_out()
    editor.button("Sign out anyway").click()
    expect(page.get_by_text("you are still signed in")).to_be_visible()
    page.context.set_offline(False)
    sign_out()
    editor.button("Sign out anyway").click()
    page.wait_for_url("**/sign-in/")
    assert not Reading.objects.finished().exists()
    assert page.evaluate("Object.keys(localStorage).filter((key) => key.includes(':outbox:')).length") == 2


def test_removing_offline_what_another_device_also_accepted_is_a_conflict(open_editor, suggested, expert, passages):
    editor = open_editor()
    editor.page.context.set_offline(True)
    editor.card("phthisis").get_by_role("button", name="Accept").click()
    editor.card("phthisis").get_by_role("button", name="Remove").click()
    annotate(expert, passages[0], "phthisis", TUBERCULOSIS)
    editor.page.context.set_offline(False)
    expect(editor.problem).to_contain_text("Your change: removed")
    expect(editor.problem).to_contain_text("Saved now: “phthisis”")
    assert saved("text") == ["phthisis"]
    editor.button("Use my change").click()
    editor.wait_until_saved()
    assert saved("text") == []


def test_a_wrong_id_that_was_typed_offline_can_be_corrected_and_keeps_its_comment(open_editor):
    editor = open_editor()
    editor.page.context.set_offline(True)
    for words, wrong in (("measles", "doid:86222"), ("cough", "symp:1"), ("father", "doid:0")):
        editor.link(words, wrong)
        editor.press("m")
        editor.type(f"on {words}")
    editor.card("father").get_by_role("button", name="Remove").click()
    editor.page.context.set_offline(False)
    expect(editor.status).to_have_text("2 changes not saved")
    assert_accessible(editor.page)

    measles = editor.problem.filter(has_text="“measles”")
    measles.get_by_label("Concept id").fill(" doid:8622")
    editor.press("Enter")
    editor.problem.filter(has_text="“cough”").get_by_role("button", name="Search for it").click()
    expect(editor.results.first).to_contain_text(COUGH)
    editor.press("Enter")
    editor.wait_until_saved()
    assert saved("concept", "label", "comment") == [(COUGH, "cough", "on cough"), (MEASLES, "measles", "on measles")]
    expect(editor.card("measles")).to_contain_text("on measles")


def test_a_wrong_id_that_was_put_right_before_reconnecting_leaves_nothing_to_decide(open_editor):
    editor = open_editor()
    editor.page.context.set_offline(True)
    editor.link("measles", "doid:86222")
    editor.press("c")
    editor.page.locator("#picker-query").fill("doid:8622")
    editor.press("Enter")
    expect(editor.status).to_have_text("2 changes waiting")
    editor.page.context.set_offline(False)
    editor.wait_until_saved()
    assert Annotation.objects.get().concept == MEASLES
