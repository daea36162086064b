"""Deciding a name, settling reviewers' differences, and taking a decision back."""

import uuid
from collections.abc import Collection, Sequence
from dataclasses import asdict, replace

from django.core.exceptions import PermissionDenied
from django.db import connection, transaction
from django.utils import timezone

from annotator.annotating.actions.reviewed_lines import save_reviewed_lines
from annotator.annotating.editing import UnknownConcept
from annotator.annotating.exposure import record_review_help
from annotator.annotating.term_checks import check_decision, lines_of_scope, plain_judgement
from annotator.checking import index
from annotator.checking.history import (
    differing_lines,
    histories,
    in_force,
    judge_alike,
    judgement_of,
    say_the_same,
    scope_of,
    standing,
    with_lines_that_count,
)
from annotator.checking.records import Judgement, Line, Name, Scope
from annotator.checking.reviewed_lines import hidden_exceptions
from annotator.models import AppliedSheet, Corpus, Membership, ReviewedLine, TermDecision, User, Verdict
from ontology.concept import namespace_of
from ontology.errors import InputError
from ontology.release import Release

TERM_DECISIONS_LOCK = 1  # the first half of PostgreSQL's advisory key; the corpus is the second


class TermConflict(InputError):
    def __init__(self, current: TermDecision, is_own: bool = True) -> None:
        name = f"“{current.text[:80]}”"
        own, other = f"You have decided {name} since, in another window.", f"Another reviewer has decided {name} since."
        super().__init__(own if is_own else other)
        self.current = current


def decide_term(
    user: User | None,
    corpus: Corpus,
    scope: Scope,
    text: str,
    judgement: Judgement,
    *,
    release: Release,
    lines: Sequence[Line] = (),
    seen: Collection[uuid.UUID] | None = None,
    key: uuid.UUID | None = None,
    settles: bool = False,
    comment: str = "",
    senses: Collection[Name] | None = None,
    sheet: AppliedSheet | None = None,
) -> TermDecision:
    """Store one row and its lines, however often the name occurs. No user means the command line.

    `seen` has the keys of the decisions on this scope that the sender knew. If the one in force is not among them and
    says otherwise, the sender's own raises `TermConflict`, and another's stays in force until a curator chooses.
    A `key` is stored once. `senses` are the term's names as the sender knew them, if not as they are now.
    """
    _authorise(user, corpus, needs_curator=settles)
    if stored := _stored(user, corpus, scope, key):
        return stored
    check_decision(scope, text, judgement, lines, comment)
    judgement = plain_judgement(judgement)
    lines = lines_of_scope(corpus, scope, lines) if judgement.verdict != Verdict.OPEN else []
    lines = _without_blind_ticks(user, lines)
    concept, label, digest = _concept_of_decision(corpus, scope, judgement.concept, release)
    concepts = {line.concept: _concept(corpus, line.concept, release) for line in lines}
    decision = _new_decision(user, corpus, scope, text, replace(judgement, concept=concept), key)
    decision.other_senses = _other_senses(corpus, scope, senses)
    decision.sheet = sheet
    decision.label, decision.release, decision.comment, decision.settles = label, digest, comment, settles
    with transaction.atomic():
        lock_term_decisions(corpus)
        if stored := _stored(user, corpus, scope, key):
            return stored
        history = _history(corpus, scope)
        decision.at = timezone.now()
        decision.save()
        save_reviewed_lines(corpus, _reviewed_lines(decision, lines, concepts))
        _place_in_history(decision, history, seen)
        if user:
            record_review_help(user, decision.lines.values_list("passage", flat=True))
    return decision


def settle_term(
    user: User | None, chosen: TermDecision, seen: Collection[uuid.UUID] | None = None, key: uuid.UUID | None = None
) -> TermDecision:
    """End reviewers' differences with one of their decisions, and its author's word on the lines where they differ."""
    corpus, scope = chosen.corpus, scope_of(chosen)
    _authorise(user, corpus, needs_curator=True)
    decision = _new_decision(user, corpus, scope, chosen.text, judgement_of(chosen), key)
    decision.other_senses = chosen.other_senses
    decision.label, decision.release, decision.settles = chosen.label, chosen.release, True
    with transaction.atomic():
        lock_term_decisions(corpus)
        if stored := _stored(user, corpus, scope, key):
            return stored
        history = _history(corpus, scope)
        if chosen not in standing(history):
            raise InputError(f"That decision on “{chosen.text[:80]}” no longer stands; look at the name again.")
        decision.at = timezone.now()
        decision.save()
        upheld = [
            line for place in differing_lines(history) for line in place if line.decision.user_id == chosen.user_id
        ]
        for line in upheld:
            line.pk, line.decision = None, decision
        ReviewedLine.objects.bulk_create(upheld)
        _place_in_history(decision, history, seen)
    return decision


@transaction.atomic
def withdraw_term_decision(user: User | None, decision: TermDecision) -> None:
    """What it replaced stands again. A curator may withdraw anyone's."""
    _authorise(user, decision.corpus, needs_curator=user is not None and decision.user_id != user.pk)
    lock_term_decisions(decision.corpus)
    stored = TermDecision.objects.filter(pk=decision.pk, withdrawn_at=None)
    stored.update(withdrawn_at=timezone.now(), withdrawn_by=user)


@transaction.atomic
def restore_term_decision(user: User | None, decision: TermDecision) -> None:
    """Take a withdrawal back. The decision returns to its place in the history, so a later one stays in force."""
    lock_term_decisions(decision.corpus)
    decision.refresh_from_db(fields=["withdrawn_at", "withdrawn_by"])
    is_own = user is not None and decision.user_id == user.pk and decision.withdrawn_by_id in (user.pk, None)
    _authorise(user, decision.corpus, needs_curator=decision.settles or not is_own)
    TermDecision.objects.filter(pk=decision.pk).update(withdrawn_at=None, withdrawn_by=None, withdrawal_import=None)


def _authorise(user: User | None, corpus: Corpus, needs_curator: bool) -> None:
    if user is None:
        return
    member = Membership.objects.of(user).filter(corpus=corpus).first()
    if member is None or not (member.curates if needs_curator else member.reviews):
        raise PermissionDenied(f"Only a {'curator' if needs_curator else 'reviewer'} of this corpus can do this.")


def lock_term_decisions(corpus: Corpus) -> None:
    """Make the corpus's other reviewers wait. A lock on its row would hold up the annotators' queue too.

    SQLite has one writer at a time anyway.
    """
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(%s, %s)", [TERM_DECISIONS_LOCK, corpus.pk])
    if not Corpus.objects.filter(pk=corpus.pk).exists():
        raise InputError(f"The corpus “{corpus}” has been removed.")


def _history(corpus: Corpus, scope: Scope) -> list[TermDecision]:
    return histories(corpus, [scope.name.term]).get(scope, [])


def _stored(user: User | None, corpus: Corpus, scope: Scope, key: uuid.UUID | None) -> TermDecision | None:
    stored = corpus.term_decisions.filter(key=key).first() if key else None
    if stored and (stored.user_id != (user.pk if user else None) or scope_of(stored) != scope):
        raise InputError("Another decision has the key that was sent with this one, so it was not saved.")
    return stored


def _without_blind_ticks(user: User | None, lines: Sequence[Line]) -> list[Line]:
    """A line that was left ticked does not overrule an exception which its reviewer was not shown."""
    hidden = {(each.passage_id, each.start) for each in hidden_exceptions(user, {line.passage for line in lines})}
    return [line for line in lines if line.is_exception or (line.passage, line.start) not in hidden]


def _new_decision(
    user: User | None, corpus: Corpus, scope: Scope, text: str, judgement: Judgement, key: uuid.UUID | None
) -> TermDecision:
    return TermDecision(
        **asdict(judgement),
        key=key or uuid.uuid4(),
        corpus=corpus,
        user=user,
        text=text,
        source=scope.name.source,
        suggested=scope.name.suggested,
        before=scope.before,
        after=scope.after,
    )


def _other_senses(corpus: Corpus, scope: Scope, senses: Collection[Name] | None) -> list[list[str]]:
    names = index.names_of(corpus, scope.name.term) if senses is None else senses
    return sorted([name.source, name.suggested] for name in names if name != scope.name)


def _place_in_history(decision: TermDecision, history: list[TermDecision], seen: Collection[uuid.UUID] | None) -> None:
    """Mark a decision that has just been saved as late, or raise so that it is not kept."""
    current, others = in_force(history), standing(history)
    if current is None:
        return
    own = next((each for each in others if each.user_id == decision.user_id), None)
    unseen = [each for each in others if seen is not None and each.key not in seen]
    if decision.settles:
        if unseen:
            raise TermConflict(unseen[-1], is_own=unseen[-1] is own)
    elif decision.verdict == Verdict.OPEN and own is None:
        raise InputError(f"Another reviewer decided “{current.text[:80]}”; only a curator can make it undecided again.")
    elif current in unseen:
        if own and own in unseen and not _agrees(decision, [own]):
            raise TermConflict(own)
        unseen_lines = [each for each in with_lines_that_count(history) if seen is not None and each.key not in seen]
        if decision.verdict != Verdict.OPEN and not _agrees(decision, [*unseen_lines, current]):
            decision.is_late = True
            decision.save(update_fields=["is_late"])


def _agrees(decision: TermDecision, earlier: list[TermDecision]) -> bool:
    """With the judgement of the last of these, and with what any of them says of a line."""
    lines = ReviewedLine.objects.filter(decision__in=earlier).order_by("decision__at", "decision")
    said = {(line.passage_id, line.start): line for line in lines}
    pairs = ((line, said.get((line.passage_id, line.start), line)) for line in decision.lines.all())
    return judge_alike(decision, earlier[-1]) and all(map(say_the_same, pairs))


def _concept_of_decision(corpus: Corpus, scope: Scope, concept_id: str, release: Release) -> tuple[str, str, str]:
    """Its id, label and release. A change of flag, or a redo, may keep a concept of an earlier release."""
    is_unknown = concept_id and release.resolve(concept_id) is None
    if is_unknown and (earlier := corpus.term_decisions.filter(term=scope.name.term, concept=concept_id).last()):
        return earlier.concept, earlier.label, earlier.release
    return *_concept(corpus, concept_id, release), release.digest


def _concept(corpus: Corpus, concept_id: str, release: Release) -> tuple[str, str]:
    if not concept_id:
        return "", ""
    concept = release.resolve(concept_id)
    if concept is None:
        raise UnknownConcept(f"The ontology has no concept “{concept_id[:80]}”.")
    if corpus.namespaces and namespace_of(concept.id) not in corpus.namespaces:
        annotated = ", ".join(corpus.namespaces)
        raise InputError(f"This corpus is annotated with {annotated} alone, so “{concept.id}” can't be linked.")
    return concept.id, concept.label


def _reviewed_lines(
    decision: TermDecision, lines: Sequence[Line], concepts: dict[str, tuple[str, str]]
) -> list[ReviewedLine]:
    rows = []
    for line in lines:
        values = line._asdict()
        values["passage_id"] = values.pop("passage")
        values["concept"], values["label"] = concepts[line.concept]
        rows.append(ReviewedLine(decision=decision, **values))
    return rows
