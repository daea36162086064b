"""A curator's own mentions: added where no reader marked any, or in place of those that are split or joined."""

from collections.abc import Collection, Sequence

from django.db import transaction

from annotator.annotating.actions.decisions import StaleDecision
from annotator.annotating.actions.guards import lock_passage
from annotator.gold.edits import plan_edits
from annotator.gold.rule import WITHDRAWN
from annotator.gold.store import recompute_gold
from annotator.gold.votes import PassageVotes, votes_for_curator
from annotator.models import Decision, Passage, User
from linking.spans import LinkedSpan
from ontology.errors import InputError


@transaction.atomic
def edit_gold(
    curator: User,
    passage: Passage,
    seen: str,
    added: Sequence[LinkedSpan],
    *,
    kept: Collection[tuple[int, int]] = (),
    settling: Collection[int] = (),
    comment: str = "",
) -> list[Decision]:
    """Put these mentions in gold, in place of those that they overlap. No vote is cast or touched.

    `seen` is the `passage_token`, and `kept` has the offsets of overlapped mentions that stay. An open dispute may be
    touched only if `settling` has its start. Raises `StaleDecision`, `InputError` or `PermissionDenied`.
    """
    votes = _locked_votes(curator, passage, seen)
    for span in added:
        votes.passage.check_quote(span.start, span.end, span.text)
    decisions = []
    for edit in plan_edits(votes.results_so_far, added):
        for dispute in edit.disputes:
            if dispute.group.start not in settling:
                words = votes.passage.text[dispute.group.start : dispute.group.end]
                raise InputError(
                    f"This would settle the dispute on “{words[:80]}”. Confirm that, or choose other words."
                )
        decision = Decision.objects.create(
            passage=passage,
            curator=curator,
            start=edit.start,
            end=edit.end,
            votes_digest=edit.group.digest,
            links_digest=edit.group.links_digest,
            mentions=Decision.mentions_for(edit.after(kept)),
            own_dispute=curator.pk in votes.readers,
            is_edit=True,
            comment=comment,
        )
        decisions.append(decision)
    recompute_gold([passage.pk])
    return decisions


@transaction.atomic
def take_back_edit(curator: User, passage: Passage, seen: str, at: int) -> Decision:
    """Take back the last edit at this offset, so that what stood before it holds again. Raises as `edit_gold` does."""
    votes = _locked_votes(curator, passage, seen)
    result = next((each for each in votes.results_so_far if each.group.start <= at < each.group.end), None)
    if result is None or result.decision is None or not result.is_edited:
        raise StaleDecision
    withdrawal = Decision.objects.create(
        passage=passage,
        curator=curator,
        start=result.decision.start,
        end=result.decision.end,
        votes_digest=WITHDRAWN,
        own_dispute=curator.pk in votes.readers,
        is_edit=True,
    )
    recompute_gold([passage.pk])
    return withdrawal


def _locked_votes(curator: User, passage: Passage, seen: str) -> PassageVotes:
    lock_passage(passage)
    votes = votes_for_curator(curator, passage)
    if votes.passage_token != seen:
        raise StaleDecision
    return votes
