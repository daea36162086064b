"""The machinery only: a stand-in for the model gives one axis to each of a few topics."""

import numpy as np
import pytest

from ontology import semantic
from ontology.languages import load_language
from ontology.lexicon import Lexicon, Sense
from ontology.search import ConceptSearch
from ontology.semantic import Embeddings
from tests.ontologies import NEW

ENGLISH = load_language("en")
TOPICS = [("asthma", "puffing"), ("air sacs", "alveoli")]


class Model:
    def __init__(self):
        self.seen = []

    def encode(self, texts, **options):
        self.seen += texts
        axes = [next((n for n, words in enumerate(TOPICS) if any(w in text for w in words)), -1) for text in texts]
        return np.eye(len(TOPICS) + 1, dtype=np.float32)[axes]


@pytest.fixture
def model(monkeypatch):
    model = Model()
    monkeypatch.setattr(semantic, "_load_model", lambda name: model)
    return model


def test_search_works_without_them_and_by_meaning_once_they_are_loaded(build, model):
    release = build(NEW)
    search = ConceptSearch(release, Lexicon.empty(ENGLISH), Embeddings(release))
    assert (search.semantic, search.search("puffing"), model.seen) == (False, [], [])
    search.embeddings.load()
    [by_name], [by_definition] = search.search("puffing", limit=1), search.search("soggy alveoli", limit=1)
    assert search.semantic
    assert (by_name.concept.id, by_name.reason) == ("DOID:14", "similar meaning")
    assert by_definition.concept.id == "DOID:11"


def test_they_are_computed_once_for_a_release_and_model(build, model):
    release = build(NEW)
    Embeddings(release).build()
    model.seen.clear()
    Embeddings(release).build()
    assert model.seen == []
    assert not Embeddings(release, "another/model").ready


def test_they_are_computed_again_for_a_model_that_was_replaced_in_its_folder(build, model, tmp_path):
    release, folder = build(NEW), tmp_path / "model"
    folder.mkdir()
    (folder / "weights").write_text("first")
    Embeddings(release, str(folder)).build()
    assert Embeddings(release, str(folder)).ready
    (folder / "weights").write_text("retrained")
    assert not Embeddings(release, str(folder)).ready


def test_an_interrupted_build_goes_on_where_it_stopped(build, model, monkeypatch):
    monkeypatch.setattr(semantic, "PART_SIZE", 3)
    vectors = Embeddings(build(NEW))

    def interrupt(done, total):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        vectors.build(interrupt)
    assert not vectors.ready
    vectors.build()
    assert model.seen == [each.text for each in vectors.texts]


def test_a_longer_lexicon_costs_only_its_new_names(build, model):
    release, senses = build(NEW), [Sense("phthisic", "DOID:14"), Sense("lung fever", "DOID:11")]
    ConceptSearch(release, Lexicon(senses[:1], ENGLISH), Embeddings(release)).embeddings.load()
    model.seen.clear()
    ConceptSearch(release, Lexicon(senses, ENGLISH), Embeddings(release)).embeddings.load()
    assert {"phthisic", "lung fever"} & set(model.seen) == {"lung fever"}
