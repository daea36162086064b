"""Keep a small site as this version stores it. Run it once for each release, under the name of its commit.

python -m tests.annotator.site.backups.keep NAME
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from tests.annotator.site.backups.test_backups import rows
from tests.ontologies import obo, term
from tests.pdfs import column, make_pdf
from tests.sites import Site

TUBERCULOSIS, MEASLES, MIASMA = "DOID:2957", "DOID:8622", "DOID:17"
TEXTS = ["🩺 Of phthisis and measles.", "He had measles.", "Nothing was amiss.", "Bad air and the red spots."]
EXPORTS = ("jsonl", "pubtator", "bioc", "elevant", "brat", "hf")


def work():
    """Runs in the site. Leaves a row in every table that holds someone's work."""
    from annotator.annotating import actions
    from annotator.annotating.help import assist
    from annotator.gold.votes import votes_for_curator
    from annotator.models import Corpus, Role, Token
    from linking.spans import LinkedSpan
    from tests.builders import annotate, change, make_member, read

    Corpus.objects.update(unassisted_share=0, licence="CC0-1.0", guideline="Mark each disease.", guideline_version=2)
    corpus = Corpus.objects.get()
    corpus.earlier_guidelines.create(version=1, text="Mark diseases.")
    first, second, third, fourth = corpus.passages.order_by("line")
    doctor, historian = (make_member(corpus, name, expertise=name) for name in ("doctor", "historian"))
    lead = make_member(corpus, "lead", Role.LEAD, is_superuser=True)
    assist(doctor, first, proposals=True)
    change(annotate(doctor, first, "phthisis", MEASLES, comment="the lungs"), concept=TUBERCULOSIS, flag="historical")
    read(doctor, first, {"measles": MEASLES})
    read(historian, first, {"phthisis": "DOID:4", "measles": MEASLES})
    votes = votes_for_curator(lead, first)
    actions.decide(
        lead,
        first,
        5,
        votes.version_token(votes.result_at(5)),
        [LinkedSpan(5, 13, concepts=(TUBERCULOSIS, "DOID:4"))],
        "either",
    )
    change(annotate(doctor, second, "measles", None, unsure=True), removed=True)
    actions.reject(historian, second, 7, 14, MEASLES)
    actions.set_status(doctor, third, "skipped", "not_medical")
    for reader in (doctor, historian):
        read(reader, fourth, {"Bad air": MIASMA, "the red spots": MEASLES})
    Token.objects.issue(lead, "script")


def replace_a_concept():
    """Runs in the site, after a release has dropped the concept."""
    from annotator.models import Corpus, User
    from annotator.releases.replacing import replace_concept

    replace_concept(Corpus.objects.get(), User.objects.get(username="lead"), MIASMA, "DOID:4")


def leave_jobs_waiting():
    """Runs in the site, where no worker does."""
    from django.core.files.uploadedfile import SimpleUploadedFile

    from annotator.exchange.annotations.import_options import ImportOptions
    from annotator.exchange.export.scope import ExportOptions
    from annotator.exchange.jobs import start_export, start_import, start_preview
    from annotator.exchange.texts.forms import ChoicesForm
    from annotator.exchange.texts.uploads import Upload
    from annotator.jobs.tasks import start_job
    from annotator.models import Corpus, OntologyRelease, User
    from annotator.runs.forms import PrelinkForm

    corpus, lead = Corpus.objects.get(), User.objects.get(username="lead")
    start_export(lead, corpus, ExportOptions("jsonl"))
    row = {"document": "Later", "text": "More measles.", "entities": [{"start": 5, "end": 12, "concept": MEASLES}]}
    labels = SimpleUploadedFile("later.jsonl", json.dumps(row).encode())
    start_import(lead, start_preview(lead, corpus, [labels], ImportOptions("visitor", may_admit=False)))
    choices, prelink = ChoicesForm({}), PrelinkForm({"linker": "retrieval"}, lead)
    assert choices.is_valid() and prelink.is_valid()
    upload = Upload.receive([SimpleUploadedFile("Waiting_1930.txt", b"Measles again.")], None)
    upload.start_import(lead, corpus, choices.cleaned_data)
    prelink.start(corpus)
    start_job("apply_settings", "Apply the new settings", lead, corpus)
    start_job("switch_release", "Switch", lead, digest=OntologyRelease.objects.active().digest)


def main():
    kept = Path(__file__).parent / "kept" / sys.argv[1]
    if kept.exists():
        sys.exit(f"{kept.name} is kept already, and is never written again.")
    with tempfile.TemporaryDirectory() as folder:
        site = Site(folder)
        diseases = (
            term("DOID:4", "disease"),
            term(TUBERCULOSIS, "pulmonary tuberculosis", "is_a: DOID:4"),
            term(MEASLES, "measles", "is_a: DOID:4"),
        )
        (site.folder / "old.obo").write_text(obo("2021-01-01", *diseases, term(MIASMA, "miasma", "is_a: DOID:4")))
        (site.folder / "new.obo").write_text(obo("2024-01-01", *diseases))
        (site.folder / "Invented_1929.txt").write_text("\n".join(TEXTS))
        (site.folder / "Invented_1929.pdf").write_bytes(make_pdf(column(TEXTS[1])))
        site.run("setup", "--no-demo", "--ontology", "old.obo")
        site.run("import_corpus", "Kept", "Invented_1929.txt", "Invented_1929.pdf", "--layout", "lines")
        site.run("prelink", "Kept", "--linker", "retrieval")
        site.call(work)
        site.run("load_ontology", "new.obo")
        site.call(replace_a_concept)
        (site.data / "lexicon").mkdir(exist_ok=True)
        (site.data / "lexicon" / "own.csv").write_text(f"name,concept\nthe red spots,{MEASLES}\n")
        site.run("prelink", "Kept", "--linker", "retrieval")
        for name in EXPORTS:
            (site.folder / "exports" / name).mkdir(parents=True)
            site.run("export_dataset", "Kept", "--format", name, "--out", site.folder / "exports" / name)
        site.call(leave_jobs_waiting)
        kept.mkdir(parents=True)
        site.run("backup", kept / "backup.zip")
        (kept / "rows.json").write_text(json.dumps(site.call(rows), indent=1) + "\n")
        shutil.make_archive(kept / "data", "zip", site.data)
        shutil.make_archive(kept / "exports", "zip", site.folder / "exports")


if __name__ == "__main__":
    main()
