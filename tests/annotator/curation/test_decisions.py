import pytest
from lxml import html

from annotator.models import Annotation, Decision, GoldMention, Passage, Revision
from tests.builders import annotate, change, make_passages, read
from tests.visiting import Visitor, texts

PULMONARY, TUBERCULOSIS, MEASLES = "DOID:2957", "DOID:399", "DOID:8622"


@pytest.fixture
def passage(corpus, expert, teammate):
    (passage,) = make_passages(corpus, "Of phthisis and measles.")
    annotate(expert, passage, "phthisis", PULMONARY, comment="the lungs, surely")
    read(expert, passage, {"measles": MEASLES})
    read(teammate, passage, {"phthisis": TUBERCULOSIS, "measles": MEASLES})
    return passage


@pytest.fixture
def judge(curator):
    curator.memberships.update(takes_passages=False)
    return Visitor(curator)


def seen(visitor, passage):
    page = visitor.open("dispute", passage.corpus_id, passage.number, 3)
    return html.fromstring(page.text).xpath("//input[@name='seen']/@value")[0]


def choose(visitor, passage, choice, **fields):
    fields = {"seen": seen(visitor, passage), **fields}
    return visitor.send("dispute", passage.corpus_id, passage.number, 3, choice=choice, **fields)


def gold():
    return [(g.text, g.concepts, g.experts, g.settled) for g in GoldMention.objects.order_by("start")]


def test_one_open_dispute_keeps_the_whole_passage_from_gold(passage, judge):
    assert (Passage.objects.get().standing, gold()) == ("disputed", [])
    page = judge.open("dispute", passage.corpus_id, passage.number)
    assert texts(page, "//section/h2") == ["expert", "teammate"]
    assert "the lungs, surely" in page.text
    assert "Nearest common ancestor: tuberculosis DOID:399" in texts(page, "//p")


@pytest.mark.parametrize(
    ("choice", "concepts", "experts"), [("1", [PULMONARY], 1), ("b", [PULMONARY, TUBERCULOSIS], 2), ("0", None, 0)]
)
def test_a_decision_gives_gold_and_leaves_the_votes(passage, judge, choice, concepts, experts):
    votes = list(Annotation.objects.values()), Revision.objects.count()
    assert choose(judge, passage, choice).status_code == 302
    settled = [("phthisis", tuple(concepts), experts, True)] if concepts else []
    assert gold() == [*settled, ("measles", (MEASLES,), 2, False)]
    assert (list(Annotation.objects.values()), Revision.objects.count()) == votes


def test_a_curator_gives_an_answer_of_their_own(passage, judge):
    own = {"at-3-11-words": "of phthisis", "at-3-11-concepts": [MEASLES], "at-3-11-flag": "obsolete"}
    assert choose(judge, passage, "own", **own | {"at-3-11-words": "gout"}).status_code == 400
    choose(judge, passage, "own", **own)
    assert gold()[0] == ("Of phthisis", (MEASLES,), 0, True)


def test_a_changed_vote_reopens_the_decision_visibly_but_a_comment_does_not(passage, judge, expert):
    choose(judge, passage, "1")
    vote = change(Annotation.objects.get(user=expert, text="phthisis"), comment="on reflection")
    assert gold()
    change(vote, concept=MEASLES)
    assert not gold()
    assert "reopened" in judge.open("disputes", passage.corpus_id).text.lower()


@pytest.mark.parametrize(("changes", "keeps_gold"), [({"flag": "historical"}, True), ({"concept": MEASLES}, False)])
def test_a_reopened_dispute_says_rightly_whether_gold_is_withheld(passage, judge, expert, changes, keeps_gold):
    choose(judge, passage, "1")
    change(Annotation.objects.get(user=expert, text="phthisis"), **changes)
    page = judge.open("dispute", passage.corpus_id, passage.number, 3).text
    assert "Reopened." in page
    assert bool(gold()) == ("has no gold" not in page) == keeps_gold


def test_a_decision_on_votes_that_have_changed_meanwhile_is_refused(passage, judge, expert):
    earlier = seen(judge, passage)
    change(Annotation.objects.get(user=expert, text="phthisis"), concept=MEASLES)
    assert choose(judge, passage, "1", seen=earlier).status_code == 409
    assert not Decision.objects.exists()


def test_a_decision_can_be_withdrawn(passage, judge):
    choose(judge, passage, "1")
    choose(judge, passage, "withdraw")
    assert (gold(), Decision.objects.count()) == ([], 2)


def test_gold_records_that_a_curator_settled_their_own_dispute(passage, expert):
    expert.memberships.update(role="curator")
    choose(Visitor(expert), passage, "1")
    assert GoldMention.objects.get(text="phthisis").own_dispute


def test_only_curators_settle_and_not_what_is_in_their_own_queue(passage, corpus, expert, curator, outsider):
    assert [Visitor(user).open("dispute", corpus.pk, 1).status_code for user in (expert, outsider)] == [403, 404]
    annotate(curator, passage, "measles", MEASLES)
    assert Visitor(curator).open("dispute", corpus.pk, 1).status_code == 403
