import zlib
from itertools import product

import pytest

from annotator.fulltext.matching import PhraseMatcher
from annotator.fulltext.phrases import parse_phrase
from annotator.fulltext.tokens import Tokenizer
from ontology.errors import InputError
from ontology.languages import load_language
from tests.annotator.fulltext.examples import FOUND, NOT_FOUND, SAME

ENGLISH = load_language("en")


def found(text, *phrases):
    matcher = PhraseMatcher([parse_phrase(phrase, ENGLISH) for phrase in phrases], ENGLISH)
    return [text[start:end] for start, end in matcher.find(text)]


@pytest.mark.parametrize("forms", SAME, ids=lambda forms: forms[0])
def test_each_form_finds_every_other(forms):
    for typed, printed in product(forms, repeat=2):
        assert found(f"Of ({printed}), again", typed) == [printed], typed


@pytest.mark.parametrize(("typed", "text", "hits"), FOUND)
def test_a_hit_is_the_words_as_printed(typed, text, hits):
    assert found(text, typed) == hits


@pytest.mark.parametrize(("typed", "text"), NOT_FOUND)
def test_other_words_are_not_found(typed, text):
    assert found(text, typed) == []


def test_of_hits_that_overlap_the_first_and_longest_is_taken():
    text = "scarlet fever, fever and small-pox"
    assert found(text, "fever", "scarlet", "scarlet fever", "pox", "smallpox") == [
        "scarlet fever",
        "fever",
        "small-pox",
    ]


def test_the_same_first_words_are_judged_by_what_follows_them_each_time():
    text = "scarlet rash, scarlet fever ward, scarlet fever hospital, scarlet - fever, scarlet"
    hits = found(text, "scarlet fever", "scarlet fever hospital")
    assert hits == ["scarlet fever", "scarlet fever hospital", "scarlet - fever"]


def test_a_long_text_without_spaces_is_searched():
    assert len(found("scarlet-fever," * 5000, "scarlet fever")) == 5000


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("t*", "at least 3 letters"),
        ("scarlet fe*", "at least 3 letters"),
        ("*itis", "only at the end"),
        ("an*mia", "only at the end"),
        ("fever *", "only at the end"),
        ("", "no word"),
        ("— ?", "no word"),
        ("x" * 61, "at most 60 letters"),
        ("gout " * 31, "at most 30 words"),
    ],
)
def test_what_cannot_be_searched_for_is_refused_with_the_reason(typed, message):
    with pytest.raises(InputError, match=message):
        parse_phrase(typed, ENGLISH)


def test_stored_tokens_stay_as_they_are():
    """If this fails, the tokens on existing sites are out of date: add a migration that empties the index."""
    text = "Bright's tumours, small-pox and T. B. in anæmia; U.S."
    tokens = "bright tumors ~tumours =tumor small- pox +smallpox and tb =b =t in anemia ~anaemia u.s =us"
    assert Tokenizer(ENGLISH).tokens(text) == tokens
    rules = [*ENGLISH.spellings.rules, *ENGLISH.search.more_spellings.rules]
    settings = [ENGLISH.search.own_spelling.pattern, sorted(ENGLISH.search.function_words)]
    stated = [[(pattern.pattern, to) for pattern, to in rules], [row[:2] for row in ENGLISH.read_table("plurals.tsv")]]
    assert zlib.crc32(repr([stated, settings]).encode()) == 729339712
