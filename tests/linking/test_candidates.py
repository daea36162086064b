import pytest

from linking.candidates import CandidateFinder
from linking.evidence import Evidence
from linking.ranking import rank


@pytest.fixture
def find(tiny_search, detect, tokenize):
    def find(text, **options):
        (span,) = detect(text).values()
        return list(CandidateFinder(tiny_search, (), **options).find(span, tokenize(text)))

    return find


def labels(mention):
    return [candidate.label for candidate in mention.candidates]


def test_a_names_senses_are_its_candidates(find):
    (mention,) = find("It was low fever.")
    assert (labels(mention), mention.ambiguous) == (["typhoid fever", "malaria"], True)
    assert {Evidence.PERIOD_NAME, Evidence.SEVERAL_CONCEPTS} <= mention.evidence.keys()


def test_an_expanded_span_is_followed_by_its_core(find):
    expanded, core = find("It was hereditary gout.")
    assert (expanded.text, expanded.link().broader, expanded.link().reason) == (
        "hereditary gout",
        True,
        "a kind of gout",
    )
    assert (core.text, core.link().broader, core.link().reason) == ("gout", False, "name: gout")


def test_a_span_with_no_entries_is_searched_for_unless_that_is_hopeless(find):
    (searched,) = find("It was amyloidopathy.")
    assert labels(searched)[0] == "amyloidosis"
    assert Evidence.SEARCHED in searched.evidence
    assert labels(find("It was amyloidopathy.", least_confidence=0.99)[0]) == []


def test_a_sure_mention_is_widened_only_on_request(find, tiny_search):
    sure = rank(find("It was anemia."))
    assert labels(CandidateFinder(tiny_search, ()).widen(sure)) == ["anemia"]
    assert labels(CandidateFinder(tiny_search, (), always_widen=True).widen(sure))[:2] == ["anemia", "hemolytic anemia"]


def test_a_link_says_whether_it_rests_on_the_lexicon(find):
    assert [find(text)[0].link().from_lexicon for text in ("It was low fever.", "It was gout.")] == [True, False]
