"""Suggestions, concept search and linking."""

import pytest

from annotator.models import Corpus, Exposure, Reading, Suggestion
from tests.builders import annotate, read, suggest

TUBERCULOSIS, ASTHMA, MEASLES = "DOID:399", "DOID:2841", "DOID:8622"


@pytest.fixture
def run(passages):
    return suggest(passages[1], {"Measles": MEASLES}, suggest(passages[0], {"asthma": ASTHMA}, confidence=0.5))


def test_only_the_suggestions_returned_make_a_reading_assisted(api, expert, passages, run):
    assert [row["concept"] for row in api(expert).get("suggestions/", {"limit": 1}).json()["results"]] == [ASTHMA]
    assert [read(expert, passage).is_assisted for passage in passages] == [True, False, False]


def test_fetching_one_suggestion_makes_a_reading_assisted(api, expert, passages, run):
    api(expert).get(f"suggestions/{Suggestion.objects.get(concept=MEASLES).pk}/")
    assert [read(expert, passage).is_assisted for passage in passages] == [False, True, False]


def test_suggestions_are_filtered_by_confidence(api, lead, run):
    assert [row["concept"] for row in api(lead).rows("suggestions/", run=run.pk, min_confidence=0.8)] == [MEASLES]


def test_assistance_gives_others_spans_without_their_labels(api, expert, teammate, passage, run):
    annotate(teammate, passage, "phthisis", TUBERCULOSIS)
    given = api(expert).get(f"passages/{passage.pk}/assistance/")
    assert ([p["concept"] for p in given.json()["proposals"]], given.json()["others_spans"]) == ([ASTHMA], [[12, 20]])
    assert TUBERCULOSIS not in given.text
    assert read(expert, passage).saw_others


@pytest.mark.parametrize("setting", [{"unassisted_share": 1}, {"suggestions": "never"}])
def test_where_no_help_is_allowed_no_route_gives_any(api, expert, lead, passage, run, setting):
    Corpus.objects.update(**setting)
    caller, suggestion = api(expert), Suggestion.objects.get(passage=passage)
    assert caller.rows("suggestions/") == caller.get(f"passages/{passage.pk}/assistance/").json()["proposals"] == []
    assert caller.get(f"suggestions/{suggestion.pk}/").status_code == 404
    for text in (passage.text, f"A heading\r\n {passage.text}\r\n"):
        assert caller.post("link/", {"text": text}).status_code == 403
    assert not Exposure.objects.exists()
    assert api(lead).post("link/", {"text": passage.text}).status_code == 200


def test_linking_one_of_your_passages_counts_as_help(api, expert, passages):
    api(expert).post("link/", {"text": passages[1].text})
    assert [read(expert, passage).is_assisted for passage in passages] == [False, True, False]


def test_linking_gives_code_point_offsets_says_what_ran_and_stores_nothing(api, expert):
    text = "  🙂 He had measles,\r\nand then phthisis."
    answer = api(expert).post("link/", {"text": text}).json()
    assert answer["linker"] == "retrieval"
    found = [(text[m["start"] : m["end"]], m["historical"]) for m in answer["mentions"]]
    assert found == [("measles", False), ("phthisis", True)]
    assert not (Suggestion.objects.exists() or Reading.objects.exists())


@pytest.mark.parametrize("sent", [{"text": "a " * 25_001}, {"text": "measles", "linker": "cbel"}, {"text": ""}])
def test_linking_refuses_too_much_text_and_any_other_linker(api, expert, sent):
    assert api(expert).post("link/", sent).status_code == 400


def test_search_finds_a_period_name_and_keeps_to_namespaces(api, expert):
    caller = api(expert)
    best = caller.get("concepts/", {"q": "phthisis"}).json()["results"][0]
    assert "tuberculosis" in best["label"]
    assert best["flag"] != "none"
    found = caller.get("concepts/", {"q": "fever", "namespaces": "symp", "limit": 2}).json()["results"]
    assert [match["id"][:5] for match in found] == ["SYMP:"] * 2
    assert "choose from" in caller.get("concepts/", {"q": "fever", "namespaces": "MESH"}).json()["detail"]


def test_a_concept_is_looked_up_by_any_spelling_of_its_id(api, expert, site):
    caller = api(expert)
    concept = caller.get("concepts/doid_399/").json()
    assert (concept["id"], concept["label"]) == (TUBERCULOSIS, "tuberculosis")
    assert set(concept["children"]) == set(site.children(TUBERCULOSIS))
    assert caller.get("concepts/DOID:999999999/").status_code == 404
