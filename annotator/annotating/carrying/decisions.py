"""Where curators' decisions go. One that held before a correction holds after it, if its votes merely moved."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from annotator.alignment.places import PassageAlignment, Place
from annotator.annotating.carrying.spans import SpanMove, typo_after, vote_after
from annotator.annotating.carrying.text_change import TextChange
from annotator.gold.rule import WITHDRAWN, SpanGroup, Vote, overlap
from annotator.models import Annotation, Decision

MOVING_FIELDS = ("start", "end", "votes_digest", "links_digest", "mentions")
MOST_READERS_LEFT_OUT = 3


@dataclass(frozen=True, slots=True)
class DecisionMove:
    """Decisions on the same words go together or not at all, or one that was overruled would hold again."""

    rows: list[Decision]  # oldest first
    target: int | None  # None if they are unplaced
    new_values: list[dict[str, Any]]

    @property
    def standing(self) -> Decision | None:
        last = self.rows[-1]
        if last.votes_digest == WITHDRAWN and not last.is_edit:
            return None
        made = [row for row in self.rows if row.votes_digest != WITHDRAWN]
        edits_taken_back = sum(row.is_edit and row.votes_digest == WITHDRAWN for row in self.rows)
        return made[-1] if len(made) > edits_taken_back else None


def move_decisions(
    change: TextChange, decisions: Sequence[Decision], annotations: Sequence[SpanMove[Annotation]]
) -> Iterator[DecisionMove]:
    """Both are those of one old passage."""
    earlier = {
        int(pk): (target, values)
        for target in change.targets(decisions[0].passage_id)
        if target in change.restored
        for pk, values in change.restored[target].earlier_work.get("decisions", {}).items()
    }
    for decision in decisions:
        if decision.pk in earlier:
            target, values = earlier[decision.pk]
            yield DecisionMove([decision], target, [values])
    votes = [move for move in annotations if not move.row.removed]
    for rows in _on_the_same_words([decision for decision in decisions if decision.pk not in earlier]):
        moved = [each for row in rows if (each := _moved(row, change.alignments[row.passage_id], votes))]
        if len(moved) == len(rows) and len({target for target, _ in moved}) == 1:
            yield DecisionMove(rows, moved[0][0], [values for _, values in moved])
        else:
            yield DecisionMove(rows, None, [])


def _on_the_same_words(decisions: Sequence[Decision]) -> list[list[Decision]]:
    groups: list[list[Decision]] = []
    for decision in sorted(decisions, key=lambda each: each.start):
        if groups and any(overlap(decision, other) for other in groups[-1]):
            groups[-1].append(decision)
        else:
            groups.append([decision])
    return [sorted(group, key=lambda each: each.pk) for group in groups]


def _moved(
    decision: Decision, alignment: PassageAlignment, votes: Sequence[SpanMove[Annotation]]
) -> tuple[int, dict[str, Any]] | None:
    votes = [move for move in votes if overlap(move.row, decision)]
    typos = ["", *(move.row.typo for move in votes), *(mention.get("typo", "") for mention in decision.mentions)]

    def place(start: int, end: int) -> Place | None:
        return next(filter(None, (alignment.place(start, end, typo) for typo in dict.fromkeys(typos))), None)

    whole = place(decision.start, decision.end)
    if whole is None:
        return None
    mentions = []
    for mention in decision.mentions:
        found = place(mention["start"], mention["end"])
        if found is None or found.target != whole.target:
            return None
        typo = typo_after(alignment.text[mention["start"] : mention["end"]], found.text, mention.get("typo", ""))
        mentions.append({**mention, "start": found.start, "end": found.end, "typo": typo})
    return whole.target, {"start": whole.start, "end": whole.end, "mentions": mentions, **_digests(decision, votes)}


def _digests(decision: Decision, votes: Sequence[SpanMove[Annotation]]) -> dict[str, str]:
    """Those of the votes that the curator saw, at their new offsets. A digest that fits no votes stays as it is.

    Which readers' votes they saw is found by trial, since a reading may have been begun or reopened since.
    """
    digests = {"votes_digest": decision.votes_digest, "links_digest": decision.links_digest}
    placed = [move for move in votes if move.place]
    readers = {move.row.user_id for move in placed}
    for count in range(min(len(readers), MOST_READERS_LEFT_OUT) + 1):
        for left_out in combinations(readers, count):
            seen = [move for move in placed if move.row.user_id not in left_out]
            before = SpanGroup(0, 0, tuple(Vote(move.row.user_id, move.row.as_span()) for move in seen))
            after = SpanGroup(0, 0, tuple(Vote(move.row.user_id, vote_after(move)) for move in seen))
            if before.digest == decision.votes_digest:
                return {"votes_digest": after.digest, "links_digest": after.links_digest}
            if before.links_digest == decision.links_digest:
                digests["links_digest"] = after.links_digest
    return digests
