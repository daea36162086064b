import pytest

from linking.detection.detected import SpanSource
from linking.detection.names import NameDictionary, is_listed_acronym
from linking.evidence import Evidence
from linking.records import LearnedName
from tests.linking.conftest import IDS


@pytest.mark.parametrize(
    ("words", "label", "source"),
    [
        ("gout", "gout", SpanSource.NAME),
        ("MEASLES", "measles", SpanSource.NAME),
        ("anæmias", "anemia", SpanSource.NAME),
        ("haemolytic anaemia", "hemolytic anemia", SpanSource.NAME),
        ("cytolytic anemia", "hemolytic anemia", SpanSource.NAME),
        ("typhoidfever", "typhoid fever", SpanSource.NAME),
        ("cancer of the stomach", "stomach cancer", SpanSource.REWORDING),
        ("gastric cancer", "stomach cancer", SpanSource.REWORDING),
        ("thrombotic state", "thrombosis", SpanSource.REWORDING),
        ("renal lesion", "kidney disease", SpanSource.WIDER),
        ("phlebitic", "phlebitis", SpanSource.ADJECTIVE),
        ("TBC", "tuberculosis", SpanSource.ACRONYM),
        ("Tay-Sachs", "Tay-Sachs disease", SpanSource.SHORTENED),
        ("incontinence", "fecal incontinence", SpanSource.SHORTENED),
    ],
)
def test_a_name_is_found_in_any_spelling_or_wording(detect, labels_of, words, label, source):
    spans = detect(f"They wrote of the {words}, it seems.")
    assert {text: (labels_of(span), span.source) for text, span in spans.items()} == {words: ([label], source)}


def test_an_entry_says_what_kind_of_name_it_is(detect):
    kinds = [span.entries[0].kind for span in detect("Measles, morbilli or low fever.").values()]
    assert kinds == [Evidence.LABEL, Evidence.SYNONYM, Evidence.PERIOD_NAME]


@pytest.mark.parametrize(
    "text",
    ["It aids them.", "HEARING AIDS FOR SALE", "It was signed T.B.C. today.", "He had dropsy.", "Parkinson spoke."],
)
def test_words_initials_retired_names_and_single_surnames_are_no_names(detect, text):
    assert detect(text) == {}


def test_an_acronym_that_spells_a_word_is_found_in_capitals(detect):
    assert list(detect("Nothing aids them against AIDS now.")) == ["AIDS"]


@pytest.mark.parametrize(
    ("name", "expected"), [("ALL", True), ("T.B.", True), ("SCA17", True), ("Gout", False), ("ALBINISM", False)]
)
def test_a_name_in_capitals_is_an_acronym_only_if_it_is_short(name, expected):
    assert is_listed_acronym(name) is expected


def test_learned_senses_come_first_and_the_commonest_leads(detect, labels_of):
    learned = [LearnedName("gout", IDS["malaria"], count=1), LearnedName("gout", IDS["measles"], count=3)]
    span = detect("He had hereditary gout.", learned=learned)["gout"]
    assert (labels_of(span), span.source) == (["measles", "malaria", "gout"], SpanSource.LEARNED)


def test_a_learned_name_whose_concept_is_unknown_is_ignored(detect):
    assert detect("He had the staggers.", learned=[LearnedName("staggers", "DOID:404")]) == {}


def test_only_the_chosen_namespaces_have_names(tiny_search, dictionary):
    assert ("gout",) in dictionary.names
    assert ("gout",) not in NameDictionary(tiny_search, ("SYMP",)).names
