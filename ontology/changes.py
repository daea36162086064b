"""What became of a concept in a later release, and what might stand in its place."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum

from ontology.concept import RETIRED_PREFIX, Concept
from ontology.grouping import first_of_each
from ontology.release import Release
from ontology.search import ConceptSearch

MAX_PROPOSALS = 4
MAX_FUZZY_PROPOSALS = 2


class ChangeKind(StrEnum):
    REMOVED = "removed"
    RETIRED = "retired"
    MERGED = "merged"
    RENAMED = "renamed"


@dataclass(frozen=True, slots=True)
class Change:
    """`now` is the concept as the later release has it, or the one that it was merged into."""

    kind: ChangeKind
    was: Concept
    now: Concept | None = None


@dataclass(frozen=True, slots=True)
class ProposedReplacement:
    concept: Concept
    reason: str


def change_of(was: Concept, release: Release) -> Change | None:
    """How `release` differs on a concept of another release, if it does. A change of capitals is none."""
    now = release.get(was.id) or release.resolve(was.id)
    if now is None:
        return Change(ChangeKind.REMOVED, was)
    if now.id != was.id:
        return Change(ChangeKind.MERGED, was, now)
    if now.retired and not was.retired:
        if merged_into := release.merged_into(was.id):
            return Change(ChangeKind.MERGED, was, merged_into[0])
        return Change(ChangeKind.RETIRED, was, now)
    if _name(now).casefold() != _name(was).casefold():
        return Change(ChangeKind.RENAMED, was, now)
    return None


def proposals_for(change: Change, before: Release | None, search: ConceptSearch) -> list[ProposedReplacement]:
    """Concepts in use in the search's release, the likeliest first. `before` is the release that `change.was` is of."""
    candidates = _candidates(change, before, search)
    in_use = [ProposedReplacement(concept, reason) for concept, reason in candidates if not concept.retired]
    return list(first_of_each(in_use, key=lambda proposal: proposal.concept.id))[:MAX_PROPOSALS]


def _candidates(change: Change, before: Release | None, search: ConceptSearch) -> Iterator[tuple[Concept, str]]:
    release, was, now = search.release, change.was, change.now
    if now and not now.retired:
        yield now, "its new name" if change.kind == ChangeKind.RENAMED else "it was merged into this"
        return
    if now:
        for replacement in release.replacements(now):
            yield replacement, "named by the ontology as its replacement"
    matches = [match for match in search.search(_name(was)) if not match.concept.retired]
    yield from [(match.concept, match.reason) for match in matches if match.is_name]
    if before is not None:
        for ancestor in before.path_to_root(was.id)[1:]:
            kept = release.resolve(ancestor.id)
            if kept and not kept.retired:
                yield kept, "the class that it stood under"
                break
    yield from [(match.concept, match.reason) for match in matches if not match.is_name][:MAX_FUZZY_PROPOSALS]


def _name(concept: Concept) -> str:
    return RETIRED_PREFIX.sub("", concept.label)
