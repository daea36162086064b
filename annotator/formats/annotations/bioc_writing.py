"""Writing BioC, as XML or JSON, a document at a time."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from datetime import date
from itertools import count, groupby
from pathlib import Path

import bioc
from bioc import biocjson, biocxml

from annotator.formats.annotations.kinds import kind_of
from annotator.formats.annotations.records import AnnotatedPassage, Entity, Header
from annotator.formats.annotations.tally import Tally
from annotator.formats.spreadsheet import NOT_IN_XML

Fit = Callable[[str], str]


def write_bioc_xml(header: Header, passages: Iterable[AnnotatedPassage], path: Path, tally: Tally) -> None:
    def fit(text: str) -> str:
        text, replaced = NOT_IN_XML.subn(" ", text)
        tally.changed["control characters that XML can't hold, written as spaces"] += replaced
        return text

    with path.open("wb") as file, closing(biocxml.BioCXMLDocumentWriter(file, encoding="UTF-8")) as writer:
        writer.write_collection_info(_collection(header, fit))
        for document in _documents(passages, fit):
            writer.write_document(document)


def write_bioc_json(header: Header, passages: Iterable[AnnotatedPassage], path: Path, tally: Tally) -> None:
    collection = biocjson.toJSON(_collection(header, str))
    del collection["documents"]
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(json.dumps(collection).removesuffix("}") + ', "documents": [')
        for number, document in enumerate(_documents(passages, str)):
            file.write((",\n" if number else "\n") + biocjson.dumps(document))
        file.write("\n]}\n")


def _collection(header: Header, fit: Fit) -> bioc.BioCCollection:
    collection = bioc.BioCCollection()
    collection.source = fit(", ".join(corpus.name for corpus in header.corpora))
    collection.date, collection.key = f"{date.today():%Y%m%d}", "nosograph"
    collection.infons = _infons(fit, licence=header.licence, note=header.is_sample and "Invented text; model-labelled")
    return collection


def _documents(passages: Iterable[AnnotatedPassage], fit: Fit) -> Iterator[bioc.BioCDocument]:
    for _, own in groupby(passages, key=lambda passage: passage.document_key):
        document, numbers, offset = bioc.BioCDocument(), count(1), 0
        for passage in own:
            details = passage.document
            offset = max(offset, passage.offset)
            part = bioc.BioCPassage.of_text(fit(passage.text), offset)
            kind = "title" if passage.text == details.title else "paragraph"
            part.infons = _infons(fit, type=kind, line=str(passage.line), page=passage.page)
            for entity in passage.entities or ():
                part.add_annotation(_annotation(entity, next(numbers), part, fit))
            document.add_passage(part)
            offset += len(passage.text) + 1
        document.id, document.infons = fit(details.name), _infons(fit, **details.model_dump(exclude={"name"}))
        yield document


def _annotation(entity: Entity, number: int, part: bioc.BioCPassage, fit: Fit) -> bioc.BioCAnnotation:
    annotation = bioc.BioCAnnotation()
    annotation.id, annotation.text = str(number), part.text[entity.start : entity.end]
    annotation.infons = _infons(
        fit,
        type=kind_of(entity),
        identifier="|".join(entity.concepts),
        flag=entity.flag != "none" and entity.flag,
        **{name: getattr(entity, name) for name in ("label", "broader", "unsure", "typo", "comment")},
    )
    annotation.add_location(bioc.BioCLocation(part.offset + entity.start, entity.end - entity.start))
    return annotation


def _infons(fit: Fit, **values: object) -> dict[str, str]:
    return {key: "true" if value is True else fit(str(value)) for key, value in values.items() if value}
