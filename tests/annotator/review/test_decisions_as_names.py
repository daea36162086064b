"""A corpus's decisions are its team's names: in search, in a run that learns, and as a file for another site."""

import csv
from dataclasses import replace

import pytest
from django.urls import reverse

from annotator.annotating import actions
from annotator.checking.links import Checker
from annotator.models import Exposure, Source, Suggestion
from ontology.errors import InputError
from ontology.lexicon_file import read_lexicon, read_name_rows
from tests.builders import annotate, make_corpus, make_passages, read, suggest
from tests.commands import run
from tests.reviewing import checked, decide_name

TUBERCULOSIS, GOUT, MALARIA, MEASLES = "DOID:399", "DOID:13189", "DOID:12365", "DOID:8622"
TEXTS = (
    "The Tuberculosis Officer saw tuberculosis and gout.",
    "He had the heaves, and measles.",
    "A heaves doctor cured malaria.",
)


def prelink(corpus, *flags):
    run("prelink", corpus.name, "--linker", "retrieval", *flags)


def links_of(corpus):
    texts = dict(corpus.passages.order_by("number").values_list("pk", "text"))
    links = Checker(corpus).links_in(texts)
    return [replace(link, decision=None, file="") for pk in texts for link in links[pk]]


@pytest.fixture
def reviewed(corpus, curator):
    make_passages(corpus, *TEXTS)
    make_passages(corpus, "Nothing here.", name="another")
    prelink(corpus)
    decide_name(curator, corpus, "Tuberculosis", TUBERCULOSIS, None, after="Officer")
    decide_name(curator, corpus, "gout", GOUT, None)
    decide_name(curator, corpus, "measles", MEASLES, "")
    decide_name(curator, corpus, "malaria", MALARIA, GOUT, flags={"malaria": "obsolete"}, broader=True)
    decide_name(curator, corpus, "heaves", "", MALARIA, source=Source.ADDED, flags={"": "historical"})
    decide_name(curator, corpus, "heaves", "", None, source=Source.ADDED, after="doctor")
    return corpus


@pytest.fixture
def download(client, curator, reviewed):
    client.force_login(curator)
    return client.get(reverse("review_sssom", args=[reviewed.pk])).text


def rows_in(text):
    return list(csv.DictReader((line for line in text.splitlines() if not line.startswith("#")), delimiter="\t"))


def test_the_download_has_the_decisions_in_force_by_pseudonym(client, download, reviewed, curator, expert):
    rows = rows_in(download)
    columns = ("subject_label", "predicate_id", "predicate_modifier", "object_id", "verdict", "after", "flag")
    assert [tuple(row[column] for column in columns) for row in rows] == [
        ("Tuberculosis", "skos:exactMatch", "Not", TUBERCULOSIS, "none", "officer", ""),
        ("gout", "skos:exactMatch", "Not", GOUT, "none", "", ""),
        ("measles", "skos:exactMatch", "", "sssom:NoTermFound", "link", "", "none"),
        ("malaria", "skos:broadMatch", "", GOUT, "link", "", "obsolete"),
        ("heaves", "skos:exactMatch", "", MALARIA, "link", "", "historical"),
        ("heaves", "skos:exactMatch", "", "sssom:NoTermFound", "none", "doctor", ""),
    ]
    assert {(row["tier"], row["author_label"]) for row in rows} == {("checked", curator.pseudonym)}
    client.force_login(expert)
    assert client.get(reverse("review_sssom", args=[reviewed.pk])).status_code == 403


@pytest.mark.parametrize("run_first", [True, False])
def test_the_file_gives_another_corpus_the_same_checked_links(download, reviewed, write_names, run_first):
    wanted, other = links_of(reviewed), make_corpus("Other")
    make_passages(other, *TEXTS)
    if run_first:
        prelink(other)
    path = write_names(download)
    if not run_first:
        prelink(other)
    assert links_of(other) == wanted
    assert [(sense.name, sense.concept) for sense in read_lexicon(path)] == [("malaria", GOUT), ("heaves", MALARIA)]


def test_an_export_sets_gold_apart_and_only_its_decisions_become_rules(
    download, reviewed, expert, teammate, write_names, tmp_path
):
    (passage,) = make_passages(reviewed, "Of the blue staggers.", name="read")
    for reader in (expert, teammate):
        annotate(reader, passage, "blue staggers", GOUT, flag="historical")
        read(reader, passage)
    run("export_dataset", reviewed.name, "--format", "sssom", "--out", tmp_path / "names.tsv")
    exported = (tmp_path / "names.tsv").read_text()
    gold, *decisions = rows_in(exported)
    assert (gold["subject_label"], gold["tier"], decisions) == ("blue staggers", "gold", rows_in(download))
    assert read_lexicon(write_names(exported))[0].name == "blue staggers"
    assert checked(passage) == []


def test_a_row_has_the_flag_that_its_decision_left_as_suggested(client, corpus, curator, write_names):
    (passage,) = make_passages(corpus, "Of phthisis.")
    suggest(passage, {"phthisis": TUBERCULOSIS}, flag="historical", broader=True)
    decide_name(curator, corpus, "phthisis", TUBERCULOSIS)
    client.force_login(curator)
    download = client.get(reverse("review_sssom", args=[corpus.pk])).text
    assert read_lexicon(write_names(download)) == []  # the linker knows it already
    (row,) = rows_in(download)
    assert (row["flag"], row["predicate_id"], row["form_flags"]) == ("historical", "skos:broadMatch", "")


def test_a_part_whose_columns_were_dropped_is_refused(download, write_names):
    columns = ("subject_label", "predicate_id", "predicate_modifier", "object_id", "comment")
    rows = [columns, *([row[column] for column in columns] for row in rows_in(download))]
    with pytest.raises(InputError, match="line 2 no longer says which occurrences of “Tuberculosis”"):
        read_name_rows(write_names("\n".join(map("\t".join, rows))))


def test_only_a_run_that_learns_has_the_decisions_in_its_suggestions(reviewed):
    def suggested():
        return list(Suggestion.objects.shown().order_by("passage", "start").values_list("text", "concept"))

    plain, wanted = suggested(), links_of(reviewed)
    prelink(reviewed)
    assert (reviewed.runs.count(), suggested()) == (1, plain)
    prelink(reviewed, "--learn")
    prelink(reviewed, "--learn")
    learned, _ = reviewed.runs.all()
    assert suggested() == [("tuberculosis", TUBERCULOSIS), ("heaves", MALARIA), ("measles", MEASLES), ("malaria", GOUT)]
    assert learned.suggestions.get(text="heaves").reason == "team's name: heaves"
    assert "with term decisions" in learned.description
    assert list(learned.learned_from.all()) == [reviewed.passages.get(number=1).document]
    assert links_of(reviewed) == wanted


def test_search_finds_a_decision_first_but_only_as_recorded_help(client, corpus, curator, expert):
    assisted, unassisted = make_passages(corpus, "The heaves.", "More heaves.")
    corpus.unassisted_share = 0.5
    corpus.save()
    corpus.passages.filter(pk=assisted.pk).update(draw=0.9)
    corpus.passages.filter(pk=unassisted.pk).update(draw=0.1)
    decision = decide_name(curator, corpus, "heaves", "", MALARIA, source=Source.ADDED, flags={"": "obsolete"})

    def team_names(user, **query):
        client.force_login(user)
        answer = client.get(reverse("annotate_search", args=[corpus.pk]), {"q": "heaves", "words": "heaves", **query})
        return [(each["concept"], each["flag"]) for each in answer.json()["choices"][:1] if "team's" in each["reason"]]

    assert team_names(curator) == team_names(expert, passage=assisted.number) == [(MALARIA, "obsolete")]
    assert team_names(expert) == team_names(expert, passage=unassisted.number) == []
    assert team_names(curator, passage=unassisted.number) == []
    assert list(Exposure.objects.values_list("user", "passage", "kind")) == [(expert.pk, assisted.pk, "hints")]
    corpus.suggestions = "never"
    corpus.save()
    assert team_names(expert, passage=assisted.number) == []
    actions.withdraw_term_decision(curator, decision)
    assert team_names(curator) == checked(assisted) == []
