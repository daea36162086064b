"""Each export, read back by its format's own library."""

import csv

import openpyxl
import pytest
import spacy
from bioc import biocjson, biocxml, brat, pubtator
from django.core.management import CommandError
from spacy.tokens import DocBin

from annotator.formats.annotations.registry import FORMATS
from annotator.jobs.tasks import run_job
from annotator.models import Job
from linking.spans import COMMENT_LIMIT
from ontology.languages import DEFAULT_LANGUAGE, load_language
from ontology.lexicon_file import load_lexicon
from tests.annotator.exchange.commands import ASTHMA, MEASLES, TUBERCULOSIS, annotations, export
from tests.builders import annotate, make_passages, read
from tests.visiting import Visitor

GOLD = [(2, "Phthisis", TUBERCULOSIS), (15, "measles", MEASLES)]


@pytest.mark.parametrize(("name", "library"), [("gold.xml", biocxml), ("gold.json", biocjson)])
def test_bioc(campaign, tmp_path, name, library):
    export(tmp_path / name, "--format", "bioc")
    with (tmp_path / name).open("rb") as file:
        (passage,) = library.load(file).documents[0].passages
    assert [(a.locations[0].offset, a.text, a.infons["identifier"]) for a in passage.annotations] == GOLD


def test_pubtator_counts_what_it_cannot_hold(campaign, tmp_path):
    said = export(tmp_path / "gold", "--format", "pubtator")
    (document,) = pubtator.loads((tmp_path / "gold").read_text())
    assert [(a.start, a.text, a.id) for a in document.annotations] == GOLD
    assert said["left_out"].items() >= {"flags, which the format can't hold": 1, "passages without gold": 3}.items()


def test_brat(campaign, tmp_path):
    export(tmp_path, "--format", "brat")
    document = brat.loads_ann((tmp_path / "document_1.ann").read_text())
    text = (tmp_path / "document_1.txt").read_text()
    assert [text[slice(*e.total_span)] for e in document.entities] == ["Phthisis", "measles"]
    assert not document.notes
    export(tmp_path, "--format", "brat", "--comments")
    assert [note.text for note in brat.loads_ann((tmp_path / "document_1.ann").read_text()).notes] == [
        "=private remark"
    ]


def test_spacy_counts_overlaps(campaign, expert, tmp_path):
    annotate(expert, campaign[0], "and measles", ASTHMA)
    said = export(tmp_path / "train.spacy", "--format", "spacy", "--annotator", "expert")
    first, _ = DocBin().from_disk(tmp_path / "train.spacy").get_docs(spacy.blank("en").vocab)
    assert [(e.text, e.label_) for e in first.ents] == [("Phthisis", "DISEASE"), ("and measles", "DISEASE")]
    assert said["left_out"]["overlapping spans, from ents (the span group sc has them)"] == 1


def test_sssom_loads_as_a_lexicon(campaign, expert, teammate, tmp_path):
    for user in (expert, teammate):
        annotate(user, campaign[0], "and", ASTHMA, flag="obsolete", typo="the wheezes")
    export(tmp_path / "terms.sssom.tsv", "--format", "sssom")
    (sense,) = load_lexicon(load_language(DEFAULT_LANGUAGE), [tmp_path / "terms.sssom.tsv"]).senses("the wheezes")
    assert (sense.concept, sense.flag) == (ASTHMA, "obsolete")


def test_spreadsheets_have_a_row_an_annotation_and_no_formula(campaign, tmp_path):
    export(tmp_path / "rows.xlsx", "--format", "xlsx", "--comments")
    export(tmp_path / "rows.csv", "--format", "csv", "--comments")
    cells = [cell for row in openpyxl.load_workbook(tmp_path / "rows.xlsx").active for cell in row]
    assert {cell.data_type for cell in cells if cell.value == "=private remark"} == {"s"}
    with (tmp_path / "rows.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 7
    assert [rows[0][name] for name in ("before", "text", "after", "comment")] == [
        *("🩺 ", "Phthisis", " and measles.", "'=private remark")
    ]


def test_a_format_of_one_set_of_labels_with_no_gold_says_what_to_do(corpus, campaign, tmp_path):
    corpus.passages.update(standing="disputed")
    with pytest.raises(CommandError, match="name an annotator"):
        export(tmp_path / "gold", "--format", "pubtator")
    assert not list(tmp_path.iterdir())


def test_a_lead_downloads_an_export_and_uploads_it_again(campaign, corpus, lead, expert, outsider, tmp_path):
    assert Visitor(expert).send("export", corpus.pk, format="hf").status_code == 403
    Visitor(lead).send("export", corpus.pk, format="brat", whose="annotator:teammate")
    job = Job.objects.get()
    run_job(job)
    assert {Visitor(user).open("job_download", job.pk).status_code for user in (expert, outsider)} <= {403, 404}
    (tmp_path / "brat.zip").write_bytes(Visitor(lead).open("job_download", job.pk).getvalue())
    with (tmp_path / "brat.zip").open("rb") as file:
        Visitor(outsider).send("import_annotations", outsider.memberships.get().corpus_id, files=file)
    preview = Job.objects.first()
    run_job(preview)
    Visitor(outsider).send("annotations_confirm", preview.corpus_id, preview.pk)
    run_job(Job.objects.first())
    assert annotations("text", corpus="Elsewhere") == [("Phthisis",), ("asthma",), ("measles",)]


@pytest.mark.parametrize("form", FORMATS)
def test_gold_is_exported_though_its_readers_comments_together_exceed_one_comments_limit(
    corpus, expert, teammate, tmp_path, form
):
    (passage,) = make_passages(corpus, "He died of measles.")
    for reader in (expert, teammate):
        annotate(reader, passage, "measles", MEASLES, comment=reader.username[0] * COMMENT_LIMIT)
        read(reader, passage)
    export(out := tmp_path / f"gold{FORMATS[form].suffix}", "--format", form, "--comments")
    assert out.exists()
    if form == "brat":
        assert f"{'e' * COMMENT_LIMIT} / {'t' * COMMENT_LIMIT}" in next(out.rglob("*.ann")).read_text()
