"""One of INCEpTION's files, in any of its formats. It may be zipped with its type system."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from annotator.formats.annotations.checked import as_checked
from annotator.formats.annotations.inception.bioc import read_bioc
from annotator.formats.annotations.inception.cas import Cas
from annotator.formats.annotations.inception.layers import linking_layers, mentions_in
from annotator.formats.annotations.inception.passages import passages_of_cas
from annotator.formats.annotations.inception.tsv import read_tsv
from annotator.formats.annotations.inception.uima import read_cas_json, read_xmi
from annotator.formats.annotations.parsing import located
from annotator.formats.annotations.records import AnnotatedPassage, LabelSet
from annotator.formats.inception_files import HEAD, format_of
from annotator.formats.report import Report
from annotator.formats.texts import limits
from annotator.formats.texts.sources import Archives, Source
from annotator.formats.texts.xml_files import declared_text, without_entities
from ontology.errors import InputError

TYPE_SYSTEM = "typesystem.xml"
# Names under which INCEpTION keeps what is no person's work.
CURATION_USER = "CURATION_USER"
SOURCE_USERS = ("INITIAL_CAS", "CORRECTION_USER")
EXPORT_AGAIN = (
    "In INCEpTION, open the project's Settings and then Export. Under “Export backup archive”, set “Secondary format” "
    "to “UIMA CAS JSON 0.4.0” or “UIMA CAS XMI”, and import the zip that it gives."
)


def only_serialised(name: str) -> InputError:
    return InputError(f"{name} holds annotations only as Java .ser files, which INCEpTION alone reads. {EXPORT_AGAIN}")


def read_bytes(path: Path, name: str) -> bytes:
    limits.check_size(path, name, limits.FILE_BYTES)
    return path.read_bytes()


def unzipped(path: Path, name: str) -> tuple[str, bytes]:
    """The name and the content of the one document in a zip that lay inside another, or in a project."""
    with closing(Archives()) as archives:
        entries = [each for each in archives.entries(Source(path, name)) if each.file_name.lower() != TYPE_SYSTEM]
        if len(entries) != 1 or entries[0].suffix not in (".xmi", ".json", ".xml"):
            raise InputError(f"{name} is a zip inside a zip; unpack it first.")
        with archives.on_disk(entries[0]) as inner:
            return entries[0].file_name, inner.read_bytes()


def cases_in(data: bytes, name: str, encoding: str) -> list[Cas]:
    """Empty for a file in another format. Only BioC can hold several."""
    content = declared_text(data, name, encoding)
    is_markup = content.lstrip().startswith("<")
    if is_markup:
        content = without_entities(content, name)
    form = format_of(content[:HEAD])
    if form == "bioc" or (not form and is_markup and "<collection" in content[:HEAD]):
        return list(read_bioc(content, name))
    readers = {"tsv": read_tsv, "json": read_cas_json, "xmi": read_xmi}
    return [readers[form](content, name)] if form else []


def read_alone(cases: Sequence[Cas], name: str, report: Report) -> Iterator[AnnotatedPassage]:
    """Outside a project nothing says how far the work has come, so it counts as finished."""
    linking = {layer for cas in cases for layer in linking_layers(cas)}
    stem = PurePosixPath(name).stem
    for cas in cases:
        with located(name):
            spans = tuple(mentions_in(cas, linking, report))
        owner = stem if stem in (CURATION_USER, *SOURCE_USERS) else cas.owner
        if owner == CURATION_USER:
            label_sets = [LabelSet(kind="curation", spans=spans)]
        elif owner in SOURCE_USERS:
            label_sets = [LabelSet(kind="source", spans=spans)] if spans and not cas.paragraphs else []
        else:
            label_sets = [LabelSet(kind="finished", reader=owner, spans=spans, is_assisted=cas.is_checked)]
        passages = passages_of_cas(cas, _document_name(cas, name), label_sets, name, report)
        yield from as_checked(passages) if cas.is_checked and not owner else passages


def _document_name(cas: Cas, file_name: str) -> str:
    name = cas.document or file_name.rpartition("/")[2]
    return unquote(name.removesuffix(".xmi")) if cas.paragraphs else name
