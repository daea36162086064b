"""Making a category on a phone, with no manual."""

from django.urls import reverse
from playwright.sync_api import expect

from annotator.models import CategoryVersion
from tests.browser.accessibility import assert_accessible
from tests.categories import HYSTERIA, MENINGITIS, NERVOUS, entries, make_nervous_texts

PHONE = {"viewport": {"width": 375, "height": 700}, "has_touch": True}


def test_a_historian_makes_nervous_diseases_and_takes_back_its_removal(open_page, corpus, expert):
    make_nervous_texts(corpus)
    page = open_page(expert, reverse("categories", args=[corpus.pk]), **PHONE)
    page.get_by_role("link", name="New category").click()
    page.get_by_label("Name", exact=True).fill("Nervous diseases")
    for typed, button in (
        ("nervous system disease", "Include the concept nervous system disease"),
        ("hysteria", "Include the concept conversion disorder"),
        ("nervous debility", "Include the term nervous debility"),
        (MENINGITIS, "Exclude the concept meningitis"),
    ):
        page.get_by_label("Add a disease or a term").fill(typed)
        page.keyboard.press("Enter")
        page.get_by_role("button", name=button, exact=True).click()
        expect(page.locator("#choices")).to_be_empty()
    expect(page.locator("#entries")).to_contain_text("7 hits in")
    page.get_by_role("button", name="Exclude infantile paralysis").click()
    expect(page.locator("#entries")).to_contain_text("6 hits in")
    assert_accessible(page)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]

    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("is saved, as version 1")).to_be_visible()
    expected = entries(NERVOUS, HYSTERIA, "nervous debility", f"-{MENINGITIS}", "-infantile paralysis")
    assert CategoryVersion.objects.get().entries == expected
    page.get_by_role("button", name="Remove").click()
    page.get_by_role("button", name="Bring it back").click()
    expect(page.get_by_text("It is back, as version 3")).to_be_visible()
    expect(page.locator("#entries")).to_contain_text("6 hits in")
    assert_accessible(page)


def test_presses_in_quick_succession_all_count_and_saving_waits_for_them(open_page, corpus, expert):
    page = open_page(expert, reverse("new_category", args=[corpus.pk]) + f"?q={MENINGITIS}&q=fits&q=turns")
    page.get_by_label("Name", exact=True).fill("Quick")
    page.evaluate(
        """() => {
          const controls = document.querySelectorAll('[data-press^="delete term"], [type=checkbox]');
          for (const control of controls) control.click();
          document.querySelector(".category-save button").click();
        }"""
    )
    expect(page.get_by_text("is saved, as version 1")).to_be_visible()
    assert CategoryVersion.objects.get().entries == entries(f"{MENINGITIS} alone")
