"""Which of the decisions on the same occurrences stand, and which of those is in force."""

from collections.abc import Collection, Iterable, Sequence

from annotator.checking.records import Judgement, Name, Scope
from annotator.models import Corpus, TermDecision, Verdict
from ontology.grouping import group_by_key


def scope_of(decision: TermDecision) -> Scope:
    return Scope(Name(decision.term, decision.source, decision.suggested), decision.before, decision.after)


def judgement_of(decision: TermDecision) -> Judgement:
    return Judgement(
        decision.verdict,
        decision.concept,
        decision.flags,
        decision.broader,
        decision.words_before,
        decision.words_after,
    )


def histories(corpus: Corpus, terms: Collection[str] | None = None) -> dict[Scope, list[TermDecision]]:
    """Oldest first, with those that were withdrawn."""
    decisions = corpus.term_decisions.all() if terms is None else corpus.term_decisions.filter(term__in=terms)
    return group_by_key((scope_of(decision), decision) for decision in decisions)


def standing(history: Iterable[TermDecision]) -> list[TermDecision]:
    """Each reviewer's last word since a curator settled the name, oldest first."""
    by_reviewer: dict[int | None, TermDecision] = {}
    for decision in history:
        if decision.withdrawn_at:
            continue
        if decision.settles:
            by_reviewer.clear()
        by_reviewer.pop(decision.user_id, None)
        if decision.verdict != Verdict.OPEN:
            by_reviewer[decision.user_id] = decision
    return list(by_reviewer.values())


def in_force(history: Iterable[TermDecision]) -> TermDecision | None:
    """The newest that stands. One that was made without sight of another's waits for a curator."""
    decisions = standing(history)
    informed = [decision for decision in decisions if not decision.is_late]
    return informed[-1] if informed else next(iter(decisions), None)


def reviewers_differ(history: Sequence[TermDecision]) -> bool:
    judgements = [judgement_of(decision) for decision in standing(history)]
    return any(judgement != judgements[0] for judgement in judgements)
