import pytest
from rest_framework.test import APIClient

from annotator.models import Token
from tests.builders import make_passages


class Caller(APIClient):
    """Sends JSON under /api/v1/, with a token and no session."""

    default_format = "json"

    def __init__(self, user, read_only=False):
        super().__init__(enforce_csrf_checks=True)
        self.credentials(HTTP_AUTHORIZATION=f"Bearer {Token.objects.issue(user, 'test', read_only)}")

    def generic(self, method, path, *args, **kwargs):
        return super().generic(method, path if path.startswith("http") else f"/api/v1/{path}", *args, **kwargs)

    def rows(self, path, **query):
        """Every page's results."""
        page = self.get(path, query).json()
        rows = page["results"]
        while page["next"]:
            page = self.get(page["next"]).json()
            rows += page["results"]
        return rows


@pytest.fixture
def api():
    return Caller


@pytest.fixture
def passages(corpus):
    return make_passages(corpus, "🙂 A case of phthisis, with asthma.", "Measles followed.", "Nothing here.")


@pytest.fixture
def passage(passages):
    return passages[0]
