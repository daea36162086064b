import pytest
from django.conf import settings

from ontology.languages import load_language
from ontology.lexicon_file import load_lexicon
from ontology.release import build_release
from ontology.search import ConceptSearch

ENGLISH = load_language("en")


@pytest.fixture(scope="session")
def lexicon():
    return load_lexicon(ENGLISH)


@pytest.fixture(scope="session")
def search(starter_release, lexicon):
    return ConceptSearch(starter_release, lexicon)


@pytest.fixture(scope="session")
def real_release(shared_data):
    return build_release(shared_data / "ontology" / "doid-with-imports.obo.gz", settings.DATA_DIR / "releases")


@pytest.fixture
def build(tmp_path):
    """Makes a release of a file's content."""

    def build(content, name="tiny.obo"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return build_release(tmp_path / name, tmp_path / "store")

    return build
