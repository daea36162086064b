"""A category while it is being edited. The page holds it, and each press sends it to be changed and drawn again."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from django.http import QueryDict
from pydantic import TypeAdapter, ValidationError

from annotator.counting.categories.concepts import EntryConcepts
from annotator.counting.categories.lookup import version_for
from annotator.counting.queries import OR, parse_query
from annotator.counting.records import Query
from annotator.counting.words import find_phrases
from annotator.explore.categories.contributions import Contributions
from annotator.explore.categories.definitions import Definition, concept_entry, term_entry
from annotator.explore.categories.saving import free_name
from annotator.formats.annotations.categories import MOST_ENTRIES, EntryRecord
from annotator.models import Corpus, Membership
from annotator.models.categories import Entry
from ontology.errors import InputError

SENT_ENTRIES = TypeAdapter(list[EntryRecord])


class EntryRow(NamedTuple):
    entry: Entry
    notices: list[str]
    hits: int | None


def draft_context(draft: Definition, member: Membership, found: Contributions | None = None) -> dict[str, Any]:
    """What the templates need to draw its entries."""
    concepts = EntryConcepts(draft.entries, member.corpus)
    rows = [EntryRow(entry, concepts.notices(entry), found.hits[entry] if found else None) for entry in draft.entries]
    return {
        "draft": draft,
        "entries_json": json.dumps(draft.as_fields()["stored_entries"]),
        "included": [row for row in rows if not row.entry.excluded],
        "excluded": [row for row in rows if row.entry.excluded],
        "found": found,
    }


def sent_draft(form: QueryDict) -> Definition:
    """Raises `InputError`."""
    try:
        records = SENT_ENTRIES.validate_json(form.get("entries") or "[]")
    except ValidationError as error:
        raise InputError("The form is damaged; open the page again.") from error
    draft = Definition(form.get("name", ""), form.get("note", ""))
    return draft.with_entries(Entry(**record.model_dump()) for record in records)


def after_press(draft: Definition, press: str) -> Definition:
    """`press` is a button's value, such as “exclude concept DOID:399”. Raises `InputError`."""
    verb, _, subject = press.partition(" ")
    kind, _, value = subject.partition(" ")
    if kind == "name":
        return draft.with_entries(_exclusions_of(value.splitlines()))
    present = next((entry for entry in draft.entries if entry.subject == subject), None)
    if verb in ("include", "exclude"):
        entry = present or (concept_entry(value) if kind == "concept" else term_entry(value))
        return draft.with_entries([replace(entry, excluded=verb == "exclude")])
    if present and verb in ("narrower", "alone"):
        return draft.with_entries([replace(present, narrower=verb == "narrower")])
    if present and verb == "delete":
        return replace(draft, entries=tuple(entry for entry in draft.entries if entry != present))
    return draft


def _exclusions_of(forms: Sequence[str]) -> list[Entry]:
    """A term for each of a name's printed forms that no earlier one finds, as for its plural."""
    entries: list[Entry] = []
    for form in forms[:MOST_ENTRIES]:
        found = find_phrases([entry.term for entry in entries], 0, form) if entries else []
        if not any(hit.text == form for hit in found):
            entries.append(term_entry(form.replace("*", " "), excluded=True))
    return entries


def draft_from_search(texts: Sequence[str], corpus: Corpus) -> tuple[Definition, list[str]]:
    """With sentences on what it could not take. A category by itself gives a copy of it."""
    draft, problems = Definition(), []
    for text in filter(str.strip, texts):
        try:
            query = parse_query(text, corpus)
            draft = draft.with_entries(_entries_of(query, corpus))
        except InputError as error:
            problems.append(f"“{text[:60]}” was left out. {error}")
            continue
        if query.kind == "category" and len(texts) == 1:
            original = version_for(query.text, corpus)
            draft = replace(draft, name=free_name(original.name, corpus), note=original.note)
    return draft, problems


def _entries_of(query: Query, corpus: Corpus) -> Iterator[Entry]:
    if query.beside:
        raise InputError("A category can't ask for two things in one passage.")
    if query.kind == "category":
        yield from version_for(query.text, corpus).entries
        return
    for alternative in query.text.split(f" {OR} ") if query.concepts else ():
        part = None
        with suppress(InputError):  # a piece of a quoted phrase
            part = parse_query(alternative, corpus)
        if part and part.concept:
            yield concept_entry(part.concept, narrower=not part.is_alone)
    yield from map(term_entry, query.phrases)
