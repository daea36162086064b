"""The lexicon's files: period names, as spreadsheets save them or in SSSOM, and plain descriptions of diseases."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import unquote

from ontology.decision_columns import DecisionColumns, read_decision
from ontology.decoding import decode
from ontology.errors import InputError
from ontology.languages import Language
from ontology.lexicon import FLAGS, Lexicon, Relation, Sense

SSSOM_COLUMNS = {
    "subject_label": "name",
    "object_id": "concept",
    "object_label": "label",
    "predicate_id": "relation",
    "comment": "note",
}
PREDICATES = {
    "skos:exactmatch": Relation.EXACT,
    "skos:broadmatch": Relation.BROADER,
    "skos:narrowmatch": Relation.NARROWER,
    "skos:closematch": Relation.RELATED,
    "skos:relatedmatch": Relation.RELATED,
}
RELATIONS = {"": Relation.EXACT} | {relation.value: relation for relation in Relation} | PREDICATES
NO_TERM = "sssom:NoTermFound"
CONCEPT_ID = re.compile(r"(?:https?://purl\.obolibrary\.org/obo/)?([A-Za-z]+)[:_] ?([\w.-]+)")
# A team's own scheme may have ids without a prefix. They hold a digit or are in capitals, which a label seldom is.
BARE_ID = re.compile(r"[^\s:]*\d[^\s:]*|[^\s:a-z]+")
BARE_ID_PREFIX = "nosograph:concept/"  # what SSSOM, which needs a prefix, has before such an id
HEADER_WITHIN = 200  # lines; SSSOM's metadata and a spreadsheet's title come before it


class Description(NamedTuple):
    """What a common disease looks like, in plain words."""

    concept: str
    label: str
    text: str


class NameRow(NamedTuple):
    """A row of a file of names."""

    sense: Sense
    decision: DecisionColumns | None = None  # if it was exported from term review
    is_gold: bool = False  # exported from gold, beside such decisions

    @property
    def is_in_lexicon(self) -> bool:
        """A decision is, only if it gives the whole name a concept: "not before Officer" must not become "never".

        One that only confirms the linker's concept is not, for as a name it would alter the spans that are found.
        """
        if self.decision is None:
            return True
        return self.sense.concept not in ("", self.decision.suggested) and self.decision.is_for_whole_name


def load_lexicon(language: Language, own_files: Iterable[Path] = ()) -> Lexicon:
    """The lexicon shipped for a language, with a lead's own files, whose senses come first."""
    senses = [replace(sense, from_lead=True) for path in own_files for sense in read_lexicon(path)]
    for path in sorted(language.folder.glob("lexicon/*.tsv")):
        senses += read_lexicon(path)
    return Lexicon(senses, language)


@cache
def read_descriptions(language: Language) -> tuple[Description, ...]:
    descriptions = []
    for path in sorted(language.folder.glob("descriptions/*.tsv")):
        for concept, label, *texts in language.read_table(f"descriptions/{path.name}"):
            descriptions += [Description(concept, label, text) for text in texts]
    return tuple(descriptions)


def read_lexicon(path: Path) -> list[Sense]:
    """The senses that search and the linker take from a file. They can't tell the occurrences of a name apart."""
    return [row.sense for row in read_name_rows(path) if row.is_in_lexicon]


def read_name_rows(path: Path) -> list[NameRow]:
    """Read a table with the columns `name` and `concept`, and any other that a `Sense` has a field for; or SSSOM."""
    try:
        text = decode(path.read_bytes(), path.name)
    except OSError as error:
        raise InputError(f"{path} can't be read: {error.strerror}.") from error
    rows = []
    for line, row in _rows(text, path.name):
        where = f"{path.name}, line {line}"
        # SSSOM can record that a name has no match, or that a match is wrong; neither gives the name a sense.
        is_denial = row["concept"] == NO_TERM or row.get("predicate_modifier", "").lower() == "not"
        if decision := read_decision(row, where):
            has_no_concept = is_denial or decision.verdict == "none"
            sense = _sense(row | {"relation": Relation.NONE} if has_no_concept else row, where)
            rows.append(NameRow(sense, decision))
        elif not is_denial:
            rows.append(NameRow(_sense(row, where), is_gold="verdict" in row and row.get("tier") == "gold"))
    return rows


def _rows(text: str, name: str) -> Iterator[tuple[int, dict[str, str]]]:
    lines = io.StringIO(text, newline=None).readlines()
    start, delimiter, columns = _header(lines, name)
    typed_by_hand = delimiter == "\t" and not _quoted_properly(lines[start:])
    quoting: Literal[0, 3] = csv.QUOTE_NONE if typed_by_hand else csv.QUOTE_MINIMAL
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True, quoting=quoting)
    try:
        for raw in reader:
            cells = [" ".join(cell.split()) for cell in raw]
            if not any(cells) or cells[0].startswith("#") or _columns(cells) == columns:
                continue
            line = start + reader.line_num
            if any(cells[len(columns) :]):
                raise InputError(f"{name}, line {line} has more cells than the header; put quotes around the note.")
            yield line, dict.fromkeys(columns, "") | dict(zip(columns, cells, strict=False))
    except csv.Error as error:
        raise InputError(f"{name}, line {start + reader.line_num} has a quotation mark out of place.") from error


def _quoted_properly(lines: list[str]) -> bool:
    """A spreadsheet quotes whole cells. In a tab-separated file typed by hand, a quotation mark is only text."""
    try:
        list(csv.reader(lines, delimiter="\t", skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True


def _header(lines: list[str], name: str) -> tuple[int, str, list[str]]:
    """The number of the header's line, its delimiter and its columns."""
    for number, line in enumerate(lines[:HEADER_WITHIN], 1):
        for delimiter in "\t,;|":
            columns = _columns(next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), []))
            if {"name", "concept"} <= set(columns):
                return number, delimiter, columns
    raise InputError(
        f"{name} needs a header with the columns name and concept (in SSSOM, subject_label and object_id)."
    )


def _columns(cells: list[str]) -> list[str]:
    titles = ["_".join(cell.lower().split()) for cell in cells]
    return [SSSOM_COLUMNS.get(title, title) for title in titles]


def _sense(row: dict[str, str], where: str) -> Sense:
    name, concept = row["name"], row["concept"]
    flag = row.get("flag", "").lower() or "none"
    if not any(character.isalnum() for character in name):
        raise InputError(f"{where} has no name.")
    relation = _relation(row.get("relation", ""), where)
    if flag not in FLAGS:
        raise InputError(f"{where}: the flag “{row['flag']}” is not one of {', '.join(FLAGS)}.")
    if relation == Relation.NONE:
        concept = ""
    elif concept.startswith(BARE_ID_PREFIX):
        concept = unquote(concept.removeprefix(BARE_ID_PREFIX))
    elif parts := CONCEPT_ID.fullmatch(concept):
        concept = f"{parts[1]}:{parts[2]}"
    elif not BARE_ID.fullmatch(concept):
        raise InputError(f"{where}: “{name}” needs a concept id such as DOID:2957, or the relation none.")
    cues = tuple(cue.strip() for cue in row.get("cues", "").split("|") if cue.strip())
    return Sense(
        name=name,
        concept=concept,
        label=row.get("label", ""),
        relation=relation,
        flag=flag,
        cues=cues,
        note=row.get("note", ""),
        preferred_label=row.get("preferred_label", ""),
        preferred_relation=_relation(row.get("preferred_relation", ""), where),
    )


def _relation(cell: str, where: str) -> Relation:
    if cell.lower() not in RELATIONS:
        raise InputError(f"{where}: the relation “{cell}” is not one of {', '.join(Relation)}.")
    return RELATIONS[cell.lower()]
