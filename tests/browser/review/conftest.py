import pytest

from tests.browser.review.reviewer import Reviewer, address, suggest_three_names


@pytest.fixture
def passages(transactional_db, corpus):
    return suggest_three_names(corpus)


@pytest.fixture
def open_names(open_page, corpus, curator):
    def open_names(query=None, user=None, **options):
        page = open_page(user or curator, **options)
        # With interception on from the start, no request can slip past a route that the test adds later.
        page.context.route("**/no-such-address", lambda route: route.abort())
        page.goto(address(corpus, **query or {}))
        return Reviewer(page)

    return open_names
