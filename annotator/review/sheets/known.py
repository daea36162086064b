"""What is known of a row's name, by which a row that has gone stale is told."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import NamedTuple

from annotator.checking.history import in_force, scope_of
from annotator.checking.records import Rule, Scope
from annotator.checking.rules import Rules
from annotator.checking.rules_in_force import rule_of
from annotator.formats.caseless import caseless
from annotator.models import AppliedSheet, Corpus, TermDecision
from annotator.review.names import ListedName
from ontology.grouping import group_by_key

DIGEST_LENGTH = 8


class Origin(NamedTuple):
    """Two files are versions of one sheet if these are equal. A copy under another name may be another's work."""

    author: int | None
    stem: str
    written: str

    @classmethod
    def of(cls, author: int | None, name: str, written: str) -> "Origin":
        return cls(author, caseless(PurePath(name).stem), written)

    def made(self, decision: TermDecision) -> bool:
        sheet: AppliedSheet | None = decision.sheet
        return sheet is not None and self == Origin.of(sheet.user_id, sheet.name, sheet.written)


class KnownDecisions:
    """A corpus's decisions, as they stood when this was made. A sheet that was taken back leaves none."""

    def __init__(self, corpus: Corpus) -> None:
        decisions = corpus.term_decisions.select_related("user", "sheet")
        self._by_term = group_by_key(
            (each.term, each)
            for each in decisions
            if not (each.withdrawn_at and each.sheet and each.sheet.is_taken_back)
        )

    def bearing_on(self, scope: Scope) -> list[TermDecision]:
        """Oldest first: those on the scope itself, and those on another sense that may carry over to it."""
        sense = [scope.name.source, scope.name.suggested]
        return [
            each
            for each in self._by_term.get(scope.name.term, [])
            if (each.before, each.after) == (scope.before, scope.after) and sense not in each.other_senses
        ]


def ruling(scope: Scope, text: str, decisions: Sequence[TermDecision]) -> TermDecision | None:
    """Which of the decisions that bear on a scope is in force there."""
    histories = group_by_key((scope_of(each), each) for each in decisions)
    keys = {each.key for each in map(in_force, histories.values()) if each}
    rules = Rules(rule_of(each) for each in decisions if each.key in keys)
    rule = rules.reaching(scope.name, text, scope.before, scope.after)
    return next(each for each in decisions if each.key == rule.key) if rule else None


def file_rule(listed: ListedName | None, scope: Scope) -> Rule | None:
    """What a file of the team's names says of a scope. Any decision overrules it."""
    rules = (rule for rule in (listed.rules if listed else ()) if rule.file)
    return next((rule for rule in rules if (rule.scope.before, rule.scope.after) == (scope.before, scope.after)), None)


def state_digest(decisions: Iterable[TermDecision]) -> str:
    """It changes with each decision that is made, taken back or restored."""
    states = sorted(f"{each.key} {each.withdrawn_at is None}" for each in decisions)
    return _digest("\n".join(states)) if states else ""


def corpus_digests(corpus: Corpus) -> tuple[str, str]:
    """Of its name, and of what stays when it is renamed."""
    return _digest(caseless(corpus.name)), _digest(f"{corpus.pk} {corpus.created_at.timestamp():.0f}")


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:DIGEST_LENGTH]
