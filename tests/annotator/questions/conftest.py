import pytest

from tests.builders import annotate, make_passages


@pytest.fixture
def passage(corpus):
    (passage,) = make_passages(corpus, "He had gout and measles.")
    return passage


@pytest.fixture
def asked(expert, passage):
    """An annotation with a comment, in a reading that is still in progress."""
    return annotate(expert, passage, "gout", "DOID:13189", comment="Is this the joint disease?")
