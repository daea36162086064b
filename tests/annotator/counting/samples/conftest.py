import pytest

from tests.annotator.counting.samples.archive import make_archive


@pytest.fixture
def archive(corpus, expert):
    return make_archive(corpus, expert)


@pytest.fixture
def sample(archive):
    """Of 40 passages, all read."""
    sample = archive.draw()
    archive.read(sample.numbers)
    return sample
