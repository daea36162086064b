"""brat's standoff format: a text, and beside it an .ann with spans, normalisations, attributes and notes."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count, groupby
from pathlib import Path
from urllib.parse import unquote

from annotator.formats.annotations import parsing
from annotator.formats.annotations.checked import BASES, TIER, as_checked, basis_of
from annotator.formats.annotations.concept_keys import ids_in, span_concepts
from annotator.formats.annotations.file_names import free_stem
from annotator.formats.annotations.header import Header
from annotator.formats.annotations.kinds import kind_of
from annotator.formats.annotations.parsing import BREAK_CHARACTERS, BREAKS, Offsets, Row, located, shifted
from annotator.formats.annotations.records import NAME_AND_LINE, AnnotatedPassage
from annotator.formats.report import Report
from annotator.formats.texts import limits
from annotator.formats.texts.names import storable
from linking.spans import MARKS, LinkedSpan
from ontology.concept import namespace_of
from ontology.errors import InputError

# The bioc library's decoder skips normalisations and gives no line numbers.
TEXT_BOUND = re.compile(r"(T\S*)\s+(\S+) +(\d{1,10} +\d{1,10}(?: *; *\d{1,10} +\d{1,10})*)(?:\t(.*)|\s+(.*)|)", re.S)
REMARK = re.compile(r"([NAM#])\S*\s+(\S+) +(\S+)(?: +([^\t]*))?(?:\t(.*))?", re.S)
RELATION = re.compile(r"([RE]\S*|\*)\t")
LINE_END = re.compile(r"\r\r\n|\r\n|\r|\n")
FLAGS = ("historical", "obsolete")
# Before the suffix of each file of the checked tier: an .ann without links has no other room to say so.
CHECKED_NAME = ".checked-tier"
CHECKED_ATTRIBUTE = re.compile(rf"A\S*\s+Checked +T\S+ +({'|'.join(BASES)})\s*")
FRAGMENT = re.compile(f"[^{BREAK_CHARACTERS}]+")


@dataclass(slots=True)
class _TextBound:
    """A T line, with what the other lines say about it."""

    where: str
    fragments: list[Offsets]
    quote: str
    values: Row
    concepts: list[str] = field(default_factory=list)  # of its normalisations
    other_ids: dict[str, list[str]] = field(default_factory=dict)  # by the attribute that holds them


def read_brat(text: str, text_name: str, lines: Iterable[str], name: str, report: Report) -> Iterator[AnnotatedPassage]:
    """A line of the text is a passage, and lines that a span joins are one. A text named NAME_line_7 is one passage."""
    stem, lines = unquote(text_name[: -len(".txt")]), list(lines)
    is_checked = stem.endswith(CHECKED_NAME) or any(map(CHECKED_ATTRIBUTE.fullmatch, lines))
    mentions = _text_bounds(lines, name, report)
    passages = _passages(text, text_name, stem.removesuffix(CHECKED_NAME), mentions, name, report)
    yield from as_checked(passages) if is_checked else passages


def _passages(
    text: str, text_name: str, stem: str, mentions: list[_TextBound], name: str, report: Report
) -> Iterator[AnnotatedPassage]:
    is_one_passage = bool(NAME_AND_LINE.fullmatch(stem))
    text = _as_annotated(storable(text), mentions, is_one_passage)
    spans = []
    for mention in mentions:
        with located(mention.where):
            values = mention.values | {"concepts": _concepts(mention, report)}
            spans.append(parsing.span_over(text, mention.fragments, values, report))
    if is_one_passage:
        with located(name):
            passage = AnnotatedPassage(**parsing.document_and_line(stem), text=text, spans=tuple(spans), where=name)
        yield passage
        return
    document, pieces = parsing.details_of(f"{stem}.txt"), _cut_into_passages(text, spans)
    starts = [start for _, start, _ in pieces]
    by_piece: list[list[LinkedSpan]] = [[] for _ in pieces]
    for span in spans:
        index = bisect_right(starts, span.start) - 1
        by_piece[index].append(shifted(span, -starts[index]))
    for (line, start, end), own in zip(pieces, by_piece, strict=True):
        place: Row = {"line": line, "offset": start, "where": f"{text_name}, line {line}"}
        yield AnnotatedPassage(document=document, text=text[start:end], spans=tuple(own), **place)


def _concepts(mention: _TextBound, report: Report) -> tuple[str, ...]:
    """Projects without a normalisation database put the id in a note, an attribute or the type."""
    given: Row = {"type": mention.values["type"], **mention.other_ids}
    if mention.concepts:
        return span_concepts(given | {"normalisations": mention.concepts}, report, own_keys=("normalisations",))
    notes = [each for note in mention.values.get("comment", "").splitlines() for each in ids_in(note)]
    attributes = [each for ids in mention.other_ids.values() for each in ids]
    return span_concepts(given | {"notes": [*attributes, *notes] or None}, report, own_keys=("notes",))


def _cut_into_passages(text: str, spans: Iterable[LinkedSpan]) -> list[tuple[int, int, int]]:
    """The line, start and end of each passage."""
    starts = [0, *(found.end() for found in LINE_END.finditer(text))]
    stretches = [span.offsets for span in spans]
    for start, end in zip(starts, [*starts[1:], len(text)], strict=True):
        if words := text[start:end].strip():
            first = text.index(words, start)
            stretches.append((first, first + len(words)))
    pieces: list[tuple[int, int, int]] = []
    for start, end in sorted(stretches):
        line = bisect_right(starts, start)
        if pieces and line <= bisect_right(starts, pieces[-1][2] - 1):
            pieces[-1] = (*pieces[-1][:2], max(pieces[-1][2], end))
        else:
            pieces.append((line, start, end))
    return pieces


def _text_bounds(lines: Iterable[str], name: str, report: Report) -> list[_TextBound]:
    mentions: dict[str, _TextBound] = {}
    remarks = []
    for number, line in enumerate(lines, 1):
        line, where = storable(line).removesuffix("\n").lstrip(), f"{name}, line {number}"
        if found := TEXT_BOUND.fullmatch(line):
            if found[1] in mentions:
                raise InputError(f"{where}: {found[1][:20]} is used twice.")
            pairs = (part.split() for part in found[3].split(";"))
            fragments = [(int(start), int(end)) for start, end in pairs]
            mentions[found[1]] = _TextBound(where, fragments, found[4] or found[5] or "", {"type": found[2]})
        elif found := REMARK.fullmatch(line):
            remarks.append((where, found))
        elif RELATION.match(line):
            report.left_out["relations and events"] += 1
        elif line:
            raise InputError(f"{where}: this is no brat annotation; a span reads like T1⇥Disease 0 8⇥phthisis.")
    for where, remark in remarks:
        if remark[3].startswith("T") and remark[3] not in mentions:
            raise InputError(f"{where}: there is no span {remark[3][:20]}.")
        if remark[3] not in mentions or not _apply(remark, mentions[remark[3]]):
            is_concept = remark[1] == "N"
            report.left_out["normalisations of events" if is_concept else "attributes and notes of other kinds"] += 1
    return list(mentions.values())


def _apply(remark: re.Match[str], mention: _TextBound) -> bool:
    """Whether it is of a kind that an annotation has room for."""
    sort, kind, value, words = remark[1], remark[2].lower(), (remark[4] or "").strip(), (remark[5] or "").strip()
    values = mention.values
    if sort == "N":
        mention.concepts.append(value)
        values.setdefault("label", words)
    elif sort == "#" and kind == "typo":
        values["typo"] = words
    elif sort == "#":
        values["comment"] = "\n".join(filter(None, [values.get("comment"), words.replace("\v", "\n")]))
    elif kind == "flag" and value.lower() in (*FLAGS, "none"):
        values["flag"] = value.lower()
    elif kind in FLAGS and value.lower() in ("", "true"):
        values["flag"] = kind
    elif kind in MARKS and value.lower() in ("", "true", "false"):
        values[kind] = value.lower() != "false"
    elif ids_in(value):
        mention.other_ids.setdefault(remark[2], []).append(value)
    else:
        return bool(CHECKED_ATTRIBUTE.fullmatch(remark[0]))
    return True


def _as_annotated(text: str, mentions: Sequence[_TextBound], is_one_passage: bool) -> str:
    """The text as it was when the offsets were counted: copying it may have changed its line ends."""
    plain = LINE_END.sub("\n", text)
    misfits = {
        version: [each for each in mentions if not parsing.matches_quote(version, each.fragments, each.quote)]
        for version in dict.fromkeys([text if is_one_passage else plain, plain, text, plain.replace("\n", "\r\n")])
    }
    best = min(misfits, key=lambda version: len(misfits[version]))
    if misfits[best]:
        first = misfits[best][0]
        raise InputError(f"{first.where}: {parsing.misquoted(best, parsing.covering(first.fragments), first.quote)}")
    return best


def write_brat(header: Header, passages: Iterable[AnnotatedPassage], folder: Path, report: Report) -> None:
    """A document is one text, with each passage on its line. Where that would not read back, each passage is."""
    folder.mkdir(exist_ok=True)
    kinds, namespaces = set[str](), set[str]()
    is_checked = header.tier == TIER
    mark = CHECKED_NAME if is_checked else ""
    for _, of_document in groupby(passages, key=lambda passage: passage.document_key):
        for name, text, spans in _texts(list(of_document)):
            stem = free_stem(name, f"{mark}.ann", folder, report) + mark
            (folder / f"{stem}.txt").write_bytes(text.encode())
            (folder / f"{stem}.ann").write_bytes("".join(f"{line}\n" for line in _lines(spans, report)).encode())
            kinds.update(map(kind_of, spans))
            namespaces.update(namespace_of(concept) for span in spans for concept in span.concepts)
    _write_configuration(folder, sorted(kinds), sorted(filter(str.isalnum, namespaces)), is_checked)


def _write_configuration(folder: Path, kinds: list[str], namespaces: list[str], is_checked: bool) -> None:
    sections = {
        "entities": kinds,
        "relations": ["<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>"],
        "events": [],
        "attributes": ["Flag\tArg:<ENTITY>, Value:historical|obsolete", *(f"{m.title()}\tArg:<ENTITY>" for m in MARKS)],
    }
    if is_checked:
        sections["attributes"].append(f"Checked\tArg:<ENTITY>, Value:{'|'.join(BASES)}")
    blocks = ("\n".join([f"[{name}]", *lines, ""]) for name, lines in sections.items())
    (folder / "annotation.conf").write_text("\n".join(blocks), encoding="utf-8")
    registry = "https://bioregistry.io"
    sources = (f"{name}\t<URL>:{registry}/{name}, <URLBASE>:{registry}/{name}:%s\n" for name in namespaces)
    (folder / "tools.conf").write_text("[normalization]\n" + "".join(sources), encoding="utf-8")


def _texts(passages: Sequence[AnnotatedPassage]) -> list[tuple[str, str, Sequence[LinkedSpan]]]:
    """The name, text and spans of each file that one document's passages make."""
    stem = passages[0].document.name.removesuffix(".txt")
    if passages[-1].line <= limits.DOCUMENT_LINES and not NAME_AND_LINE.fullmatch(stem):
        parts, places, spans = [], [], []
        line, length = 1, 0
        for passage in passages:
            gap = "\n" * (passage.line - line)
            start = length + len(gap)
            line, length = passage.line + len(LINE_END.findall(passage.text)), start + len(passage.text)
            parts += [gap, passage.text]
            places.append((passage.line, start, length))
            spans += [shifted(span, start) for span in passage.spans or ()]
        text = "".join(parts) + "\n"
        if _cut_into_passages(text, spans) == places and "\r" not in text:
            return [(stem, text, spans)]
    return [(passage.id, passage.text, passage.spans or ()) for passage in passages]


def _lines(spans: Sequence[LinkedSpan], report: Report) -> Iterator[str]:
    normalisations, attributes, notes = count(1), count(1), count(1)
    for number, span in enumerate(spans, 1):
        # A line of an .ann can't hold a line break, so brat cuts a span there.
        fragments = [(span.start + found.start(), span.start + found.end()) for found in FRAGMENT.finditer(span.text)]
        if not fragments:
            report.left_out["spans of nothing but line breaks"] += 1
            continue
        report.changed["spans over a line break, written in pieces"] += fragments != [span.offsets]
        offsets = ";".join(f"{start} {end}" for start, end in fragments)
        yield f"T{number}\t{kind_of(span)} {offsets}\t{' '.join(FRAGMENT.findall(span.text))}"
        for concept in span.concepts:
            label = span.label if concept == span.concept and span.label else span.text
            yield f"N{next(normalisations)}\tReference T{number} {concept}\t{BREAKS.sub(' ', label)}"
        if span.historical:
            yield f"A{next(attributes)}\tFlag T{number} {span.flag}"
        for mark in span.marks:
            yield f"A{next(attributes)}\t{mark.title()} T{number}"
        if basis := basis_of(span):
            yield f"A{next(attributes)}\tChecked T{number} {basis}"
        # A note is one line too; a comment of several comes back whole from a note for each.
        for kind, lines in (("AnnotatorNotes", span.comment.splitlines()), ("Typo", [span.typo])):
            for line in filter(str.strip, lines):
                yield f"#{next(notes)}\t{kind} T{number}\t{BREAKS.sub(' ', line)}"
