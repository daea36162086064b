"""Whether a file is one that an export wrote, in this version or an earlier one.

Each test asks for the very bytes that our writer puts out, so a file that another program has saved since fails it.
A new format needs no test here: an export knows by checksum the files that this site wrote at the same path.
"""

import codecs
import csv
import json
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from annotator.formats.annotations import sssom, table
from annotator.formats.annotations.kinds import UNLABELLED
from annotator.formats.annotations.parsing import name_and_line
from annotator.formats.annotations.records import LATER_MARKS, NAME_AND_LINE
from annotator.formats.texts import limits
from annotator.formats.texts.names import SUFFIX
from annotator.models import Corpus, Passage, Revision

HEAD_BYTES = limits.MB
PASSAGES_COMPARED = 200
BIOC_XML = re.compile(
    rb"<\?xml version='1.0' encoding='UTF-8' standalone='yes'\?>\n"
    rb"<collection><source>[^<]*</source>\n<date>\d{8}</date>\n<key>nosograph</key>\n"
)
BIOC_JSON = re.compile(rb'\{"bioctype": "BioCCollection", [^\n]*, "key": "nosograph", [^\n]*"documents": \[\n')
PUBTATOR_TITLE = re.compile(rb"[^|\t\n]+\|t\|")
PUBTATOR_ROW = re.compile(r"([^\t]+)\t\d+\t\d+\t([^\t]+)\t\S+\t([^\t\r]+)\n")
BARE_MESH_ID = re.compile(r"(^|\|)[CD]\d{6}")  # as NCBI Disease and BC5CDR have them; we write the prefix
ELEVANT_KEYS = ["id", "title", "text", "evaluation_span", "labels"]
ELEVANT_LABEL_KEYS = {"id", "span", "entity_id", "name", "type", "optional", "parent", "children", *LATER_MARKS}
WORKBOOK_PARTS = re.compile(
    r"\[Content_Types]\.xml|_rels/\.rels|docProps/(app|core)\.xml"
    r"|xl/(_rels/workbook\.xml\.rels|(workbook|styles|sharedStrings|theme/theme1|worksheets/sheet\d+)\.xml)"
)


class LabelledText(NamedTuple):
    name: str
    text: str
    quotes: list[str]  # the words of its labels
    is_named_our_way: bool


def is_export(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(HEAD_BYTES)
    try:
        if head.startswith(b'{"format":"nosograph","version":'):
            return all(line.startswith('{"corpus":') for line in islice(_lines(path), 1, None))
        if head.startswith(codecs.BOM_UTF8 + b"document,"):
            return _is_csv(path)
        if head.startswith(b"PK"):
            return _is_workbook(path)
        if head.startswith(b"#curie_map:\n"):
            return _is_sssom(path)
        if head.startswith(b"x\x9c"):  # zlib
            return _is_docbin(path, head)
        if head.startswith(b'{"id": 0, "title": '):
            return _are_ours(_elevant_texts(path))
        if BIOC_XML.match(head) or BIOC_JSON.match(head):
            return True
        return bool(PUBTATOR_TITLE.match(head)) and _are_ours(_pubtator_texts(path))
    except (ValueError, LookupError, TypeError, RecursionError, csv.Error, zipfile.BadZipFile, zlib.error):
        return False


def _lines(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    with path.open(encoding=encoding, newline="\n") as file:
        while line := file.readline(limits.FILE_BYTES):
            if not line.endswith("\n"):
                raise ValueError("Our writers end every line.")
            yield line


def _is_csv(path: Path) -> bool:
    lines = _lines(path, "utf-8-sig")
    headings = next(lines).removesuffix("\r\n").split(",")
    return table.are_our_headings(headings) and all(len(row) == len(headings) for row in csv.reader(lines, strict=True))


def _is_workbook(path: Path) -> bool:
    import openpyxl  # slow to import

    with zipfile.ZipFile(path) as archive:
        if not all(map(WORKBOOK_PARTS.fullmatch, archive.namelist())):
            return False
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        try:
            sheets = openpyxl.load_workbook(file, read_only=True).worksheets
            return bool(sheets) and all(map(_is_our_sheet, sheets))
        except Exception:  # openpyxl passes on whatever its zip and XML readers raise
            return False


def _is_our_sheet(sheet: Any) -> bool:
    """We write a row at a time, and so can't state a sheet's size, as a program that saves it again does."""
    headings = next(sheet.iter_rows(max_row=1, values_only=True), ())
    return sheet.max_row is None and sheet.title.startswith(table.SHEET) and table.are_our_headings(headings)


def _is_sssom(path: Path) -> bool:
    """The set's id is a checksum of its rows, so a lexicon that has been edited is no export."""
    limits.check_size(path, path.name, limits.FILE_BYTES)
    lines = list(_lines(path))
    _, *rows = csv.reader((line for line in lines if not line.startswith("#")), delimiter="\t", strict=True)
    return f"#mapping_set_id: {sssom.mapping_set_id(rows)}\n" in lines


def _is_docbin(path: Path, head: bytes) -> bool:
    """By what it keeps of each token, which is less than spaCy's converters keep, and by its one span group."""
    if b"attrs" not in zlib.decompressobj().decompress(head, 100):
        return False
    from spacy.attrs import IDS  # slow to import
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    docs = DocBin().from_disk(path)
    if set(docs.attrs) != {IDS[name] for name in ("ORTH", "ENT_IOB", "ENT_TYPE", "ENT_KB_ID")}:
        return False
    return all(list(doc.spans) == ["sc"] and not doc.cats for doc in islice(docs.get_docs(Vocab()), PASSAGES_COMPARED))


def _are_ours(texts: Iterable[LabelledText]) -> bool:
    """PubTator and ELEVANT have no place for a maker's name, and others write them much as we do.

    So the file must hold this site's own labels or, where its texts are not here, name them as only we do.
    """
    held, is_named_our_way = [], False
    for number, text in enumerate(texts):
        is_named_our_way = is_named_our_way or text.is_named_our_way
        if number < PASSAGES_COMPARED:
            held.append(_site_holds(text))
    return False not in held and (all(held) or is_named_our_way)


def _is_our_name(name: str) -> bool:
    return bool(NAME_AND_LINE.fullmatch(name) or SUFFIX.search(name))


def _elevant_texts(path: Path) -> Iterator[LabelledText]:
    """Raises ValueError at the first line that we would not have written."""
    for number, line in enumerate(_lines(path)):
        row = json.loads(line)
        has_our_keys = list(row) in (ELEVANT_KEYS, [*ELEVANT_KEYS, "entity_mentions"])
        if not has_our_keys or row["id"] != number or line != json.dumps(row) + "\n":
            raise ValueError("This is not our article.")
        labels, mentions = row["labels"], row.get("entity_mentions", [])
        if any(set(label) - ELEVANT_LABEL_KEYS or label["type"] not in ("OTHER", UNLABELLED) for label in labels):
            raise ValueError("These are not our labels.")
        name, text = str(row["title"]), str(row["text"])
        quotes = [text[slice(*label["span"])] for label in [*labels, *mentions]]
        yield LabelledText(name, text, quotes, _is_our_name(name))


def _pubtator_texts(path: Path) -> Iterator[LabelledText]:
    """Raises ValueError at the first document that we would not have written."""
    block: list[str] = []
    for line in _lines(path):
        if line == "\n":
            yield _pubtator_text(block)
            block = []
        elif len(block) > limits.PASSAGE_CHARACTERS:
            break
        else:
            block.append(line)
    if block:
        raise ValueError("We end each document with an empty line.")


def _pubtator_text(block: Sequence[str]) -> LabelledText:
    first, second, *rows = block
    name, title = first.removesuffix("\n").split("|t|", 1)
    if not second.startswith(f"{name}|a|"):
        raise ValueError("We write an abstract, though it be empty.")
    abstract, quotes = second.removeprefix(f"{name}|a|").removesuffix("\n"), []
    for row in rows:
        cells = PUBTATOR_ROW.fullmatch(row)
        if not cells or cells[1] != name or BARE_MESH_ID.search(cells[3]):
            raise ValueError("This is not our row.")
        quotes.append(cells[2])
    return LabelledText(name, f"{title} {abstract}", quotes, _is_our_name(name) and not abstract)


def _site_holds(labelled: LabelledText) -> bool | None:
    """Whether all of its labels' words have been labelled there at some time. None if the site lacks the text."""
    passages = _passages_with_text(labelled)
    if not passages:
        return None
    known = {_single_spaced(quote) for passage in passages for quote in _labelled_words(passage)}
    return known >= set(map(_single_spaced, labelled.quotes))


def _passages_with_text(labelled: LabelledText) -> list[Passage]:
    """In every corpus that has the text. PubTator makes one text of a title and the passage after it."""
    name, line = name_and_line(labelled.name)
    found = []
    for corpus in Corpus.objects.filter(documents__name=name):
        nearby = Passage.objects.filter(document__corpus=corpus, document__name=name, line__in=[line, line + 1])
        both = list(nearby.order_by("line"))
        for passages in (both[:1], both):
            if _single_spaced(" ".join(passage.text for passage in passages)) == _single_spaced(labelled.text):
                found += passages
                break
    return found


def _labelled_words(passage: Passage) -> list[str]:
    states = Revision.objects.filter(annotation__passage=passage).values_list("state", flat=True)
    decided = [mention for decision in passage.decisions.all() for mention in decision.mentions]
    suggested = passage.suggestions.values("start", "end")
    return [passage.text[span["start"] : span["end"]] for span in [*states, *decided, *suggested]]


def _single_spaced(text: str) -> str:
    return " ".join(text.split())
