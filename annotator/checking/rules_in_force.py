"""A corpus's decisions in force, as rules. All of them are wanted for every list, so this process remembers them."""

from collections.abc import Collection, Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from django.db.models import CharField, Value
from django.db.models.functions import Cast, Replace

from annotator.checking.history import BATCH, histories, in_force, judgement_of, scope_of
from annotator.checking.records import Rule
from annotator.models import Corpus, TermDecision
from ontology.grouping import batched, group_by_key

Row = tuple[str, int, str]  # a decision's term, id and key
Dated = tuple[datetime, int, Rule]  # with its decision's time and id


class Remembered(NamedTuple):
    """A decision is never changed, so which of a term's are not withdrawn is all that its rules depend on."""

    rows: set[Row]  # of those decisions
    by_term: dict[str, list[Dated]]
    rules: list[Rule]


_remembered: dict[int, Remembered] = {}  # by corpus


def rules_in_force(corpus: Corpus, terms: Collection[str] | None = None) -> Sequence[Rule]:
    """Oldest first."""
    if terms is not None:
        return _oldest_first(_read(corpus, terms)[1].values())
    last = _remembered.get(corpus.pk, Remembered(set(), {}, []))
    decisions = corpus.term_decisions.filter(withdrawn_at=None).order_by()
    key_in_hex = Replace(Cast("key", CharField()), Value("-"))  # making thousands of UUIDs would take the most time
    now = set(decisions.values_list("term", "pk", key_in_hex))
    if changed := {term for term, _, _ in now ^ last.rows}:
        # The rows are taken from the same reading as the rules, in case a decision is made meanwhile.
        rows, by_term = _read(corpus, changed)
        rows |= {row for row in last.rows if row[0] not in changed}
        by_term |= {term: dated for term, dated in last.by_term.items() if term not in changed}
        last = _remembered[corpus.pk] = Remembered(rows, by_term, _oldest_first(by_term.values()))
    return last.rules


def rule_of(decision: TermDecision) -> Rule:
    return Rule(
        decision.key,
        scope_of(decision),
        judgement_of(decision),
        decision.text,
        decision.label,
        decision.release,
        frozenset(map(tuple, decision.other_senses)),
    )


def _read(corpus: Corpus, terms: Collection[str]) -> tuple[set[Row], dict[str, list[Dated]]]:
    found = [history for few in batched(set(terms), BATCH) for history in histories(corpus, few).values()]
    rows = {(each.term, each.pk, each.key.hex) for history in found for each in history if not each.withdrawn_at}
    decisions = filter(None, map(in_force, found))
    return rows, group_by_key((each.term, (each.at, each.pk, rule_of(each))) for each in decisions)


def _oldest_first(groups: Iterable[list[Dated]]) -> list[Rule]:
    return [rule for _, _, rule in sorted(dated for group in groups for dated in group)]
