"""What a category says, apart from who saved it when: checking that, comparing two, and merging two people's edits."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import asdict, dataclass, replace
from typing import Any

from annotator import vocabulary
from annotator.counting.categories.lookup import is_category_text
from annotator.counting.queries import words_query
from annotator.formats.annotations.categories import MOST_ENTRIES, NAME_LIMIT, NOTE_LIMIT, TERM_LIMIT
from annotator.models import CategoryVersion
from annotator.models.categories import Entry
from ontology.errors import InputError

QUOTES = '"“”„«»'
LIKE_AN_ID = re.compile(r"[^\W\d]+[:_]\w*\d\S*( alone)?")


@dataclass(frozen=True, slots=True)
class Definition:
    name: str = ""
    note: str = ""
    entries: tuple[Entry, ...] = ()

    @classmethod
    def of(cls, version: CategoryVersion) -> "Definition":
        return cls(version.name, version.note, version.entries)

    def as_fields(self) -> dict[str, Any]:
        """Of a `CategoryVersion`."""
        return {"name": self.name, "note": self.note, "stored_entries": list(map(asdict, self.entries))}

    def with_entries(self, entries: Iterable[Entry]) -> "Definition":
        """Each takes the place of any entry for the same concept or term. Raises `InputError` past the limit."""
        by_subject = {entry.subject: entry for entry in (*self.entries, *entries)}
        if len(by_subject) > MOST_ENTRIES:
            raise InputError(f"A category holds at most {MOST_ENTRIES} concepts and terms, its exclusions included.")
        return replace(self, entries=tuple(by_subject.values()))

    def checked(self) -> "Definition":
        """As it is stored. Raises `InputError`."""
        visible = "".join(each for each in self.name if unicodedata.category(each) != "Cf")  # as the box reads it
        name, note = " ".join(visible.split()), "\n".join(self.note.strip().splitlines())
        if fault := fault_in_name(name):
            raise InputError(fault)
        if len(note) > NOTE_LIMIT or "\0" in note:
            raise InputError(f"A category's note may have up to {NOTE_LIMIT:,} characters of plain text.")
        definition = Definition(name, note).with_entries(
            term_entry(entry.term, entry.excluded) if entry.term else entry for entry in self.entries
        )
        if all(entry.excluded for entry in definition.entries):
            raise InputError("A category must include at least one concept or term.")
        return definition


def fault_in_name(name: str) -> str:
    """Empty if it has none. The box must be able to tell a category's name from any other query."""
    if not any(map(str.isalnum, name)) or len(name) > NAME_LIMIT or not name.isprintable():
        return f"A category needs a name of 1 to {NAME_LIMIT} printable characters, with a letter or a digit."
    concept = vocabulary.current_release().resolve(name.removesuffix(" alone"))
    if concept or is_category_text(name) or LIKE_AN_ID.fullmatch(name):
        return f"“{name}” would be taken for an id; choose a name in words."
    if name[0] in QUOTES and name[-1] in QUOTES:
        return "In quotation marks the name would be taken for a search for those words; leave the marks out."
    return ""


def concept_entry(concept_id: str, narrower: bool = True, excluded: bool = False) -> Entry:
    """Raises `InputError`."""
    release = vocabulary.current_release()
    concept = release.resolve(concept_id)
    if concept is None:
        raise InputError(f"The ontology has no concept “{concept_id[:40]}”.")
    return Entry(concept.id, concept.label, release.digest, narrower, excluded=excluded)


def term_entry(typed: str, excluded: bool = False) -> Entry:
    """Raises `InputError`."""
    term = words_query(typed).phrases[0] if any(map(str.isalnum, typed)) else ""
    if not term:
        raise InputError("A term needs a letter or a digit.")
    if len(term) > TERM_LIMIT:
        raise InputError(f"A term may have up to {TERM_LIMIT} characters; “{term[:40]}…” has {len(term):,}.")
    return Entry(term=term, excluded=excluded)


def differences(before: Definition, after: Definition) -> list[str]:
    """Phrases that can follow the name of whoever made the change."""
    old, new = ({entry.subject: entry for entry in each.entries} for each in (before, after))
    phrases = [f"renamed it “{after.name}”"] if after.name != before.name else []
    if after.note != before.note:
        phrases.append("changed the note")
    for subject, entry in new.items():
        if old.get(subject) != entry:
            phrases.append(f"{'excluded' if entry.excluded else 'included'} {entry}")
    return phrases + [f"deleted the entry {entry}" for subject, entry in old.items() if subject not in new]


def merged(base: Definition, theirs: Definition, mine: Definition) -> Definition:
    """Both people's changes to `base`. Where both changed the name or one entry, mine stands; two notes are joined."""
    old, kept, own = ({entry.subject: entry for entry in each.entries} for each in (base, theirs, mine))
    kept = {subject: entry for subject, entry in kept.items() if subject in own or subject not in old}
    kept.update({subject: entry for subject, entry in own.items() if old.get(subject) != entry})
    own_note = "\n".join(mine.note.strip().splitlines())
    new_notes = [note for note in dict.fromkeys([theirs.note, own_note]) if note != base.note]
    return Definition(
        theirs.name if mine.name == base.name else mine.name,
        "\n\n".join(filter(None, new_notes)) if new_notes else base.note,
        tuple(kept.values()),
    )
