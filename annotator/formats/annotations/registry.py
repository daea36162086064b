"""The formats that an export can take, and what each has room for. The command, the page and the API list these."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from annotator.formats.annotations import bioc_writer, brat, docbin, elevant, jsonl, pubtator, sssom, table
from annotator.formats.annotations.header import Header
from annotator.formats.annotations.inception import writer as inception
from annotator.formats.annotations.records import AnnotatedPassage, DocumentDetails
from annotator.formats.report import Report
from annotator.formats.texts.names import details_in
from linking.spans import MARKS, LinkedSpan

Writer = Callable[[Header, Iterable[AnnotatedPassage], Path, Report], None]

# What a span may have beside its offsets and concepts, as a summary words it.
OPTIONAL_FIELDS = {
    "flag": "flags",
    **{mark: f"marks of “{mark}”" for mark in MARKS},
    "typo": "typo corrections",
    "comment": "comments",
} | {"broader": "marks of a broader concept", "unsure": "marks of an unsure annotation"}
EVERY_FIELD = tuple(OPTIONAL_FIELDS)
LOST_COLUMNS = "values of further columns, which the format can't hold"


@dataclass(frozen=True, slots=True)
class Format:
    title: str
    purpose: str
    suffix: str  # none for a folder
    write: Writer | None  # `hf` needs figures for its card, so the export writes it in steps
    holds: tuple[str, ...]  # of `OPTIONAL_FIELDS`; the rest are counted as left out
    holds_details: bool = False  # a document's date and source, and further columns
    needs_text: bool = True
    is_spreadsheet: bool = False  # with concepts' codes, and the evidence for accepted suggestions
    is_single_set: bool = True  # it holds one set of labels, `passage.spans`: the gold, an annotator's or a run's
    holds_all_runs: bool = False  # their suggestions, though no run is asked for
    holds_runners_up: bool = False  # the other concepts that a linker considered
    holds_gold_beside_run: bool = False  # though it is a single set
    is_lossless: bool = False  # with history, excluded passages and, unless told otherwise, comments
    is_for_training: bool = False  # so a run that may have learned from it is not scored on its passages
    imported_as: str = ""  # the format that an import takes it for, if that is another
    as_written: Callable[[Iterable[LinkedSpan]], list[LinkedSpan]] = list  # the spans, if it must alter them


FORMATS = {
    "hf": Format(
        "Hugging Face",
        "To publish: gold, votes, checked links and suggestions, with a card",
        "",
        None,
        holds=EVERY_FIELD,
        holds_details=True,
        needs_text=False,
        is_single_set=False,
        holds_all_runs=True,
    ),
    "jsonl": Format(
        "JSON Lines",
        "Everything, excluded passages too, to move to another site",
        ".jsonl",
        jsonl.write_jsonl,
        holds=EVERY_FIELD,
        holds_details=True,
        needs_text=False,
        is_single_set=False,
        holds_all_runs=True,
        holds_runners_up=True,
        is_lossless=True,
    ),
    "xlsx": Format(
        "Excel",
        "A row for each annotation, with its context",
        ".xlsx",
        table.write_xlsx,
        holds=EVERY_FIELD,
        holds_details=True,
        needs_text=False,
        is_spreadsheet=True,
        is_single_set=False,
    ),
    "csv": Format(
        "CSV",
        "The same rows, as plain text",
        ".csv",
        table.write_csv,
        holds=EVERY_FIELD,
        holds_details=True,
        needs_text=False,
        is_spreadsheet=True,
        is_single_set=False,
    ),
    "pubtator": Format(
        "PubTator",
        "As NCBI Disease and BC5CDR come",
        ".pubtator",
        pubtator.write_pubtator,
        holds=("unsure",),
    ),
    "bioc": Format(
        "BioC XML",
        "For biomedical text mining",
        ".xml",
        bioc_writer.write_bioc_xml,
        holds=EVERY_FIELD,
        holds_details=True,
    ),
    "bioc-json": Format(
        "BioC JSON",
        "The same, as JSON",
        ".json",
        bioc_writer.write_bioc_json,
        holds=EVERY_FIELD,
        holds_details=True,
        imported_as="bioc",
    ),
    "brat": Format("brat", "Texts with standoff annotations", "", brat.write_brat, holds=EVERY_FIELD),
    "inception": Format(
        "INCEpTION",
        "UIMA CAS XMI, as named entities",
        "",
        inception.write_xmi,
        holds=(),
        as_written=inception.trimmed,
    ),
    "elevant": Format(
        "ELEVANT",
        "A benchmark, or a run's predictions",
        ".benchmark.jsonl",
        elevant.write_elevant,
        holds=elevant.MARKS_HELD,
        holds_runners_up=True,
        holds_gold_beside_run=True,
    ),
    "spacy": Format(
        "spaCy",
        "To train a detector",
        ".spacy",
        docbin.write_docbin,
        holds=(),
        is_for_training=True,
    ),
    "sssom": Format(
        "SSSOM",
        "Gold's period terms and the term decisions, to load as a file of names",
        ".sssom.tsv",
        sssom.write_sssom,
        holds=("flag", "broader", "unsure", "typo"),
        holds_details=True,
        needs_text=False,
        is_for_training=True,
    ),
}


def count_losses(passages: Iterable[AnnotatedPassage], format: Format, report: Report) -> Iterator[AnnotatedPassage]:
    """Pass the passages on, and count what the format has no room for."""
    lost = {name: words for name, words in OPTIONAL_FIELDS.items() if name not in format.holds}
    previous_document = None
    for passage in passages:
        for name, words in lost.items():
            count = sum(getattr(span, name) not in ("", "none", False) for span in passage.spans or ())
            report.left_out[f"{words}, which the format can't hold"] += count
        if not format.holds_details and passage.document_key != previous_document:
            previous_document = passage.document_key
            is_lost = _has_details_beyond_its_name(passage.document)
            report.left_out["documents' dates and sources, which the format can't hold"] += is_lost
            report.left_out["documents' languages, which the format can't hold"] += bool(passage.document.language)
            report.left_out[LOST_COLUMNS] += len(passage.document.columns)
        if not format.holds_details:
            report.left_out[LOST_COLUMNS] += len(passage.columns)
        yield passage


def _has_details_beyond_its_name(document: DocumentDetails) -> bool:
    in_name = details_in(document.name)
    return any(getattr(document, key) not in ("", in_name.get(key)) for key in ("date", "journal", "pmc_id", "source"))
