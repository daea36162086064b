"""What the formats' modules share: names, concept ids, quotes, and mistakes told with their place."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from typing import Any

from pydantic import ValidationError

from annotator.formats.annotations.header import Header
from annotator.formats.annotations.records import (
    NAME_AND_LINE,
    AnnotatedPassage,
    DocumentDetails,
    RejectionRecord,
    ReviewedLineRecord,
)
from annotator.formats.report import Report
from annotator.formats.texts import limits
from annotator.formats.texts.names import details_in, document_name, storable
from linking.spans import LinkedSpan
from ontology.errors import InputError

Item = Header | AnnotatedPassage
Offsets = tuple[int, int]
Row = dict[str, Any]
Rows = Iterable[tuple[str, Row]]  # each after its place in the file

BREAK_CHARACTERS = "\t-\r\x1c-\x1e\x85\u2028\u2029"  # that a line with tabs between its cells can't hold
BREAKS = re.compile(f"[{BREAK_CHARACTERS}]")
BARE_MESH_ID = re.compile(r"[CD]\d{6}(\d{3})?")
NO_CONCEPT = re.compile(r"-1?|none|null|<?nil\d*>?|<no_mapping>|unknown\w*|cui-less|", re.I)
UNSTORABLE_IN_JSON = re.compile(r"\0|\\u(0000|d[89a-f])", re.I)
WHOLE_JSON = re.compile(r"\[|\{$")  # the first line of a list, or of an object that is laid out over many lines
BETWEEN_FRAGMENTS = re.compile(r"\s+|\[?(\.\.\.|…)\]?")


@contextmanager
def located(where: str) -> Iterator[None]:
    """Puts the file and line before any mistake that is found inside."""
    try:
        yield
    except ValidationError as error:
        first = error.errors(include_url=False)[0]
        field = ".".join(map(str, first["loc"])) or error.title
        cause = first["msg"].removeprefix("Value error, ")
        problem = "is missing" if first["type"] == "missing" else f"is wrong ({cause})"
        raise InputError(f"{where}: “{field[:100]}” {problem}.") from error
    except InputError as error:
        raise InputError(f"{where}: {error}") from error


def json_rows(lines: Iterable[str], name: str, clean: bool = True) -> Iterator[tuple[str, Row]]:
    """The place and object of each line, or of each item if the file is one list. It is `cleaned` unless told not to.

    A key that an object repeats with other values has them all, as a list.
    """
    remaining, is_first = iter(lines), True
    for number, line in enumerate(remaining, 1):
        if line := line.strip().removeprefix("\ufeff"):
            if is_first and WHOLE_JSON.match(line):
                yield from _items_of_list(chain([line + "\n"], remaining), name, number, clean)
                return
            where, is_first = f"{name}, line {number}", False
            try:
                row = _parsed(line, clean)
            except (ValueError, RecursionError) as error:
                raise InputError(f"{where}: this is not one whole JSON object.") from error
            yield where, _as_row(row, where)


def _items_of_list(lines: Iterable[str], name: str, first_line: int, clean: bool) -> Iterator[tuple[str, Row]]:
    kept, length = [], 0
    for line in lines:
        kept.append(line)
        length += len(line)
        if length > limits.FILE_BYTES:
            raise InputError(
                f"{name} is one JSON list of over {limits.FILE_BYTES // limits.MB:,} MB, the limit; "
                "export it in parts, or give each item a line of its own."
            )
    try:
        found = _parsed("".join(kept), clean)
    except (ValueError, RecursionError) as error:
        number = first_line + getattr(error, "lineno", 1) - 1
        raise InputError(f"{name}, line {number}: this is not one whole JSON object or list.") from error
    for number, item in enumerate(found if isinstance(found, list) else [found], 1):
        yield (where := f"{name}, item {number}"), _as_row(item, where)


def _parsed(text: str, clean: bool) -> Any:
    value = json.loads(text, strict=False, object_pairs_hook=_with_repeated_keys)
    return cleaned(value) if clean and ("null" in text or UNSTORABLE_IN_JSON.search(text)) else value


def _as_row(value: Any, where: str) -> Row:
    if not isinstance(value, dict):
        raise InputError(f"{where}: expected a JSON object.")
    return value


def _with_repeated_keys(pairs: list[tuple[str, Any]]) -> Row:
    row = dict(pairs)
    if len(row) == len(pairs):
        return row
    repeats: dict[str, list[Any]] = {}
    for key, value in pairs:
        if value is not None:
            repeats.setdefault(key, []).append(value)
    for key, values in repeats.items():
        if any(value != row[key] for value in values):
            row[key] = [item for value in values for item in (value if isinstance(value, list) else [value])]
    return row


def cleaned(value: Any) -> Any:
    """Without nulls in its objects, and without characters that a database refuses."""
    if isinstance(value, dict):
        return {storable(key): cleaned(item) for key, item in value.items() if item is not None}
    if isinstance(value, list):
        return [cleaned(item) for item in value]
    return storable(value) if isinstance(value, str) else value


def details_of(name: str, **given: Any) -> DocumentDetails:
    """What the file does not give comes from the name."""
    name = document_name(name)
    if not name:
        raise InputError("the document has no name.")
    stated = {key: value for key, value in given.items() if value}
    return DocumentDetails.model_validate({"name": name} | details_in(name) | stated)


def document_and_line(name: str, **given: Any) -> Row:
    """The document and line of a passage that stands as a text of its own, under this name."""
    document, line = name_and_line(name.strip())
    return {"document": details_of(document, **given), "line": line}


def name_and_line(name: str) -> tuple[str, int]:
    found = NAME_AND_LINE.fullmatch(name)
    return (found[1], int(found[2])) if found else (name, 1)


def concept_ids(given: Iterable[str]) -> tuple[str, ...]:
    """Bare MeSH ids get their prefix, and the ways of writing "no concept" go."""
    ids = (each for each in map(str.strip, given) if not NO_CONCEPT.fullmatch(each))
    return tuple(dict.fromkeys(f"MESH:{each}" if BARE_MESH_ID.fullmatch(each) else each for each in ids))


def split_ids(cell: str) -> tuple[str, ...]:
    return concept_ids(re.split(r"[|+;,]", cell))


def check_quote(text: str, span: LinkedSpan | RejectionRecord | ReviewedLineRecord) -> None:
    if not span.start < span.end <= len(text) or text[span.start : span.end] != span.text:
        raise InputError(misquoted(text, (span.start, span.end), span.text))


def matches_quote(text: str, fragments: Sequence[Offsets], quote: str) -> bool:
    """Whether these stretches of the text are the quoted words, however the quote joins them."""
    if not all(0 <= start < end <= len(text) for start, end in fragments):
        return False
    found = " ".join(text[start:end] for start, end in fragments)
    if len(fragments) == 1:
        same_edges = len(found.strip()) == len(found) or len(found) == len(quote)
        return found.split() == quote.split() and same_edges
    return BETWEEN_FRAGMENTS.sub("", found) == BETWEEN_FRAGMENTS.sub("", quote)


def misquoted(text: str, offsets: Offsets, quote: str) -> str:
    start, end = offsets
    if not 0 <= start < end <= len(text):
        return f"{start} to {end} is no span in a text of {len(text):,} characters."
    return f"the quote is “{quote[:80]}”, but {start} to {end} reads “{text[start:end][:80]}”."


def covering(fragments: Sequence[Offsets]) -> Offsets:
    return min(start for start, _ in fragments), max(end for _, end in fragments)


def span_over(text: str, fragments: Sequence[Offsets], values: Row, report: Report) -> LinkedSpan:
    """One span with these values, from the first of the fragments to the last."""
    if _is_discontinuous(text, fragments):
        report.changed["discontinuous spans, kept as unsure from their first piece to their last"] += 1
        values = values | {"unsure": True}
    start, end = covering(fragments)
    return LinkedSpan(start=start, end=end, text=text[start:end], **values)


def _is_discontinuous(text: str, fragments: Sequence[Offsets]) -> bool:
    """Whether more than white space lies between the pieces. brat cuts a span at each line break."""
    reached, _ = covering(fragments)
    for start, end in sorted(fragments):
        if text[reached:start].strip():
            return True
        reached = max(reached, end)
    return False


def shifted(span: LinkedSpan, distance: int) -> LinkedSpan:
    return replace(span, start=span.start + distance, end=span.end + distance)
