import json
from unittest.mock import patch

import pytest
from django.urls import reverse
from lxml import html

from annotator import vocabulary
from annotator.models import Annotation, Corpus, Passage
from annotator.releases.affected import affected_by
from annotator.releases.replacing import replace_concept
from tests.builders import annotate, make_passages, read, suggest
from tests.commands import run
from tests.ontologies import NEW
from tests.visiting import table


@pytest.fixture
def as_curator(client, curator):
    client.force_login(curator)
    return client


def post(client, route, corpus, **fields):
    return client.post(reverse(route, args=[corpus.pk]), fields, follow=True)


def still_open(corpus):
    corpus.refresh_from_db()
    return [item.change.was.id for item in affected_by(vocabulary.current_release(), corpus)]


def gold(passage, text):
    return passage.gold_mentions.values_list("concept", "label", "broader").get(text=text)


def test_the_page_lists_changes_with_their_words_and_proposals(as_curator, corpus, passage, upgrade):
    url = reverse("ontology_changes", args=[corpus.pk])
    assert "nothing to settle" in as_curator.get(url).text
    upgrade()
    page = as_curator.get(url)
    assert "Used 2 times, for “Lung fever”" in page.text
    assert [proposals[0].concept.id for _, proposals in page.context["items"]] == [f"DOID:{n}" for n in (4, 11, 14, 15)]


def test_a_replacement_reaches_gold_alters_no_annotation_and_can_be_reopened(as_curator, corpus, passage, upgrade):
    upgrade()
    before = list(Annotation.objects.order_by("pk").values())
    post(as_curator, "settle_change", corpus, concept="DOID:12", replacement="DOID:11")
    assert gold(passage, "Lung fever") == ("DOID:11", "pneumonia", True)
    assert passage.gold_mentions.get(text="Lung fever").release == vocabulary.current_release().digest
    assert "DOID:12" not in still_open(corpus)
    assert list(Annotation.objects.order_by("pk").values()) == before
    post(as_curator, "reopen_change", corpus, concept="DOID:12")
    assert gold(passage, "Lung fever") == ("DOID:12", "lobar pneumonia", False)
    assert "DOID:12" in still_open(corpus)


def test_a_typed_id_wins_over_the_proposal_and_must_exist(as_curator, corpus, passage, upgrade):
    upgrade()
    fields = {"concept": "DOID:12", "replacement": "DOID:11"}
    assert (
        "no concept with the id “DOID:404”"
        in post(as_curator, "settle_change", corpus, **fields, other="DOID:404").text
    )
    post(as_curator, "settle_change", corpus, **fields, other="doid_18")
    assert gold(passage, "Lung fever") == ("DOID:18", "pleurisy", False)
    assert "has no change to settle" in post(as_curator, "settle_change", corpus, **fields).text


def test_merged_and_renamed_concepts_are_settled_at_once(as_curator, corpus, passage, upgrade):
    upgrade()
    post(as_curator, "settle_plain_changes", corpus)
    assert still_open(corpus) == ["DOID:17", "DOID:12"]
    assert gold(passage, "wheezing") == ("DOID:14", "asthma", False)
    assert gold(passage, "mongolism") == ("DOID:15", "Down syndrome", False)


def test_a_kept_concept_stays_settled_and_a_replacement_that_goes_is_open_again(
    corpus, curator, passage, upgrade, files
):
    upgrade()
    replace_concept(corpus, curator, "DOID:17", "DOID:17")
    replace_concept(corpus, curator, "DOID:12", "DOID:18")
    assert gold(passage, "bad air") == ("DOID:17", "miasma", False)
    (files / "newer.obo").write_text(NEW.replace("name: pleurisy", "name: obsolete pleurisy\nis_obsolete: true"))
    upgrade("newer.obo")
    assert still_open(corpus) == ["DOID:18", "DOID:13", "DOID:15"]
    replace_concept(corpus, curator, "DOID:18", "DOID:10")
    assert gold(passage, "Lung fever") == ("DOID:10", "Lung disease", True)


def test_after_a_return_to_the_old_release_a_replacement_can_be_reversed(corpus, curator, passage, upgrade):
    upgrade()
    replace_concept(corpus, curator, "DOID:12", "DOID:18")
    upgrade("old.obo")
    replace_concept(corpus, curator, "DOID:18", "DOID:12")
    assert gold(passage, "Lung fever") == ("DOID:12", "lobar pneumonia", False)
    assert still_open(corpus) == []


def test_votes_and_runs_from_either_side_of_a_release_agree_once_settled(corpus, curator, expert, teammate, upgrade):
    [passage] = make_passages(corpus, "Lung fever.")
    suggest(passage, {"Lung fever": "DOID:12"})
    read(expert, passage, {"Lung fever": "DOID:12"})
    upgrade()
    read(teammate, passage, {"Lung fever": "DOID:11"})
    assert json.loads(run("metrics", "--json"))["agreement"]["link_f1"]["value"] == 0
    replace_concept(corpus, curator, "DOID:12", "DOID:11")
    report = json.loads(run("metrics", "--json"))
    assert Passage.objects.get().standing == "gold"
    assert report["agreement"]["link_f1"]["value"] == report["runs"][0]["gold"]["full_f1"]["value"] == 1


def test_an_export_has_the_replacement_in_gold_and_the_original_in_votes(corpus, curator, passage, upgrade, tmp_path):
    upgrade()
    replace_concept(corpus, curator, "DOID:12", "DOID:11")
    run("export_dataset", "--format", "jsonl", "--out", tmp_path / "all.jsonl")
    row = json.loads((tmp_path / "all.jsonl").read_text().splitlines()[-1])
    assert row["gold"][0]["concepts"] == ["DOID:11"]
    assert row["readings"][0]["entities"][0]["concepts"] == ["DOID:12"]


def test_a_curator_sees_nothing_from_their_own_queue(as_curator, corpus, expert, upgrade):
    annotate(expert, make_passages(corpus, "Lung fever.")[0], "Lung fever", "DOID:12")
    upgrade()
    page = post(as_curator, "settle_plain_changes", corpus).text
    assert "1 changed concept is used only in passages" in page
    assert "DOID:12" not in page
    assert "Lung fever" not in page


def test_annotators_and_outsiders_are_kept_out(client, corpus, expert, outsider):
    routes = ("ontology_changes", "settle_change", "settle_plain_changes", "reopen_change")
    for user, status in ((expert, 403), (outsider, 404)):
        client.force_login(user)
        assert {post(client, route, corpus).status_code for route in routes} == {status}


def test_a_retired_concept_is_refused_as_a_replacement(as_curator, corpus, passage, upgrade):
    upgrade()
    assert "DOID:16 is retired" in post(as_curator, "settle_change", corpus, concept="DOID:12", other="DOID:16").text
    assert "DOID:12" in still_open(corpus)


def test_a_replacement_that_was_taken_back_is_kept_shown_and_exported(as_curator, corpus, passage, upgrade, tmp_path):
    upgrade()
    post(as_curator, "settle_change", corpus, concept="DOID:12", replacement="DOID:18")
    post(as_curator, "reopen_change", corpus, concept="DOID:12")
    page = post(as_curator, "settle_change", corpus, concept="DOID:12", replacement="DOID:11")
    assert table(page, "//h2[.='Earlier choices']/following::table")[0][:2] == ["DOID:12", "pleurisy DOID:18"]
    run("export_dataset", "--format", "jsonl", "--out", tmp_path / "all.jsonl")
    run("import_annotations", "Copy", tmp_path / "all.jsonl")
    (earlier,) = Corpus.objects.get(name="Copy").earlier_settlements
    assert (earlier["replaced"], earlier["concept"]) == ("DOID:12", "DOID:18")


def test_a_page_left_open_reopens_no_newer_replacement(as_curator, corpus, passage, upgrade):
    upgrade()
    post(as_curator, "settle_change", corpus, concept="DOID:12", replacement="DOID:11")
    assert "settled anew" in post(as_curator, "reopen_change", corpus, concept="DOID:12", seen="DOID:18").text
    assert gold(passage, "Lung fever")[0] == "DOID:11"


def test_gold_of_the_last_release_is_not_served_after_a_switch_that_was_killed(corpus, expert, teammate, upgrade):
    upgrade()
    [passage] = make_passages(corpus, "Pneumonia.")
    read(expert, passage, {"Pneumonia": "DOID:11"})
    read(teammate, passage, {"Pneumonia": "SYMP:0000011"})  # the same by this release alone
    assert Passage.objects.gold().exists()
    with patch("annotator.gold.store.load_votes", side_effect=KeyboardInterrupt), pytest.raises(KeyboardInterrupt):
        upgrade("old.obo")
    assert not passage.gold_mentions.exists()
    assert json.loads(run("metrics", "--json"))["passages"]["disputed"] == 1


def test_a_curators_choices_mark_the_retired(as_curator, corpus, upgrade):
    upgrade()
    found = as_curator.get(reverse("dispute_concepts", args=[corpus.pk]), {"field": "concepts", "q": "pneumonia"})
    labels = [label.text_content() for label in html.fromstring(found.text).iter("label")]
    assert any(label.endswith("DOID:12 retired") for label in labels)
    assert not all(label.endswith("retired") for label in labels)
