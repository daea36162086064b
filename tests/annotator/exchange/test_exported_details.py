"""Languages, further columns, codes and evidence in exports."""

import csv
from pathlib import Path

import openpyxl
import pytest

from annotator.corpora.details.editing import edit_document, edit_passage
from annotator.models import Annotation, Document, OntologyRelease, Passage, Suggestion
from ontology.release import build_release
from tests.annotator.exchange.commands import MEASLES, TUBERCULOSIS, export, import_files
from tests.builders import suggest
from tests.ontologies import obo, term

OF_DOCUMENT = {"Author": "Åke <Hall>", "=1+1": "=2+2", "type": "letter", "passages": "2", "column:x": "y"}
OF_PASSAGE = {"id": "r1", "Comment": "two\nlines", "line": "iv"}


@pytest.fixture
def described(campaign):
    edit_document(campaign[0].document, {"language": "sv", **{f"column:{k}": v for k, v in OF_DOCUMENT.items()}})
    edit_passage(campaign[0], {f"column:{name}": value for name, value in (OF_PASSAGE | {"cleared": "x"}).items()})
    edit_passage(campaign[0], {"column:cleared": ""})
    return campaign


def table(path, form, *flags):
    path = export(path, "--format", form, *flags)["path"]
    if form == "xlsx":
        cells = list(openpyxl.load_workbook(path).active.iter_rows())
        assert not [cell for row in cells for cell in row if cell.data_type == "f"]
        headings, *rows = ([cell.value for cell in row] for row in cells)
    else:
        with Path(path).open(encoding="utf-8-sig", newline="") as file:
            headings, *rows = csv.reader(file)
    return [dict(zip(headings, row, strict=True)) for row in rows]


@pytest.mark.parametrize("form", ["jsonl", "hf", "bioc", "bioc-json"])
def test_language_and_columns_come_back(described, tmp_path, form):
    import_files(export(tmp_path, "--format", form)["path"])
    copy = Document.objects.get(corpus__name="Copy")
    assert (copy.language, copy.columns) == ("sv", OF_DOCUMENT)
    assert Passage.objects.get(document=copy, line=1).columns == OF_PASSAGE
    assert set(copy.column_names) == {*OF_DOCUMENT, *OF_PASSAGE}


@pytest.mark.parametrize("form", ["pubtator", "brat", "elevant"])
def test_a_format_without_room_counts_them_as_left_out(described, tmp_path, form):
    left_out = export(tmp_path, "--format", form)["left_out"]
    assert left_out["values of further columns, which the format can't hold"] == 8
    assert left_out["documents' languages, which the format can't hold"] == 1


@pytest.mark.parametrize(("form", "quote"), [("csv", "'"), ("xlsx", "")])
def test_a_spreadsheet_has_them_after_its_own_columns_and_as_text(described, tmp_path, form, quote):
    row = table(tmp_path, form)[0]
    added = list(row)[list(row).index("corpus") + 1 :]
    assert added[:7] == ["confidence", "reason", "icd10", "mesh", "umls", "language", "Author"]
    assert (row["language"], row["Comment (column)"], row["line (column)"]) == ("sv", "two\nlines", "iv")
    assert (str(row["line"]), row[f"{quote}=1+1"]) == ("1", f"{quote}=2+2")


def test_a_spreadsheet_has_codes_and_the_evidence_for_suggestions_that_stand(campaign, settings, expert, tmp_path):
    run = suggest(campaign[0], {"Phthisis": TUBERCULOSIS, "measles": TUBERCULOSIS}, confidence=0.87654, reason="period")
    for suggestion in Suggestion.objects.filter(run=run):
        Annotation.objects.filter(user=expert, passage=campaign[0], text=suggestion.text).update(suggestion=suggestion)
    xrefs = [
        "xref: ICD10CM:A15",
        "xref: ICD10CM:A16.2",
        "xref: MESH:D014397",
        "xref: UMLS_CUI:C0041327",
        "xref: NCI:C1",
    ]
    (tmp_path / "coded.obo").write_text(obo("2024", term(TUBERCULOSIS, "phthisis", *xrefs), term(MEASLES, "measles")))
    OntologyRelease.objects.record(build_release(tmp_path / "coded.obo", settings.DATA_DIR / "releases")).activate()
    own = [row for row in table(tmp_path, "csv", "--annotator", "expert") if row["line"] == "1"]
    names = ("text", "confidence", "reason", "icd10", "mesh", "umls")
    assert [tuple(map(row.get, names)) for row in own] == [
        ("Phthisis", "0.877", "period", "A15|A16.2", "D014397", "C0041327"),
        ("measles", "", "", "", "", ""),
    ]
    of_run = [row for row in table(tmp_path, "xlsx", "--run", run.pk) if row["expertise"] == "model"]
    assert [(row["confidence"], row["reason"]) for row in of_run] == [(0.877, "period")] * 2
