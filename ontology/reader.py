"""From a path or a URL to concepts: OBO, OWL or OBO Graphs JSON, gzipped or not."""

import gzip
import io
import json
import re
import tempfile
import warnings
import zlib
from collections.abc import Iterable
from http.client import HTTPException
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.request import Request, urlopen

from ontology.concept import Concept, Scope, Synonym
from ontology.decoding import decode
from ontology.errors import InputError

if TYPE_CHECKING:
    import pronto

TIMEOUT = 20  # seconds of silence from the server
MAX_BYTES = 500 * 2**20  # the whole Disease Ontology in OWL is a tenth of this
OBO_URL = re.compile(r"https?://purl\.obolibrary\.org/obo/([A-Za-z]+)_(\w+)")
DATE = re.compile(r"\d{4}-\d\d-\d\d")

UNREAD_TAGS = (
    "date|saved-by|creation_date|created_by|namespace|default-namespace|comment|remark|property_value|relationship"
    "|intersection_of|union_of|disjoint_from|equivalent_to|consider|subset|subsetdef|owl-axioms|format-version"
)
UNREAD_LINE = re.compile(rf"(?m)^[ \t]*(?:(?:{UNREAD_TAGS}):|!|xref: *[^\s\"]+ +[^\s\"!{{]).*")
CITATIONS = re.compile(r'(?m)^((?:def|synonym): *"(?:[^"\\\n]|\\.)*"(?: +(?:EXACT|BROAD|NARROW|RELATED))?).*')
DECLARED = re.compile(r"(?m)^id: *(\S+)")
PARENT = re.compile(r"(?m)^is_a: *(\S+)")
# The Disease Ontology gives some codes, such as MeSH's for tuberculosis, only as exact matches. They count as xrefs.
MATCHED_CODE = re.compile(r"(?:MESH|UMLS_CUI|ICD10CM):[A-Z][\w.-]+")
EXACT_MATCH_LINE = re.compile(rf'(?m)^property_value: *\S*exactMatch +"?({MATCHED_CODE.pattern})\b.*')
READ_PROPERTIES = ("#hasAlternativeId", "/IAO_0100001")  # the second is "replaced by"


def fetch(source: str | Path) -> bytes:
    if str(source).lower().startswith(("http://", "https://", "file://")):
        return _download(str(source))
    try:
        with Path(source).expanduser().open("rb") as file:
            return _within_limit(file.read(MAX_BYTES + 1), source)
    except OSError as error:
        raise InputError(f"The ontology {source} can't be read: {error.strerror}.") from error


def read_ontology(data: bytes, name: str) -> tuple[str, str, tuple[Concept, ...]]:
    """The ontology's name, version and concepts, from the file called `name`. Its imports are not fetched."""
    import pronto  # slow to import, and a release is parsed only once

    data = _unzip(data, name)
    try:
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
            # Only for a path does pronto take our word for the encoding.
            path = Path(folder) / "ontology"
            path.write_bytes(_prune(data, name))
            ontology = pronto.Ontology(str(path), import_depth=0, threads=1, encoding="utf-8")
        concepts = _concepts(ontology)
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except SyntaxError as error:
        where = f" on line {error.lineno - 1}" if error.lineno and b"[Term]" in data else ""  # see `_prune_obo`
        raise InputError(f"{name} has a syntax error{where}: {error.msg}.") from error
    except BaseException as error:  # pronto raises whatever a malformed file trips it into, even a Rust panic
        raise InputError(f"{name} is not an ontology in OBO, OWL (RDF/XML) or OBO Graphs JSON.") from error
    if not concepts:
        raise InputError(f"{name} holds no named terms.")
    version = ontology.metadata.data_version or ""
    date = DATE.search(version)
    return ontology.metadata.ontology or name.partition(".")[0], date[0] if date else version, concepts


def _download(url: str) -> bytes:
    try:
        with urlopen(Request(url, headers={"User-Agent": "nosograph"}), timeout=TIMEOUT) as response:
            data = response.read(MAX_BYTES + 1)
            promised = int(response.headers.get("Content-Length", 0))
    except (OSError, HTTPException, ValueError) as error:
        raise InputError(f"The ontology at {url} can't be downloaded: {getattr(error, 'reason', error)}.") from error
    # Half an OBO file is often valid OBO.
    if len(_within_limit(data, url)) < promised:
        raise InputError(f"The download of {url} broke off after {len(data):,} of {promised:,} bytes.")
    return data


def _within_limit(data: bytes, name: str | Path) -> bytes:
    if len(data) > MAX_BYTES:
        raise InputError(f"{name} is larger than {MAX_BYTES // 2**20} MB, the limit for an ontology.")
    return data


def _unzip(data: bytes, name: str) -> bytes:
    """The content of a gzipped file; any other comes back as it is."""
    if not data.startswith(b"\x1f\x8b"):
        return data
    try:
        return _within_limit(gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1), name)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{name} is a damaged or incomplete gzip file.") from error


def _prune(data: bytes, name: str) -> bytes:
    """The file less what we don't read.

    pronto refuses a whole file for one malformed date, citation or axiom, and published ontologies have them.
    """
    if data.lstrip().startswith(b"<"):
        return data
    text = decode(data, name)
    if text.lstrip().startswith("<"):
        return text.lstrip().encode()
    if text.lstrip().startswith("{"):
        return _prune_graphs(text, name).encode()
    if "[Term]" not in text and "format-version:" not in text:
        raise ValueError("It has neither a header nor a term.")
    return _prune_obo(text).encode()


def _prune_obo(text: str) -> str:
    """Line N of `text` is line N + 1 here. Parents that live in an import get a stanza without a name."""
    text = re.sub(r"\r\n?", "\n", text)
    text = EXACT_MATCH_LINE.sub(r"xref: \1", text)
    text = UNREAD_LINE.sub("", text)
    text = CITATIONS.sub(r"\1 []", text)
    imported = sorted(set(PARENT.findall(text)) - set(DECLARED.findall(text)))
    return f"format-version: 1.2\n{text}\n" + "".join(f"\n[Term]\nid: {id_}\n" for id_ in imported)


def _prune_graphs(text: str, name: str) -> str:
    """One graph, of the classes of all; an ontology's imports may be further graphs."""
    try:
        graphs = json.loads(text)["graphs"]
    except json.JSONDecodeError as error:
        raise InputError(f"{name} has a syntax error on line {error.lineno}: {error.msg}.") from error
    nodes = {
        node["id"]: _prune_node(node)
        for graph in reversed(graphs)
        for node in graph.get("nodes") or ()
        if node.get("lbl") and node.get("type", "CLASS") == "CLASS"
    }
    edges = [
        {"sub": edge["sub"], "pred": "is_a", "obj": edge["obj"]}
        for graph in graphs
        for edge in graph.get("edges") or ()
        if edge["pred"] == "is_a" and edge["sub"] in nodes and edge["obj"] in nodes
    ]
    version = (graphs[0].get("meta") or {}).get("version")
    graph = {
        "id": graphs[0].get("id") or name,
        "meta": {"version": version},
        "nodes": [*nodes.values()],
        "edges": edges,
    }
    return json.dumps({"graphs": [graph]})


def _prune_node(node: dict[str, Any]) -> dict[str, Any]:
    meta = node.get("meta") or {}
    definition = (meta.get("definition") or {}).get("val")
    properties = _with_values(meta, "basicPropertyValues")
    xrefs = _with_values(meta, "xrefs") + [each for each in properties if _is_matched_code(each["pred"], each["val"])]
    pruned = {
        "definition": {"val": definition} if definition else None,
        "deprecated": bool(meta.get("deprecated")),
        "synonyms": [{"pred": each["pred"], "val": each["val"]} for each in _with_values(meta, "synonyms")],
        "xrefs": [{"val": each["val"]} for each in xrefs if " " not in each["val"]],
        "basicPropertyValues": [
            {"pred": each["pred"], "val": each["val"]} for each in properties if each["pred"].endswith(READ_PROPERTIES)
        ],
    }
    return {"id": node["id"], "lbl": node["lbl"], "type": "CLASS", "meta": pruned}


def _is_matched_code(predicate: str, value: str) -> bool:
    return predicate.endswith("exactMatch") and bool(MATCHED_CODE.fullmatch(value))


def _with_values(meta: dict[str, Any], key: str) -> list[dict[str, Any]]:
    return [each for each in meta.get(key) or () if each.get("val")]


def _concepts(ontology: "pronto.Ontology") -> tuple[Concept, ...]:
    # pronto gives terms, and all that is in them, in another order each time.
    terms = sorted((term for term in ontology.terms() if term.name), key=lambda term: _curie(term.id))
    named = {_curie(term.id) for term in terms}
    return tuple(_concept(term, named) for term in terms)


def _concept(term: "pronto.Term", named: set[str]) -> Concept:
    parents = _curies(parent.id for parent in term.superclasses(distance=1, with_self=False))
    label = " ".join(str(term.name).split())
    synonyms = {(" ".join(synonym.description.split()), synonym.scope or Scope.RELATED) for synonym in term.synonyms}
    literals = ((each.property, getattr(each, "literal", "")) for each in term.annotations)
    codes = [value for predicate, value in literals if _is_matched_code(predicate, value)]
    return Concept(
        id=_curie(term.id),
        label=label,
        definition=str(term.definition or "").strip(),
        synonyms=tuple(Synonym(name, Scope(scope)) for name, scope in sorted(synonyms) if name and name != label),
        parents=tuple(parent for parent in parents if parent in named),
        xrefs=_curies([*(xref.id for xref in term.xrefs), *codes]),
        alt_ids=_curies(term.alternate_ids),
        retired=bool(term.obsolete),
        replaced_by=_curies(term.replaced_by.ids),
    )


def _curies(ids: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted({_curie(id_) for id_ in ids}))


def _curie(id_: str) -> str:
    url = OBO_URL.fullmatch(id_)
    return f"{url[1]}:{url[2]}" if url else id_
