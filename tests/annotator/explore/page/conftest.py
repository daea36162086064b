import pytest

from tests.annotator.explore.page.journal import make_journal
from tests.visiting import Visitor


@pytest.fixture
def passages(corpus):
    return make_journal(corpus)


@pytest.fixture
def visitor(lead):
    return Visitor(lead)
