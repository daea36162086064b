import pytest

from annotator.assistance import assist
from annotator.models import Annotation, Reading, Rejection
from tests.builders import annotate, make_passages, read, suggest

BLOOD, GOUT = "DOID:74", "DOID:13189"
PHRASE = "increased richness of the blood"


@pytest.fixture
def passages(corpus):
    return make_passages(corpus, *[f"An {PHRASE}, and gout."] * 5)


def offered(user, passage):
    return [(p.text, p.flag, p.reason) for p in assist(user, passage, proposals=True).proposals]


def test_a_linked_name_is_hinted_to_its_expert_alone_and_counts_as_help(expert, teammate, passages):
    annotate(expert, passages[0], PHRASE, BLOOD, flag="obsolete")
    assert offered(expert, passages[1]) == [(PHRASE, "obsolete", "you chose this once")]
    assert offered(teammate, passages[1]) == []
    assert [read(user, passages[1]).saw_hints for user in (expert, teammate)] == [True, False]


@pytest.mark.parametrize(
    ("linked", "met"),
    [("G.P.I", "G.P.I"), ("St. Vitus's dance", "St Vitus dance"), ("Bright disease", "Bright's diseases")],
)
def test_a_name_is_hinted_however_its_words_are_cut(corpus, expert, linked, met):
    first, second = make_passages(corpus, f"Of {linked}.", f"He had {met}, and died.")
    annotate(expert, first, linked, GOUT)
    assert offered(expert, second) == [(met, "none", "you chose this once")]


def test_an_abbreviation_is_hinted_only_in_capitals_and_a_word_in_any_case(corpus, expert):
    first, second = make_passages(corpus, "ALL, and gout.", "GOUT. Of all these, ALL is worst.")
    annotate(expert, first, "ALL", BLOOD)
    annotate(expert, first, "gout", GOUT)
    assert [text for text, *_ in offered(expert, second)] == ["GOUT", "ALL"]


def test_no_suitable_concept_and_a_concept_that_the_release_lacks_are_no_hints(expert, passages):
    annotate(expert, passages[0], PHRASE, None)
    Annotation.objects.filter(pk=annotate(expert, passages[0], "gout", GOUT).pk).update(concept="DOID:404404")
    assert offered(expert, passages[1]) == []


def test_gold_teaches_only_the_members_of_its_corpus(expert, teammate, outsider, passages):
    for user in (expert, teammate):
        read(user, passages[0], {PHRASE: BLOOD})
    assert offered(outsider, make_passages(outsider.memberships.get().corpus, passages[0].text)[0]) == []


def test_others_learn_only_from_the_gold_of_other_passages(expert, teammate, curator, passages):
    for user in (expert, teammate):
        read(user, passages[0], {PHRASE: BLOOD})
    assert offered(curator, passages[1]) == [(PHRASE, "none", "experts agreed on this once")]
    assert offered(curator, passages[0]) == []


def test_what_an_expert_keeps_rejecting_fades_for_them_alone(expert, teammate, passages):
    suggest(passages[4], {"gout": GOUT})
    start, confidences = passages[0].text.index("gout"), []
    for passage in passages[:3]:
        Rejection.objects.mark(expert, passage, start, start + 4, GOUT)
        confidences.append([p.confidence for p in assist(expert, passages[4], proposals=True).proposals])
    assert confidences == [[pytest.approx(0.54)], [pytest.approx(0.324)], []]
    assert len(offered(teammate, passages[4])) == 1


def test_an_unassisted_passage_gets_no_hint(corpus, expert, passages):
    annotate(expert, passages[0], PHRASE, BLOOD)
    corpus.unassisted_share = 1
    assert offered(expert, passages[1]) == []
    read(expert, passages[1])
    assert Reading.objects.unassisted().count() == 2
