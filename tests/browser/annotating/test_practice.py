from django.contrib.sessions.models import Session
from django.urls import reverse
from playwright.sync_api import expect

from tests.browser.annotating.editor import Editor

OFFERS = "New to this?"


def test_a_finished_practice_is_offered_no_more_on_any_device(open_page, corpus, expert, teammate, passages):
    page = open_page(expert, reverse("practice", args=[corpus.pk, 3]))
    editor = Editor(page)
    editor.press("n")
    editor.wait_for_passage(passages[0])
    expect(page.get_by_text(OFFERS)).to_have_count(0)
    expect(open_page(expert, "/").get_by_text(OFFERS)).to_have_count(0)
    expect(open_page(teammate, "/").get_by_text(OFFERS)).to_be_visible()


def test_the_practice_says_when_the_sign_in_has_expired(open_page, corpus, expert, passages):
    page = open_page(expert, reverse("practice", args=[corpus.pk]))
    editor = Editor(page)
    Session.objects.all().delete()
    editor.press("f")
    expect(page.locator("#message")).to_contain_text("Your sign-in has expired")
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Sign in again").click()
    expect(opened.value.get_by_label("Password")).to_be_visible()
