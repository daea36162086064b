import tracemalloc

import pytest

from linking.detection.tokenizer import Tokenizer
from linking.detection.words import corrected_text
from linking.evidence import Evidence


def test_words_keep_their_offsets_and_hyphens_part_them(dictionary):
    text = "🩺 Bright's X-linked anæmias, e.g. here"
    words = dictionary.tokenizer.split(text)
    assert [word.key for word in words] == ["🩺", "bright", "x", "linked", "anemia", ",", "eg", "here"]
    assert all(text[word.start : word.end] == word.text for word in words)


@pytest.mark.parametrize(
    ("printed", "corrected"),
    [
        ("thrornbosis", "thrombosis"),
        ("Myxocdema", "Myxoedema"),
        ("throm bosis", "thrombosis"),
        ("throm-\nbosis", "thrombosis"),
        ("cachexia strumpirva", "cachexia strumipriva"),
    ],
)
def test_a_slip_is_corrected_and_its_span_stays_as_printed(dictionary, detect, printed, corrected):
    assert corrected_text(printed, dictionary.tokenizer.split(printed)) == corrected
    assert Evidence.CORRECTED in detect(f"It was {printed}.")[printed].evidence


@pytest.mark.parametrize("printed", ["small pox", "small-pox"])
def test_two_words_that_make_a_name_are_joined_but_are_no_slip(dictionary, printed):
    assert [(word.key, word.correction) for word in dictionary.tokenizer.split(printed)] == [("smallpox", "")]


@pytest.mark.parametrize("word", ["malacia", "hyperthyroidism", "goat", "strumpirva"])
def test_endings_opposites_everyday_words_and_garbled_words_alone_stay(dictionary, word):
    assert [word.correction for word in dictionary.tokenizer.split(word)] == [""]


def test_a_very_long_word_among_the_names_takes_little_memory(tiny_search, dictionary):
    word = "x" * 10_000
    tracemalloc.start()
    Tokenizer(frozenset([word]), tiny_search.corrector, dictionary.lists)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 100 * len(word)
