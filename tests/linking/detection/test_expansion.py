import pytest

from linking.detection.detected import SpanSource
from linking.evidence import Evidence


@pytest.mark.parametrize(
    ("words", "core", "evidence"),
    [
        ("hereditary gout", "gout", Evidence.HEREDITY),
        ("syphilitic phlebitis", "phlebitis", Evidence.CAUSE),
        ("non suppurative phlebitis", "phlebitis", Evidence.NATURE),
        ("X-linked anemia", "anemia", Evidence.CAUSE),
        ("hepatic abscess", "abscess", Evidence.SITE),
        ("abscess of the left lung", "abscess", Evidence.SITE),
        ("type II diabetes", "diabetes", Evidence.SUBTYPE),
        ("diabetes type 2", "diabetes", Evidence.SUBTYPE),
    ],
)
def test_a_name_takes_its_modifiers_and_keeps_its_core(detect, labels_of, words, core, evidence):
    span = detect(f"He had {words}, it seems.")[words]
    assert {Evidence.MODIFIED, evidence} <= span.evidence
    assert labels_of(span) == labels_of(span.core) == [core]
    assert span.core.stop - span.core.first == 1
    assert Evidence.CUT_SHORT in span.core.evidence


@pytest.mark.parametrize("words", ["chronic gout", "left gout", "gout of the winter", "gout in the knee"])
def test_a_name_does_not_take_words_that_describe_the_case(detect, words):
    assert list(detect(f"He had {words}.")) == ["gout"]


@pytest.mark.parametrize("conjunction", ["and", "or", "and/or"])
def test_coordinated_sites_share_their_head(detect, labels_of, conjunction):
    words = f"breast {conjunction} ovarian cancer"
    span = detect(f"They had {words}.")[words]
    assert Evidence.COORDINATED in span.evidence
    assert labels_of(span) == ["ovarian cancer"]


def test_a_site_that_makes_no_name_with_the_head_is_not_coordinated(detect):
    assert list(detect("It hurt her ankle and ovarian cancer followed.")) == ["ovarian cancer"]


def test_two_whole_names_stay_two(detect):
    assert list(detect("They had breast cancer and ovarian cancer.")) == ["breast cancer", "ovarian cancer"]


@pytest.mark.parametrize(
    ("words", "source", "labels"),
    [
        ("Thorncastle's disease", SpanSource.EPONYM, ["disease"]),
        ("Smith-Thorncastle's anemia", SpanSource.EPONYM, ["anemia"]),
        ("periphlebitis", SpanSource.SHAPE, ["phlebitis"]),
        ("perichondritis", SpanSource.SHAPE, []),
        ("lesion of the knee", SpanSource.HEAD, []),
    ],
)
def test_an_unknown_name_is_found_by_its_form(detect, labels_of, words, source, labels):
    span = detect(f"It was {words}, he said.")[words]
    assert (span.source, labels_of(span)) == (source, labels)


@pytest.mark.parametrize("text", ["The Patient's disease was grave.", "The prognosis was good.", "It was a lesion."])
def test_a_person_a_harmless_word_and_a_bare_head_are_no_names(detect, text):
    assert detect(text) == {}
