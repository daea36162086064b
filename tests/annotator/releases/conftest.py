import pytest
from django.conf import settings

from annotator.models import Role, User
from annotator.releases.loading import stage, switch_to
from tests.builders import make_passages, read
from tests.ontologies import NEW, OLD


@pytest.fixture
def files(tmp_path):
    for name, content in (("old.obo", OLD), ("new.obo", NEW)):
        (tmp_path / name).write_text(content)
    return tmp_path


@pytest.fixture
def site(db, files):
    switch_to(stage(str(files / "old.obo")))


@pytest.fixture
def upgrade(files):
    return lambda name="new.obo": switch_to(stage(str(files / name)))


@pytest.fixture
def site_lead(corpus):
    user = User.objects.create_superuser("site lead")
    corpus.add_member(user, Role.LEAD)
    return user


@pytest.fixture
def passage(corpus, expert, teammate):
    """Gold, with one concept for each kind of change and one that stays."""
    [passage] = make_passages(corpus, "Lung fever, wheezing, mongolism, bad air and asthma.")
    links = {"Lung fever": "DOID:12", "wheezing": "DOID:13", "mongolism": "DOID:15", "bad air": "DOID:17"}
    for reader in (expert, teammate):
        read(reader, passage, links | {"asthma": "DOID:14"})
    return passage


@pytest.fixture(autouse=True)
def no_own_names():
    yield
    for path in (settings.DATA_DIR / "lexicon").glob("*"):
        path.unlink()
