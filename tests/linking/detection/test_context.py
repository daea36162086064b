import pytest

from linking.evidence import Evidence


@pytest.mark.parametrize(
    ("text", "words", "evidence"),
    [
        ("He died of gout.", "gout", Evidence.ILLNESS_FRAME),
        ("We mapped the gout gene.", "gout", Evidence.GENE_FRAME),
        ("It was chronic gout.", "gout", Evidence.MODIFIER_BEFORE),
        ("The gout of kings.", "gout", Evidence.OF_AFTER),
        ("He had measles and gout.", "gout", Evidence.IN_A_LIST),
        ("The water was cold.", "cold", Evidence.MISLEADING_WORD),
        ("He caught cold.", "cold", Evidence.DOUBT_MET_BY_FRAME),
        ("Measles, cold.", "cold", Evidence.DOUBT_MET_BY_LIST),
        ("It was TBC, as tuberculosis is called.", "TBC", Evidence.NAMED_NEARBY),
        ("First TBC. Then TBC. Last TBC.", "TBC", Evidence.REPEATED_ACRONYM),
        ("The consumption rose.", "consumption", Evidence.USUALLY_NO_DISEASE),
    ],
)
def test_the_words_around_a_span_are_evidence(detect, text, words, evidence):
    assert evidence in detect(text)[words].evidence


def test_a_plain_context_is_no_evidence(detect):
    assert detect("It was typhoid fever.")["typhoid fever"].evidence == frozenset()


def test_two_doubtful_words_do_not_support_each_other(detect):
    spans = detect("TBC, cold.")
    assert [Evidence.DOUBT_MET_BY_LIST in span.evidence for span in spans.values()] == [False, False]


def test_a_cue_puts_its_sense_first(detect, labels_of):
    assert labels_of(detect("He had low fever.")["low fever"]) == ["typhoid fever", "malaria"]
    assert labels_of(detect("By the marsh he had low fever.")["low fever"]) == ["malaria", "typhoid fever"]


def test_a_cue_for_no_disease_drops_the_span(detect):
    assert detect("The consumption of milk rose.") == {}


def test_a_distant_cue_chooses_among_diseases_but_makes_nothing_a_disease(detect, labels_of):
    spans = detect("A cough by the marsh. " + "So it went on. " * 10 + "Then low fever. Then consumption.")
    assert labels_of(spans["low fever"])[0] == "malaria"
    assert labels_of(spans["consumption"])[0] == ""
    assert labels_of(detect("A cough, then consumption.")["consumption"])[0] == "tuberculosis"


@pytest.mark.parametrize("text", ["Dr. Gout spoke.", "Then J. Cold spoke."])
def test_a_name_after_a_title_or_an_initial_is_a_person(detect, text):
    assert detect(text) == {}
