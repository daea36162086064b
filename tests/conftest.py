from pathlib import Path

import hypothesis
import pytest
from django.core.cache import cache

from annotator.models import OntologyRelease, Role
from ontology.release import build_release
from tests.builders import make_corpus, make_member
from tests.selection import NO_SHARED

pytest_plugins = ["tests.gguf_models"]

# The same examples each time, and no failure for a slow machine.
hypothesis.settings.register_profile(
    "steady", derandomize=True, deadline=None, suppress_health_check=[hypothesis.HealthCheck.too_slow]
)
hypothesis.settings.load_profile("steady")

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def shared_data():
    """Real ontologies, texts and gold labels, which are not ours to ship."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip(NO_SHARED)
    return folder


@pytest.fixture(scope="session")
def starter_release():
    from django.conf import settings

    return build_release(ROOT / "fixtures" / "starter.obo", settings.DATA_DIR / "releases")


@pytest.fixture
def site(db, starter_release):
    """A database with the starter vocabulary as its release."""
    cache.clear()
    OntologyRelease.objects.record(starter_release).activate()
    return starter_release


@pytest.fixture
def corpus(site):
    return make_corpus()


@pytest.fixture
def expert(corpus):
    return make_member(corpus, "expert")


@pytest.fixture
def teammate(corpus):
    return make_member(corpus, "teammate")


@pytest.fixture
def curator(corpus):
    return make_member(corpus, "curator", Role.CURATOR)


@pytest.fixture
def lead(corpus):
    return make_member(corpus, "lead", Role.LEAD)


@pytest.fixture
def outsider(site):
    return make_member(make_corpus("Elsewhere"), "outsider", Role.LEAD)


@pytest.fixture
def write_names():
    """Puts a file of names in the data directory, for one test."""
    from annotator import vocabulary

    path = vocabulary.lexicon_folder() / "our-names.csv"

    def write(content):
        path.parent.mkdir(exist_ok=True)
        path.write_text(content)
        return path

    yield write
    path.unlink(missing_ok=True)
