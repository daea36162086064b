import uuid

import pytest

from annotator.models import Exposure, Passage
from tests.builders import make_passages, suggest
from tests.reviewing import decide_name

TUBERCULOSIS, GOUT = "DOID:399", "DOID:13189"


@pytest.fixture
def passages(corpus):
    passages = make_passages(corpus, "Tuberculosis and gout.", "The Tuberculosis Officer.", "Of Tuberculosis.")
    run = suggest(passages[0], {"Tuberculosis": TUBERCULOSIS, "gout": GOUT})
    for passage in passages[1:]:
        suggest(passage, {"Tuberculosis": TUBERCULOSIS}, run)
    return passages


@pytest.fixture
def name(corpus):
    return {"corpus": corpus.pk, "text": "tuberculosis", "suggested": TUBERCULOSIS}


def helped(user):
    return set(Exposure.objects.filter(user=user).values_list("passage", flat=True))


def test_the_list_is_paged_and_filtered_and_says_who_decided(api, curator, corpus, passages, write_names):
    caller = api(curator)
    assert [(row["text"], row["count"]) for row in caller.rows("names/", corpus=corpus.pk, limit=1)] == [
        ("Tuberculosis", 3),
        ("gout", 1),
    ]
    path = write_names(f"name,concept\ngout,{GOUT}")
    page = caller.get("names/", {"corpus": corpus.pk, "state": "decided"}).json()
    assert (page["progress"]["checked"], page["progress"]["suggestions"]) == (1, 4)
    assert [(rule["file"], rule["decision"]) for rule in page["results"][0]["rules"]] == [(path.name, None)]
    assert [row["text"] for row in caller.rows("names/", corpus=corpus.pk, concept=TUBERCULOSIS)] == ["Tuberculosis"]
    assert "since" in caller.get("names/", {"corpus": corpus.pk, "since": -5}).json()["errors"]


def test_a_concordance_is_recorded_as_help_line_by_line(api, curator, passages, name):
    page = api(curator).get("concordance/", name | {"after": "Officers"}).json()
    assert [(line["passage"], line["text"]) for line in page["results"]] == [(passages[1].pk, "Tuberculosis")]
    assert helped(curator) == {passages[1].pk}
    assert len(api(curator).rows("concordance/", **name, limit=2)) == 3


def test_a_decision_is_stored_once_and_can_be_withdrawn(api, curator, passages, name):
    caller = api(curator)
    line = {"passage": passages[1].pk, "start": 4, "end": 16, "text": "Tuberculosis", "is_exception": True}
    sent = name | {"verdict": "link", "concept": TUBERCULOSIS, "key": str(uuid.uuid4()), "lines": [line]}
    first = caller.post("term-decisions/", sent).json()
    assert caller.post("term-decisions/", sent).json() == first
    assert caller.get(f"term-decisions/{first['id']}/lines/").json() == [line | {"concept": None}]
    links = caller.rows("checked-links/", corpus=name["corpus"], limit=1)
    assert [(link["text"], link["tier"], link["basis"], link["decision"]) for link in links] == [
        ("Tuberculosis", "checked", "rule", sent["key"]),
        ("gout", "checked", "suggested", None),
        ("Tuberculosis", "checked", "rule", sent["key"]),
    ]

    stale = caller.post("term-decisions/", name | {"verdict": "none"})
    assert (stale.status_code, stale.json()["current"]) == (409, first)
    second = caller.post("term-decisions/", name | {"verdict": "none", "seen": [first["key"]]}).json()
    assert [row["in_force"] for row in caller.rows("term-decisions/", text="TUBERCULOSIS")] == [False, True]
    assert caller.delete(f"term-decisions/{second['id']}/").json()["withdrawn_at"]
    assert [row["in_force"] for row in caller.rows("term-decisions/")] == [True, False]


@pytest.mark.parametrize(
    ("change", "field"), [({}, "concept"), ({"concept": GOUT, "after": ","}, "after"), ({"verdit": 1}, "verdit")]
)
def test_a_decision_that_would_mean_something_else_is_refused(api, curator, passages, name, change, field):
    assert list(api(curator).post("term-decisions/", name | {"verdict": "link"} | change).json()["errors"]) == [field]


def test_only_reviewers_review_and_a_read_only_token_only_reads(api, curator, expert, outsider, corpus, passages, name):
    decision, sent = decide_name(curator, corpus, "gout", GOUT), name | {"verdict": "none"}
    for user, refusal in ((expert, 403), (outsider, 404)):
        caller = api(user)
        assert caller.get("names/", {"corpus": corpus.pk}).status_code == refusal
        assert caller.get("concordance/", name).status_code == refusal
        assert caller.post("term-decisions/", sent).status_code == refusal
        assert caller.rows("term-decisions/") == []
        assert caller.delete(f"term-decisions/{decision.pk}/").status_code == 404
    assert api(curator, read_only=True).post("term-decisions/", sent).status_code == 403
    assert api(curator, read_only=True).delete(f"term-decisions/{decision.pk}/").status_code == 403

    assert [api(user).get(f"corpora/{corpus.pk}/").json()["may_review"] for user in (expert, curator)] == [False, True]
    corpus.memberships.filter(user=expert).update(may_review=True)
    assert api(expert).post("term-decisions/", sent).status_code == 201
    assert api(expert).delete(f"term-decisions/{decision.pk}/").status_code == 403


def test_checked_links_are_as_visible_as_suggestions(api, curator, expert, outsider, corpus, passages):
    corpus.unassisted_share = 0.5
    corpus.save()
    corpus.passages.update(draw=0.9)
    Passage.objects.filter(pk=passages[0].pk).update(draw=0.1)
    assisted = {passage.pk for passage in passages[1:]}
    for user in (expert, curator, outsider):
        links = api(user).rows("checked-links/", document=passages[0].document_id)
        assert {link["passage"] for link in links} == helped(user) == (set() if user == outsider else assisted)
    corpus.suggestions = "never"
    corpus.save()
    assert api(expert).rows("checked-links/", corpus=corpus.pk) == []
