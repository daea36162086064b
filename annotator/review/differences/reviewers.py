"""Names on which reviewers differ."""

import uuid
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from django.db.models import Count

from annotator import vocabulary
from annotator.annotating import actions
from annotator.annotating.exposure import record_exceptions_shown, record_review_help
from annotator.checking import history
from annotator.checking.index import BeingPrepared
from annotator.checking.records import Judgement, Scope
from annotator.models import Corpus, Membership, ReviewedLine, TermDecision, Verdict
from annotator.review import descriptions
from annotator.review.concordance import concordance
from annotator.review.descriptions import QuotedLine
from annotator.web.highlights import Highlight, excerpt
from ontology.errors import InputError
from ontology.grouping import first_of_each, group_by_key

EXAMPLES = 3  # lines for each decision, besides those on which the reviewers differ


@dataclass(frozen=True, slots=True)
class Side:
    decision: TermDecision
    words: str
    is_in_force: bool
    exceptions: int
    lines: list[QuotedLine]


@dataclass(frozen=True, slots=True)
class ReviewersDifference:
    text: str
    part: str
    origin: str
    sides: list[Side]
    is_on_lines: bool  # the judgements are the same, and the exceptions are not
    examples: list[QuotedLine]  # if no reviewer's own lines can be shown, as for decisions from a sheet


def disputed_histories(corpus: Corpus) -> list[list[TermDecision]]:
    """The oldest first. It reads only the names that were decided more than once."""
    live = corpus.term_decisions.filter(withdrawn_at=None).order_by()
    repeated = live.values("term").annotate(decisions=Count("pk")).filter(decisions__gt=1).values("term")
    decisions = corpus.term_decisions.filter(term__in=repeated)
    histories = group_by_key((history.scope_of(decision), decision) for decision in decisions)
    disputed = history.disputed(histories)
    return [each for scope, each in histories.items() if scope in disputed]


def reviewers_difference(curator: Membership, decisions: Sequence[TermDecision]) -> ReviewersDifference:
    """For one of `disputed_histories`. Its lines are recorded as help."""
    standing, current = history.standing(decisions), history.in_force(decisions)
    scope = history.scope_of(standing[0])
    descriptions.load_people(standing)
    lines = descriptions.lines_of(curator, decisions)
    contested = {line.pk for place in history.differing_lines(decisions) for line in place}
    counting = {*standing, *history.with_lines_that_count(decisions)}
    sides = []
    for decision in standing:
        theirs = [each for each in reversed(decisions) if each.user_id == decision.user_id and each in counting]
        said = (line for each in theirs for line in lines.get(each.pk, []))
        last_words = list(first_of_each(said, key=lambda line: (line.passage_id, line.start)))
        sides.append(_side(curator, decision, decision == current, last_words, contested))
    return ReviewersDifference(
        standing[-1].text,
        descriptions.part_in_words(scope),
        descriptions.origin_in_words(scope.name, vocabulary.current_release()),
        sides,
        is_on_lines=all(history.judge_alike(standing[0], other) for other in standing),
        examples=[] if any(side.lines for side in sides) else _examples(curator, scope),
    )


def _side(
    curator: Membership,
    decision: TermDecision,
    is_in_force: bool,
    lines: list[ReviewedLine],
    contested: Collection[int],
) -> Side:
    shown = [line for line in lines if line.pk in contested]
    others = sorted((line for line in lines if line.pk not in contested), key=lambda line: not line.is_exception)
    shown += others[: max(EXAMPLES - len(shown), 0)]
    record_review_help(curator.user, (line.passage_id for line in shown))
    record_exceptions_shown(curator.user, shown)
    exceptions = sum(line.is_exception for line in lines)
    quoted = [descriptions.quoted(line) for line in shown]
    return Side(decision, descriptions.decision_in_words(decision), is_in_force, exceptions, quoted)


def _examples(curator: Membership, scope: Scope) -> list[QuotedLine]:
    try:
        lines = concordance(curator.user, curator.corpus, scope, limit=EXAMPLES).lines
    except BeingPrepared:
        return []
    passages = curator.corpus.passages.select_related("document").in_bulk({line.passage for line in lines})
    return [
        QuotedLine(passage, excerpt(passage.text, [Highlight(line.start, line.end, "found")]))
        for line in lines
        if (passage := passages.get(line.passage))
    ]


def choose(curator: Membership, chosen: TermDecision, seen: Collection[uuid.UUID]) -> None:
    """`seen` has the keys of the decisions that the curator chose among."""
    key = _key(curator, chosen, "choose")
    if not _is_second_press(curator, key, chosen, seen):
        actions.settle_term(curator.user, chosen, seen=seen, key=key)


def set_aside(curator: Membership, one: TermDecision, seen: Collection[uuid.UUID]) -> None:
    """End every decision that stands beside this one, so that the name is undecided."""
    key = _key(curator, one, "set aside")
    if not _is_second_press(curator, key, one, seen):
        scope, release = history.scope_of(one), vocabulary.current_release()
        undecided = Judgement(Verdict.OPEN)
        actions.decide_term(
            curator.user, curator.corpus, scope, one.text, undecided, release=release, seen=seen, key=key, settles=True
        )


def _key(curator: Membership, decision: TermDecision, choice: str) -> uuid.UUID:
    """The same for a second press, and another once that choice has been withdrawn."""
    withdrawn = curator.corpus.term_decisions.filter(term=decision.term).exclude(withdrawn_at=None).count()
    return uuid.uuid5(decision.key, f"{curator.user_id} {choice} {withdrawn}")


def _is_second_press(curator: Membership, key: uuid.UUID, one: TermDecision, seen: Collection[uuid.UUID]) -> bool:
    """Raises if what stands is no longer what the curator was shown."""
    decisions = history.histories(curator.corpus, [one.term])[history.scope_of(one)]
    standing = {decision.key for decision in history.standing(decisions)}
    if decisions[-1].key == key and not decisions[-1].withdrawn_at:
        return True
    if standing != set(seen) or one.key not in standing:
        raise InputError(
            f"The decisions on “{one.text[:80]}” have changed since you opened the page; nothing is saved."
        )
    return False
