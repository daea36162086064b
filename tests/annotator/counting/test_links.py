"""What counts as a link in each tier, and who may see it."""

import pytest

from annotator.checking.index import BeingPrepared
from annotator.counting import live_links
from annotator.counting.links import record_links_shown
from annotator.counting.records import Extent, Selection, Size, Tier
from annotator.gold.store import mark_outdated
from annotator.models import Corpus, Exposure, GoldMention, Role
from tests.annotator.counting.expected_links import FEVER, LUNG, MEASLES, assert_is_exact, links_for
from tests.builders import make_member, make_passages, read, suggest
from tests.reviewing import decide_name, line, suggested

TIERS = [Tier.CHECKED, Tier.SUGGESTED, Tier.GOLD]


def hits(corpus, concepts, user=None, tier=Tier.CHECKED):
    return links_for(corpus, user, tier).hits(concepts).total


def extent(corpus, user=None, tier=Tier.CHECKED):
    return Extent.total(links_for(corpus, user, tier).extents().values())


@pytest.fixture
def gold(corpus, expert, teammate):
    """A gold passage, a disputed one and an unread one."""
    passages = suggested(corpus, "phthisis", "Died of phthisis.", "Then phthisis.", "And phthisis.", concept=LUNG)
    for user, concept in ((expert, LUNG), (teammate, MEASLES)):
        read(user, passages[0], {"phthisis": LUNG})
        read(user, passages[1], {"phthisis": concept})
    return passages


def test_a_decision_changes_the_checked_tier_alone(corpus, gold):
    assert hits(corpus, {LUNG}) == 3
    decide_name(None, corpus, "phthisis", LUNG, MEASLES)
    assert [hits(corpus, {LUNG}, tier=tier) for tier in TIERS] == [0, 3, 1]
    assert links_for(corpus).share_decided({MEASLES}) == 1


def test_text_that_no_run_has_done_is_in_no_denominator(corpus):
    done, _ = make_passages(corpus, "Nothing here.", "Phthisis, not yet seen.")
    suggest(done, {})
    assert extent(corpus) == Extent(counted=Size(1, 2), uncovered=Size(1, 4))


def test_a_gold_mention_of_two_concepts_is_one_hit_for_either_or_both(corpus, gold):
    GoldMention.objects.update(other_concepts=[MEASLES])
    assert [hits(corpus, ids, tier=Tier.GOLD) for ids in ({LUNG}, {MEASLES}, {LUNG, MEASLES})] == [1, 1, 1]
    assert extent(corpus, tier=Tier.GOLD).counted == Size(1, 3, 1)
    assert_is_exact(corpus, tier=Tier.GOLD)


@pytest.mark.parametrize("change", [{"unsure": True}, {"concept": ""}])
def test_gold_that_is_unsure_or_has_no_concept_is_no_mention(corpus, gold, change):
    GoldMention.objects.update(**change)
    assert extent(corpus, tier=Tier.GOLD).counted == Size(1, 3, 0)


def test_outdated_gold_is_worked_out_first_or_waited_for(corpus, gold, lead, monkeypatch):
    mark_outdated(corpus.passages.all())
    assert hits(corpus, {LUNG}, lead, Tier.GOLD) == 1
    mark_outdated(corpus.passages.all())
    monkeypatch.setattr(live_links, "REQUEST_GOLD", 1)
    with pytest.raises(BeingPrepared, match="50%"):
        hits(corpus, {LUNG}, lead, Tier.GOLD)
    assert hits(corpus, {LUNG}, tier=Tier.GOLD) == 1


def test_an_annotator_does_not_learn_which_passages_are_gold(corpus, gold, expert):
    assert extent(corpus, expert, Tier.GOLD) == Extent(hidden=Size(3, 7))
    assert links_for(corpus, expert, Tier.GOLD).names() == []


@pytest.mark.parametrize("suggestions", ["on", "never"])
@pytest.mark.parametrize("tier", TIERS)
def test_each_role_counts_what_it_may_see(corpus, gold, expert, curator, lead, tier, suggestions):
    share = sorted(passage.draw for passage in gold)[2]
    Corpus.objects.filter(pk=corpus.pk).update(unassisted_share=share, suggestions=suggestions)
    for user in (None, lead, curator, expert):
        assert_is_exact(corpus, user, tier)
    assert not extent(corpus, lead, tier).hidden.passages
    assert extent(corpus, expert, tier).hidden.passages == (
        2 if (suggestions, tier != Tier.GOLD) == ("on", True) else 3
    )


def test_an_exception_that_was_taken_from_gold_is_not_counted_for_those_who_may_not_see_it(corpus, gold, lead):
    reader = make_member(corpus, "reader")
    decide_name(None, corpus, "phthisis", LUNG)
    before = links_for(corpus, reader)
    seen = before.names(), before.extents(), before.of_concepts({LUNG})
    exceptions = [
        line(gold[0], "phthisis", is_exception=True, concept=FEVER),
        line(gold[1], "phthisis", is_exception=True),
    ]
    decide_name(lead, corpus, "phthisis", LUNG, lines=exceptions, settles=True)
    after = links_for(corpus, reader)
    assert (after.names(), after.extents(), sorted(after.of_concepts({LUNG}))) == (*seen[:2], sorted(seen[2]))
    assert (hits(corpus, {LUNG}, lead), hits(corpus, {FEVER}, lead), hits(corpus, {FEVER}, reader)) == (1, 1, 0)
    assert_is_exact(corpus, reader)


def test_a_name_has_its_commonest_form_and_its_present_concept(corpus):
    suggested(corpus, "hæmorrhage", "A hæmorrhage.", "No hæmorrhage.", concept=LUNG)
    suggested(corpus, "Hemorrhage", "Hemorrhage.", concept=MEASLES, flag="historical")
    Corpus.objects.filter(pk=corpus.pk).update(settlements={LUNG: {"concept": MEASLES, "label": "", "release": ""}})
    for tier in (Tier.CHECKED, Tier.SUGGESTED):
        assert [total[1:] for total in links_for(corpus, tier=tier).names()] == [("hæmorrhage", MEASLES, 3, True)]


def test_more_ids_than_a_query_has_parameters_for(corpus, gold):
    links = links_for(corpus)
    concepts = {LUNG, *(f"DOID:x{number}" for number in range(70_000))}
    assert sum(each.hits for each in links.hits(concepts)) == links.names(concepts)[0].hits == 3
    assert links.counted({*range(-70_000, 0), gold[0].pk}) == {gold[0].pk}


@pytest.mark.parametrize(
    ("tier", "kinds"),
    [(Tier.CHECKED, {"suggestions", "others"}), (Tier.SUGGESTED, {"suggestions"}), (Tier.GOLD, {"others", "labels"})],
)
def test_counting_is_no_help_but_showing_links_is(corpus, gold, curator, tier, kinds):
    viewer = make_member(corpus, "viewer", Role.CURATOR)
    decide_name(curator, corpus, "phthisis", LUNG, lines=[line(gold[0], "phthisis", is_exception=True)])
    assert_is_exact(corpus, viewer, tier)
    assert not Exposure.objects.filter(user=viewer).exists()
    record_links_shown(Selection(corpus, corpus.memberships.get(user=viewer), tier), [gold[0].pk])
    assert set(Exposure.objects.filter(user=viewer, passage=gold[0]).values_list("kind", flat=True)) == kinds
