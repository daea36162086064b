import re

import pytest
from django.urls import reverse
from playwright.sync_api import expect

from tests.annotator.explore.page.journal import TB, make_journal
from tests.browser.accessibility import assert_accessible
from tests.browser.layout import sideways_scrolling
from tests.builders import make_passages

PHONE, DESKTOP = {"width": 390, "height": 800}, {"width": 1366, "height": 768}


@pytest.fixture
def start(transactional_db, corpus):
    make_journal(corpus)
    return reverse("explore", args=[corpus.pk])


def wait_for_parts(page):
    expect(page.locator(".part[data-loading], .htmx-settling")).to_have_count(0)


def test_a_disease_is_found_and_compared_by_keyboard(open_page, lead, start):
    page = open_page(lead, start)
    expect(page.get_by_role("combobox", name="Words, a disease")).to_be_focused()
    page.keyboard.type("measl")
    expect(page.get_by_role("option", name="measles the disease")).to_be_visible()
    assert_accessible(page)
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator(".query")).to_contain_text(["2 hits in 2 passages"])
    page.wait_for_load_state()
    page.get_by_text("Compare with…").press("Enter")
    expect(page.get_by_role("combobox", name="Compare with")).to_be_focused()
    page.keyboard.type("milk\n")
    expect(page.locator(".query h2")).to_have_text(["measles", "“milk”"])
    page.get_by_role("link", name="Remove measles").press("Enter")
    expect(page).to_have_url(re.compile(r"/explore/\?q=milk&by=year$"))


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_from_the_start_to_a_figure_a_table_and_a_number_s_lines(open_page, lead, start, viewport):
    page = open_page(lead, start, viewport=viewport)
    page.get_by_role("rowheader", name="tuberculosis", exact=True).get_by_role("link").click()
    page.wait_for_load_state()
    page.get_by_label("By name").click()
    expect(page.locator(".chart-legend")).to_contain_text("consumption")
    page.get_by_text("All its names").click()
    page.get_by_role("checkbox", name="consumption").uncheck()
    page.get_by_role("button", name="Chart the ticked names").click()
    expect(page.locator(".chart-legend li")).to_have_text(["phthisis", "tuberculosis", "other names"])
    with page.expect_download() as started:
        page.get_by_role("link", name="SVG").click()
    assert started.value.suggested_filename.endswith(".svg")
    for panel in ("The numbers as a table", "keep it company", "About tuberculosis"):
        page.get_by_text(panel).click()
    expect(page.locator("#table .numbers")).to_be_visible()
    wait_for_parts(page)
    assert_accessible(page)
    assert sideways_scrolling(page) == []
    page.locator("#table").get_by_role("row", name="1920").get_by_role("link").first.click()
    expect(page.get_by_role("heading", name="1 line of")).to_be_in_viewport()
    wait_for_parts(page)
    expect(page.locator(".kwic .found")).to_be_in_viewport()
    page.locator("#lines").get_by_role("link", name="Remove Year: 1920").click()
    expect(page.locator(".kwic .found")).to_have_text(["tuberculosis"] * 2)


@pytest.mark.parametrize("viewport", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_back_from_a_passage_returns_to_the_same_place_with_the_same_panels(open_page, corpus, lead, start, viewport):
    make_passages(corpus, *(f"Sample {number} of the milk was sour." for number in range(40)))
    page = open_page(lead, f"{start}?q=milk#lines", viewport=viewport)
    page.get_by_text("The numbers as a table").click()
    expect(page.locator(".numbers")).to_be_visible()
    wait_for_parts(page)
    hit = page.locator(".kwic .found").nth(20)
    hit.scroll_into_view_if_needed()
    top = hit.bounding_box()["y"]
    hit.click()
    expect(page.locator("#hit-passage mark")).to_have_text("milk")
    page.get_by_role("button", name="Back to the lines").click()
    expect(page.locator(".numbers")).to_be_visible()
    wait_for_parts(page)
    assert hit.bounding_box()["y"] == pytest.approx(top, abs=2)


def test_a_tab_that_was_signed_out_says_so_in_the_place_of_a_part(open_page, lead, start):
    page = open_page(lead, f"{start}?q={TB}")
    wait_for_parts(page)
    page.context.clear_cookies()
    page.get_by_text("The numbers as a table").click()
    expect(page.locator("#table")).to_contain_text("You have been signed out.")
