"""Every name that is looked for, by its words and by its meaning."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from linking.detection.finding import Entry
from linking.detection.matcher import NameMatcher
from linking.detection.meaning import Meaning, meaning
from linking.detection.speller import Speller
from linking.detection.wordlists import EPONYM_HEADS, NEVER_ALONE
from linking.detection.words import keys_of, split_words
from ontology.concept import Concept, namespace_of
from ontology.lexicon import Lexicon
from ontology.names import names_of
from ontology.release import CLINICAL, Release
from ontology.sense import Sense
from ontology.spelling import fold

Keys = tuple[str, ...]

KINDS = {"LABEL": "label", "EXACT": "synonym"}
ORDER = ("period name", "label", "synonym", "loose synonym")
# What the sources of a vocabulary append to a name: "(disorder)", ", NOS", ", INCLUDED".
CATALOGUE_NOTE = re.compile(r"\s*(\([a-z &/]{5,}\)|\[\w+\]|,? NOS\b|, (INCLUDED|FORMERLY|unspecified))+$")
ACRONYM = re.compile(r"(?=(.*[A-Z]){2})(?!.*[a-z]{3})[\w.\-/]{2,7}|[A-Z]+\d\w*")


class NameIndex:
    """The names of a release's current concepts in some namespaces (none: all), and the lexicon's names for them."""

    def __init__(self, release: Release, lexicon: Lexicon, namespaces: tuple[str, ...]) -> None:
        self.release = release
        self._namespaces = namespaces
        entries = [entry for concept in self._concepts() for entry in _entries(concept)]
        names = [entry.name for entry in entries] + [sense.name for sense in lexicon]
        self.speller = Speller(Counter(key for name in names if not is_acronym(name) for key in fold(name).split()))
        self.names: dict[Keys, tuple[Entry, ...]] = {}
        self.acronyms: dict[Keys, tuple[Entry, ...]] = {}
        self._add_concepts(entries)
        self._add_lexicon(lexicon)
        self.meanings = self._by_meaning()
        self.parts = {part for found in self.meanings for part in found}
        self.matcher = NameMatcher([*self.names, *self.acronyms])

    def keys(self, name: str) -> Keys:
        return keys_of(self.speller.join(name, split_words(name)))

    def covers(self, concept_id: str) -> bool:
        concept = self.release.get(concept_id)
        return concept is not None and not concept.retired and self._in_namespaces(concept_id)

    def current(self, concept_id: str) -> str:
        """The id under which a concept that an expert chose is suggested now; empty if it isn't looked for."""
        concept = self.release.resolve(concept_id)
        if concept is None:
            return ""
        chosen = next(filter(self.covers, concept.replaced_by), concept.id)
        return chosen if self._in_namespaces(chosen) else ""

    def _in_namespaces(self, concept_id: str) -> bool:
        return not self._namespaces or namespace_of(concept_id) in self._namespaces

    def _concepts(self) -> Iterator[Concept]:
        return (self.release[concept_id] for concept_id in sorted(self.release) if self.covers(concept_id))

    def _add_concepts(self, entries: list[Entry]) -> None:
        names, acronyms = defaultdict(list), defaultdict(list)
        for entry in entries:
            for wording in _wordings(entry.name):
                keys = self.keys(wording)
                if is_acronym(wording):
                    acronyms[keys].append(entry)
                elif _can_stand(keys):
                    names[keys].append(entry)
        self.names = {keys: self._ranked(found) for keys, found in names.items() if not _is_surname(keys, found, names)}
        self.acronyms = {keys: self._ranked(found) for keys, found in acronyms.items() if keys}

    def _add_lexicon(self, lexicon: Lexicon) -> None:
        senses = defaultdict(list)
        for sense in lexicon:
            senses[is_acronym(sense.name), self.keys(sense.name)].append(sense)
        added = {where: self._with_senses(where, found) for where, found in senses.items()}
        for (acronym, keys), entries in added.items():
            if keys and entries:
                (self.acronyms if acronym else self.names)[keys] = entries

    def _with_senses(self, where: tuple[bool, Keys], senses: list[Sense]) -> tuple[Entry, ...]:
        """The lexicon's senses first. In another vocabulary they reach a concept through their label."""
        own = (self.acronyms if where[0] else self.names).get(where[1], ())
        entries = []
        for sense in senses:
            entry = Entry(sense.concept, sense.name, "period name", sense.flag, sense.relation, sense)
            if not sense.concept or self.covers(sense.concept):
                entries.append(entry)
            elif own and not where[0]:
                entries.append(replace(own[0], sense=sense))
            elif namesakes := self.names.get(self.keys(sense.label)):
                entries.append(replace(entry, concept=namesakes[0].concept))
        return (*entries, *(entry for entry in own if all(entry.concept != other.concept for other in entries)))

    def _by_meaning(self) -> dict[Meaning, tuple[Entry, ...]]:
        meanings = defaultdict(list)
        for keys, entries in self.names.items():
            if len(found := meaning(keys)) > 1 and entries[0].concept:
                meanings[found].append(entries)
        return {
            found: names[0] if len(names) == 1 else self._ranked(_without_flag(entries[0]) for entries in names)
            for found, names in meanings.items()
        }

    def _ranked(self, entries: Iterable[Entry]) -> tuple[Entry, ...]:
        """One entry a concept: labels before synonyms, diseases before symptoms, then the more general."""
        entries = list(entries)
        if len(entries) == 1:
            return tuple(entries)
        best: dict[str, Entry] = {}
        for entry in sorted(entries, key=self._rank):
            best.setdefault(entry.concept, entry)
        return tuple(best.values())

    def _rank(self, entry: Entry) -> tuple[int, int, int, str]:
        namespace = namespace_of(entry.concept)
        return (
            ORDER.index(entry.kind) if entry.kind != "period name" else len(ORDER),
            CLINICAL.index(namespace) if namespace in CLINICAL else len(CLINICAL),
            -len(self.release.children(entry.concept)),
            entry.concept,
        )


def is_acronym(name: str) -> bool:
    return ACRONYM.fullmatch(name) is not None


def _without_flag(entry: Entry) -> Entry:
    return replace(entry, sense=None)


def _entries(concept: Concept) -> Iterator[Entry]:
    for name in names_of(concept):
        relation = "broader" if name.scope == "NARROW" else "exact"
        yield Entry(
            concept.id, CATALOGUE_NOTE.sub("", name.name), KINDS.get(name.scope, "loose synonym"), "none", relation
        )


def _wordings(name: str) -> list[str]:
    """A name as prose has it: catalogues write "Anemia, Hemolytic"."""
    pieces = name.split(", ")
    if len(pieces) == 1 or " and " in name.lower():
        return [name]
    return [" ".join(reversed(pieces)), *([" ".join(pieces)] if pieces[-1].lower().startswith("type") else [])]


def _can_stand(keys: Keys) -> bool:
    return len(keys) > 1 or (len(keys) == 1 and len(keys[0]) > 2 and keys[0] not in NEVER_ALONE)


def _is_surname(keys: Keys, entries: list[Entry], names: dict[Keys, list[Entry]]) -> bool:
    """A vocabulary may list "Alzheimer's" beside "Alzheimer's disease"."""
    return (
        len(keys) == 1
        and all(entry.kind != "label" and entry.name.endswith(("'s", "s'")) for entry in entries)
        and any((*keys, head) in names for head in EPONYM_HEADS)
    )
