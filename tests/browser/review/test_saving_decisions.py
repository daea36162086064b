"""Undo, and the outbox's guarantees, on the deciding page."""

import pytest
from django.contrib.sessions.models import Session
from django.db import OperationalError
from playwright.sync_api import expect

from annotator.models import Role, TermDecision
from tests.browser.review.reviewer import GOUT, MEASLES, TUBERCULOSIS, decided
from tests.builders import PASSWORD
from tests.reviewing import decide_name


@pytest.fixture
def failing_saves(monkeypatch):
    """Until it is undone. No route would do: what a page sends as it is left slips past."""

    def fail(*arguments):
        raise OperationalError("database is locked")

    monkeypatch.setattr("annotator.annotating.endpoints.apply_change", fail)
    return monkeypatch


def test_undo_returns_to_each_name_with_its_ticks_and_redo_decides_it_again(open_names, passages):
    reviewer = open_names()
    reviewer.line("milk").get_by_role("checkbox").uncheck()
    reviewer.press("Enter")
    reviewer.sees("measles")
    reviewer.press("x")
    reviewer.sees("cough")
    reviewer.page.reload()
    reviewer.sees("cough")
    reviewer.press("Control+z")
    reviewer.sees("measles")
    reviewer.press("Control+z")
    reviewer.sees("consumption")
    expect(reviewer.line("milk").get_by_role("checkbox")).not_to_be_checked()
    reviewer.wait_until_saved()
    assert decided("text") == []
    reviewer.press("Control+Shift+z")
    reviewer.sees("measles")
    reviewer.wait_until_saved()
    assert decided("text") == ["consumption"]
    assert TermDecision.objects.get(withdrawn_at=None).lines.filter(is_exception=True).count() == 1


def test_waiting_decisions_outlast_a_reload_and_the_tab_and_are_sent_by_another_page(
    open_names, passages, failing_saves
):
    reviewer = open_names({"term": "consumption", "source": "suggested", "suggested": TUBERCULOSIS})
    reviewer.sees("consumption")
    reviewer.press("Enter")
    reviewer.sees("measles")
    reviewer.press("x", "Control+z")
    reviewer.sees("measles")
    reviewer.press("Enter")
    expect(reviewer.status).to_have_text("4 changes waiting")
    reviewer.page.reload()
    reviewer.sees("cough")
    reviewer.press("s")
    expect(reviewer.no_name).to_contain_text("1 skipped name")

    other = reviewer.page.context.new_page()
    reviewer.page.close()
    other.goto(passages[0].get_absolute_url())
    expect(other.locator("#counts")).to_contain_text("0 annotations")
    other.locator(".masthead-end summary").click()
    other.get_by_role("button", name="Sign out").click()
    expect(other.locator("#sign-out-warning")).to_contain_text("4 changes not saved yet")
    failing_saves.undo()
    expect(other.locator("#saving")).to_have_text("All saved")
    assert decided("text", "concept") == [("consumption", TUBERCULOSIS), ("measles", MEASLES)]
    assert TermDecision.objects.count() == 3


def test_a_decision_waits_for_the_server_and_for_a_new_sign_in(open_names, curator, passages):
    reviewer = open_names()
    page = reviewer.page
    reviewer.sees("consumption")
    reviewer.wait_until_fetched(3)
    page.context.set_offline(True)
    reviewer.press("Enter")
    reviewer.sees("measles")
    expect(page.locator("#saving-error")).to_contain_text("can't be reached")
    Session.objects.all().delete()
    page.context.set_offline(False)
    page.locator("#saving-error").get_by_role("link", name="Sign in again").click()
    page.get_by_label("User name").fill(curator.username)
    page.locator("[name=password]").fill(PASSWORD)
    page.keyboard.press("Enter")
    reviewer.sees("measles")
    reviewer.wait_until_saved()
    assert decided("text") == ["consumption"]


def test_a_conflict_is_kept_until_the_reviewer_chooses_and_a_late_decision_is_explained(
    open_names, corpus, curator, lead, passages
):
    reviewer = open_names()
    reviewer.sees("consumption")
    reviewer.wait_until_fetched(3)
    decide_name(curator, corpus, "consumption", TUBERCULOSIS, GOUT)
    reviewer.press("x")
    expect(reviewer.problem).to_contain_text("Saved now: “consumption” → gout")
    reviewer.page.reload()
    expect(reviewer.problem).to_contain_text("Your change: “consumption” is not a disease")
    reviewer.click("Use my change")
    reviewer.wait_until_saved()
    assert decided("verdict") == ["link", "none"]

    reviewer.sees("measles")
    decide_name(lead, corpus, "measles", MEASLES, None)
    reviewer.press("Enter")
    expect(reviewer.page.locator("#decision-notes")).to_contain_text("theirs holds until a curator chooses")


def test_a_reviewer_whose_right_is_taken_away_is_told_and_keeps_the_decision(open_names, corpus, curator, passages):
    reviewer = open_names()
    reviewer.sees("consumption")
    membership = corpus.memberships.filter(user=curator)
    membership.update(role=Role.ANNOTATOR)
    reviewer.press("Enter")
    expect(reviewer.problem).to_contain_text("You no longer review")
    expect(reviewer.no_name).to_contain_text("You no longer review")
    membership.update(role=Role.CURATOR)
    reviewer.click("Try again")
    reviewer.sees("measles")
    reviewer.wait_until_saved()
    assert decided("text") == ["consumption"]
