"""Each route that answers a lead with a page, so that a new page is checked without being listed."""

from django.test import Client

from annotator.exchange.export.scope import ExportOptions
from annotator.exchange.jobs import start_export
from annotator.jobs.tasks import run_job
from tests.annotator.blindness.visits import visits
from tests.annotator.blindness.world import plant
from tests.browser.accessibility import assert_accessible
from tests.browser.layout import sideways_scrolling
from tests.browser.long_content import lengthen


def pages_for_lead(world):
    """One address for each route."""
    client, pages = Client(), {}
    client.force_login(world.lead)
    for visit in visits(world):
        if visit.method != "GET" or visit.route in pages or visit.route.startswith("api:"):
            continue
        response = client.get(visit.address)
        if response.status_code == 200 and response.getvalue().lower().startswith(b"<!doctype html"):
            pages[visit.route] = visit.address
    return list(pages.values())


def collect_errors(page):
    """A list that grows with each console error and failed request. The status of the page itself is no error."""
    errors = []

    def on_console(line):
        url = line.location.get("url")
        is_own_status = url == page.url and line.text.startswith("Failed to load resource")
        if line.type == "error" and not is_own_status:
            errors.append((url, line.text))

    def on_failure(request):
        if request.failure != "net::ERR_ABORTED":  # cut short by going to the next page
            errors.append((request.url, request.failure))

    page.on("console", on_console)  # Chromium reports here each answer with an error status, too
    page.on("requestfailed", on_failure)
    return errors


def test_every_page_loads_whole_is_accessible_and_fits_a_phone(open_page, site):
    world = plant()
    run_job(start_export(world.lead, world.corpus, ExportOptions("jsonl")))
    lead_pages = pages_for_lead(world)
    assert len(lead_pages) >= 30
    lengthen(world)
    too_wide = []
    for user, addresses in ((world.lead, lead_pages), (None, ["/sign-in/", "/join/unknown/"])):
        page = open_page(user)
        errors = collect_errors(page)
        for address in addresses:
            page.goto(address)
            assert_accessible(page)
            assert errors == [], address
            too_wide += sideways_scrolling(page)
    assert not too_wide, "\n".join(too_wide)
