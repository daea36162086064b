"""The sample corpus: invented text, prelinked, and read by two model-labelled readers who can't sign in."""

import csv
import uuid
from collections.abc import Iterator
from dataclasses import replace

from django.conf import settings
from django.db import transaction
from fpdf import FPDF

from annotator import vocabulary
from annotator.annotating import actions
from annotator.exchange.texts.storing import store_documents
from annotator.formats.records import DocumentRecord
from annotator.formats.texts.documents import read_documents
from annotator.models import Corpus, Origin, Reading, User
from annotator.progress import Progress
from annotator.runs.prelinking import Plan, prelink
from linking.options import LinkerOptions
from ontology.search import ConceptSearch

NAME = "Sample 1929"
SOURCE = "Invented text in the style of its year, written for Nosograph; not from any journal."
READERS = {"A": User.Expertise.DOCTOR, "B": User.Expertise.HISTORIAN}


def install_sample(progress: Progress) -> None:
    """Each step is left out once done, so that a start-up which was cut short is finished by the next."""
    corpus = Corpus.objects.filter(is_sample=True).first()
    if User.objects.filter(is_sample=True).exists():  # its readers come last, and stay if it is removed
        return
    if corpus is None and Corpus.with_removed.exists():  # a site that began without it does not want it on upgrading
        return
    corpus = corpus or Corpus.objects.get_or_create_named(NAME, is_sample=True, unassisted_share=0)
    list(store_documents(corpus, [*_articles(), *_health_reports()]))
    site = vocabulary.current_search()
    without_embeddings = ConceptSearch(site.release, site.lexicon, None)
    list(prelink(corpus.documents.visible(), without_embeddings, Plan(LinkerOptions("retrieval")), progress))
    _add_readings(corpus)


def _articles() -> Iterator[DocumentRecord]:
    """Of 1929. The readers have read these, and the first has a scan."""
    for index, path in enumerate(sorted((settings.FIXTURES / "sample").glob("*.txt"))):
        (record,) = read_documents(path)
        title = f"{path.stem.split('_', 4)[-1].replace('_', ' ').capitalize()} (invented sample)"
        record = replace(record, title=title, journal="Invented sample", source=SOURCE)
        yield replace(record, scan=_as_pdf(record)) if index == 0 else record


def _health_reports() -> Iterator[DocumentRecord]:
    """Of the years before, so that there is something to chart. Two years have none, which shows a gap."""
    for record in read_documents(settings.FIXTURES / "sample" / "health_reports.tsv"):
        title = f"Health report for {record.year} (invented sample)"
        yield replace(record, title=title, journal="Invented health reports", source=SOURCE)


def _as_pdf(record: DocumentRecord) -> bytes:
    pdf = FPDF(format=(148, 210))
    pdf.set_title(record.title)
    pdf.set_margins(16, 16)
    for first in range(0, len(record.passages), 5):
        pdf.add_page()
        pdf.set_font("Times", "I", 8)
        pdf.multi_cell(0, 5, SOURCE, border="B", align="C", new_x="LMARGIN")
        pdf.ln(5)
        pdf.set_font("Times", size=11)
        for passage in record.passages[first : first + 5]:
            pdf.multi_cell(0, 5.2, passage.text, new_x="LMARGIN")
            pdf.ln(3)
    return bytes(pdf.output())


@transaction.atomic
def _add_readings(corpus: Corpus) -> None:
    with (settings.FIXTURES / "sample" / "model_labelled_readings.tsv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    release = vocabulary.current_release()
    passages = {passage.number: passage for passage in corpus.passages.all()}
    for letter, expertise in READERS.items():
        name = f"model-labelled-sample-{letter.lower()}"
        reader = User.objects.create_user(name, pseudonym=name, expertise=expertise, is_sample=True)
        corpus.add_member(reader)
        for row in rows:
            if letter in row["readers"] and release.resolve(row["concept"]):
                passage, words = passages[int(row["passage"])], row["words"]
                start = passage.text.index(words)
                span = {"start": start, "end": start + len(words), "text": words}
                changes = {**span, "concept": row["concept"], "flag": row["flag"]}
                actions.save_annotation(reader, passage, uuid.uuid4(), changes, release=release, origin=Origin.IMPORT)
        for number in sorted({int(row["passage"]) for row in rows}):
            actions.set_status(reader, passages[number], Reading.Status.FINISHED)
