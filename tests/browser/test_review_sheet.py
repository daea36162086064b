from django.urls import reverse
from playwright.sync_api import expect

from tests.browser.accessibility import assert_accessible
from tests.browser.layout import sideways_scrolling
from tests.reviewing import checked
from tests.sheets import MALARIA, filled, plant_names, rows_of, save


def test_a_sheet_is_downloaded_filled_in_applied_and_taken_back(open_page, corpus, curator, tmp_path):
    passages, path = plant_names(corpus), tmp_path / "names.csv"
    page = open_page(curator, reverse("review_sheet", args=[corpus.pk]))
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    download.value.save_as(path)
    save(path, filled(rows_of(path), consumption="none", measles=MALARIA, tuberculosis="perhaps"), delimiter=";")

    page.get_by_label("A filled-in sheet").set_input_files(path)
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_text("Row 3: “perhaps” is no decision")).to_be_visible()
    assert_accessible(page)
    assert not sideways_scrolling(page)
    page.get_by_role("button", name="Apply the rest").click()
    expect(page.get_by_text("stored 2 decisions")).to_be_visible()
    assert checked(passages[0]) == []

    page.get_by_role("link", name="Back to Spreadsheet").click()
    assert_accessible(page)
    page.get_by_role("button", name="Take back names.csv").click()
    expect(page.get_by_text("is taken back, with 2 decisions")).to_be_visible()
    assert checked(passages[0]) != []
