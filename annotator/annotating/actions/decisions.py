"""A curator's decisions."""

from collections.abc import Sequence

from django.db import transaction

from annotator.annotating.actions.guards import lock_passage
from annotator.gold.rule import WITHDRAWN
from annotator.gold.store import recompute_gold
from annotator.gold.votes import votes_for_curator
from annotator.models import Decision, Passage, User
from linking.spans import LinkedSpan


class StaleDecision(Exception):
    """The group of spans is no longer as the curator saw it. Nothing was written."""


@transaction.atomic
def decide(
    curator: User, passage: Passage, at: int, seen: str, spans: Sequence[LinkedSpan] | None, comment: str = ""
) -> Decision:
    """Decide the group at this offset, whose `version_token` was `seen`. No spans means that nothing is there.

    None withdraws the decision that stands, so that the votes speak again; or, if it is an edit, what stood before it.
    Decisions are only ever added, and votes are never touched. Raises `StaleDecision` or `PermissionDenied`.
    """
    lock_passage(passage)
    votes = votes_for_curator(curator, passage)
    result = votes.result_at(at)
    if result is None or votes.version_token(result) != seen:
        raise StaleDecision
    decision = Decision.objects.create(
        passage=passage,
        curator=curator,
        start=result.group.start,
        end=result.group.end,
        votes_digest=WITHDRAWN if spans is None else result.group.digest,
        links_digest="" if spans is None else result.group.links_digest,
        mentions=Decision.mentions_for(spans or ()),
        own_dispute=curator.pk in votes.readers,
        is_edit=result.is_edited,
        comment=comment,
    )
    recompute_gold([passage.pk])
    return decision
