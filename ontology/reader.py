"""OBO, OWL and OBO Graphs JSON, as concepts."""

import re
import tempfile
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pronto

from ontology.concept import Concept, Synonym
from ontology.decoding import decode
from ontology.errors import InputError
from ontology.pruning import pruned_graphs, pruned_obo

OBO_URL = re.compile(r"https?://purl\.obolibrary\.org/obo/([A-Za-z]+)_(\w+)")
DATE = re.compile(r"\d{4}-\d\d-\d\d")


@dataclass(frozen=True, slots=True)
class OntologyFile:
    name: str
    version: str
    concepts: tuple[Concept, ...]  # by id


def read_ontology(data: bytes, name: str) -> OntologyFile:
    """Parse the content of the file called `name`. Its imports are not fetched."""
    try:
        ontology = _parse(data, name)
        # pronto gives terms, and all that is in them, in another order each time.
        terms = sorted((term for term in ontology.terms() if term.name), key=lambda term: _curie(term.id))
        known = {_curie(term.id) for term in terms}
        concepts = tuple(_concept(term, known) for term in terms)
    except InputError:
        raise
    except SyntaxError as error:
        where = f" on line {error.lineno - 1}" if error.lineno and b"[Term]" in data else ""  # see `pruned_obo`
        raise InputError(f"{name} has a syntax error{where}: {error.msg}.") from error
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # pronto raises whatever a malformed file trips it into, even a Rust panic
        raise InputError(f"{name} is not an ontology in OBO, OWL (RDF/XML) or OBO Graphs JSON.") from error
    if not concepts:
        raise InputError(f"{name} holds no named terms.")
    version = ontology.metadata.data_version or ""
    date = DATE.search(version)
    return OntologyFile(ontology.metadata.ontology or name.partition(".")[0], date[0] if date else version, concepts)


def _parse(data: bytes, name: str) -> pronto.Ontology:
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        # Only for a path does pronto take our word for the encoding.
        path = Path(folder) / "ontology"
        path.write_bytes(data if data.lstrip().startswith(b"<") else _prepared(decode(data, name), name).encode())
        return pronto.Ontology(str(path), import_depth=0, threads=1, encoding="utf-8")


def _prepared(text: str, name: str) -> str:
    if text.lstrip().startswith("<"):
        return text.lstrip()
    if text.lstrip().startswith("{"):
        return pruned_graphs(text, name)
    if "[Term]" not in text and "format-version:" not in text:
        raise ValueError("It has neither a header nor a term.")
    return pruned_obo(text)


def _concept(term: pronto.Term, known: set[str]) -> Concept:
    # The public accessors raise on a synonym type, parent or replacement that the file doesn't declare.
    data = term._data()
    lineage = term._ontology()._terms.lineage[term.id]
    label = " ".join(str(term.name).split())
    synonyms = {(" ".join(synonym.description.split()), synonym.scope or "RELATED") for synonym in data.synonyms}
    return Concept(
        id=_curie(term.id),
        label=label,
        definition=str(term.definition or "").strip(),
        synonyms=tuple(Synonym(name, scope) for name, scope in sorted(synonyms) if name and name != label),
        parents=tuple(parent for parent in _curies(lineage.sup - {term.id}) if parent in known),
        xrefs=_curies(xref.id for xref in data.xrefs),
        alt_ids=_curies(data.alternate_ids),
        retired=bool(term.obsolete),
        replaced_by=_curies(data.replaced_by),
    )


def _curies(ids: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted({_curie(id_) for id_ in ids}))


def _curie(id_: str) -> str:
    url = OBO_URL.fullmatch(id_)
    return f"{url[1]}:{url[2]}" if url else id_
