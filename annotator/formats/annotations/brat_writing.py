"""Writing a folder that brat opens."""

import hashlib
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, groupby
from pathlib import Path

from annotator.formats.annotations.brat_reading import LINE_END, cut
from annotator.formats.annotations.kinds import kind_of
from annotator.formats.annotations.pubtator import BREAKS
from annotator.formats.annotations.records import NAME_AND_LINE, AnnotatedPassage, Entity, Header
from annotator.formats.annotations.tally import Tally
from annotator.formats.texts import limits
from ontology.concept import namespace_of

NOT_IN_FILE_NAMES = re.compile(r'[%/\\:*?"<>|\0-\x1f]|^[.~]')
FRAGMENT = re.compile(f"[^{BREAKS.pattern[1:-1]}]+")
NAME_BYTES = 230
ATTRIBUTES = "Flag\tArg:<ENTITY>, Value:historical|obsolete\nBroader\tArg:<ENTITY>\nUnsure\tArg:<ENTITY>\n"


def write_brat(header: Header, passages: Iterable[AnnotatedPassage], folder: Path, tally: Tally) -> None:
    """A document is one text, with each passage on its line. Where that would not read back, each passage is."""
    folder.mkdir(exist_ok=True)
    kinds, namespaces = set[str](), set[str]()
    for _, own in groupby(passages, key=lambda passage: passage.document_key):
        for name, text, entities in _texts(list(own)):
            stem = _free_stem(name, folder, tally)
            (folder / f"{stem}.txt").write_bytes(text.encode())
            (folder / f"{stem}.ann").write_bytes("".join(f"{line}\n" for line in _lines(entities, tally)).encode())
            kinds.update(map(kind_of, entities))
            namespaces.update(namespace_of(concept) for entity in entities for concept in entity.concepts)
    listed = "".join(f"{kind}\n" for kind in sorted(kinds))
    rules = "<OVERLAP>\tArg1:<ENTITY>, Arg2:<ENTITY>, <OVL-TYPE>:<ANY>\n"
    configuration = f"[entities]\n{listed}\n[relations]\n{rules}\n[events]\n\n[attributes]\n{ATTRIBUTES}"
    (folder / "annotation.conf").write_text(configuration, encoding="utf-8")
    registry = "https://bioregistry.io"
    sources = (f"{n}\t<URL>:{registry}/{n}, <URLBASE>:{registry}/{n}:%s\n" for n in sorted(namespaces) if n.isalnum())
    (folder / "tools.conf").write_text("[normalization]\n" + "".join(sources), encoding="utf-8")


def _texts(passages: Sequence[AnnotatedPassage]) -> list[tuple[str, str, Sequence[Entity]]]:
    stem = passages[0].document.name.removesuffix(".txt")
    if passages[-1].line <= limits.DOCUMENT_LINES and not NAME_AND_LINE.fullmatch(stem):
        parts, places, entities, line, length = [], [], [], 1, 0
        for passage in passages:
            gap = "\n" * (passage.line - line)
            start = length + len(gap)
            line, length = passage.line + len(LINE_END.findall(passage.text)), start + len(passage.text)
            parts += [gap, passage.text]
            places.append((passage.line, start, length))
            for e in passage.entities or ():
                entities.append(e.model_copy(update={"start": e.start + start, "end": e.end + start}))
        text = "".join(parts) + "\n"
        if cut(text, [entity.span for entity in entities]) == places and "\r" not in text:
            return [(stem, text, entities)]
    return [(passage.id, passage.text, passage.entities or ()) for passage in passages]


def _free_stem(name: str, folder: Path, tally: Tally) -> str:
    stem = NOT_IN_FILE_NAMES.sub(lambda found: f"%{ord(found[0]):02X}", name)
    wanted = stem
    if len(stem.encode()) > NAME_BYTES:
        stem = stem.encode()[: NAME_BYTES - 8].decode(errors="ignore") + hashlib.sha256(name.encode()).hexdigest()[:8]
    while (folder / f"{stem}.ann").exists():
        stem += "+"
    tally.changed["names that were too long for a file, or taken"] += stem != wanted
    return stem


def _lines(entities: Sequence[Entity], tally: Tally) -> Iterator[str]:
    normalisations, attributes, notes = count(1), count(1), count(1)
    for number, entity in enumerate(entities, 1):
        # A line of an .ann can't hold a line break, so brat cuts a span there.
        fragments = [
            (entity.start + found.start(), entity.start + found.end()) for found in FRAGMENT.finditer(entity.text)
        ]
        if not fragments:
            tally.left_out["spans of nothing but line breaks"] += 1
            continue
        tally.changed["spans over a line break, written in pieces"] += fragments != [entity.span]
        offsets = ";".join(f"{start} {end}" for start, end in fragments)
        yield f"T{number}\t{kind_of(entity)} {offsets}\t{' '.join(FRAGMENT.findall(entity.text))}"
        for concept in entity.concepts:
            label = BREAKS.sub(" ", (concept == entity.concept and entity.label) or entity.text)
            yield f"N{next(normalisations)}\tReference T{number} {concept}\t{label}"
        if entity.flag != "none":
            yield f"A{next(attributes)}\tFlag T{number} {entity.flag}"
        for mark in ("broader", "unsure"):
            if getattr(entity, mark):
                yield f"A{next(attributes)}\t{mark.title()} T{number}"
        # A note is one line too; a comment of several comes back whole from a note for each.
        for kind, lines in (("AnnotatorNotes", entity.comment.splitlines()), ("Typo", [entity.typo])):
            for line in filter(str.strip, lines):
                yield f"#{next(notes)}\t{kind} T{number}\t{BREAKS.sub(' ', line)}"
