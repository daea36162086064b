"""Each stage can be replaced while the others stay."""

from dataclasses import replace

import pytest

from linking.candidates import CandidateFinder
from linking.linkers import retrieval_linker
from linking.options import LinkerOptions
from linking.ranking import rank
from linking.records import LinkedPassage
from linking.spans import Candidate
from tests.linking.fake_detector import FakeDetector
from tests.linking.llm.scripted import document, labels

TEXT = document("He had gout and low fever.")


@pytest.fixture(scope="module")
def pipeline(tiny_search):
    return retrieval_linker(tiny_search, LinkerOptions())


def test_the_stages_together_link_a_passage(pipeline):
    assert labels(pipeline.link(TEXT)) == [[("gout", "gout"), ("low fever", "typhoid fever")]]


def test_the_detector_can_be_replaced_by_one_that_knows_no_concepts(pipeline):
    assert labels(replace(pipeline, detector=FakeDetector("gout")).link(TEXT)) == [[("gout", "gout")]]


def test_the_candidates_can_be_replaced(pipeline, tiny_search):
    class OnlyMeasles(CandidateFinder):
        def find(self, span, passage):
            for mention in super().find(span, passage):
                yield replace(mention, candidates=(Candidate("DOID:10", "measles"),))

    linked = replace(pipeline, candidates=OnlyMeasles(tiny_search, ())).link(TEXT)
    assert labels(linked) == [[("gout", "measles"), ("low fever", "measles")]]


def test_the_ranking_can_be_replaced(pipeline):
    def last_first(alternatives):
        mention = rank(alternatives)
        return replace(mention, candidates=mention.candidates[::-1])

    assert labels(replace(pipeline, rank=last_first).link(TEXT)) == [[("gout", "gout"), ("low fever", "malaria")]]


def test_the_judge_can_be_replaced(pipeline):
    class OnlyUnambiguous:
        def decide(self, passage, mentions, pipeline):
            return LinkedPassage(passage.id, tuple(mention.link() for mention in mentions if not mention.ambiguous))

    assert labels(replace(pipeline, judge=OnlyUnambiguous()).link(TEXT)) == [[("gout", "gout")]]


def test_only_the_wanted_passages_are_linked_in_the_documents_order(pipeline):
    assert [passage.id for passage in pipeline.link(document("Gout.", "Measles.", "Malaria."), [2, 0])] == [0, 2]


def test_without_a_model_a_failure_is_raised(pipeline):
    with pytest.raises(ZeroDivisionError):
        list(replace(pipeline, rank=lambda alternatives: 1 / 0).link(TEXT))


def test_a_doubtful_abbreviation_is_linked_where_it_stands(tiny_search):
    article = document("Chronic RG of the old kings came.", "Chronic RG of", "He had syphilitic renal gout (RG).")
    first, second, _ = retrieval_linker(tiny_search, LinkerOptions(threshold=0)).link(article)
    assert labels([first, second]) == [[("RG", "gout")]] * 2
