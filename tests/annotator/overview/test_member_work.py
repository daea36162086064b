import pytest

from annotator.annotating import actions
from annotator.annotating.exposure import record_help
from annotator.corpora.settings import set_excluded
from annotator.gold.votes import votes_for_curator
from annotator.models import Help
from annotator.overview.member_work import MemberWork
from linking.spans import LinkedSpan
from tests.builders import annotate, make_passages, read
from tests.visiting import Visitor, table, texts

GOUT, MEASLES, ASTHMA = "DOID:13189", "DOID:8622", "DOID:2841"


@pytest.fixture
def passages(corpus):
    return make_passages(corpus, *["He had gout and measles."] * 3)


def figures(member, viewer):
    """For each row, its passages and the counts of its span and link figures."""
    work = MemberWork(member.memberships.get(), viewer)
    rows = work.totals() + work.by_reader()
    return {row.label: (row.passages, row.cells[0].fraction, row.cells[1].fraction) for row in rows}


def page_of(member, viewer, **query):
    return Visitor(viewer).open("member", member.memberships.get().corpus_id, member.pk, **query)


def headings(response):
    return [heading.split(" document")[0] for heading in texts(response, "//article/h3")]


def test_a_first_days_work_is_shown_with_nobody_to_compare_it_with(passages, expert, lead):
    read(expert, passages[0], {"gout": GOUT})
    annotate(expert, passages[1], "measles", ASTHMA)
    actions.start_or_resume(expert, passages[2])
    page = page_of(expert, lead)
    assert "There are no figures yet" in page.text
    assert "1 more passage has annotations but is not finished" in page.text
    assert [row[0] for row in table(page, "//article//table")] == [f"measles asthma {ASTHMA}", f"gout gout {GOUT}"]


def test_figures_count_the_members_own_pairs_and_keep_help_and_gold_apart(passages, expert, teammate, curator, lead):
    read(expert, passages[0], {"gout": GOUT, "measles": MEASLES})
    read(teammate, passages[0], {"gout": ASTHMA})
    record_help(expert, [passages[1].pk], [Help.HINTS])
    for reader in (expert, curator):
        read(reader, passages[1], {"gout": GOUT})
    for reader in (teammate, curator):
        read(reader, passages[2], {"gout": GOUT})
    disagreeing, agreeing = (1, "2 of 3", "0 of 3"), (1, "2 of 2", "2 of 2")
    assert figures(expert, lead) == {
        "Others, both unassisted": disagreeing,
        "Others, with help": agreeing,
        "The gold": agreeing,
        "curator": agreeing,
        "teammate": disagreeing,
    }
    page = page_of(expert, lead)
    assert headings(page) == ["Passage 2", "Passage 1"]
    assert texts(page, "//article[1]//th") == ["expert", "curator", "The gold", "Outcome"]
    assert headings(page_of(expert, lead, show="differences")) == ["Passage 1"]


@pytest.mark.parametrize(("concepts", "links"), [((GOUT, ASTHMA), "2 of 2"), ((ASTHMA, MEASLES), "0 of 2")])
def test_any_concept_that_a_curator_has_accepted_agrees_with_gold(passages, expert, teammate, lead, concepts, links):
    read(expert, passages[0], {"gout": GOUT})
    read(teammate, passages[0], {"gout": ASTHMA})
    votes = votes_for_curator(lead, passages[0])
    actions.decide(lead, passages[0], 7, votes.version_token(votes.result_at(7)), [LinkedSpan(7, 11, "gout", concepts)])
    assert figures(expert, lead)["The gold"] == (1, "2 of 2", links)


def test_a_lead_with_a_queue_sees_only_what_has_left_it(passages, expert, lead):
    for passage, concept in zip(passages, (GOUT, ASTHMA), strict=False):
        read(expert, passage, {"gout": concept})
    annotate(expert, passages[2], "gout", ASTHMA)
    read(lead, passages[0], {"gout": GOUT})
    page = page_of(expert, lead)
    assert headings(page) == ["Passage 1"]
    assert ASTHMA not in page.text
    assert "1 of the passages that they finished is left out" in page.text


def test_work_on_an_excluded_passage_is_in_no_tally(corpus, passages, expert, lead):
    for passage in passages[:2]:
        read(expert, passage, {"gout": GOUT})
    actions.set_status(expert, passages[2], "skipped", "unreadable")
    set_excluded(corpus, corpus.passages.exclude(number=1), True)
    assert table(Visitor(lead).open("team", corpus.pk))[0][3:6] == ["1", "0", "1"]
    page = page_of(expert, lead)
    assert "1 passage finished, 0 skipped, and 1 annotation." in page.text
    assert headings(page) == ["Passage 1"]
    visitor = Visitor(expert)
    assert "You have finished 1 passage and made 1 annotation." in visitor.open("home").text
    assert table(visitor.open("documents", corpus.pk))[0][-2:] == ["1 and 2 excluded", "1"]
    assert visitor.open("passage", corpus.pk, 1).context["finished"] == 1
    assert visitor.open("next_passage", corpus.pk).context["finished"] == 1
