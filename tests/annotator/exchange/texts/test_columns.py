"""A table's language and further columns, from the file to the database."""

import json
import re

import pytest
from django.core.management.base import CommandError

from annotator.corpora.details.editing import edit_document, edit_passage
from annotator.models import Document, Passage
from tests.commands import run

CASES = """Document,Text,Author,Row id,Language,Page,Year,Date
Leeds,Two children died of croup.,W. Hall,r1,English,iv,1931,March 1931
Leeds,Phthisis is declining.,W. Hall,r2,English,5,1931,March 1931
Lund,Mässling härjade.,K. Öberg,r3,sv-SE,,,
"""


@pytest.fixture
def load(site, tmp_path):
    def load(content, *flags, name="cases.csv"):
        if isinstance(content, list):
            content, name = "\n".join(map(json.dumps, content)), "rows.jsonl"
        (tmp_path / name).write_text(content, encoding="utf-8")
        return run("import_corpus", "Reports", tmp_path / name, *flags)

    return load


def of_documents():
    return dict(Document.objects.values_list("name", "columns"))


def of_passages():
    return list(Passage.objects.order_by("document__name", "line").values_list("columns", flat=True))


def test_a_column_belongs_to_the_document_unless_its_rows_differ(load):
    preview, summary = load(CASES, "--dry-run"), load(CASES)
    assert of_documents() == {"Leeds": {"Author": "W. Hall"}, "Lund": {"Author": "K. Öberg"}}
    assert of_passages() == [{"Row id": "r1", "Page": "iv"}, {"Row id": "r2"}, {"Row id": "r3"}]
    assert dict(Document.objects.values_list("name", "language")) == {"Leeds": "en", "Lund": "sv"}
    assert "Swedish; Author: K. Öberg" in preview
    for said in (preview, summary):
        assert "kept with the documents: “Author”." in said
        assert "differ from row to row: “Row id”, “Page”." in said


def test_rows_keep_the_details_in_which_they_differ_and_the_commonest_language_wins(load):
    rows = [("la", "Galen"), ("fr", "Littré"), ("French", "Littré")]
    load([{"document": "d", "text": f"Texte {n}.", "language": a, "source": b} for n, (a, b) in enumerate(rows)])
    assert Document.objects.values_list("language", "source").get() == ("fr", "Galen")
    assert of_passages()[:2] == [{"language": "la", "source": "Galen"}, {"language": "fr", "source": "Littré"}]


def test_an_unknown_language_is_kept_as_written_and_reported(load):
    assert "Not known as a language, and so kept as a further column: “mixed”" in load("text,language\nGout.,mixed")
    assert Document.objects.values_list("language", "columns").get() == ("", {"language": "mixed"})


def test_repeated_and_missing_headings_lose_no_value(load):
    load(",text,Note,note,a b,a_b\n0,Gout.,first,second,x,y")
    expected = {"column 1": "0", "Note": "first", "note (2)": "second", "a b": "x", "a_b": "y"}
    assert of_documents() == {"cases.csv": expected}


def test_json_values_become_text_and_labels_never_become_details(load):
    row = {"text": "Gout.", "meta": {"place": "Bath", "label": "DOID:1"}, "tags": ["a", 2], "seen": False, "no": None}
    said = load([row | {"entities": [{"start": 0}], "label": "gout", "boxes": [[1, 2]]}])
    assert of_documents() == {"rows.jsonl": {"meta.place": "Bath", "tags": "a; 2", "seen": "false"}}
    assert "Left out, as more than a value or a list of values: “boxes”" in said


def test_a_datasets_tags_and_gold_are_left_out_and_named(load):
    said = load([{"text": "Gout.", "ner_tags": ["B-Disease"], "Gold": "gout", "meta": {"concept": "DOID:1"}}])
    assert of_documents() == {"rows.jsonl": {}}
    assert "labels, which every reader would see: “ner_tags”, “Gold”, “meta.concept”" in said


@pytest.mark.parametrize(
    ("further", "kept", "sentence"),
    [
        ({f"c{number}": "x" for number in range(200)}, 100, "after the first 100: “c99”, .* “c108” and others"),
        ({"n" * 101: "x"}, 1, "names of over 100 characters: “n{40}…”"),
        ({"abstract": "x" * 5001}, 1, "values of over 5,000 characters: “abstract”"),
    ],
)
@pytest.mark.parametrize("text", [{"text": "Gout."}, {}], ids=["texts", "details"])
def test_what_is_past_a_limit_is_left_out_and_named(load, tmp_path, further, kept, sentence, text):
    load("document,text\nd,Gout.")
    flags = () if text else ("--details", tmp_path / "rows.jsonl")
    said = load([{"document": "d", "author": "Hall", **text, **further}], *flags)
    assert re.search(f"Left out, as .*{sentence}", said)
    assert len(of_documents()["d"]) == kept


def test_importing_again_gives_stored_texts_the_columns_that_they_lack(load):
    load(CASES, "--no-columns")
    assert "Would fill gaps in the details of 2 documents" in load(CASES, "--dry-run")
    assert of_passages() == [{}, {}, {}]
    load(CASES)
    assert (of_documents()["Leeds"], of_passages()[2]) == ({"Author": "W. Hall"}, {"Row id": "r3"})
    assert "gaps" not in load(CASES)
    assert "Leeds: “Author”: stored with another value, which stays" in load(CASES.replace("Hall", "Hill"))


def test_a_better_transcription_keeps_columns_and_edits_and_may_add_more(load):
    load("document,text,id,author\nd,Two chi1dren died of croup.,1,Hall\nd,Phthisis is declining.,2,Hall")
    edit_passage(Passage.objects.get(line=1), {"column:id": "1a"})
    rows = "d,Two children died of croup.,1,Hall,Ann\nd,Phthisis is declining.,2,Hall,Bo"
    load(f"document,text,id,author,typist\n{rows}", "--replace")
    passages = Passage.objects.visible().filter(corpus__name="Reports").order_by("line")
    assert [passage.columns for passage in passages] == [{"id": "1a", "typist": "Ann"}, {"id": "2", "typist": "Bo"}]
    assert passages[0].document.column_names == ["author", "id", "typist"]


def test_accents_are_stored_composed(load):
    load("text,author\nGout.,O\u0308berg")
    assert of_documents() == {"cases.csv": {"author": "\xd6berg"}}


def test_a_later_part_of_a_document_keeps_its_own_values(load):
    load("document,line,text,id,author\nd,1,Gout.,1,Hall\nd,2,Ague.,2,Hall")
    load("document,line,text,ID,Author\nd,3,Croup.,3,Hill")
    assert of_documents() == {"d": {"author": "Hall"}}
    assert of_passages()[2] == {"id": "3", "author": "Hill"}


def test_tables_of_details_add_columns_and_overrule_earlier_imports(load, tmp_path):
    load(CASES)
    (tmp_path / "more.csv").write_text("document,place,language\nleeds,Leeds,ger")
    load("document,AUTHOR\nLeeds,J. Hill", tmp_path / "more.csv", name="authors.csv")
    leeds = Document.objects.get(name="Leeds")
    assert (leeds.columns, leeds.language) == ({"Author": "J. Hill", "place": "Leeds"}, "de")


@pytest.mark.parametrize("rows", ["a,Gout.", "a,Gout.\na,Ague."])
def test_texts_under_an_unknown_heading_are_not_taken_for_details(load, rows):
    with pytest.raises(CommandError, match="has no column headed “text”"):
        load(f"document,transcript\n{rows}")


def test_no_import_undoes_an_edit_until_the_lead_puts_the_imported_value_back(load):
    load(CASES)
    leeds, table = Document.objects.get(name="Leeds"), "document,date,author\nLeeds,1940,J. Hill"
    edit_document(leeds, {"date": "", "column:author": "Dr Hall"})
    edit_passage(leeds.passages.get(line=1), {"column:Row id": ""})
    for said in (load(CASES), load(table, "--dry-run", name="details.csv"), load(table, name="details.csv")):
        assert "Leeds: “date”, “Author”: edited on the document's page, and so not changed" in said
    leeds.refresh_from_db()
    assert (leeds.date, leeds.year, leeds.columns) == ("", None, {"Author": "Dr Hall"})
    assert leeds.passages.get(line=1).shown_columns == [("Page", "iv")]
    edit_document(leeds, {"date": "1940"})
    load("document,date\nLeeds,1941", name="details.csv")
    assert Document.objects.values_list("date", "year").get(name="Leeds") == ("1941", 1941)


def test_a_document_takes_no_more_columns_than_the_limit(load):
    load([{"document": "d", "text": "Gout.", **{f"c{number}": "x" for number in range(100)}}])
    assert "“extra”: left out, as a document has at most 100" in load("document,extra\nd,y", name="details.csv")
    assert len(Document.objects.get().columns) == 100
