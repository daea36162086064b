"""Nosograph's own JSON Lines: a header, then a passage a line.

Two other kinds of row are read here too: those of the Hugging Face layout, and plain rows of a text and its spans.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from annotator.formats.annotations.checked import names_the_tier
from annotator.formats.annotations.concept_keys import count_concepts_of_row, span_concepts
from annotator.formats.annotations.header import Header
from annotator.formats.annotations.parsing import Item, Row, Rows, details_of, document_and_line, located
from annotator.formats.annotations.records import (
    NAME_AND_LINE,
    AnnotatedPassage,
    AnnotationRecord,
    AnySpan,
    CheckedRecord,
    DocumentDetails,
    GoldRecord,
    ReadingRecord,
    with_from_lexicon,
)
from annotator.formats.report import Report
from annotator.formats.span_lists import is_span_list
from annotator.formats.texts.rows import heading
from annotator.formats.texts.tables import TEXT_COLUMNS
from linking.spans import Prediction
from ontology.errors import InputError

VERSION = 3  # the newest that is read
ROWS = TypeAdapter(list[Row])
SPAN_KEYS = ("entities", "mentions", "spans", "annotations", "labels", "label")  # of a plain row
OWN_SPANS = (AnnotationRecord, GoldRecord, CheckedRecord, Prediction)
OWN_SPAN_KEYS = {name for kind in OWN_SPANS for name in kind.__dataclass_fields__}


def write_jsonl(header: Header, passages: Iterable[AnnotatedPassage], path: Path, report: Report) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(_line(header.model_dump_json()))
        unused = {"text_sha256" if header.has_text else "text"}
        file.writelines(_line(passage.model_dump_json(exclude=unused)) for passage in passages)


def _line(text: str) -> str:
    # Many programs end a line at these too.
    return text.replace("\x85", r"\u0085").replace("\u2028", r"\u2028").replace("\u2029", r"\u2029") + "\n"


def read_jsonl(rows: Rows, name: str, report: Report) -> Iterator[Item]:
    for number, (where, row) in enumerate(rows, 1):
        with located(where):
            item = read_header(row) if row.get("format") == "nosograph" else read_row(row, name, number, where, report)
        yield item


def read_header(row: Row) -> Header:
    version = row.get("version")
    if isinstance(version, int) and version > VERSION:
        found = str(version)[:20]
        raise InputError(f"the file is of version {found}, and this Nosograph reads version {VERSION}; upgrade it.")
    return Header.model_validate(row)


def read_row(row: Row, name: str, number: int, where: str, report: Report) -> AnnotatedPassage:
    """A line of our own, a row of the Hugging Face layout, or a plain row."""
    if isinstance(row.get("document"), dict):
        _gather_concepts(row, report)
        return AnnotatedPassage.model_validate(_with_text_key(row) | {"spans": row.get("entities"), "where": where})
    if "document" in row and (row.keys() & {"annotator", "run", "readings"} or is_checked_row(row)):
        _gather_concepts(row, report)
        return read_hf_row(row, where)
    text, lists = row.get("text"), {key: row[key] for key in SPAN_KEYS if _is_list_of_spans(key, row.get(key))}
    if not isinstance(text, str) or not lists:
        raise _refusal(row)
    for key, value in row.items():
        if key not in lists and is_span_list(value):
            report.left_out[f"spans under “{key[:40]}”"] += len(value)
    count_concepts_of_row(row, (*lists, "text", "relations"), report)
    if isinstance(relations := row.get("relations"), list):
        report.left_out["relations and events"] += len(relations)
    # As predictions, since they may be kept as a run's.
    spans = tuple(plain_span(label, text, Prediction, report) for labels in lists.values() for label in labels)
    passage = AnnotatedPassage(**place_of(row, name, number), text=text, where=where)
    if row.get("answer") in ("reject", "ignore"):  # as Prodigy marks them
        report.left_out["spans of texts whose “answer” rejects or ignores them"] += len(spans)
        return passage
    return passage.model_copy(update={"spans": spans})


def is_checked_row(row: Row) -> bool:
    """Whether it is a row of the Hugging Face layout's `checked`, in whatever file it has been saved since."""
    spans = _objects(row.get("entities"))
    return names_the_tier(row.get("tier")) and all("basis" in span for span in spans) and "line" in row


def _refusal(row: Row) -> InputError:
    """It names another command only where that one would not send the file back."""
    if "graphs" in row:
        return InputError("this is an ontology; use load_ontology.")
    spans_key = next((key for key, value in row.items() if is_span_list(value)), None)
    has_some_text = any(heading(key) in TEXT_COLUMNS and isinstance(value, str) for key, value in row.items())
    if not isinstance(row.get("text"), str) and (spans_key or not has_some_text):
        return InputError("a passage needs its “text”.")
    if spans_key:
        return InputError(f"the spans under “{spans_key[:40]}” are not read; put them under “entities”.")
    return InputError("a passage needs a list of “entities”; for texts without annotations, use import_corpus.")


def _is_list_of_spans(key: str, value: Any) -> bool:
    """Under the less usual keys, a list may be something else, such as a text's categories."""
    if not isinstance(value, list):
        return False
    return key in ("entities", "mentions") or all(isinstance(item, dict) and "start" in item for item in value)


def _gather_concepts(row: Row, report: Report) -> None:
    """In a row of our own that another program wrote or edited, puts each span's concepts under `concepts`."""
    holders = [row, *_objects(row.get("readings")), *_objects(row.get("decisions"))]
    lists = [row.get("gold"), *(holder.get("entities") for holder in holders)]
    if isinstance(suggestions := row.get("suggestions"), dict):
        lists += suggestions.values()
    for span in (span for spans in lists for span in _objects(spans)):
        if span.keys() - OWN_SPAN_KEYS or not isinstance(span.get("concepts"), list):
            span["concepts"] = span_concepts(span, report)


def _objects(value: Any) -> list[Row]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def read_hf_row(row: Row, where: str) -> AnnotatedPassage:
    """One row of any of the configurations that `hf.py` writes."""
    own = ("text", "text_sha256", "line", "offset", "page", "box", "continues_in", "excluded")
    values = _with_text_key({name: row[name] for name in own if name in row})
    details = {name: row[name] for name in DocumentDetails.model_fields if name in row}
    values["document"] = details | {"name": row.get("document"), "columns": _columns(row, "document_columns")}
    values["columns"] = _columns(row, "passage_columns")
    if "annotator" in row:
        values["readings"] = [ReadingRecord.model_validate(_with_person(row, "annotator"))]
    elif is_checked_row(row):
        values["checked"] = row.get("entities", ())
    elif "run" in row:
        values["suggestions"] = {str(row["run"]): row.get("entities")}
    elif "readings" in row:
        values["gold"] = row.get("entities")
        values["decisions"] = [_with_person(each, "curator") for each in ROWS.validate_python(row.get("decisions", []))]
    return AnnotatedPassage(**values, where=where)


def _with_text_key(row: Row) -> Row:
    """A row with a checksum needs no text."""
    return {"text": ""} | row if row.get("text_sha256") else row


def _columns(row: Row, key: str) -> Row:
    return {str(each.get("name", "")): each.get("value", "") for each in ROWS.validate_python(row.get(key, []))}


def _with_person(row: Row, role: str) -> Row:
    """A person's columns stand among the row's others, with the pseudonym under the name of their role."""
    return row | {role: row | {"pseudonym": row.get(role)}}


def place_of(row: Row, name: str, number: Any) -> Row:
    """A plain row's document and line: those that it names, or else this name and number."""
    for key in ("title", "id"):
        if NAME_AND_LINE.fullmatch(str(row.get(key))) and "document" not in row:
            return document_and_line(row[key], language=str(row.get("language", "")))
    details = {key: str(row.get(key, "")) for key in ("date", "journal", "source", "language")}
    return {"document": details_of(str(row.get("document") or name), **details), "line": row.get("line", number)}


def plain_span(label: Any, text: str, span_class: type[AnySpan], report: Report) -> AnySpan:
    """A label of a plain row. It may say `optional` for `unsure`, and `historical`; `span_concepts` finds its ids."""
    if not isinstance(label, dict):
        raise InputError('an entity reads like {"start": 0, "end": 8, "concept": "DOID:399"}.')
    values = {
        key: value
        for key, value in with_from_lexicon(label).items()
        if key in span_class.__dataclass_fields__ and value is not None
    }
    values["concepts"] = span_concepts(label, report)
    for key in ("label", "type"):
        if isinstance(values.get(key), list):
            del values[key]
    values["unsure"] = label.get("optional") or values.get("unsure", False)
    if label.get("historical") in (True, 1) and values.get("flag", "none") == "none":
        values["flag"] = "historical"
    span = span_class(**values)
    return span if "text" in values else replace(span, text=text[span.start : span.end])
