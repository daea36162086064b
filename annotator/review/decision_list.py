"""Each name's history of decisions, as the Decisions page shows it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any
from urllib.parse import urlencode

from django.db.models import Max, QuerySet
from django.urls import reverse

from annotator import vocabulary
from annotator.annotating.exposure import record_exceptions_shown, record_review_help
from annotator.checking.history import disputed, histories, in_force, judge_alike, standing
from annotator.checking.records import Name, Rule, Scope
from annotator.checking.rules import Rules
from annotator.models import Corpus, Membership, ReviewedLine, TermDecision, Verdict
from annotator.review import descriptions
from annotator.review.descriptions import QuotedLine

SCOPE_COLUMNS = ("term", "source", "suggested", "before", "after")


class Status(StrEnum):
    IN_FORCE = "in force"
    AGREES = "agrees"
    DIFFERS = "differs"
    REPLACED = "replaced"
    WITHDRAWN = "withdrawn"


@dataclass(frozen=True, slots=True)
class ListedDecision:
    decision: TermDecision
    words: str
    status: Status | None  # none for a last word that leaves the name undecided
    lines_seen: int
    exceptions: list[QuotedLine]
    may_withdraw: bool
    may_restore: bool


@dataclass(frozen=True, slots=True)
class NameHistory:
    text: str
    part: str
    origin: str
    url: str
    is_disputed: bool
    decisions: list[ListedDecision]  # newest first


@dataclass(frozen=True, slots=True)
class FileRow:
    rule: Rule
    part: str
    words: str
    url: str  # of the list, where it can be overruled


def rules_from_files(corpus: Corpus) -> list[Rule]:
    return sorted((rule for rule in Rules.of(corpus) if rule.file), key=lambda rule: rule.scope)


def file_row(corpus_id: int, rule: Rule) -> FileRow:
    url = f"{reverse('review', args=[corpus_id])}?{urlencode({'q': rule.text, 'state': 'all'})}"
    return FileRow(rule, descriptions.part_in_words(rule.scope), descriptions.rule_in_words(rule, rule.scope.name), url)


def scopes_of(decisions: QuerySet[TermDecision]) -> QuerySet[TermDecision, Any]:
    """One row for each name or part that these are about, the last decided first."""
    grouped = decisions.order_by().values_list(*SCOPE_COLUMNS).annotate(last_at=Max("at"), last=Max("pk"))
    return grouped.order_by("-last_at", "-last")


def name_histories(member: Membership, rows: Iterable[Sequence[Any]]) -> list[NameHistory]:
    """For rows of `scopes_of`. The exceptions that are quoted are recorded as help."""
    corpus, release = member.corpus, vocabulary.current_release()
    scopes = [Scope(Name(*row[:3]), *row[3:5]) for row in rows]
    by_scope = histories(corpus, {scope.name.term for scope in scopes})
    decisions = [decision for scope in scopes for decision in by_scope[scope]]
    descriptions.load_people(decisions)
    lines = descriptions.lines_of(member, decisions)
    exceptions = [line for each in lines.values() for line in each if line.is_exception]
    record_review_help(member.user, (line.passage_id for line in exceptions))
    record_exceptions_shown(member.user, exceptions)
    in_dispute = disputed(by_scope)
    found = []
    for scope in scopes:
        history = by_scope[scope]
        text = history[-1].text
        found.append(
            NameHistory(
                text,
                descriptions.part_in_words(scope),
                descriptions.origin_in_words(scope.name, release),
                descriptions.deciding_url(corpus.pk, scope, text),
                scope in in_dispute,
                [_listed(member, each, history, lines.get(each.pk, [])) for each in reversed(history)],
            )
        )
    return found


def _listed(
    member: Membership, decision: TermDecision, history: list[TermDecision], lines: list[ReviewedLine]
) -> ListedDecision:
    is_withdrawn = decision.withdrawn_at is not None
    withdrew_own = decision.user_id == decision.withdrawn_by_id == member.user_id and not decision.settles
    return ListedDecision(
        decision,
        descriptions.decision_in_words(decision),
        _status(decision, history),
        len(lines),
        [descriptions.quoted(line) for line in lines if line.is_exception],
        may_withdraw=not is_withdrawn and (member.curates or decision.user_id == member.user_id),
        may_restore=is_withdrawn and (member.curates or withdrew_own),
    )


def _status(decision: TermDecision, history: list[TermDecision]) -> Status | None:
    if decision.withdrawn_at:
        return Status.WITHDRAWN
    current = in_force(history)
    if decision == current:
        return Status.IN_FORCE
    if current and decision in standing(history):
        return Status.AGREES if judge_alike(decision, current) else Status.DIFFERS
    return None if decision.verdict == Verdict.OPEN else Status.REPLACED
