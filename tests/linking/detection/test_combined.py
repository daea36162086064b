import pytest

from linking.detection.detected import SpanSource
from linking.evidence import Evidence
from tests.linking.fake_detector import FakeDetector

TEXT = "He had winter gout, stomach cancer and the blue staggers."


def beside_the_dictionary(*phrases):
    return lambda dictionary_detector: [dictionary_detector, FakeDetector(*phrases)]


def test_another_detector_adds_its_spans(detect):
    spans = detect(TEXT, detectors=beside_the_dictionary("blue staggers"))
    assert list(spans) == ["gout", "stomach cancer", "blue staggers"]


def test_a_name_that_both_find_has_the_evidence_of_both(detect):
    span = detect(TEXT, detectors=beside_the_dictionary("gout"))["gout"]
    assert span.source is SpanSource.NAME
    assert Evidence.SPACY in span.evidence


def test_a_longer_span_takes_the_entries_of_the_name_inside_it(detect, labels_of):
    span = detect(TEXT, detectors=beside_the_dictionary("winter gout"))["winter gout"]
    assert labels_of(span) == ["gout"]
    assert Evidence.MODIFIED in span.evidence


@pytest.mark.parametrize("phrase", ["cancer and the blue", "gout, stomach cancer"])
def test_a_span_that_cuts_a_name_or_joins_two_is_dropped(detect, phrase):
    assert list(detect(TEXT, detectors=beside_the_dictionary(phrase))) == ["gout", "stomach cancer"]


def test_another_detector_can_take_the_dictionarys_place_and_still_get_its_entries(detect, labels_of):
    spans = detect(TEXT, detectors=lambda _: [FakeDetector("stomach cancer")])
    assert {text: labels_of(span) for text, span in spans.items()} == {"stomach cancer": ["stomach cancer"]}
