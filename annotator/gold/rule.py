"""The one rule that gives gold, on plain records.

Votes whose spans overlap form a group. A group is agreed when more than half of the readers gave it the same spans
and concepts, or left it unmarked; otherwise a curator settles it. A passage has gold when every group is agreed or
settled. Flags never hold gold back: a mention is flagged when at least half of its backers flagged it.

An edit is a decision on words that a curator chose, to add, split or join mentions. While it stands, the votes on
those words are one group, even if there are none.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import Any, Protocol

from linking.spans import MARKS, LinkedSpan
from ontology.grouping import group_by_key

Canonical = Callable[[str], str]
LinkKey = tuple[int, int, frozenset[str]]

WITHDRAWN = "0" * 64  # the digest of a decision that only takes back the one before it
# Stored decisions hold a digest of these. Change the list, and every settled dispute reopens.
DIGEST_FIELDS = ("start", "end", "concepts", "flag", "broader", "unsure", "typo")


class HasOffsets(Protocol):
    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


@dataclass(frozen=True, slots=True)
class Vote:
    reader: int
    span: LinkedSpan


@dataclass(frozen=True, slots=True)
class GroupDecision:
    """A curator's decision. It holds while the group has the `digest` that the curator saw."""

    start: int
    end: int
    digest: str
    spans: tuple[LinkedSpan, ...] = ()
    own_dispute: bool = False
    links_digest: str = ""
    is_edit: bool = False


@dataclass(frozen=True, slots=True)
class SpanGroup:
    start: int
    end: int
    votes: tuple[Vote, ...]

    @property
    def digest(self) -> str:
        """Changes when a vote here does, but for its comment. It names no reader, so it survives export and import."""
        return _digest(_digest_values(vote.span) for vote in self.votes)

    @property
    def links_digest(self) -> str:
        """Changes only when a vote's span or concepts do."""
        return _digest((vote.span.start, vote.span.end, vote.span.concepts) for vote in self.votes)

    def views(self, readers: Collection[int], aspect: Callable[[LinkedSpan], Hashable]) -> Counter[frozenset[Hashable]]:
        """How many readers hold each view, as far as one aspect goes. Leaving the group unmarked is a view."""
        return Counter(frozenset(aspect(v.span) for v in self.votes if v.reader == reader) for reader in readers)

    def majority(self, readers: Collection[int], canonical: Canonical) -> list[LinkedSpan] | None:
        """What more than half of the readers say here, which may be nothing; None if there is no such view."""
        view, holders = self.views(readers, lambda span: link_key(span, canonical)).most_common(1)[0]
        if holders * 2 <= len(readers):
            return None
        alike = group_by_key((link_key(vote.span, canonical), vote.span) for vote in self.votes)
        return [merged(spans) for key, spans in alike.items() if key in view]

    def backers(self, span: LinkedSpan, canonical: Canonical) -> int:
        """How many readers chose this span with one of these concepts."""
        wanted = frozenset(map(canonical, span.concepts))
        readers = set()
        for vote in self.votes:
            chosen = frozenset(map(canonical, vote.span.concepts))
            if vote.span.offsets == span.offsets and (chosen == wanted or chosen & wanted):
                readers.add(vote.reader)
        return len(readers)


@dataclass(frozen=True, slots=True)
class GroupResult:
    """What the rule makes of one group. `gold` is None while it holds its passage back.

    `kind` is span, concept, flag or missed; or agreed. `state` is open, reopened, outvoted or settled; or empty when
    the readers agree and no curator has stepped in.
    """

    group: SpanGroup
    kind: str
    state: str
    gold: Sequence[LinkedSpan] | None
    decision: GroupDecision | None = None
    is_by_curator: bool = False  # whether `gold` is the decision's

    @property
    def is_edited(self) -> bool:
        return self.decision is not None and self.decision.is_edit

    @property
    def needs_a_curator(self) -> bool:
        return self.state in ("open", "reopened")


def apply_rule(
    votes: Iterable[Vote],
    readers: Collection[int],
    decisions: Sequence[GroupDecision],
    canonical: Canonical,
    saw_labels: Collection[int] = (),
) -> list[GroupResult]:
    """One passage's results, in the order of its text. `decisions` come oldest first.

    `saw_labels` are those of the readers who read it with the others' labels in sight.
    """
    groups, decisions = _groups(votes), in_force(decisions)
    for index, decision in enumerate(decisions):
        if decision.digest == WITHDRAWN or any(overlap(decision, later) for later in decisions[index + 1 :]):
            continue
        touched = [group for group in groups if overlap(group, decision)]
        # A decision whose votes were all taken back must not vanish with them.
        if decision.is_edit or not touched:
            groups = [group for group in groups if group not in touched]
            groups.append(joined(touched, decision.start, decision.end))
    groups.sort(key=attrgetter("start"))
    return [_result(group, readers, decisions, canonical, saw_labels) for group in groups]


def in_force(decisions: Sequence[GroupDecision]) -> list[GroupDecision]:
    """Without the edits that were taken back, so that whatever was decided before them holds again."""
    standing: list[GroupDecision] = []
    for decision in decisions:
        if not decision.is_edit or decision.digest != WITHDRAWN:
            standing.append(decision)
        elif edits := [
            place for place, earlier in enumerate(standing) if earlier.is_edit and overlap(earlier, decision)
        ]:
            del standing[edits[-1]]
    return standing


def joined(groups: Sequence[SpanGroup], start: int, end: int) -> SpanGroup:
    """One group of all their votes, which reaches at least from `start` to `end`."""
    in_order = sorted(groups, key=attrgetter("start"))
    return SpanGroup(
        min([start, *(group.start for group in groups)]),
        max([end, *(group.end for group in groups)]),
        tuple(vote for group in in_order for vote in group.votes),
    )


def group_at(votes: Iterable[Vote], start: int, end: int) -> SpanGroup:
    """The group that an edit of these words is about."""
    return joined([group for group in _groups(votes) if group.start < end and start < group.end], start, end)


def merged(alike: Sequence[LinkedSpan]) -> LinkedSpan:
    """One span from several on the same words. Between the two flags, a tie goes to the weaker claim of age."""
    concepts = Counter(span.concepts for span in alike)
    commonest = max(alike, key=lambda span: concepts[span.concepts])
    flags = Counter(span.flag for span in alike)
    age = "obsolete" if flags["obsolete"] > flags["historical"] else "historical"
    values: dict[str, Any] = {
        "flag": "none" if 2 * flags["none"] > len(alike) else age,
        "typo": _commonest_typo(alike),
        **{mark: _mark_holds(mark, alike) for mark in MARKS},
    }
    if all(getattr(commonest, name) == value for name, value in values.items()):
        return commonest
    return replace(commonest, **values)


def link_key(span: LinkedSpan, canonical: Canonical) -> LinkKey:
    """The same for two spans that are no disagreement."""
    return span.start, span.end, frozenset(map(canonical, span.concepts))


def overlap(one: HasOffsets, other: HasOffsets) -> bool:
    return one.start < other.end and other.start < one.end


def _groups(votes: Iterable[Vote]) -> list[SpanGroup]:
    groups: list[SpanGroup] = []
    for vote in sorted(votes, key=lambda vote: (_digest_values(vote.span), vote.span.label, vote.reader)):
        if groups and vote.span.start < groups[-1].end:
            last = groups[-1]
            groups[-1] = SpanGroup(last.start, max(last.end, vote.span.end), (*last.votes, vote))
        else:
            groups.append(SpanGroup(vote.span.start, vote.span.end, (vote,)))
    return groups


def _result(
    group: SpanGroup,
    readers: Collection[int],
    decisions: Sequence[GroupDecision],
    canonical: Canonical,
    saw_labels: Collection[int],
) -> GroupResult:
    flagged = group.views(readers, lambda span: (link_key(span, canonical), span.flag))
    kind = _kind(group, readers, canonical) if len(flagged) > 1 else "agreed"
    decision = next((decision for decision in reversed(decisions) if overlap(decision, group)), None)
    if decision and decision.digest == group.digest:
        return GroupResult(group, kind, "settled", decision.spans, decision, is_by_curator=True)
    majority = _majority(group, readers, canonical, saw_labels)
    if decision and decision.digest != WITHDRAWN:
        # A reopened decision holds gold back only if a span or a concept is in doubt again.
        if majority is not None and _link_keys(majority, canonical) == _link_keys(decision.spans, canonical):
            return GroupResult(group, kind, "reopened", majority, decision)
        if decision.links_digest == group.links_digest or _only_backs_an_addition(group, decision, canonical):
            return GroupResult(group, kind, "reopened", decision.spans, decision, is_by_curator=True)
        return GroupResult(group, kind, "reopened", None, decision)
    if majority is None:
        return GroupResult(group, kind, "open", None)
    if 2 * max(flagged.values()) <= len(readers):
        return GroupResult(group, "flag", "open", majority)
    return GroupResult(group, kind, "" if kind == "agreed" else "outvoted", majority)


def _majority(
    group: SpanGroup, readers: Collection[int], canonical: Canonical, saw_labels: Collection[int]
) -> list[LinkedSpan] | None:
    """Someone who saw the others' labels can put a majority in doubt, but can't make one that the others lack."""
    majority = group.majority(readers, canonical) if readers else None
    independent = [reader for reader in readers if reader not in saw_labels]
    if majority is None or len(independent) in (0, len(readers)):
        return majority
    theirs = group.majority(independent, canonical)
    is_theirs_too = theirs is not None and _link_keys(theirs, canonical) == _link_keys(majority, canonical)
    return majority if is_theirs_too else None


def _only_backs_an_addition(group: SpanGroup, decision: GroupDecision, canonical: Canonical) -> bool:
    """Whether a curator added what nobody had marked, and whoever has marked it since says the same."""
    was_unmarked = decision.is_edit and decision.digest == _digest(())
    voted = _link_keys((vote.span for vote in group.votes), canonical)
    return was_unmarked and voted <= _link_keys(decision.spans, canonical)


def _kind(group: SpanGroup, readers: Collection[int], canonical: Canonical) -> str:
    """The gravest way in which readers who disagree do so."""
    markers = {vote.reader for vote in group.votes}
    if len(group.views(markers, attrgetter("offsets"))) > 1:
        return "span"
    if len(group.views(markers, lambda span: link_key(span, canonical))) > 1:
        return "concept"
    return "missed" if len(markers) < len(readers) else "flag"


def _mark_holds(mark: str, alike: Sequence[LinkedSpan]) -> bool:
    """At least half must have set it. "Unsure" takes a mention out of scores, so it needs more than half."""
    setters = sum(getattr(span, mark) for span in alike)
    return 2 * setters > len(alike) if mark == "unsure" else 2 * setters >= len(alike)


def _commonest_typo(alike: Sequence[LinkedSpan]) -> str:
    """Like a flag, a correction stands if at least half made one."""
    typos = Counter(span.typo for span in alike if span.typo)
    if 2 * typos.total() < len(alike):
        return ""
    return max(typos, key=lambda typo: (typos[typo], typo))


def _link_keys(spans: Iterable[LinkedSpan], canonical: Canonical) -> set[LinkKey]:
    return {link_key(span, canonical) for span in spans}


def _digest_values(span: LinkedSpan) -> tuple[Any, ...]:
    """Any further mark counts only where it is set, so that adding one leaves stored digests as they are."""
    further_marks = [mark for mark in MARKS if mark not in DIGEST_FIELDS and getattr(span, mark)]
    return (*attrgetter(*DIGEST_FIELDS)(span), *further_marks)


def _digest(rows: Iterable[tuple[Any, ...]]) -> str:
    return hashlib.sha256(json.dumps(sorted(rows)).encode()).hexdigest()
