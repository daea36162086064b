"""What the server makes of a reviewer's outbox. The browser tests cover what the page sends."""

import uuid

import pytest

from annotator.models import TermDecision
from tests.builders import make_passages, suggest
from tests.reviewing import checked
from tests.visiting import Visitor

GOUT = "DOID:13189"
LINE = {"start": 7, "end": 11, "text": "gout", "is_exception": False, "concept": ""}


@pytest.fixture
def passage(corpus):
    (passage,) = make_passages(corpus, "He had gout.")
    suggest(passage, {"gout": GOUT})
    return passage


def deciding(passage, **fields):
    name = {"text": "gout", "term": "gout", "source": "suggested", "suggested": GOUT}
    state = {"id": str(uuid.uuid4()), "withdrawn": False, "verdict": "link", "concept": GOUT, **name}
    state["lines"] = [LINE | {"passage": passage.pk}]
    return {"id": str(uuid.uuid4()), "kind": "term", "corpus": passage.corpus_id, "state": state | fields}


def withdrawing(change):
    return change | {"state": change["state"] | {"withdrawn": True}}


def send(user, *changes):
    body = {"account": user.pseudonym, "changes": changes}
    return Visitor(user).post("/changes/", body, content_type="application/json").json()["results"]


def test_a_decision_and_its_withdrawal_may_arrive_twice(curator, passage):
    change = deciding(passage)
    send(curator, change, change)
    assert checked(passage) == [("gout", GOUT, "seen")]
    results = send(curator, withdrawing(change), change, withdrawing(change), change)
    assert {result["outcome"] for result in results} == {"saved"}
    assert checked(passage) == [("gout", GOUT, "suggested")]
    assert TermDecision.objects.count() == 1


def test_undo_withdraws_only_the_senders_own_decision(curator, lead, passage):
    change = deciding(passage)
    send(curator, change)
    send(lead, withdrawing(change))
    assert TermDecision.objects.get().withdrawn_at is None


def test_only_a_reviewer_decides(expert, outsider, passage):
    for user in (expert, outsider):
        (result,) = send(user, deciding(passage))
        assert (result["outcome"], result["message"][:20]) == ("refused", "You no longer review")
    assert not TermDecision.objects.exists()


@pytest.mark.parametrize(
    "wrong",
    [
        {"id": "one"},
        {"verdict": "maybe"},
        {"concept": "DOID:0"},
        {"flags": {"gout": ["old"]}},
        {"flags": {"gout": "old"}},
        {"lines": [{"passage": 1}]},
        {"seen": "all"},
        {"text": "go\0ut"},
        {"words_after": 10**30},
        {"words_before": -1},
    ],
)
def test_a_wrong_decision_is_refused_by_name_and_holds_up_no_other(curator, passage, wrong):
    refused, saved = send(curator, deciding(passage, **wrong), deciding(passage))
    assert (refused["outcome"], saved["outcome"]) == ("refused", "saved")
    assert "server failed" not in refused["message"]
