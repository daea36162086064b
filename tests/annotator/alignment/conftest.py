import pytest

from annotator.annotating.carrying.text_change import spelling_for
from annotator.models import Document


@pytest.fixture
def spelling(site):
    return spelling_for(Document())
