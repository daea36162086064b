import pytest

from tests.annotator.exchange.commands import ASTHMA, MEASLES, TUBERCULOSIS
from tests.builders import annotate, make_passages, read, suggest


@pytest.fixture
def campaign(corpus, expert, teammate):
    """A passage with gold, a disputed one, one under way and one that only the model has read."""
    passages = make_passages(corpus, "🩺 Phthisis and measles.", "He had asthma.", "More measles.", "Asthma again.")
    for user in (expert, teammate):
        annotate(user, passages[0], "Phthisis", TUBERCULOSIS, flag="historical", comment="=private remark")
        read(user, passages[0], {"measles": MEASLES})
    read(expert, passages[1], {"asthma": ASTHMA})
    read(teammate, passages[1], {"asthma": MEASLES})
    annotate(expert, passages[2], "measles", MEASLES)
    suggest(passages[3], {"Asthma": ASTHMA})
    return passages
