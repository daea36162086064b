"""UIMA's own formats: CAS JSON, in its present and its legacy form, and XMI. Neither needs the type system here."""

import json
import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath
from typing import Any, NamedTuple

from lxml import etree

from annotator.formats.annotations.inception.cas import (
    CHAIN_LINKS,
    CHECKED_PARAGRAPH,
    OF_WHOLE_DOCUMENTS,
    OUR_PARAGRAPH,
    RELATIONS,
    Cas,
    Features,
    LayerSpan,
)
from annotator.formats.annotations.inception.layers import is_structure, short_name
from annotator.formats.annotations.utf16 import Utf16Offsets
from annotator.formats.surrogates import with_surrogates_joined
from annotator.formats.texts.names import storable
from annotator.formats.texts.xml_files import Element, parse_xml
from ontology.errors import InputError

FIRST_VIEW = "_InitialView"
XMI_ID = "{http://www.omg.org/XMI}id"
# XML 1.1 allows control characters, and some Java writers give an emoji as two halves. lxml reads neither.
CHARACTER_REFERENCES = re.compile(r"(?:&#(?:\d{1,7}|x[0-9a-fA-F]{1,6});)+")
CONTROL = re.compile("[\0-\x08\x0b\x0e-\x1f\ufffe\uffff]")


class _Structure(NamedTuple):
    """A feature structure. A feature that refers to another has no values."""

    type: str
    features: Features

    def value(self, name: str) -> str:
        return next(iter(self.features.get(name, ())), "")


def read_cas_json(content: str, name: str) -> Cas:
    try:
        data = json.loads(content, strict=False)
    except json.JSONDecodeError as error:
        raise InputError(f"{name}, line {error.lineno}: this is not valid JSON.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name} is not valid JSON.") from error
    try:
        text, structures = _from_legacy_json(data) if "_views" in data else _from_json(data, name)
        return _cas(text, structures, name)
    except (LookupError, TypeError, AttributeError, StopIteration) as error:
        raise InputError(f"{name} is not a whole UIMA CAS with a text; export it again.") from error


def _from_json(data: dict[str, Any], name: str) -> tuple[str, list[_Structure]]:
    if (counted_in := data.get("%HEADER", {}).get("%OFFSET_ENCODING", "UTF-16")) != "UTF-16":
        raise InputError(f"{name} counts its offsets in {counted_in}; save it with offsets in UTF-16.")
    given = data["%FEATURE_STRUCTURES"]
    by_id = given if isinstance(given, dict) else {str(each["%ID"]): each for each in given}
    sofa = next(
        each for each in by_id.values() if "sofaString" in each and each.get("sofaID", FIRST_VIEW) == FIRST_VIEW
    )
    members = data.get("%VIEWS", {}).get(FIRST_VIEW, {}).get("%MEMBERS", by_id)
    structures = []
    for each in (by_id[str(member)] for member in members):
        features = {key.lstrip("#"): _strings(value) for key, value in each.items() if key[:1] not in "%@"}
        for key in (key for key in each if key.startswith("@") and each[key] is not None):
            array = by_id.get(str(each[key]), {})
            features[key[1:]] = (
                _strings(array.get("%ELEMENTS")) if array.get("%TYPE", "").endswith("StringArray") else []
            )
            if array.get("%ELEMENTS") and not features[key[1:]]:
                structures += [_Structure("slot", {"role": []})] * len(array["%ELEMENTS"])
        structures.append(_Structure(each["%TYPE"], features))
    return sofa["sofaString"], structures


def _from_legacy_json(data: dict[str, Any]) -> tuple[str, list[_Structure]]:
    referenced = data["_referenced_fss"]
    sofa = next(each for each in referenced.values() if isinstance(each, dict) and "sofaString" in each)
    types = data.get("_context", {}).get("_types", {})
    structures = []
    for type_name, members in data["_views"][FIRST_VIEW].items():
        for member in members:
            each = member if isinstance(member, dict) else referenced[str(member)]
            features = {key: _strings(value) for key, value in each.items() if not key.startswith("_")}
            structures.append(_Structure(types.get(type_name, {}).get("_id", type_name), features))
    return sofa["sofaString"], structures


def _strings(value: Any) -> list[str]:
    values = value if isinstance(value, list) else [value]
    plain = (each for each in values if isinstance(each, str | int | float))
    return [storable(each) if isinstance(each, str) else json.dumps(each) for each in plain]


def read_xmi(content: str, name: str) -> Cas:
    root = parse_xml(CHARACTER_REFERENCES.sub(_as_xml_10, content), name)
    by_id = {element.get(XMI_ID): element for element in root.iterchildren(etree.Element)}
    sofa = next((each for each in root.iterchildren("{*}Sofa") if each.get("sofaID", FIRST_VIEW) == FIRST_VIEW), None)
    if sofa is None or sofa.get("sofaString") is None:
        raise InputError(f"{name} is not a whole UIMA CAS with a text; export it again.")
    views = [view for view in root.iterchildren("{*}View") if view.get("sofa") == sofa.get(XMI_ID)]
    members = views[0].get("members", "").split() if views else list(by_id)
    return _cas(sofa.get("sofaString"), _from_xmi((by_id[each] for each in members if each in by_id), by_id), name)


def _as_xml_10(references: re.Match[str]) -> str:
    numbers = [int(each[1:], 16) if each[0] == "x" else int(each) for each in re.findall(r"#(\w+)", references[0])]
    characters = "".join(chr(min(number, 0x10FFFF)) for number in numbers)
    whole = with_surrogates_joined(characters)
    return "".join(f"&#{ord(character)};" for character in CONTROL.sub(" ", whole).replace("\f", "\n"))


def _from_xmi(elements: Iterable[Element], by_id: dict[str, Element]) -> Iterator[_Structure]:
    for element in elements:
        features = {key: [value] for key, value in element.attrib.items() if key != XMI_ID}
        for key in features.keys() - {"begin", "end", "sofa"}:
            targets = [by_id.get(each) for each in features[key][0].split()]
            if len(targets) == 1 and targets[0] is not None and targets[0].tag.endswith("}StringArray"):
                features[key] = [child.text or "" for child in targets[0]] or targets[0].get("elements", "").split()
            elif targets and all(each is not None and each.get("target") for each in targets):
                features[key] = []
                yield from [_Structure("slot", {"role": []})] * len(targets)
        for child in element.iterchildren(etree.Element):
            features.setdefault(child.tag, []).append(child.text or "")
        tag = etree.QName(element)
        package = (tag.namespace or "").removeprefix("http:///").removesuffix(".ecore").replace("/", ".")
        yield _Structure(f"{package}.{tag.localname}", features)


def _cas(text: str, structures: Iterable[_Structure], name: str) -> Cas:
    cas, units = Cas(storable(text)), Utf16Offsets(text)
    for each in structures:
        has = each.features.keys()
        if short_name(each.type) == "DocumentMetaData":
            cas.document, cas.owner = _document_and_owner(each)
        elif each.value("divType") in (OUR_PARAGRAPH, CHECKED_PARAGRAPH) and re.fullmatch(
            r"[0-9]{1,9}", each.value("id")
        ):
            cas.is_checked |= each.value("divType") == CHECKED_PARAGRAPH
            cas.paragraphs[int(each.value("id"))] = _offsets(each, units, name)
        elif is_structure(each.type) or (each.type.endswith("Chain") and "end" not in has):
            continue
        elif {"Governor", "Dependent"} & has or each.type == "slot":
            cas.leave_out(RELATIONS)
        elif each.type.endswith("Link") and ({"next", "referenceType", "referenceRelation"} & has or len(has) <= 3):
            cas.leave_out(CHAIN_LINKS)
        elif "end" not in has:
            cas.leave_out(OF_WHOLE_DOCUMENTS)
        else:
            features = {key: values for key, values in each.features.items() if key not in ("sofa", "begin", "end")}
            cas.spans.append(LayerSpan(each.type, *_offsets(each, units, name), features))
    return cas


def _offsets(annotation: _Structure, units: Utf16Offsets, name: str) -> tuple[int, int]:
    begin, end = (annotation.value(edge).removesuffix(".0") or "0" for edge in ("begin", "end"))
    if not (re.fullmatch(r"[0-9]{1,10} [0-9]{1,10}", f"{begin} {end}") and int(begin) <= int(end) <= units.length):
        raise InputError(f"{name}: {begin[:20]} to {end[:20]} is no span in a text of {units.length:,} characters.")
    return units.to_code_points(int(begin)), units.to_code_points(int(end))


def _document_and_owner(metadata: _Structure) -> tuple[str, str]:
    """INCEpTION gives the user as the document's id, and the project as its collection. Other programs do neither."""
    title, document_id = metadata.value("documentTitle"), metadata.value("documentId")
    project = metadata.value("collectionId")
    is_inceptions = metadata.value("documentUri") in (f"{project}/{document_id}", f"{project}/{title}")
    names_a_user = is_inceptions and title and document_id not in (title, PurePosixPath(title).stem)
    return title, document_id if names_a_user else ""
