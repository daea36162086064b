import pytest

from tests.sheets import plant_names, write


@pytest.fixture
def passages(corpus):
    return plant_names(corpus)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "names.csv"


@pytest.fixture
def rows(passages, path):
    return write(path)
