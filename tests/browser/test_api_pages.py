from playwright.sync_api import expect

from annotator.models import Reading
from tests.browser.accessibility import assert_accessible
from tests.builders import make_passages


def test_a_token_is_made_used_and_revoked(open_page, expert):
    page = open_page(expert, "/tokens/")
    assert_accessible(page)
    page.get_by_label("Name").fill("my notebook")
    page.get_by_role("button", name="Make a token").click()
    headers = {"Authorization": f"Bearer {page.locator('#secret').inner_text()}"}
    assert_accessible(page)
    program = open_page().request
    assert program.get("/api/v1/", headers=headers).json()["user"] == "expert"
    page.get_by_role("button", name="Revoke my notebook").click()
    expect(page.get_by_text("You have no token.")).to_be_visible()
    assert program.get("/api/v1/", headers=headers).status == 401


def test_the_schema_page_needs_no_other_host_and_its_routes_can_be_tried(open_page, live_server, corpus, expert):
    make_passages(corpus, "A case of measles.")
    page, fetched = open_page(expert), []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto("/api/v1/docs/")
    page.get_by_text("Claim the next passage in your queue").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_placeholder("id").fill(str(corpus.pk))
    page.get_by_role("button", name="Execute").click()
    expect(page.get_by_text("A case of measles.")).to_be_visible()
    assert Reading.objects.get().user == expert
    route = page.locator(".opblock").filter(has_text="Annotate a passage")
    route.get_by_text("Annotate a passage").click()
    route.locator(".opblock-section-request-body").get_by_role("tab", name="Schema").click()
    expect(route.get_by_text("In Unicode code points, from 0.")).to_be_visible()
    assert_accessible(page)
    assert [url for url in fetched if not url.startswith(live_server.url)] == []
