import io
import json
import zipfile

import pytest
from django.conf import settings

from annotator.models import Run, Suggestion
from tests.builders import make_passages, read, suggest

ASTHMA, MEASLES = "DOID:2841", "DOID:8622"
FOUND = {"start": 0, "end": 7, "text": "Measles", "concept": MEASLES}


@pytest.fixture
def post(api, lead, corpus):
    """Posts passages' mentions to a new run."""
    caller = api(lead)
    run = caller.post("runs/", {"corpus": corpus.pk, "linker": "mine"}).json()

    def post(*pairs):
        sent = [{"id": passage.pk, "mentions": mentions} for passage, mentions in pairs]
        return caller.post(f"runs/{run['id']}/predictions/", {"passages": sent})

    return post


@pytest.fixture
def gold(expert, teammate, passages):
    for user in (expert, teammate):
        read(user, passages[0], {"asthma": ASTHMA})
        read(user, passages[1], {"Measles": MEASLES})


def test_posted_predictions_are_scored_and_an_empty_passage_counts(api, lead, corpus, passages, gold, post):
    assert post((passages[0], []), (passages[1], [FOUND])).json() == {"passages": 2, "suggestions": 1, "warnings": []}
    (scored,) = api(lead).get(f"corpora/{corpus.pk}/metrics/").json()["runs"]
    assert scored["gold"]["full_f1"]["value"] == pytest.approx(2 / 3)
    assert api(lead).rows("runs/", is_external="true")[0].items() >= {"linker": "mine", "passages": 2}.items()


def test_annotators_are_not_shown_another_systems_run_unasked(api, expert, passages, post):
    post((passages[1], [FOUND]))
    assert api(expert).rows("suggestions/") == []


def test_the_same_predictions_again_are_harmless_and_others_are_a_conflict(passages, post):
    post((passages[1], [FOUND]))
    assert post((passages[1], [FOUND])).json()["passages"] == 0
    assert post((passages[0], []), (passages[1], [FOUND | {"concept": ASTHMA}])).status_code == 409
    assert (Run.objects.get().coverage.count(), Suggestion.objects.get().concept) == (1, MEASLES)


def test_one_wrong_prediction_is_named_and_none_is_stored(passages, outsider, post):
    (foreign,) = make_passages(outsider.memberships.get().corpus, "Measles.")
    wrong = {
        "passages.1.mentions.0": (passages[0], [FOUND]),
        "passages.1.mentions.0.confidence": (passages[0], [FOUND | {"confidence": 2}]),
        "passages.1.id": (foreign, []),
        "passages": (passages[1], []),
    }
    for place, pair in wrong.items():
        assert list(post((passages[1], [FOUND]), pair).json()["errors"]) == [place]
    assert not Run.objects.get().coverage.exists()


def test_an_id_that_the_ontology_lacks_is_kept_and_reported(passages, post):
    (warning,) = post((passages[1], [FOUND | {"concept": "MESH:D008457"}])).json()["warnings"]
    assert Suggestion.objects.get().concept == "MESH:D008457"
    assert "MESH:D008457" in warning


def test_nothing_can_be_added_to_the_sites_own_run(api, lead, passages):
    run = suggest(passages[0], {})
    sent = {"passages": [{"id": passages[1].pk, "mentions": [FOUND]}]}
    assert api(lead).post(f"runs/{run.pk}/predictions/", sent).status_code == 409


def test_a_name_gives_one_run_with_one_set_of_namespaces(api, lead, corpus):
    caller, sent = api(lead), {"corpus": corpus.pk, "linker": "mine", "namespaces": ["doid"]}
    answers = [caller.post("runs/", each) for each in (sent, sent, sent | {"namespaces": []})]
    assert [answer.status_code for answer in answers] == [201, 200, 409]
    assert Run.objects.get().namespaces == ["DOID"]


def test_runs_and_exports_are_for_leads(api, curator, outsider, corpus, passages):
    run = suggest(passages[0], {})
    for user, code in ((curator, 403), (outsider, 404)):
        assert api(user).post("runs/", {"corpus": corpus.pk, "linker": "mine"}).status_code == code
        assert api(user).get(f"corpora/{corpus.pk}/export/").status_code == code
        assert api(user).post(f"runs/{run.pk}/predictions/", {}).status_code == 404
        assert api(user).rows("runs/") == []


def test_the_default_export_is_a_zipped_dataset_that_says_what_it_left_out(api, lead, corpus, gold):
    response = api(lead).get(f"corpora/{corpus.pk}/export/", HTTP_ACCEPT="application/octet-stream")
    names = zipfile.ZipFile(io.BytesIO(response.getvalue())).namelist()
    assert "README.md" in names
    assert any(name.endswith(".parquet") for name in names)
    assert any("without gold" in line for line in json.loads(response["Nosograph-Warnings"]))
    assert not list(settings.DATA_DIR.glob(".export-*"))


def test_an_export_of_one_file_comes_as_it_is(api, lead, corpus, gold):
    response = api(lead).get(f"corpora/{corpus.pk}/export/", {"format": "jsonl"})
    assert 'filename="journal.jsonl"' in response["Content-Disposition"]
    assert MEASLES in response.getvalue().decode()


@pytest.mark.parametrize("query", [{"format": "doc"}, {"annotator": "nobody"}, {"run": 99}, {"splits": "many"}])
def test_a_wrong_export_is_refused_with_a_sentence(api, lead, corpus, gold, query):
    response = api(lead).get(f"corpora/{corpus.pk}/export/", query)
    assert (response.status_code, type(response.json()["detail"])) == (400, str)
