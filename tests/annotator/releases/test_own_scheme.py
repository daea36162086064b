"""A team's own table, with ids that have no prefix, from loading to exporting."""

import json
from pathlib import Path
from urllib.parse import quote

import openpyxl
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from annotator import vocabulary
from annotator.jobs.tasks import run_job
from annotator.models import Job, OntologyRelease, Suggestion
from ontology.lexicon_file import read_lexicon
from ontology.release import Release
from tests.annotator.api.conftest import Caller
from tests.annotator.exchange.commands import annotations, export, import_files
from tests.builders import annotate, make_passages, read
from tests.commands import run
from tests.ontologies import store_as_earlier_reader

SCHEME = """id,name,synonyms,parent,name_fr,notes
7,fever,,,,ours
007,measles,morbilli,7,rougeole
A01.1,typhoid fever,,7,
D003920,diabetes,,,
8000/3,cancer,,,
HD_12,rabies,,,rage
"""
TEXT = "In a rage he told of fever, morbilli, typhoid fever, diabetes, cancer and rabies, and of gout in ward 7."
LINKS = {
    "fever": "7",
    "morbilli": "007",
    "typhoid fever": "A01.1",
    "diabetes": "D003920",
    "cancer": "8000/3",
    "rabies": "HD_12",
}
FORMS = ["jsonl", "hf", "pubtator", "bioc", "bioc-json", "brat", "elevant", "inception"]


@pytest.fixture
def table(tmp_path):
    (tmp_path / "causes.csv").write_text(SCHEME)
    return tmp_path / "causes.csv"


@pytest.fixture
def site(db, table):
    run("load_ontology", table)


@pytest.fixture
def passage(corpus, expert, teammate):
    [passage] = make_passages(corpus, TEXT)
    for reader in (expert, teammate):
        for words, concept in LINKS.items():
            annotate(reader, passage, words, concept, flag="historical")
        read(reader, passage)
    return passage


def test_the_setting_may_name_a_table_and_loading_says_what_it_found(db, table, settings):
    settings.DEFAULT_ONTOLOGY = str(table)
    assert run("load_ontology").splitlines() == [
        "Concepts with a name in each language: English 6, French 2.",
        "Columns that are not read: 1 (notes).",
        "The site uses causes: 6 concepts.",
    ]


def test_the_page_takes_a_table_and_says_the_same(client, site_lead):
    client.force_login(site_lead)
    client.post(reverse("ontology"), {"file": SimpleUploadedFile("more.tsv", b"id\tname\tparent\n1\tgout\tills")})
    job = Job.objects.get()
    run_job(job)
    preview = client.get(reverse("release", args=[OntologyRelease.objects.get(name="more").digest]))
    assert "1 (“ills” on line 2)" in job.summary
    assert "1 (“ills” on line 2)" in preview.text


def test_the_linker_takes_a_table_and_links_no_french_word_or_bare_number(db, table, tmp_path):
    (tmp_path / "text.txt").write_text(TEXT)
    linked = json.loads(run("link", tmp_path / "text.txt", "--linker", "retrieval", "--ontology", table))
    assert {mention["text"]: mention["concept"] for mention in linked["mentions"]} == LINKS


def test_each_id_is_found_as_it_is_written(site):
    search = vocabulary.current_search()
    for id_ in LINKS.values():
        assert search.search(id_)[0].concept.id == search.search(id_.lower())[0].concept.id == id_
    assert search.release.resolve("07") is None


def test_the_api_looks_each_id_up_and_gives_other_languages_as_synonyms(expert):
    api = Caller(expert)
    for id_ in LINKS.values():
        assert (
            api.get(f"concepts/{quote(id_, safe='')}").json()["id"] == api.get(f"concepts/{id_}/").json()["id"] == id_
        )
    assert api.get("concepts/007/").json()["synonyms"] == [
        {"name": "morbilli", "scope": "EXACT", "language": "en"},
        {"name": "rougeole", "scope": "EXACT", "language": "fr"},
    ]


def test_a_run_is_stored_and_each_concept_has_its_pages(client, site_lead, corpus, passage):
    run("prelink", "Journal", "--linker", "retrieval")
    assert set(Suggestion.objects.values_list("concept", flat=True)) == set(LINKS.values())
    client.force_login(site_lead)
    for id_ in LINKS.values():
        assert id_ in client.get(reverse("explore_part", args=[corpus.pk, "offers"]), {"q": id_}).text
        assert id_ in client.get(reverse("annotate_concept", args=[corpus.pk]), {"q": id_}).text


@pytest.mark.parametrize("form", FORMS)
def test_ids_come_back_from_an_export_as_they_were(passage, tmp_path, form):
    whose = () if form in ("jsonl", "hf") else ("--annotator", "expert")
    import_files(export(tmp_path / "out", "--format", form, *whose)["path"])
    assert dict(annotations("text", "concept")) == LINKS


def test_exported_period_terms_serve_as_a_file_of_names(passage, tmp_path):
    senses = read_lexicon(Path(export(tmp_path, "--format", "sssom")["path"]))
    assert {sense.name: sense.concept for sense in senses} == LINKS


def test_a_file_of_names_may_give_the_schemes_ids(site):
    vocabulary.lexicon_folder().mkdir(exist_ok=True)
    (vocabulary.lexicon_folder() / "ours.csv").write_text("name,concept\nred rash,007\nmad dog,HD_12\n")
    search = vocabulary.current_search()
    assert [search.look_up(name)[0].concept.id for name in ("red rash", "mad dog")] == ["007", "HD_12"]


def test_a_spreadsheet_holds_ids_as_text(passage, tmp_path):
    path = export(tmp_path / "labels.xlsx", "--format", "xlsx")["path"]
    cells = {cell for sheet in openpyxl.load_workbook(path) for row in sheet.values for cell in row}
    assert cells >= set(LINKS.values())


def test_a_label_that_is_an_id_of_the_scheme_is_the_concept(site, tmp_path):
    row = {"text": "Measles and gout.", "label": [[0, 7, "007"], [12, 16, "008"]]}
    (tmp_path / "doccano.jsonl").write_text(json.dumps(row))
    import_files(tmp_path / "doccano.jsonl")
    assert annotations("text", "concept", "entity_type") == [("Measles", "007", ""), ("gout", "", "008")]


def test_a_dry_run_stores_nothing_even_for_the_sites_own_file(site, table, tmp_path):
    earlier = store_as_earlier_reader(vocabulary.current_release(), {"007": "rougeole"})
    (tmp_path / "other.csv").write_text("id,name\n1,gout\n")
    for file in (table, tmp_path / "other.csv"):
        run("load_ontology", file, "--dry-run")
    assert Release(earlier.folder)["007"].label == "rougeole"
    assert OntologyRelease.objects.count() == 1
