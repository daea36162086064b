"""Which of the decisions on the same occurrences stand, which of those is in force, and where reviewers differ."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from annotator import vocabulary
from annotator.checking.records import Judgement, Name, Scope
from annotator.models import Corpus, ReviewedLine, TermDecision, Verdict
from ontology.grouping import batched, group_by_key

BATCH = 500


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
    for decision in _since_settled(history):
        by_reviewer.pop(decision.user_id, None)
        by_reviewer[decision.user_id] = decision
    return list(by_reviewer.values())


def in_force(history: Iterable[TermDecision]) -> TermDecision | None:
    """The newest that stands. One that was made without sight of another's waits for a curator."""
    decisions = standing(history)
    informed = [decision for decision in decisions if not decision.is_late]
    return informed[-1] if informed else next(iter(decisions), None)


def with_lines_that_count(history: Sequence[TermDecision]) -> list[TermDecision]:
    """The decisions whose lines still count, though a later one may have taken their place.

    Lines end with a decision that is withdrawn, made undecided again, or overruled by a curator. Those of a late
    decision wait with it, unless it makes the same link as the one in force.
    """
    current = in_force(history)
    if current is None:
        return []
    kept: list[TermDecision] = []
    for decision in history:
        if decision.withdrawn_at:
            continue
        if decision.settles:
            last_of = {each.user_id: each for each in kept}
            kept = [each for each in kept if makes_same_link(last_of[each.user_id], decision)]
        if decision.verdict == Verdict.OPEN:
            kept = [each for each in kept if each.user_id != decision.user_id]
        else:
            kept.append(decision)
    return [each for each in kept if not each.is_late or makes_same_link(each, current)]


def makes_same_link(one: TermDecision | Judgement, other: TermDecision | Judgement) -> bool:
    """The same concept on the same words, or none, whatever the flags and marks."""
    fields = ("verdict", "words_before", "words_after")
    return all(getattr(one, name) == getattr(other, name) for name in fields) and are_one(one.concept, other.concept)


def are_one(*concepts: str) -> bool:
    """Whether these ids are of one concept. A release may have merged two since they were chosen."""
    distinct = set(concepts)
    return len(distinct) == 1 or (all(distinct) and len(set(map(vocabulary.canonical(), distinct))) == 1)


def say_the_same(lines: Collection[ReviewedLine]) -> bool:
    """For lines at one place."""
    return len({line.is_exception for line in lines}) == 1 and are_one(*(line.concept for line in lines))


def judge_alike(one: TermDecision, other: TermDecision) -> bool:
    """Whether two decisions on the same occurrences come to the same, their lines aside."""
    return makes_same_link(one, other) and _marks(one) == _marks(other)


def reviewers_differ(history: Sequence[TermDecision]) -> bool:
    """In their judgements, or on a line. For many names, `disputed` is quicker."""
    return bool(history) and bool(disputed({scope_of(history[0]): history}))


def disputed(by_scope: Mapping[Scope, Sequence[TermDecision]]) -> set[Scope]:
    """Those on which reviewers differ."""
    found, alike = set(), {}
    for scope, history in by_scope.items():
        decisions = standing(history)
        if any(not judge_alike(decisions[0], other) for other in decisions[1:]):
            found.add(scope)
        elif len(decisions) > 1:
            alike[scope] = _since_settled(history)
    lines = _lines_beside_exceptions([decision for decisions in alike.values() for decision in decisions])
    return found | {scope for scope, decisions in alike.items() if _differing(decisions, lines)}


def differing_lines(history: Sequence[TermDecision]) -> list[list[ReviewedLine]]:
    """For each place that reviewers saw and judged otherwise, each one's last word on it, oldest first."""
    decisions = _since_settled(history)
    return _differing(decisions, _lines_beside_exceptions(decisions))


def _since_settled(history: Iterable[TermDecision]) -> list[TermDecision]:
    """Without what was withdrawn, or made undecided again by its author."""
    kept: list[TermDecision] = []
    for decision in history:
        if decision.withdrawn_at:
            continue
        if decision.settles:
            kept = []
        if decision.verdict == Verdict.OPEN:
            kept = [each for each in kept if each.user_id != decision.user_id]
        else:
            kept.append(decision)
    return kept


def _marks(decision: TermDecision) -> tuple[Mapping[str, str], bool | None]:
    """Another concept than the suggested one is broader only if the reviewer says so."""
    is_as_suggested = are_one(decision.concept, decision.suggested)
    return decision.flags, decision.broader if is_as_suggested else bool(decision.broader)


def _lines_beside_exceptions(decisions: Sequence[TermDecision]) -> dict[int, list[ReviewedLine]]:
    """By decision: its lines in passages where some reviewer made an exception."""
    lines: list[ReviewedLine] = []
    for batch in batched(decisions, BATCH):
        exceptions = ReviewedLine.objects.filter(decision__corpus=batch[0].corpus_id, is_exception=True)
        in_corpus = ReviewedLine.objects.filter(decision__in=batch, passage__corpus=batch[0].corpus_id)
        lines += in_corpus.filter(passage__in=exceptions.values("passage"))
    return group_by_key((line.decision_id, line) for line in lines)


def _differing(decisions: Sequence[TermDecision], lines: Mapping[int, list[ReviewedLine]]) -> list[list[ReviewedLine]]:
    by_place: dict[tuple[int, int], dict[int | None, ReviewedLine]] = {}
    for decision in decisions:
        for line in lines.get(decision.pk, ()):
            line.decision = decision
            by_reviewer = by_place.setdefault((line.passage_id, line.start), {})
            by_reviewer.pop(decision.user_id, None)
            by_reviewer[decision.user_id] = line
    places = [list(by_place[place].values()) for place in sorted(by_place)]
    return [place for place in places if not say_the_same(place)]
