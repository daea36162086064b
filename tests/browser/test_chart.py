import re

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from tests.browser.accessibility import assert_accessible
from tests.browser.layout import sideways_scrolling
from tests.builders import make_passages

PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
FIND_UNREADABLE = """() => {
  const labels = [...document.querySelectorAll(".chart text")].filter((text) => text.getBoundingClientRect().width);
  return labels.filter((label) => {
    const box = label.getBoundingClientRect();
    const overlaps = (other) =>
      box.left < other.right && other.left < box.right && box.top < other.bottom && other.top < box.bottom;
    const isCovered = labels.some((other) => other !== label && overlaps(other.getBoundingClientRect()));
    return isCovered || box.height < 12 || box.left < 0 || box.right > innerWidth;
  }).map((label) => label.textContent);
}"""


@pytest.fixture
def address(corpus):
    for year in (1066, 1885, 1921, 1931, None):
        make_passages(corpus, "Ague and gout, then ague.", name=f"{'long_' * 20}{year}", year=year)
    return lambda by: reverse("explore", args=[corpus.pk], query={"q": ["ague", "gout"], "by": by})


def test_the_keys_lead_from_point_to_point_and_to_the_lines(open_page, lead, address):
    page = open_page(lead, address("year"))
    tip = page.locator(".chart-tip")
    page.locator(".chart-plot a").nth(2).hover()
    expect(tip).to_contain_text("“ague”, 1921: 4,000.0 per 10,000 words (2 hits in 5 words)")
    page.locator('.chart [tabindex="0"]').focus()
    for key, label in (("ArrowRight", "“ague”, 1885"), ("ArrowDown", "“gout”, 1885"), ("End", "“gout”, Undated")):
        page.keyboard.press(key)
        expect(tip).to_contain_text(label)
    page.keyboard.press("Tab")
    expect(page.locator(".chart :focus")).to_have_count(0)
    expect(tip).to_be_hidden()
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("ArrowLeft")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile(r"q=gout.*in\.year=1931.*#lines"))


def test_the_mouse_reaches_a_marker_that_lies_under_another(open_page, lead, corpus, address):
    page = open_page(lead, reverse("explore", args=[corpus.pk], query={"q": ["and", "gout", "then"], "by": "year"}))
    lowest = page.locator(".chart-plot a").nth(1)
    lowest.scroll_into_view_if_needed()
    box = lowest.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(page).to_have_url(re.compile(r"q=and.*in\.year=1885.*#lines"))


def test_a_touch_near_a_point_shows_its_label_which_leads_to_the_lines(open_page, lead, address):
    page = open_page(lead, address("year"), **PHONE)
    point, tip = page.locator(".chart-plot a").nth(1), page.locator(".chart-tip")
    point.scroll_into_view_if_needed()
    box = point.bounding_box()
    page.touchscreen.tap(box["x"] + 10, box["y"] + 20)
    expect(tip).to_contain_text("“ague”, 1885")
    tip.tap()
    expect(page).to_have_url(re.compile(r"q=ague.*in\.year=1885.*#lines"))


@pytest.mark.parametrize("by", ["year", "decade", "document"])
def test_a_chart_is_readable_on_a_phone(open_page, lead, address, by):
    page = open_page(lead, address(by), viewport=PHONE["viewport"])
    expect(page.locator(".chart a[href]")).to_have_count(10)
    assert page.evaluate(FIND_UNREADABLE) == []
    assert sideways_scrolling(page) == []
    assert_accessible(page)


def test_the_caption_is_copied(open_page, lead, address):
    page = open_page(lead, address("year"), permissions=["clipboard-read", "clipboard-write"])
    page.get_by_text("The figure’s caption").click()
    page.get_by_role("button", name="Copy the caption").click()
    expect(page.locator(".chart-caption [role=status]")).to_have_text("Copied.")
    assert page.evaluate("navigator.clipboard.readText()").startswith("Hits per 10,000 words, by year. Corpus: ")
