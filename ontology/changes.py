"""What became of a concept in a later release, and what might stand in its place."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from ontology.concept import Concept
from ontology.names import RETIRED_PREFIX
from ontology.release import Release
from ontology.search import ConceptSearch

PROPOSALS = 4
LOOK_ALIKES = 2  # of the proposals, how many may rest on resemblance alone


@dataclass(frozen=True, slots=True)
class Change:
    """`now` is the concept as the later release has it, or the one that it was merged into."""

    kind: Literal["removed", "retired", "merged", "renamed"]
    was: Concept
    now: Concept | None = None


@dataclass(frozen=True, slots=True)
class Proposal:
    concept: Concept
    reason: str


def change_of(was: Concept, release: Release) -> Change | None:
    """How `release` differs on a concept of another release, if it does. A change of capitals is none."""
    now = release.get(was.id) or release.resolve(was.id)
    if now is None:
        return Change("removed", was)
    if now.id != was.id:
        return Change("merged", was, now)
    if now.retired and not was.retired:
        heir = next(iter(release.absorbing(was.id)), None)
        return Change("merged", was, heir) if heir else Change("retired", was, now)
    if _name(now).casefold() != _name(was).casefold():
        return Change("renamed", was, now)
    return None


def proposals_for(change: Change, before: Release | None, search: ConceptSearch) -> list[Proposal]:
    """Concepts in use in the search's release, the likeliest first. `before` is the release that `change.was` is of."""
    found: dict[str, Proposal] = {}
    for proposal in _proposals(change, before, search):
        if not proposal.concept.retired:
            found.setdefault(proposal.concept.id, proposal)
    return list(found.values())[:PROPOSALS]


def _proposals(change: Change, before: Release | None, search: ConceptSearch) -> Iterator[Proposal]:
    release, was, now = search.release, change.was, change.now
    if now and not now.retired:
        yield Proposal(now, "its new name" if change.kind == "renamed" else "it was merged into this")
        return
    for successor in filter(None, map(release.resolve, now.replaced_by if now else ())):
        yield Proposal(successor, "named by the ontology as its replacement")
    matches = [match for match in search.search(_name(was)) if not match.concept.retired]
    yield from (Proposal(match.concept, match.reason) for match in matches if match.is_name)
    if before is not None:
        for ancestor in before.path_to_root(was.id)[1:]:
            if (kept := release.resolve(ancestor.id)) and not kept.retired:
                yield Proposal(kept, "the class that it stood under")
                break
    yield from [Proposal(match.concept, match.reason) for match in matches if not match.is_name][:LOOK_ALIKES]


def _name(concept: Concept) -> str:
    return RETIRED_PREFIX.sub("", concept.label)
