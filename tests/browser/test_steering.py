"""A lead steers a team from the overview: questions, notices, the pace, and a newcomer's work."""

import re

from playwright.sync_api import expect

from annotator.models import Corpus, Reading, Role
from tests.browser.accessibility import assert_accessible
from tests.browser.annotating.editor import Editor
from tests.builders import annotate, make_corpus, make_member, make_passages, read

GOUT, ASTHMA = "DOID:13189", "DOID:2841"
PHONE = {"viewport": {"width": 390, "height": 800}}


def press(page, name, role="button"):
    page.get_by_role(role, name=name).click()


def assert_fits(page):
    page.wait_for_load_state()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert_accessible(page)


def test_a_question_gets_an_answer_that_counts_as_help_and_a_notice_reaches_the_team(open_page, site):
    corpus = make_corpus(unassisted_share=1)
    (passage,) = make_passages(corpus, "He had gout and asthma.")
    expert, lead = make_member(corpus, "expert"), make_member(corpus, "lead", Role.LEAD)
    annotate(expert, passage, "gout", GOUT, comment="Is this the joint disease?")
    annotate(expert, passage, "asthma", ASTHMA, comment="Just a note")

    blind = open_page(make_member(corpus, "curator", Role.CURATOR), "/")
    press(blind, "Questions", "link")
    expect(blind.get_by_text("Any comments on passages in your own queue are left out")).to_be_visible()
    expect(blind.get_by_role("article")).to_have_count(0)

    page = open_page(lead, "/", **PHONE)
    press(page, "Overview", "link")
    page.get_by_role("listitem").filter(has_text="2 questions have no answer").get_by_role("link").click()
    page.get_by_role("article", name="gout").get_by_label("Reply to expert").fill("No.")
    press(page.get_by_role("article", name="asthma"), "Close without replying")
    expect(page.get_by_role("article")).to_have_count(1)
    expect(page.get_by_text("a reply takes their reading out of the unassisted agreement")).to_be_visible()
    assert_fits(page)
    expect(page.get_by_label("Reply to expert")).to_have_value("No.")
    press(page, "Send reply")
    press(page, "Answered 2", "link")
    page.get_by_text("Correct or withdraw").click()
    page.get_by_role("article", name="gout").get_by_label("Reply to expert").fill("Yes, it is.")
    press(page, "Send the correction")
    press(page, "Notices to the team", "link")
    page.get_by_label("New notice").fill("We meet on Friday.")
    press(page, "Post the notice")
    expect(page.get_by_text("on the home page", exact=True)).to_be_visible()
    assert not Reading.objects.get(user=expert).is_assisted

    home = open_page(expert, "/", **PHONE)
    expect(home.get_by_role("note")).to_contain_text("We meet on Friday.")
    expect(home.get_by_role("article")).to_contain_text("Yes, it is.")
    assert Reading.objects.get(user=expert).is_assisted
    assert_fits(home)
    press(page, "Take it down")
    expect(page.get_by_text("The notice is taken down.")).to_be_visible()
    press(home, "Mark as read")
    expect(home.get_by_role("article")).to_have_count(0)
    expect(home.get_by_role("note")).to_have_count(0)
    press(home, "Earlier replies", "link")
    press(home, "Open the annotation", "link")
    expect(Editor(home).card("gout").get_by_label("Comment")).to_be_in_viewport()


def test_the_overview_tells_the_pace_and_leads_to_a_newcomers_work(open_page, site):
    corpus = make_corpus()
    passages = make_passages(corpus, "He had gout.", "She had asthma.", "Nothing.")
    expert, newcomer = make_member(corpus, "expert"), make_member(corpus, "newcomer")
    Corpus.objects.update(suggestions="never", licence="CC0-1.0")
    expert.memberships.update(is_checked=True)
    page = open_page(make_member(corpus, "lead", Role.LEAD), f"/corpora/{corpus.pk}/overview/", **PHONE)
    expect(page.get_by_text("Nothing needs you at present.")).to_be_visible()
    expect(page.get_by_text("There is no pace to go by yet.")).to_be_visible()

    for reader, concept in ((expert, GOUT), (newcomer, ASTHMA)):
        read(reader, passages[0], {"gout": concept})
        read(reader, passages[1], {"asthma": ASTHMA})
    page.reload()
    expect(page.get_by_text("1 dispute is open.")).to_be_visible()
    expect(page.get_by_text(re.compile(r"the corpus will be read by about \d+ \w+ \d{4}"))).to_be_visible()
    expect(page.get_by_role("row", name="This week 4 2")).to_be_visible()
    assert_fits(page)

    press(page, "Check their work", "link")
    expect(page.get_by_role("row", name="Others, both unassisted")).to_contain_text("0.50 2 of 4")
    expect(page.get_by_role("article").first.get_by_role("columnheader", name="The gold")).to_be_visible()
    assert_fits(page)
    press(page, "Where they differ", "link")
    expect(page.get_by_role("article")).to_have_count(1)
    expect(page.get_by_role("article")).to_contain_text("Other concept")
    press(page, "Mark as checked")
    expect(page.get_by_text("newcomer is marked as checked.")).to_be_visible()
    page.get_by_text("Lead", exact=True).click()
    press(page, "Overview", "link")
    expect(page.get_by_role("region", name="What needs you now").get_by_role("listitem")).to_have_count(1)
