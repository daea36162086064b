import pytest
from django.urls import reverse
from playwright.sync_api import expect

from tests.browser.annotating.editor import COUGH, MEASLES, TUBERCULOSIS, Editor
from tests.builders import annotate, make_passages, suggest

WEEKS = "The weeks went by. " * 150


@pytest.mark.parametrize("width", [1280, 390])
def test_open_passage_shows_that_annotation_and_opens_its_card(open_page, corpus, expert, teammate, width):
    [passage] = make_passages(corpus, f"A cough. {WEEKS} Then measles. {WEEKS} At last phthisis.")
    suggest(passage, {"cough": COUGH})
    annotate(expert, passage, "measles", MEASLES)
    theirs = annotate(teammate, passage, "phthisis", TUBERCULOSIS)
    page = open_page(expert, viewport={"width": width, "height": 800})
    page.goto(reverse("my_annotations", args=[corpus.pk]))
    page.get_by_role("link", name="Open passage 1").click()
    card = Editor(page).card("measles")
    expect(card).to_be_focused()
    expect(card.locator("q")).to_be_in_viewport()
    expect(page.locator("#passage mark.active")).to_be_in_viewport()
    page.goto(f"{passage.get_absolute_url()}?annotation={theirs.pk}")
    expect(page.locator("#message")).to_contain_text("has been removed, or is not yours")
