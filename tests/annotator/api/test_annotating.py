import uuid

import pytest

from annotator.models import Annotation, Reading, Suggestion
from tests.builders import annotate, read, suggest

TUBERCULOSIS, ASTHMA, MEASLES = "DOID:399", "DOID:2841", "DOID:8622"


@pytest.fixture
def new(passage):
    return {"passage": passage.pk, "start": 12, "end": 20, "text": "phthisis", "concept": TUBERCULOSIS}


def test_an_annotation_counts_code_points_and_keeps_the_label_and_release(api, expert, new, site):
    made = api(expert).post("annotations/", new | {"concept": "doid_399", "flag": "historical"})
    assert made.status_code == 201
    expected = new | {"label": "tuberculosis", "annotator": "expert", "revision": 1, "release": site.digest}
    assert made.json().items() >= expected.items()
    assert Reading.objects.get().status == "in_progress"


def test_no_suitable_concept_is_null_both_ways(api, expert, new):
    caller = api(expert)
    assert caller.post("annotations/", new | {"concept": None}).json()["concept"] is None
    assert len(caller.rows("annotations/", concept="none")) == 1


@pytest.mark.parametrize(
    ("wrong", "named"),
    [
        ({"start": 13, "end": 21}, "does not read “phthisis”"),
        ({"concept": "DOID:999999999"}, "no concept"),
        ({"flag": "old"}, "flag"),
        ({"coment": "lost?"}, "coment: Not known here"),
        ({"comment": "a\0b"}, "comment"),
        ({"start": 10**30}, "start"),
        ({"suggestion": 7}, "suggestion"),
    ],
)
def test_a_wrong_annotation_is_refused_with_its_cause_and_leaves_nothing(api, expert, new, wrong, named):
    response = api(expert).post("annotations/", new | wrong)
    assert response.status_code == 400
    assert named in response.json()["detail"]
    assert not Reading.objects.exists()


def test_the_same_annotation_twice_is_a_conflict_that_shows_the_first(api, expert, new):
    caller = api(expert)
    first, second = caller.post("annotations/", new), caller.post("annotations/", new)
    assert (second.status_code, second.json()["current"]) == (409, first.json())


def test_resending_with_a_change_id_is_harmless(api, expert, new):
    caller, sent = api(expert), new | {"change_id": str(uuid.uuid4())}
    made = caller.post("annotations/", sent).json()
    assert caller.post("annotations/", sent).json() == made
    edit = {"revision": 1, "unsure": True, "change_id": str(uuid.uuid4())}
    assert [caller.patch(f"annotations/{made['id']}/", edit).json()["revision"] for _ in range(2)] == [2, 2]


def test_a_stale_change_or_removal_is_a_conflict(api, expert, passage):
    caller, address = api(expert), f"annotations/{annotate(expert, passage, 'asthma', ASTHMA).pk}/"
    caller.patch(address, {"revision": 1, "comment": "first"})
    for stale in (caller.patch(address, {"revision": 1, "comment": "second"}), caller.delete(f"{address}?revision=1")):
        assert (stale.status_code, stale.json()["current"]["comment"]) == (409, "first")
    assert caller.patch(address, {"comment": "third"}).json()["errors"].keys() == {"revision"}


def test_a_change_touches_only_what_it_names(api, expert, passage):
    made = annotate(expert, passage, "asthma", ASTHMA, unsure=True, flag="obsolete", comment="kept")
    changed = api(expert).patch(f"annotations/{made.pk}/", {"revision": 1, "broader": True}).json()
    expected = {"broader": True, "unsure": True, "flag": "obsolete", "comment": "kept", "concept": ASTHMA}
    assert changed.items() >= expected.items()


def test_a_removed_annotation_keeps_its_history_and_comes_back(api, expert, passage):
    caller, address = api(expert), f"annotations/{annotate(expert, passage, 'asthma', ASTHMA).pk}/"
    assert caller.delete(f"{address}?revision=1").json()["removed"] is True
    assert (len(caller.rows("annotations/")), len(caller.rows("annotations/", removed="true"))) == (0, 1)
    caller.patch(address, {"revision": 2, "removed": False})
    assert [step["removed"] for step in caller.get(f"{address}history/").json()] == [False, True, False]


def test_nobody_changes_another_experts_annotation(api, expert, teammate, lead, outsider, passage, new):
    made = annotate(expert, passage, "asthma", ASTHMA)
    for user, code in ((teammate, 404), (outsider, 404), (lead, 403)):
        assert api(user).patch(f"annotations/{made.pk}/", {"revision": 1, "unsure": True}).status_code == code
        assert api(user).delete(f"annotations/{made.pk}/?revision=1").status_code == code
    taken = api(teammate).post("annotations/", new | {"id": str(made.pk)})
    assert (taken.status_code, ASTHMA in taken.text) == (403, False)
    assert api(outsider).post("annotations/", new).status_code == 404
    assert Annotation.objects.get().revision == 1


def test_accepting_a_suggestion_is_remembered_and_counts_as_help(api, expert, passage, new):
    suggest(passage, {"phthisis": TUBERCULOSIS})
    made = api(expert).post("annotations/", new | {"suggestion": Suggestion.objects.get().pk}).json()
    assert made["origin"] == "suggestion"
    assert Reading.objects.get().saw_suggestions


def test_the_queue_gives_each_passage_until_it_is_finished_or_skipped(api, expert, corpus, passages):
    caller, claim = api(expert), f"corpora/{corpus.pk}/next/"
    endings = [{"status": "finished"}, {"status": "skipped", "skip_reason": "unreadable"}, {"status": "finished"}]
    for passage, ending in zip(passages, endings, strict=True):
        assert [caller.post(claim).json()["id"] for _ in range(2)] == [passage.pk] * 2
        assert caller.post("readings/", {"passage": passage.pk, **ending}).json().items() >= ending.items()
    assert caller.post(claim).status_code == 204
    assert [row["passage"] for row in caller.rows("readings/", status="skipped")] == [passages[1].pk]


def test_skipping_needs_a_reason(api, expert, passage):
    response = api(expert).post("readings/", {"passage": passage.pk, "status": "skipped"})
    assert (response.status_code, "unreadable" in response.json()["detail"]) == (400, True)


def test_gold_standing_and_metrics_are_for_curators(api, expert, teammate, lead, corpus, passages):
    for user in (expert, teammate):
        read(user, passages[1], {"Measles": MEASLES})
    assert [(row["concept"], row["experts"]) for row in api(lead).rows("gold/")] == [(MEASLES, 2)]
    assert [row["id"] for row in api(lead).rows("passages/", standing="gold")] == [passages[1].pk]
    assert api(lead).get(f"corpora/{corpus.pk}/metrics/").json()["agreement"]["link_f1"]["value"] == 1
    assert api(expert).rows("gold/") == api(expert).rows("passages/", standing="gold") == []
    assert {row["standing"] for row in api(expert).rows("passages/")} == {None}
    assert api(expert).get(f"corpora/{corpus.pk}/metrics/").status_code == 403
