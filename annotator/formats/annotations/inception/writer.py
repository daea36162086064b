"""UIMA CAS XMI that needs no layer but INCEpTION's own "Named entity". INCEpTION makes the tokens as it imports."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from lxml import etree

from annotator.formats.annotations.file_names import free_stem
from annotator.formats.annotations.header import Header
from annotator.formats.annotations.inception.cas import CHECKED_PARAGRAPH, DKPRO, FURTHER_CONCEPT, OUR_PARAGRAPH
from annotator.formats.annotations.inception.uima import FIRST_VIEW, XMI_ID
from annotator.formats.annotations.iris import iri_of
from annotator.formats.annotations.kinds import kind_of
from annotator.formats.annotations.records import AnnotatedPassage
from annotator.formats.annotations.utf16 import Utf16Offsets
from annotator.formats.report import Report
from annotator.formats.spreadsheet import NOT_IN_XML
from linking.spans import LinkedSpan

PACKAGES = f"http:///{DKPRO.replace('.', '/')}"
NAMESPACES = {
    "xmi": "http://www.omg.org/XMI",
    "cas": "http:///uima/cas.ecore",
    "segmentation": f"{PACKAGES}/segmentation/type.ecore",
    "ner": f"{PACKAGES}/ner/type.ecore",
}
SOFA = "1"  # the id of the text
BETWEEN_PASSAGES = "\n\n"

_Annotation = tuple[str, int, int, dict[str, str]]  # its type, its offsets in code points, and its features


def write_xmi(header: Header, passages: Iterable[AnnotatedPassage], folder: Path, report: Report) -> None:
    """A file for each document, which goes by its name."""
    folder.mkdir(exist_ok=True)
    for (_, name), of_document in groupby(passages, key=lambda passage: passage.document_key):
        path = folder / f"{free_stem(name, '.xmi', folder, report)}.xmi"
        path.write_bytes(
            etree.tostring(_xmi(list(of_document), report), encoding="UTF-8", xml_declaration=True, pretty_print=True)
        )
    report.note(
        "In INCEpTION, import the .xmi files under Settings, Documents, as “UIMA CAS XMI (XML 1.0)”. "
        "The layer “Named entity” shows them; let it allow any overlap, and spans of characters."
    )


def trimmed(spans: Iterable[LinkedSpan]) -> list[LinkedSpan]:
    """INCEpTION takes an annotation that begins or ends with a space for a damaged one."""
    kept = []
    for span in spans:
        if words := span.text.strip():
            start = span.start + span.text.index(words)
            kept.append(span if words == span.text else replace(span, start=start, end=start + len(words), text=words))
    return kept


def _xmi(passages: Sequence[AnnotatedPassage], report: Report) -> etree._Element:
    text, replaced = NOT_IN_XML.subn(" ", BETWEEN_PASSAGES.join(passage.text for passage in passages))
    report.changed["control characters that XML can't hold, written as spaces"] += replaced
    units, annotations = Utf16Offsets(text), list(_annotations(passages, text, report))
    root = etree.Element(_tag("xmi:XMI"), {_tag("xmi:version"): "2.0"}, NAMESPACES)
    etree.SubElement(root, _tag("cas:NULL"), {XMI_ID: "0"})
    ids = [str(number) for number, _ in enumerate(annotations, 2)]
    for number, (kind, start, end, features) in zip(ids, annotations, strict=True):
        place = {XMI_ID: number, "sofa": SOFA, "begin": str(units.to_units(start)), "end": str(units.to_units(end))}
        etree.SubElement(root, _tag(kind), place | {key: NOT_IN_XML.sub(" ", value) for key, value in features.items()})
    sofa = {XMI_ID: SOFA, "sofaNum": "1", "sofaID": FIRST_VIEW, "mimeType": "text", "sofaString": text}
    etree.SubElement(root, _tag("cas:Sofa"), sofa)
    etree.SubElement(root, _tag("cas:View"), sofa=SOFA, members=" ".join(ids))
    return root


def _annotations(passages: Sequence[AnnotatedPassage], text: str, report: Report) -> Iterator[_Annotation]:
    """A passage is one sentence, since INCEpTION's own would divide a name such as "St. Vitus's dance"."""
    start = 0
    for passage in passages:
        end = start + len(passage.text)
        kind = OUR_PARAGRAPH if passage.checked is None else CHECKED_PARAGRAPH
        report.left_out["bases of checked links, which the format can't hold"] += len(passage.checked or ())
        yield "segmentation:Paragraph", start, end, {"divType": kind, "id": str(passage.line)}
        if words := text[start:end].strip():
            first = text.index(words, start)
            yield "segmentation:Sentence", first, first + len(words), {}
        spans = passage.spans or ()
        report.changed["spans that began or ended with a space"] += sum(
            span.text != span.text.strip() for span in spans
        )
        for span in trimmed(spans):
            report.changed["spans with several concepts, written as an annotation for each"] += len(span.concepts) > 1
            for number, concept in enumerate(span.concepts or [""]):
                features = {"value": FURTHER_CONCEPT if number else kind_of(span)}
                if concept:
                    features["identifier"] = iri_of(concept)
                yield "ner:NamedEntity", start + span.start, start + span.end, features
        start = end + len(BETWEEN_PASSAGES)


def _tag(name: str) -> str:
    prefix, _, local = name.partition(":")
    return f"{{{NAMESPACES[prefix]}}}{local}"
