import re
from itertools import count
from pathlib import Path

import pytest

from linking.linkers import build_linker
from linking.llm import loading
from linking.options import LinkerOptions
from ontology.languages import load_language
from ontology.lexicon import Lexicon, Sense
from ontology.release import build_release
from ontology.search import ConceptSearch

STARTER = Path(__file__).parents[3] / "fixtures" / "starter.obo"
SENSES = {
    "low fever": ["typhoid fever", "typhus"],
    "ague": ["malaria", "influenza"],
    "croup": ["diphtheria", "asthma"],
}


@pytest.fixture(scope="session")
def period_search(tmp_path_factory):
    """The starter vocabulary with definitions, and three names of two senses each."""
    folder = tmp_path_factory.mktemp("ontology")
    text = re.sub(r"^name: (.*)$", r'\g<0>\ndef: "What doctors call \1." []', STARTER.read_text(), flags=re.MULTILINE)
    (folder / "defined.obo").write_text(text)
    release = build_release(folder / "defined.obo", folder)
    ids = {concept.label: concept.id for concept in release.values() if concept.namespace == "DOID"}
    senses = [Sense(name, ids[label], label) for name, labels in SENSES.items() for label in labels]
    return ConceptSearch(release, Lexicon(senses, load_language("en")))


@pytest.fixture
def said():
    return []


@pytest.fixture
def linker_with(period_search, tmp_path, said, monkeypatch):
    """Builds CbEL with no exam and an empty store, unless told otherwise."""
    numbers = count()

    def build(model, cache=None, search=period_search, **options):
        options = LinkerOptions(**{"linker": "cbel", "exam": False, **options})
        monkeypatch.setattr(loading, "load_model", lambda *_: model)
        return build_linker(search, options, cache or tmp_path / str(next(numbers)), said.append)

    return build
