"""Writing BioC, as XML or JSON, with the bioc library."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from datetime import date
from itertools import count, groupby
from pathlib import Path

import bioc
from bioc import biocjson, biocxml

from annotator.formats.annotations.bioc import COLUMN_PREFIX, OWN_INFONS, SPAN_INFONS, TIER_INFON
from annotator.formats.annotations.checked import TIER, grounds_of
from annotator.formats.annotations.header import Header
from annotator.formats.annotations.kinds import kind_of
from annotator.formats.annotations.records import AnnotatedPassage
from annotator.formats.report import Report
from annotator.formats.spreadsheet import NOT_IN_XML
from linking.spans import LinkedSpan

Clean = Callable[[str], str]  # makes a text fit for the file


def write_bioc_xml(header: Header, passages: Iterable[AnnotatedPassage], path: Path, report: Report) -> None:
    def clean(text: str) -> str:
        text, replaced = NOT_IN_XML.subn(" ", text)
        report.changed["control characters that XML can't hold, written as spaces"] += replaced
        return text

    with path.open("wb") as file, closing(biocxml.BioCXMLDocumentWriter(file, encoding="UTF-8")) as writer:
        writer.write_collection_info(_collection(header, clean))
        for document in _documents(passages, clean):
            writer.write_document(document)


def write_bioc_json(header: Header, passages: Iterable[AnnotatedPassage], path: Path, report: Report) -> None:
    collection = biocjson.toJSON(_collection(header, str))
    del collection["documents"]
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write(json.dumps(collection).removesuffix("}") + ', "documents": [')
        for number, document in enumerate(_documents(passages, str)):
            file.write((",\n" if number else "\n") + biocjson.dumps(document))
        file.write("\n]}\n")


def _collection(header: Header, clean: Clean) -> bioc.BioCCollection:
    collection = bioc.BioCCollection()
    collection.source = clean(", ".join(corpus.name for corpus in header.corpora))
    collection.date, collection.key = f"{date.today():%Y%m%d}", "nosograph"
    note = "Invented text; model-labelled" if header.is_sample else ""
    collection.infons = _infons(clean, tier=header.tier, licence=header.licence, note=note)
    return collection


def _documents(passages: Iterable[AnnotatedPassage], clean: Clean) -> Iterator[bioc.BioCDocument]:
    for _, of_document in groupby(passages, key=lambda passage: passage.document_key):
        document, numbers, offset = bioc.BioCDocument(), count(1), 0
        for passage in of_document:
            details = passage.document
            offset = max(offset, passage.offset)
            part = bioc.BioCPassage.of_text(clean(passage.text), offset)
            kind = "title" if passage.text == details.title else "paragraph"
            part.infons = _infons(clean, type=kind, line=str(passage.line), page=passage.page)
            part.infons |= _column_infons(passage.columns, clean)
            if passage.checked is not None:
                part.infons[TIER_INFON] = TIER
            for span in passage.spans or ():
                part.add_annotation(_annotation(span, next(numbers), part, clean))
            document.add_passage(part)
            offset += len(passage.text) + 1
        document.id, document.infons = (
            clean(details.name),
            _infons(clean, **details.model_dump(exclude={"name", "columns"})),
        )
        document.infons |= _column_infons(details.columns, clean)
        yield document


def _annotation(span: LinkedSpan, number: int, part: bioc.BioCPassage, clean: Clean) -> bioc.BioCAnnotation:
    annotation = bioc.BioCAnnotation()
    annotation.id, annotation.text = str(number), part.text[span.start : span.end]
    annotation.infons = _infons(
        clean,
        type=kind_of(span),
        identifier="|".join(span.concepts),
        flag=span.flag if span.historical else "",
        **{name: getattr(span, name) for name in SPAN_INFONS if name not in ("type", "flag")},
        **grounds_of(span),
    )
    annotation.add_location(bioc.BioCLocation(part.offset + span.start, span.end - span.start))
    return annotation


def _column_infons(columns: dict[str, str], clean: Clean) -> dict[str, str]:
    infons = {}
    for name, value in columns.items():
        is_taken = name.lower() in OWN_INFONS or name.startswith(COLUMN_PREFIX)
        infons[clean(COLUMN_PREFIX + name if is_taken else name)] = clean(value)
    return infons


def _infons(clean: Clean, **values: object) -> dict[str, str]:
    return {key: "true" if value is True else clean(str(value)) for key, value in values.items() if value}
