import pytest

from tests.browser.annotating.editor import BRONCHITIS, COUGH, TEXT, TUBERCULOSIS, Editor
from tests.builders import make_passages, suggest


@pytest.fixture
def passages(transactional_db, corpus):
    return make_passages(corpus, TEXT, "The cough was worse at night.", "Cough and fever returned in May.")


@pytest.fixture
def suggested(passages):
    suggest(passages[0], {"phthisis": TUBERCULOSIS, "cough": COUGH, "bronchitis": BRONCHITIS})


@pytest.fixture
def open_editor(open_page, expert, passages):
    """Opens a passage, by default the first, in a browser of its own.

    A page that is shown asks once more what is saved. That is awaited, or it might hear of what the test does next.
    """

    def open_editor(passage=None, user=None, **options):
        page = open_page(user or expert, **options)
        # With interception on from the start, no request can slip past a route that the test adds later.
        page.context.route("**/no-such-address", lambda route: route.abort())
        with page.expect_request_finished(lambda request: "/work/" in request.url):
            page.goto((passage or passages[0]).get_absolute_url())
        return Editor(page)

    return open_editor
