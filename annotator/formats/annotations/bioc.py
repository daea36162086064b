"""Reading BioC, as XML or JSON, a document at a time.

The bioc library's readers keep the whole file in memory and give no line numbers, so these are ours.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import ijson
from lxml import etree
from pydantic import ConfigDict

from annotator.formats.annotations import parsing
from annotator.formats.annotations.checked import as_checked, names_the_tier
from annotator.formats.annotations.concept_keys import concepts_under_any_key, count_unread, ids_in
from annotator.formats.annotations.parsing import Offsets, located
from annotator.formats.annotations.records import AnnotatedPassage, BaseRecord, BigCount, DocumentDetails
from annotator.formats.annotations.utf16 import Utf16Offsets
from annotator.formats.report import Report
from annotator.formats.texts import limits
from annotator.formats.texts.names import pmc_id_in
from linking.spans import MARKS, LinkedSpan
from ontology.errors import InputError

CONCEPT_KEYS = ("identifier", "concept_id", "concept", "cui", "mesh", "normalized_id", "ncbi gene", "id")
SPAN_INFONS = ("type", "flag", "label", *MARKS, "typo", "comment")  # named as the fields are
TIER_INFON = "nosograph_tier"  # on each passage, since a program may copy documents without their collection
# A further column is an infon of its own name, after this prefix where the name could be taken for something else.
COLUMN_PREFIX = "column:"
OWN_INFONS = {
    *DocumentDetails.model_fields,
    *("type", "line", "page", "article-id_pmc", "passages", "source_line", TIER_INFON),
}
OTHER_INFONS = "attributes and notes of other kinds"
UNPLACED = "annotations with no place in the text"
DATE = re.compile(r"([0-9]{4}(?:-[0-9]{2}){0,2})(T[0-9:.+Z-]+)?")  # PubTator3 adds a time of day
FEED = 1 << 16  # characters at a time, so that a file of one line is not held as a tree
DEEPEST = 50


class _BiocNode(BaseRecord):
    model_config = ConfigDict(coerce_numbers_to_str=True)
    infons: dict[str, Any] = {}
    source_line: int = 0

    @property
    def values(self) -> dict[str, list[str]]:
        """The infons as text, under keys in lower case. XML repeats a key that has several, and JSON gives a list."""
        found: dict[str, list[str]] = {}
        for key, value in self.infons.items():
            found.setdefault(key.lower(), []).extend(map(str, value if isinstance(value, list) else [value]))
        return found

    @property
    def facts(self) -> dict[str, str]:
        """The last value of each infon."""
        return {key: values[-1] for key, values in self.values.items() if values}

    @property
    def columns(self) -> dict[str, str]:
        further = {key: value for key, value in self.infons.items() if key.lower() not in OWN_INFONS}
        return {
            key.removeprefix(COLUMN_PREFIX): "; ".join(map(str, value)) if isinstance(value, list) else str(value)
            for key, value in further.items()
        }


class _BiocLocation(BaseRecord):
    offset: BigCount
    length: BigCount


class _BiocAnnotation(_BiocNode):
    locations: list[_BiocLocation] = []
    text: str | None = None
    sentence: Offsets | None = None  # the one that holds it, within the passage


class _BiocPassage(_BiocNode):
    """A passage, or one of its sentences."""

    offset: BigCount
    text: str = ""
    sentences: list["_BiocPassage"] = []
    annotations: list[_BiocAnnotation] = []
    relations: list[Any] = []


class _BiocDocument(_BiocNode):
    id: str
    passages: list[_BiocPassage]
    # PubTator3 gives these beside the infons.
    journal: Any = ""
    date: Any = ""
    pmcid: Any = ""
    annotations: list[_BiocAnnotation] = []
    relations: list[Any] = []


def read_bioc_xml(lines: Iterable[str], name: str, report: Report, is_ours: bool = False) -> Iterator[AnnotatedPassage]:
    parser = etree.XMLPullParser(["end"], tag="document", encoding="utf-8", resolve_entities=False, no_network=True)
    try:
        for _, piece in _pieces(lines):
            parser.feed(piece)
            for _, element in parser.read_events():
                for entity in element.iter(etree.Entity):
                    raise InputError(f"{name}, line {entity.getparent().sourceline}: XML entities are not read.")
                yield from _passages(_as_json(element), name, report, is_ours)
                element.clear()
                while element.getprevious() is not None and element.getparent() is not None:
                    del element.getparent()[0]
        parser.close()
    except etree.XMLSyntaxError as error:
        raise InputError(f"{name}, line {error.lineno}: this is not well-formed XML ({error.msg}).") from error


def read_bioc_json(
    lines: Iterable[str], name: str, report: Report, is_ours: bool = False
) -> Iterator[AnnotatedPassage]:
    """Any object with passages is a document, whether a collection, a list or a line holds it."""
    events = ijson.sendable_list()
    parser = ijson.basic_parse_coro(events, multiple_values=True, use_float=True)
    stack: list[list[Any]] = [[[], None]]  # each open list or object, and the key that it is about to fill
    number = 1
    try:
        for number, piece in _pieces(lines):
            parser.send(piece)
            for event, value in events:
                if document := _built(stack, event, value, number):
                    yield from _passages(parsing.cleaned(document), name, report, is_ours)
            events.clear()
        parser.close()
    except (ijson.JSONError, UnicodeError, RecursionError) as error:
        raise InputError(f"{name}, line {number}: this is not valid JSON.") from error


def _pieces(lines: Iterable[str]) -> Iterator[tuple[int, bytes]]:
    has_begun = False
    for number, line in enumerate(lines, 1):
        line = line if has_begun else line.lstrip()  # nothing may stand before XML's declaration
        has_begun = has_begun or bool(line)
        for start in range(0, len(line), FEED):
            yield number, line[start : start + FEED].encode()


def _built(stack: list[list[Any]], event: str, value: Any, line: int) -> dict[str, Any] | None:
    """Take in one event of the JSON parser, and return the document that it completes."""
    if event == "map_key":
        stack[-1][1] = value
    elif event in ("start_map", "start_array"):
        if len(stack) > DEEPEST:
            raise RecursionError
        place = {} if stack[-1][1] == "infons" else {"source_line": line}
        stack.append([place if event == "start_map" else [], None])
    else:
        value = stack.pop()[0] if event.startswith("end_") else value
        if isinstance(value, dict) and "passages" in value:
            return value
        holder, key = stack[-1]
        if isinstance(holder, dict):
            holder[key] = value
        elif len(stack) > 1:
            holder.append(value)
    return None


def _as_json(element: Any) -> dict[str, Any]:
    node: dict[str, Any] = {"source_line": element.sourceline, "infons": {}, "passages": [], **element.attrib}
    for child in element.iterchildren(etree.Element):
        if child.tag == "infon":
            node["infons"].setdefault(child.get("key", ""), []).append(child.text or "")
        elif child.tag in ("id", "offset", "text"):
            node[child.tag] = "".join(child.itertext(etree.Element)) if len(child) else child.text or ""
        elif child.tag in ("passage", "sentence", "annotation", "location", "relation"):
            node.setdefault(f"{child.tag}s", []).append(_as_json(child))
    return node


def _passages(node: dict[str, Any], name: str, report: Report, is_ours: bool) -> Iterator[AnnotatedPassage]:
    """Only in a file that `is_ours` are the infons that we don't know further columns."""
    with located(f"{name}, line {node['source_line']}"):
        document = _BiocDocument.model_validate(node)
        parts = [(part, text) for part in document.passages if (text := _text(part)).strip()]
        details = _details(document, parts, document.columns if is_ours else {})
    inner = [each for part in document.passages for each in (part, *part.sentences)]
    report.left_out["relations and events"] += len(document.relations) + sum(len(each.relations) for each in inner)
    by_part = _annotations_by_part(document, [part for part, _ in parts], report)
    for number, ((part, text), annotations) in enumerate(zip(parts, by_part, strict=True), 1):
        spans = []
        for annotation in annotations:
            with located(f"{name}, line {annotation.source_line}"):
                spans.append(_span(annotation, part.offset, text, report))
        if "line" not in part.facts:  # many programs end a passage with the line break that parts it from the next
            text = text[: max([len(text.rstrip()), *(span.end for span in spans)])]
        page = part.facts.get("page", "")
        with located(where := f"{name}, line {part.source_line}"):
            place: dict[str, Any] = {"line": part.facts.get("line", number), "page": page if page.isdecimal() else None}
            place["columns"] = part.columns if is_ours else {}
            passage = AnnotatedPassage(
                document=details, text=text, offset=part.offset, spans=tuple(spans), where=where, **place
            )
        yield from as_checked([passage]) if names_the_tier(part.facts.get(TIER_INFON)) else [passage]


def _annotations_by_part(
    document: _BiocDocument, parts: list[_BiocPassage], report: Report
) -> list[list[_BiocAnnotation]]:
    """`parts` are the passages that have text. An annotation that stands elsewhere goes to the one at its offset."""
    found: list[list[_BiocAnnotation]] = [[] for _ in parts]
    indexes = {id(part): index for index, part in enumerate(parts)}
    elsewhere = list(document.annotations)
    for part in document.passages:
        own = list(part.annotations)
        for sentence in part.sentences:
            start = sentence.offset - part.offset
            place = {"sentence": (start, start + len(sentence.text))}
            own += [annotation.model_copy(update=place) for annotation in sentence.annotations]
        if id(part) in indexes:
            found[indexes[id(part)]] += [annotation for annotation in own if annotation.locations]
            report.left_out[UNPLACED] += sum(not annotation.locations for annotation in own)
        else:
            elsewhere += own
    for annotation in elsewhere:
        start = min((location.offset for location in annotation.locations), default=-1)
        if before := [index for index, part in enumerate(parts) if part.offset <= start]:
            found[before[-1]].append(annotation)
        else:
            report.left_out[UNPLACED] += 1
    return found


def _text(part: _BiocPassage) -> str:
    text = part.text
    for sentence in () if text.strip() else part.sentences:
        start = min(sentence.offset - part.offset, limits.PASSAGE_CHARACTERS + 1)
        text = text.ljust(start) + sentence.text if text.strip() else " " * start + sentence.text
    return text


def _details(
    document: _BiocDocument, parts: list[tuple[_BiocPassage, str]], columns: dict[str, str]
) -> DocumentDetails:
    first = parts[0][0].facts if parts else {}
    own = {"journal": document.journal, "date": document.date, "pmc_id": document.pmcid}
    facts = first | {key: value for key, value in own.items() if value and isinstance(value, str)} | document.facts
    dates = (DATE.fullmatch(facts.get(key, "")) for key in ("date", "year"))
    is_title = first.get("type", "").lower() in ("title", "front")
    return parsing.details_of(
        document.id,
        title=document.facts.get("title") or (parts[0][1].strip() if is_title else ""),
        date=next((found[1] for found in dates if found), ""),
        journal=facts.get("journal", "")[:255],
        pmc_id=pmc_id_in(facts.get("pmc_id") or f"PMC{facts.get('article-id_pmc', '').removeprefix('PMC')}"),
        source=document.facts.get("source"),
        language=facts.get("language"),
        columns=columns,
    )


def _span(annotation: _BiocAnnotation, offset: int, text: str, report: Report) -> LinkedSpan:
    facts = annotation.facts
    values: parsing.Row = {key: facts[key] for key in SPAN_INFONS if facts.get(key)}
    infons = annotation.values
    values["concepts"] = _concepts({key: infons[key] for key in infons if key not in SPAN_INFONS}, report)
    report.left_out[OTHER_INFONS] += sum(len(set(infons[key]) - {facts[key]}) for key in SPAN_INFONS if key in facts)
    return parsing.span_over(text, _fragments(annotation, offset, text), values, report)


def _concepts(infons: dict[str, list[str]], report: Report) -> tuple[str, ...]:
    """Those under the first usual key; failing these, under any. Ids beside them may be cross-references."""
    usual = next((key for key in CONCEPT_KEYS if key != "id" and any(infons.get(key, ()))), "")
    concepts = _ids(infons[usual]) if usual else concepts_under_any_key(infons) or _ids(infons.get("id", []))
    for key, given in infons.items():
        ids = _ids(given) if key in CONCEPT_KEYS and key != "id" else concepts_under_any_key({key: given})
        count_unread(key, set(ids) - set(concepts), report)
        report.left_out[OTHER_INFONS] += not ids and key not in CONCEPT_KEYS
    return concepts


def _ids(values: list[str]) -> tuple[str, ...]:
    return parsing.concept_ids(each for value in values for each in ids_in(value) or parsing.split_ids(value))


def _fragments(annotation: _BiocAnnotation, offset: int, text: str) -> list[Offsets]:
    """Within the passage. BioC's programs count characters, UTF-8 bytes or UTF-16 units; some from the sentence."""
    given = [(place.offset - offset, place.offset - offset + place.length) for place in annotation.locations]
    quote = " ".join(text[start:end] for start, end in given) if annotation.text is None else annotation.text
    readings = _ways_to_count(given, text)
    if annotation.sentence and annotation.text is not None:
        first, last = annotation.sentence
        relative = [(start + offset, end + offset) for start, end in given]
        from_sentence = ([(first + s, first + e) for s, e in way] for way in _ways_to_count(relative, text[first:last]))
        is_within = first <= parsing.covering(given)[0] < last
        readings = chain(readings, from_sentence) if is_within else chain(from_sentence, readings)
    for fragments in readings:
        if parsing.matches_quote(text, fragments, quote):
            return fragments
    raise InputError(f"in the passage at {offset}, {parsing.misquoted(text, parsing.covering(given), quote)}")


def _ways_to_count(given: list[Offsets], text: str) -> Iterator[list[Offsets]]:
    """In code points, if the offsets are characters, if they are bytes, and if they are UTF-16 units."""
    yield given
    data = text.encode()
    if all(0 <= start < end <= len(data) for start, end in given):
        yield [(len(data[:s].decode(errors="ignore")), len(data[:e].decode(errors="ignore"))) for s, e in given]
        units = Utf16Offsets(text)
        yield [(units.to_code_points(start), units.to_code_points(end)) for start, end in given]
