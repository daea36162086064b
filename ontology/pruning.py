"""OBO and OBO Graphs files, less what we don't read.

pronto refuses a whole file for one malformed date, citation or axiom, and published ontologies have them.
"""

import json
import re
from typing import Any

from ontology.errors import InputError

UNREAD_TAGS = (
    "date|saved-by|creation_date|created_by|namespace|default-namespace|comment|remark|property_value|relationship"
    "|intersection_of|union_of|disjoint_from|equivalent_to|consider|subset|subsetdef|owl-axioms|format-version"
)
UNREAD_LINE = re.compile(rf"(?m)^[ \t]*(?:(?:{UNREAD_TAGS}):|!|xref: *[^\s\"]+ +[^\s\"!{{]).*")
CITATIONS = re.compile(r'(?m)^((?:def|synonym): *"(?:[^"\\\n]|\\.)*"(?: +(?:EXACT|BROAD|NARROW|RELATED))?).*')
DECLARED = re.compile(r"(?m)^id: *(\S+)")
PARENT = re.compile(r"(?m)^is_a: *(\S+)")
READ_PROPERTIES = ("#hasAlternativeId", "/IAO_0100001")  # the second is "replaced by"


def pruned_obo(text: str) -> str:
    """Line N of `text` is line N + 1 here. Parents that live in an import get a stanza without a name."""
    text = CITATIONS.sub(r"\1 []", UNREAD_LINE.sub("", re.sub(r"\r\n?", "\n", text)))
    imported = sorted(set(PARENT.findall(text)) - set(DECLARED.findall(text)))
    return f"format-version: 1.2\n{text}\n" + "".join(f"\n[Term]\nid: {id_}\n" for id_ in imported)


def pruned_graphs(text: str, name: str) -> str:
    """One graph, of the classes of all; an ontology's imports may be further graphs."""
    try:
        graphs = json.loads(text)["graphs"]
    except json.JSONDecodeError as error:
        raise InputError(f"{name} has a syntax error on line {error.lineno}: {error.msg}.") from error
    nodes = {
        node["id"]: _node(node)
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


def _node(node: dict[str, Any]) -> dict[str, Any]:
    meta = node.get("meta") or {}
    definition = (meta.get("definition") or {}).get("val")
    pruned = {
        "definition": {"val": definition} if definition else None,
        "deprecated": bool(meta.get("deprecated")),
        "synonyms": [{"pred": each["pred"], "val": each["val"]} for each in _valued(meta, "synonyms")],
        "xrefs": [{"val": each["val"]} for each in _valued(meta, "xrefs") if " " not in each["val"]],
        "basicPropertyValues": [
            {"pred": each["pred"], "val": each["val"]}
            for each in _valued(meta, "basicPropertyValues")
            if each["pred"].endswith(READ_PROPERTIES)
        ],
    }
    return {"id": node["id"], "lbl": node["lbl"], "type": "CLASS", "meta": pruned}


def _valued(meta: dict[str, Any], key: str) -> list[dict[str, Any]]:
    return [each for each in meta.get(key) or () if each.get("val")]
