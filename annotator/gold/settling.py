"""A curator's decision on one stretch. Decisions are only ever added, and votes are never touched."""

import hashlib
from collections.abc import Sequence
from dataclasses import asdict

from django.core.exceptions import PermissionDenied
from django.db import transaction

from annotator import vocabulary
from annotator.gold.dockets import Docket, dockets
from annotator.gold.rule import WITHDRAWN, Case, Opinion
from annotator.gold.standing import refresh
from annotator.models import Decision, Passage, User


class Stale(Exception):
    """The stretch is no longer as the curator saw it. Nothing was written."""


def docket_for(curator: User, passage: Passage) -> Docket:
    """Raises `PermissionDenied` unless they may see everyone's labels there."""
    found = Passage.objects.filter(pk=passage.pk).curated_by(curator).select_related("corpus", "document").first()
    if found is None:
        raise PermissionDenied("Others' labels for this passage stay hidden from you while it is in your own queue.")
    return dockets([found])[0]


def stamp(docket: Docket, case: Case) -> str:
    """Changes with anything that a curator's choice rests on: the votes, the decisions and the ontology."""
    decisions = [decision.pk for decision in docket.decisions_on(case)]
    facts = case.stretch.digest, decisions, vocabulary.current_release().digest, docket.settlements.by_concept
    return hashlib.sha256(repr(facts).encode()).hexdigest()


@transaction.atomic
def settle(
    curator: User, passage: Passage, at: int, seen: str, opinions: Sequence[Opinion] | None, comment: str = ""
) -> Decision:
    """Decide the stretch at this offset, whose `stamp` was `seen`. No opinions means that nothing is there.

    None withdraws the decision that stands, so that the votes speak again. Raises `Stale` or `PermissionDenied`.
    """
    passage.lock()
    docket = docket_for(curator, passage)
    case = docket.case_at(at)
    if case is None or stamp(docket, case) != seen:
        raise Stale
    decision = Decision.objects.create(
        passage=passage,
        curator=curator,
        start=case.stretch.start,
        end=case.stretch.end,
        votes_digest=WITHDRAWN if opinions is None else case.stretch.digest,
        mentions=[asdict(opinion) for opinion in opinions or ()],
        own_dispute=curator.pk in docket.readers,
        comment=comment,
    )
    refresh([passage.pk])
    return decision
