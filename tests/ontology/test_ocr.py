import pytest

from ontology.languages import load_language
from ontology.ocr import OcrCorrector

VOCABULARY = frozenset({"smallpox", "thrombosis", "insanity", "pneumonia", "hypoadrenalism"})


@pytest.fixture(scope="module")
def corrector():
    return OcrCorrector(load_language("en"), [*sorted(VOCABULARY), "nephritis"])


@pytest.mark.parametrize(
    ("read", "printed"),
    [
        ("myxocdema", "myxoedema"),
        ("chronic nepritis", "chronic nephritis"),
        ("Pneurnonia", "Pneumonia"),
        ("tubercu1osis", "tuberculosis"),
        ("throm bosis", "thrombosis"),
        ("diph- theria", "diphtheria"),
    ],
)
def test_a_slip_is_corrected_in_the_texts_own_spelling(search, read, printed):
    assert search.corrector.correct(read) == printed


@pytest.mark.parametrize("word", ["dancer", "cholerine", "measures", "tickets", "plaque", "nephrotomy", "in sanity"])
def test_a_clean_word_that_resembles_a_disease_is_left_alone(search, word):
    assert search.corrector.correct(word) == word


@pytest.mark.parametrize(
    ("printed", "correction"), [("Pneurnonia", "Pneumonia"), ("pneumonia", ""), ("nepritis", ""), (",", "")]
)
def test_a_word_is_corrected_only_towards_the_vocabulary(corrector, printed, correction):
    assert corrector.correct_word(printed, VOCABULARY) == correction


def test_a_word_is_no_misreading_of_its_opposite(corrector):
    assert corrector.may_be_misread("hypoadrenalisrn", "hypoadrenalism")
    assert not corrector.may_be_misread("hyperadrenalism", "hypoadrenalism")


@pytest.mark.parametrize(
    ("halves", "key"), [("Small pox", "smallpox"), ("throm bosis", "thrombosis"), ("in sanity", ""), ("neph ritis", "")]
)
def test_halves_are_joined_into_a_word_of_the_vocabulary_unless_they_read_as_a_phrase(corrector, halves, key):
    assert corrector.joined_key(*halves.split(), VOCABULARY) == key


def test_fragments_are_told_from_common_words(corrector):
    assert corrector.are_common_words("small", "pox")
    assert not corrector.are_common_words("throm", "bosis")
