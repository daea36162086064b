import pytest
from playwright.sync_api import expect

from tests.browser.workbench.desk import BRONCHITIS, COUGH, PATIENCE, TEXT, TUBERCULOSIS, Desk
from tests.builders import make_passages, suggest

expect.set_options(timeout=PATIENCE)


@pytest.fixture
def passages(transactional_db, corpus):
    return make_passages(corpus, TEXT, "The cough was worse at night.", "Cough and fever returned in May.")


@pytest.fixture
def suggested(passages):
    suggest(passages[0], {"phthisis": TUBERCULOSIS, "cough": COUGH, "bronchitis": BRONCHITIS})


@pytest.fixture
def sit(open_page, expert, passages):
    """Opens a passage, by default the first, in a browser of its own."""

    def sit(passage=None, user=None, **options):
        return Desk(open_page(user or expert, (passage or passages[0]).get_absolute_url(), **options))

    return sit
