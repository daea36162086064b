"""What we write, as each format's own library reads it. `test_hugging_face.py` does this with `datasets`."""

import csv

import openpyxl
import pytest
import spacy
from bioc import biocjson, biocxml, brat, pubtator
from spacy.tokens import DocBin

from annotator.formats.annotations.records import AnnotationRecord, Person, ReadingRecord
from tests.annotator.formats.annotations.files import passage_of, span_of, write

FIRST, SECOND = "🩺 Anæmia & <phthisis>.", "Then low fever, or ague."
PASSAGES = [
    passage_of(FIRST, 1, spans=[span_of(FIRST, "phthisis", "DOID:2957", flag="historical", broader=True)]),
    passage_of(
        SECOND,
        3,
        spans=[span_of(SECOND, "low fever", "DOID:13258", "DOID:11256"), span_of(SECOND, "ague", unsure=True)],
    ),
]


@pytest.mark.parametrize(("name", "library"), [("bioc", biocxml), ("bioc-json", biocjson)])
def test_bioc_reads_our_bioc(tmp_path, name, library):
    with write(name, PASSAGES, tmp_path)[0].open(encoding="utf-8") as file:
        (document,) = library.load(file).documents
    found = []
    for passage in document.passages:
        for annotation in passage.annotations:
            start = annotation.total_span.offset - passage.offset
            assert passage.text[start : start + annotation.total_span.length] == annotation.text
            found.append((annotation.text, annotation.infons))
    assert (document.id, [passage.text for passage in document.passages]) == ("Leeds", [FIRST, SECOND])
    assert found == [
        ("phthisis", {"type": "Disease", "identifier": "DOID:2957", "flag": "historical", "broader": "true"}),
        ("low fever", {"type": "Disease", "identifier": "DOID:13258|DOID:11256"}),
        ("ague", {"type": "Disease", "unsure": "true"}),
    ]


def test_bioc_reads_our_brat(tmp_path):
    folder, _ = write("brat", PASSAGES, tmp_path)
    text = (folder / "Leeds.txt").read_text("utf-8")
    document = brat.loads(text, (folder / "Leeds.ann").read_text("utf-8"))
    assert text.split("\n") == [FIRST, "", SECOND, ""]
    assert [text[slice(*entity.total_span)] for entity in document.entities] == ["phthisis", "low fever", "ague"]
    assert [(each.type, each.refid) for each in document.attributes] == [
        ("Flag", "T1"),
        ("Broader", "T1"),
        ("Unsure", "T3"),
    ]


def test_bioc_reads_our_pubtator(tmp_path):
    path, report = write("pubtator", PASSAGES, tmp_path)
    documents = pubtator.loads(path.read_text("utf-8"))
    found = [(each.title[row.start : row.end], row.type, row.id) for each in documents for row in each.annotations]
    assert [document.pmid for document in documents] == ["Leeds", "Leeds_line_3"]
    assert (found[0], found[-1]) == (("phthisis", "Disease", "DOID:2957"), ("ague", "Unsure_Disease", "-1"))
    assert +report.left_out == {
        "flags, which the format can't hold": 1,
        "marks of a broader concept, which the format can't hold": 1,
    }


def test_spacy_reads_our_docbin(tmp_path):
    docs = list(DocBin().from_disk(write("spacy", PASSAGES, tmp_path)[0]).get_docs(spacy.blank("en").vocab))
    assert [doc.text for doc in docs] == [FIRST, SECOND]
    assert [(span.text, span.label_, span.kb_id_) for doc in docs for span in doc.ents] == [
        ("phthisis", "DISEASE", "DOID:2957"),
        ("low fever", "DISEASE", "DOID:13258|DOID:11256"),
    ]
    assert [token.text for token in docs[1] if not token.ent_iob_] == ["ague"]


def test_openpyxl_and_csv_read_the_same_rows_and_no_formula(tmp_path):
    annotation = span_of(FIRST, "phthisis", "DOID:2957", span_class=AnnotationRecord, broader=True, comment="=1+1")
    passages = [passage_of(FIRST, readings=[ReadingRecord(annotator=Person(pseudonym="ann"), entities=[annotation])])]
    headings, cells = openpyxl.load_workbook(write("xlsx", passages, tmp_path)[0]).active.rows
    in_workbook = {heading.value: cell for heading, cell in zip(headings, cells, strict=True)}
    with write("csv", passages, tmp_path)[0].open(encoding="utf-8-sig", newline="") as file:
        (in_csv,) = csv.DictReader(file)
    expected = {"before": "🩺 Anæmia & <", "text": "phthisis", "after": ">.", "broader": "yes", "unsure": "no"}
    assert list(in_workbook) == list(in_csv)
    assert {name: in_workbook[name].value for name in expected} == {name: in_csv[name] for name in expected} == expected
    assert (in_workbook["comment"].data_type, in_csv["comment"]) == ("s", "'=1+1")
