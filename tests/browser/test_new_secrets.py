"""The pages that show a new link or token."""

from playwright.sync_api import expect

from annotator.models import AccessLink, Token
from tests.browser.accessibility import assert_accessible
from tests.browser.layout import sideways_scrolling


def stored(model):
    return list(model.objects.order_by("pk").values())


def click_twice(page, name):
    """As an impatient second click does: both reach the server, and only the second is answered."""

    def send_twice(route):
        if route.request.method == "POST":
            route.fetch(max_redirects=0)
        route.continue_()

    page.route("**/*", send_twice)
    with page.expect_navigation():
        page.get_by_role("button", name=name).click()
    page.unroute_all(behavior="wait")


def assert_reload_and_back_change_nothing(page, model, shown):
    (before,), secret = stored(model), shown()
    assert_accessible(page)  # `test_every_page.py` has no ticket with which to reach this page
    assert sideways_scrolling(page) == []
    page.reload()
    assert (stored(model), shown()) == ([before], secret)
    page.get_by_role("link", name="Nosograph").click()
    page.wait_for_url("/")
    page.go_back()
    assert (stored(model), shown()) == ([before], secret)
    page.go_back()


def test_an_invitation_is_made_once(open_page, corpus, lead):
    page = open_page(lead, f"/corpora/{corpus.pk}/team/")
    page.get_by_label("Whom it is for").fill("Dr A")
    click_twice(page, "Make an invitation link")
    link = page.get_by_label("The link").input_value()
    assert_reload_and_back_change_nothing(page, AccessLink, page.get_by_label("The link").input_value)
    page.get_by_label("Whom it is for").fill("Dr A")
    page.get_by_role("button", name="Make an invitation link").click()
    expect(page.get_by_text("An invitation for “Dr A” is still unused")).to_be_visible()
    assert AccessLink.objects.count() == 1
    expect(open_page(None, link).get_by_role("button", name="Create account and join")).to_be_visible()


def test_a_reset_link_lives_until_it_is_replaced_on_purpose(open_page, corpus, lead, expert):
    page = open_page(lead, f"/corpora/{corpus.pk}/team/{expert.pk}/")
    click_twice(page, "Make a reset link")
    link = page.get_by_label("The link").input_value()
    assert_reload_and_back_change_nothing(page, AccessLink, page.get_by_label("The link").input_value)
    volunteer = open_page(None, link)
    expect(volunteer.get_by_role("heading", name="Set a new password")).to_be_visible()
    page.reload()
    page.get_by_role("button", name="End it and make a new link").click()
    expect(page.get_by_label("The link")).not_to_have_value(link)
    assert volunteer.reload().status == 410


def test_a_new_token_is_not_lost_to_a_second_click_or_a_reload(open_page, expert):
    page = open_page(expert, "/tokens/")
    page.get_by_label("Name", exact=True).fill("my notebook")
    click_twice(page, "Make a token")
    assert_reload_and_back_change_nothing(page, Token, page.locator("#secret").inner_text)
