"""Keep a small site as this version stores it. Run it once for each released schema.

python -m tests.annotator.backups.keep NAME
"""

import json
import sys
import tempfile
from pathlib import Path

from tests.annotator.backups.test_backups import rows
from tests.ontologies import obo, term
from tests.pdfs import column, make_pdf
from tests.sites import Site

TUBERCULOSIS, MEASLES = "DOID:2957", "DOID:8622"
TEXTS = ["🩺 Of phthisis and measles.", "He had measles.", "Nothing was amiss."]


def work():
    """Runs in the site. Leaves a row in every table that holds someone's work."""
    from annotator.assistance import assist
    from annotator.gold.rule import Opinion
    from annotator.gold.settling import docket_for, settle, stamp
    from annotator.models import Corpus, Reading, Rejection, Role, Token
    from tests.builders import annotate, change, make_member, read

    Corpus.objects.update(unassisted_share=0, licence="CC0-1.0", guideline="Mark each disease.", guideline_version=2)
    corpus = Corpus.objects.get()
    corpus.earlier_guidelines.create(version=1, text="Mark diseases.")
    first, second, third = corpus.passages.order_by("line")
    doctor, historian = (make_member(corpus, name, expertise=name) for name in ("doctor", "historian"))
    lead = make_member(corpus, "lead", Role.LEAD)
    assist(doctor, first, proposals=True)
    change(annotate(doctor, first, "phthisis", MEASLES, comment="the lungs"), concept=TUBERCULOSIS, flag="historical")
    read(doctor, first, {"measles": MEASLES})
    read(historian, first, {"phthisis": "DOID:4", "measles": MEASLES})
    docket = docket_for(lead, first)
    settle(lead, first, 5, stamp(docket, docket.case_at(5)), [Opinion(5, 13, (TUBERCULOSIS, "DOID:4"))], "either")
    change(annotate(doctor, second, "measles", None, unsure=True), removed=True)
    Rejection.objects.mark(historian, second, 7, 14, MEASLES)
    Reading.objects.set_status(doctor, third, "skipped", "not_medical")
    Token.objects.issue(lead, "script")


def main():
    archive = Path(__file__).parent / "kept" / f"{sys.argv[1]}.zip"
    if archive.exists():
        sys.exit(f"{archive.name} is kept already, and is never written again.")
    with tempfile.TemporaryDirectory() as folder:
        site = Site(folder)
        diseases = (
            term(TUBERCULOSIS, "pulmonary tuberculosis", "is_a: DOID:4"),
            term(MEASLES, "measles", "is_a: DOID:4"),
        )
        (site.folder / "tiny.obo").write_text(obo("2024-01-01", term("DOID:4", "disease"), *diseases))
        (site.folder / "Invented_1929.txt").write_text("\n".join(TEXTS))
        (site.folder / "Invented_1929.pdf").write_bytes(make_pdf(column(TEXTS[1])))
        site.run("setup", "--no-demo", "--ontology", "tiny.obo")
        (site.data / "lexicon").mkdir(exist_ok=True)
        (site.data / "lexicon" / "own.csv").write_text(f"name,concept\nthe red spots,{MEASLES}\n")
        site.run("import_corpus", "Kept", "Invented_1929.txt", "Invented_1929.pdf", "--layout", "lines")
        site.run("prelink", "Kept", "--linker", "retrieval")
        site.call(work)
        archive.parent.mkdir(exist_ok=True)
        site.run("backup", archive)
        archive.with_suffix(".json").write_text(json.dumps(site.call(rows), indent=1) + "\n")


if __name__ == "__main__":
    main()
