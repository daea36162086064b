"""axe on each route that answers a lead with a page, so that a new page is checked without being listed."""

from django.test import Client

from annotator.exchange.export.scope import ExportOptions
from annotator.exchange.jobs import start_export
from annotator.jobs.tasks import run_job
from tests.annotator.blindness.visits import visits
from tests.annotator.blindness.world import plant
from tests.browser.checks import assert_accessible


def test_no_page_has_a_serious_violation(open_page, site):
    world, client, pages = plant(), Client(), {}
    run_job(start_export(world.lead, world.corpus, ExportOptions("jsonl")))
    client.force_login(world.lead)
    for visit in visits(world):
        if visit.method == "GET" and visit.route not in pages and not visit.route.startswith("api:"):
            response = client.get(visit.address)
            if response.status_code == 200 and response.getvalue().lower().startswith(b"<!doctype html"):
                pages[visit.route] = visit.address
    assert len(pages) >= 30
    for user, addresses in ((world.lead, pages.values()), (None, ["/sign-in/", "/join/unknown/"])):
        page = open_page(user)
        for address in addresses:
            page.goto(address)
            assert_accessible(page)
