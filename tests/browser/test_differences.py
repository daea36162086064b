from django.urls import reverse
from playwright.sync_api import expect

from annotator.review.differences import contradictions
from tests.annotator.review.pages import GOUT, TUBERCULOSIS, let_review, suggested
from tests.browser.accessibility import assert_accessible
from tests.browser.layout import sideways_scrolling
from tests.builders import read
from tests.reviewing import checked, decide_name, line


def test_a_curator_chooses_between_reviewers_and_then_answers_the_gold(
    open_page, corpus, curator, expert, teammate, monkeypatch
):
    monkeypatch.setattr(contradictions, "PASSAGES_A_REQUEST", 1)
    let_review(corpus, expert, teammate)
    texts = "Of consumption.", "Gouty consumption.", "Milk consumption."
    agreed, gouty, milk = suggested(corpus, {"consumption": TUBERCULOSIS}, *texts)
    for user in (expert, teammate):
        for passage, links in ((agreed, {"consumption": TUBERCULOSIS}), (gouty, {"consumption": GOUT}), (milk, {})):
            read(user, passage, links)
    decide_name(expert, corpus, "consumption", TUBERCULOSIS, lines=[line(agreed, "consumption")])
    decide_name(teammate, corpus, "consumption", TUBERCULOSIS, None)

    page = open_page(curator, reverse("review", args=[corpus.pk]), viewport={"width": 1366, "height": 2000})
    page.get_by_role("link", name="Differences").click()
    page.get_by_role("button", name="Choose expert’s").click()
    expect(page.get_by_text("No two reviewers differ.")).to_be_visible()

    page.get_by_role("button", name="Make this line an exception, with gold’s concept").click()
    expect(page.get_by_text("is now an exception")).to_be_visible()
    page.get_by_role("button", name="Leave both as they are").click()
    expect(page.get_by_text("No difference is open")).to_be_visible()
    assert checked(gouty) == [("consumption", GOUT, "seen")]
    assert checked(milk) == [("consumption", TUBERCULOSIS, "rule")]


def test_the_filled_pages_are_accessible_and_fit_a_phone(open_page, corpus, curator, expert, teammate):
    let_review(corpus, expert, teammate)
    gouty, milk = suggested(corpus, {"consumption": TUBERCULOSIS}, "Gouty consumption.", "Milk consumption.")
    for user in (expert, teammate):
        read(user, gouty, {"consumption": GOUT})
    decide_name(expert, corpus, "consumption", TUBERCULOSIS, lines=[line(milk, "consumption", is_exception=True)])
    decide_name(teammate, corpus, "consumption", TUBERCULOSIS, None, comment="x" * 200)
    page = open_page(curator, viewport={"width": 360, "height": 700})
    for route in ("review_differences", "review_decisions", "review"):
        page.goto(reverse(route, args=[corpus.pk]) + "?state=all")
        assert_accessible(page)
        assert not sideways_scrolling(page)
    page.get_by_role("link", name="consumption").click()
    expect(page.get_by_text("Gouty").first).to_be_visible()
