"""One ontology file, parsed, in an unchanging folder named by its hash."""

import hashlib
import json
import re
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import astuple
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from ontology.concept import CLINICAL, Concept, Scope, Synonym, namespace_of, namespace_rank
from ontology.errors import InputError
from ontology.grouping import group_by_key
from ontology.languages import Language, load_language
from ontology.reader import fetch, read_ontology

CONTENTS = "concepts.json"
# Goes up when the reader takes more from a file, which is then read again if it is loaded again. Ids, names and their
# order must stay as they are, since gold and embeddings follow from them.
READER_VERSION = 2
STARTER = "nosograph-starter"  # the `ontology:` line of the starter vocabulary
# Which concepts are one decides the gold, so labels are compared in their own language, whatever a text is in.
LABEL_LANGUAGE = "en"
ID = re.compile(r"([a-z]+)[\s:_-]*([a-z]?\d[\w.]*)")


def build_release(source: str | Path, store: Path) -> "Release":
    """Parse a file or URL into `store`, unless it is there already and whole. A failure leaves nothing behind."""
    data = fetch(source)
    folder = store / hashlib.sha256(data).hexdigest()
    with suppress(InputError):
        if (stored := Release(folder)).reader_version >= READER_VERSION:
            return stored
    name, version, concepts = read_ontology(data, Path(source).name)
    contents: dict[str, Any] = {
        "name": name,
        "version": version,
        "concepts": [astuple(concept) for concept in concepts],
    }
    contents["reader_version"] = READER_VERSION
    store.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=store, prefix=".") as scratch:
        draft = Path(scratch) / CONTENTS
        draft.write_text(json.dumps(contents, separators=(",", ":")), encoding="ascii")
        folder.mkdir(exist_ok=True)
        draft.replace(folder / CONTENTS)
    return Release(folder)


class Release(Mapping[str, Concept]):
    """Concepts by id. Two releases are equal if they came from the same file."""

    def __init__(self, folder: Path) -> None:
        self.folder = Path(folder)
        self.digest = self.folder.name
        try:
            contents = json.loads((self.folder / CONTENTS).read_bytes())
            self.name: str = contents["name"]
            self.version: str = contents["version"]
            self.reader_version: int = contents.get("reader_version", 1)
            self._concepts = {row[0]: _stored_concept(row) for row in contents["concepts"]}
        except (OSError, ValueError, LookupError, TypeError) as error:
            raise InputError(f"The release in {folder} is missing or damaged; load its file again.") from error
        self.is_starter = self.name == STARTER

    def __getitem__(self, concept_id: str) -> Concept:
        return self._concepts[concept_id]

    def __iter__(self) -> Iterator[str]:
        return iter(self._concepts)

    def __len__(self) -> int:
        return len(self._concepts)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Release) and other.digest == self.digest

    def __hash__(self) -> int:
        return hash(self.digest)

    @cached_property
    def namespaces(self) -> tuple[str, ...]:
        return tuple(sorted({namespace_of(id_) for id_ in self} - {""}))

    @cached_property
    def positions(self) -> dict[str, int]:
        """Each id's place among the concepts, for arrays that hold a value for each."""
        return {id_: position for position, id_ in enumerate(self)}

    @property
    def language(self) -> Language:
        """That of the labels and synonyms."""
        return load_language(LABEL_LANGUAGE)

    def resolve(self, text: str) -> Concept | None:
        """The concept that an id, alternative id or URL names: `DOID:399`, `doid_399`, `DOID 399`, its PURL."""
        text = text.strip()
        if text in self._concepts and namespace_of(text):
            return self[text]
        text = unquote(unquote(text))  # ontology browsers put one URL inside another
        if "://" in text or text.startswith(("www.", "purl.")):
            ids = [*ID.finditer(text.lower())]
            keys = [_id_key(found[0]) for found in reversed(ids)]
        else:
            keys = [_id_key(text.strip("<>[]()\"'.,;").removeprefix("obo:"))]
        return next((self[self._by_id_key[key]] for key in keys if key in self._by_id_key), None)

    def replacements(self, concept: Concept) -> list[Concept]:
        """The concepts that the ontology names in place of a retired one. They may be retired too."""
        return list(filter(None, map(self.resolve, concept.replaced_by)))

    def merged_into(self, concept_id: str) -> list[Concept]:
        """The concepts in use that list this id among their alternative ids."""
        return list(self._merged_into.get(concept_id, ()))

    def children(self, concept_id: str) -> tuple[str, ...]:
        return tuple(self._children.get(concept_id, ()))

    def ancestors(self, concept_id: str) -> frozenset[str]:
        return frozenset(_distances(concept_id, self._parents)) - {concept_id}

    def descendants(self, concept_id: str) -> frozenset[str]:
        return frozenset(_distances(concept_id, self.children)) - {concept_id}

    def path_to_root(self, concept_id: str) -> list[Concept]:
        """The concept itself, its first parent, and so on to a root. Empty for an unknown id."""
        path: list[str] = []
        step = concept_id if concept_id in self else None
        while step:
            path.append(step)
            step = next((parent for parent in self._parents(step) if parent not in path), None)
        return [self[id_] for id_ in path]

    def nearest_common_ancestor(self, ids: Iterable[str]) -> Concept | None:
        """The most specific concept at or above all of `ids`."""
        distances = [_distances(id_, self._parents) for id_ in ids]
        if not distances:
            return None
        shared = {id_ for id_ in set(distances[0]).intersection(*distances) if id_ in self}
        if not shared:
            return None
        lowest = shared.difference(*map(self.ancestors, shared)) or shared  # in a cycle, none is the lowest
        return self[min(lowest, key=lambda id_: (sum(steps[id_] for steps in distances), id_))]

    def canonical(self, concept_id: str) -> str:
        """One id for a concept, its alternative ids, and the symptoms and phenotypes that share its name."""
        if concept_id not in self._concepts:
            concept_id = self._by_id_key.get(_id_key(concept_id), concept_id)
        return self._namesakes.get(concept_id, concept_id)

    def _parents(self, concept_id: str) -> tuple[str, ...]:
        return self[concept_id].parents if concept_id in self._concepts else ()

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        return group_by_key((parent, concept.id) for concept in self._concepts.values() for parent in concept.parents)

    @cached_property
    def _merged_into(self) -> dict[str, list[Concept]]:
        in_use = (concept for concept in self._concepts.values() if not concept.retired)
        return group_by_key((alt_id, concept) for concept in in_use for alt_id in concept.alt_ids)

    @cached_property
    def _by_id_key(self) -> dict[str, str]:
        concepts = sorted(self._concepts.values(), key=lambda concept: not concept.retired)
        alternative = {_id_key(alt_id): concept.id for concept in concepts for alt_id in concept.alt_ids}
        return alternative | {_id_key(id_): id_ for id_ in self if namespace_of(id_)}

    @cached_property
    def _namesakes(self) -> dict[str, str]:
        first: dict[str, str] = {}
        clinical = [c for c in self._concepts.values() if c.namespace in CLINICAL and not c.retired]
        namesakes = {}
        for concept in sorted(clinical, key=lambda concept: namespace_rank(concept.namespace)):
            preferred = first.setdefault(self.language.fold(concept.label), concept.id)
            if namespace_of(preferred) != concept.namespace:
                namesakes[concept.id] = preferred
        return namesakes


def _stored_concept(row: list[Any]) -> Concept:
    id_, label, definition, synonyms, parents, xrefs, alt_ids, retired, replaced_by = row
    names = tuple(Synonym(name, Scope[scope]) for name, scope in synonyms)
    return Concept(
        id_, label, definition, names, tuple(parents), tuple(xrefs), tuple(alt_ids), bool(retired), tuple(replaced_by)
    )


def _id_key(text: str) -> str:
    """Case, separator and leading zeros don't tell ids apart; and OMIM has been written MIM since 2024."""
    parts = ID.fullmatch(text.lower())
    if not parts:
        return text.lower()
    return f"{'mim' if parts[1] == 'omim' else parts[1]}:{parts[2].lstrip('0')}"


def _distances(start: str, neighbours: Callable[[str], Iterable[str]]) -> dict[str, int]:
    distances = {start: 0}
    queue = [start]
    for id_ in queue:
        for neighbour in neighbours(id_):
            if neighbour not in distances:
                distances[neighbour] = distances[id_] + 1
                queue.append(neighbour)
    return distances
