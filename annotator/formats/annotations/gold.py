"""Gold files for `benchmark`: PubTator, and JSON Lines with a passage and its labels on each line."""

import gzip
import re
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from annotator.formats.annotations.jsonl import is_checked_row, plain_span
from annotator.formats.annotations.parsing import Row, check_quote, json_rows, located
from annotator.formats.annotations.pubtator import CHECKED_ROW, pubtator_documents
from annotator.formats.report import Report
from linking.benchmark import GoldPassage
from linking.spans import LinkedSpan
from ontology.decoding import decode
from ontology.errors import InputError

NO_GOLD = "these are checked links, which are no gold; export the gold instead."


def read_gold(path: Path) -> list[GoldPassage]:
    """In the file's order. A passage that is repeated is kept once, as it first stood."""
    data = path.read_bytes()
    if data.startswith(b"\x1f\x8b"):
        try:
            data = gzip.decompress(data)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"{path.name} is a damaged or cut-off gzip file.") from error
    text = decode(data, path.name)
    # Not splitlines(): a text may hold a form feed or a line separator, and offsets count it.
    lines = re.split(r"\r*\n|\r", text)
    if text.lstrip().startswith(("{", "[")):
        return _from_json_lines(lines, path.name)
    if any(map(CHECKED_ROW.search, lines)):
        raise InputError(f"{path.name}: {NO_GOLD}")
    return _from_pubtator(lines, path.name)


def _from_pubtator(lines: Iterable[str], name: str) -> list[GoldPassage]:
    passages: dict[str, GoldPassage] = {}
    for each in pubtator_documents(lines, name):
        passage = GoldPassage(document=each.id, name=each.id, text=each.text, mentions=tuple(each.spans))
        if passages.setdefault(each.id, passage).text != passage.text:
            raise InputError(f"{each.where}: document {each.id} came before with another text.")
    if not passages:
        raise InputError(f"{name} holds no PubTator documents.")
    return list(passages.values())


def _from_json_lines(lines: Iterable[str], name: str) -> list[GoldPassage]:
    """Unlike an import, this takes a row that names no document for a document of its own."""
    passages: dict[tuple[str, str, str], GoldPassage] = {}
    for where, row in json_rows(lines, name, clean=False):
        number = where.rpartition(" ")[2]
        title = str(row.get("title") or row.get("id", f"line {number}"))
        document_in_title, separator, line_in_title = title.rpartition("_line_")
        document = str(row.get("document") or document_in_title or title)
        line = line_in_title if separator else f"row {number}"
        if "document" in row:
            line = str(row.get("line", number))
        with located(where):
            mentions = _mentions(row)
        passage = GoldPassage(document=document, name=title, text=row["text"], mentions=mentions)
        passages.setdefault((document, line, passage.text), passage)
    return list(passages.values())


def _mentions(row: Row) -> tuple[LinkedSpan, ...]:
    if is_checked_row(row):
        raise InputError(NO_GOLD)
    text, labels = row.get("text"), row.get("mentions", row.get("entities"))
    if not isinstance(text, str) or not isinstance(labels, list):
        raise InputError('a gold passage needs a "text" and a list of "mentions".')
    return tuple(_mention(label, text) for label in labels)


def _mention(label: Any, text: str) -> LinkedSpan:
    """Stricter than an import, since a misspelt key would change the figures unnoticed."""
    span = plain_span(label, text, LinkedSpan, Report())
    if span.end <= len(text) and span.text != (found := text[span.start : span.end]):
        raise InputError(f"a mention quotes {span.text!r}, but {span.start} to {span.end} reads {found!r}.")
    check_quote(text, span)
    if "concepts" not in label and "concept" not in label:
        raise InputError(f'the mention {span.text!r} needs "concepts", even if the list is empty.')
    given = label.get("concepts") or label.get("concept") or []
    if not all(isinstance(concept, str) for concept in (given if isinstance(given, list) else [given])):
        raise InputError(f"the concepts of {span.text!r} are not all ids.")
    if label.get("historical") not in (True, False, None):
        raise InputError(f'"historical" is {label["historical"]!r}, and should be true or false.')
    return span
