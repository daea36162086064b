"""A tiny ontology and lexicon, on which each stage runs in milliseconds."""

import pytest

from linking.detection.combined import CombinedDetector
from linking.detection.dictionary import DictionaryDetector
from linking.detection.names import NameDictionary
from linking.records import DocumentText, PassageText
from ontology.languages import load_language
from ontology.lexicon import Lexicon, Sense
from ontology.release import build_release
from ontology.search import ConceptSearch

# Each label with its synonyms. A concept's id is its place here, from DOID:1.
CONCEPTS = {
    "disease": [],
    "cancer": [],
    "stomach cancer": [],
    "breast cancer": [],
    "ovarian cancer": [],
    "kidney disease": [],
    "anemia": [],
    "hemolytic anemia": ["Anemia, Cytolytic (disorder)"],
    "gout": [],
    "measles": ["morbilli"],
    "smallpox": [],
    "thrombosis": [],
    "myxedema": ["myxoedema"],
    "malaria": [],
    "phlebitis": [],
    "diabetes": [],
    "abscess": [],
    "amyloidosis": [],
    "common cold": ["cold"],
    "typhoid fever": [],
    "tuberculosis": ["TBC"],
    "immunodeficiency": ["AIDS"],
    "Tay-Sachs disease": [],
    "Parkinson's disease": ["Parkinson's"],
    "urinary stress incontinence": [],
    "fecal incontinence": [],
    "cachexia strumipriva": [],
    "hypothyroidism": [],
}
IDS = {label: f"DOID:{number}" for number, label in enumerate(CONCEPTS, 1)}
SENSES = [
    Sense("consumption", "", cues=("_ of milk",)),
    Sense("consumption", IDS["tuberculosis"], "tuberculosis", flag="historical", cues=("cough",)),
    Sense("low fever", IDS["typhoid fever"], "typhoid fever"),
    Sense("low fever", IDS["malaria"], "malaria", cues=("marsh",)),
]


@pytest.fixture(scope="session")
def tiny_search(tmp_path_factory):
    lines = ["format-version: 1.2", "ontology: tiny"]
    for label, synonyms in CONCEPTS.items():
        lines += ["", "[Term]", f"id: {IDS[label]}", f"name: {label}"]
        lines += [f'synonym: "{synonym}" EXACT []' for synonym in synonyms]
    lines += ["", "[Term]", "id: DOID:99", "name: dropsy", "is_obsolete: true"]
    folder = tmp_path_factory.mktemp("tiny")
    (folder / "tiny.obo").write_text("\n".join(lines) + "\n")
    return ConceptSearch(build_release(folder / "tiny.obo", folder), Lexicon(SENSES, load_language("en")))


@pytest.fixture(scope="session")
def dictionary(tiny_search):
    return NameDictionary(tiny_search, ())


@pytest.fixture(scope="session")
def tokenize(dictionary):
    """The first text as a passage; the others are further passages of its document."""

    def tokenize(*texts):
        document = DocumentText("a", tuple(PassageText(*each) for each in enumerate(texts)))
        return dictionary.tokenizer.tokenize(document, 0)

    return tokenize


@pytest.fixture
def detect(dictionary, tokenize):
    """The first text's spans by their words, from the dictionary (unless `detectors` says otherwise), in context."""

    def detect(*texts, learned=(), detectors=lambda own: [own]):
        passage, own = tokenize(*texts), DictionaryDetector(dictionary, learned)
        spans = CombinedDetector(detectors(own), own).detect(passage)
        return {passage.text[passage.words[s.first].start : passage.words[s.stop - 1].end]: s for s in spans}

    return detect


@pytest.fixture(scope="session")
def labels_of(tiny_search):
    """A span's concepts, best first; an empty label for "no disease"."""
    return lambda span: [entry.concept and tiny_search.release[entry.concept].label for entry in span.entries]
