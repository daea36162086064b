"""Deciding a name, and taking a decision back."""

import uuid
from collections.abc import Collection, Sequence
from dataclasses import asdict

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils import timezone

from annotator.annotating.editing import UnknownConcept
from annotator.annotating.exposure import record_help
from annotator.checking import index
from annotator.checking.history import histories, in_force
from annotator.checking.neighbours import MOST_NEIGHBOURS, WORD
from annotator.checking.records import Judgement, Line, Scope
from annotator.models import Corpus, Flag, Help, Membership, ReviewedLine, Source, TermDecision, User, Verdict
from annotator.models.spans import term_of
from ontology.errors import InputError
from ontology.release import Release


class TermConflict(InputError):
    def __init__(self, current: TermDecision) -> None:
        super().__init__(f"You have decided “{current.text[:80]}” since, in another window.")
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
) -> TermDecision:
    """Store one row and its lines, however often the name occurs. No user means the command line.

    `seen` has the keys of the decisions on this scope that the sender knew. If the one in force is not among them, the
    sender's own raises `TermConflict`, and another's stays in force until a curator chooses. A `key` is stored once.
    """
    _authorise(user, corpus, needs_curator=settles)
    _check(scope, text, judgement)
    concept, label = _concept(judgement.concept, release) if judgement.verdict == Verdict.LINK else ("", "")
    decision = TermDecision(
        **asdict(judgement) | {"concept": concept},
        key=key or uuid.uuid4(),
        corpus=corpus,
        user=user,
        text=text,
        source=scope.name.source,
        suggested=scope.name.suggested,
        before=scope.before,
        after=scope.after,
        other_senses=sorted(name[1:] for name in index.names_of(corpus, scope.name.term) if name != scope.name),
        label=label,
        release=release.digest,
        comment=comment,
        settles=settles,
    )
    with transaction.atomic():
        _lock(corpus)
        if stored := corpus.term_decisions.filter(key=decision.key).first():
            return stored
        current = in_force(histories(corpus, [scope.name.term]).get(scope, []))
        if current and seen is not None and current.key not in seen:
            if current.user_id == decision.user_id or settles:
                raise TermConflict(current)
            decision.is_late = True
        decision.at = timezone.now()
        decision.save()
        ReviewedLine.objects.bulk_create(_reviewed_lines(decision, lines, release))
        if user:
            record_help(user, decision.lines.values_list("passage", flat=True), [Help.SUGGESTIONS])
    return decision


@transaction.atomic
def withdraw_term_decision(user: User | None, decision: TermDecision) -> None:
    """What it replaced stands again. A curator may withdraw anyone's."""
    _authorise(user, decision.corpus, needs_curator=user is not None and decision.user_id != user.pk)
    _lock(decision.corpus)
    TermDecision.objects.filter(pk=decision.pk, withdrawn_at=None).update(
        withdrawn_at=timezone.now(), withdrawn_by=user
    )


def _authorise(user: User | None, corpus: Corpus, needs_curator: bool) -> None:
    if user is None:
        return
    member = Membership.objects.of(user).filter(corpus=corpus).first()
    if member is None or not (member.curates if needs_curator else member.reviews):
        raise PermissionDenied(f"Only a {'curator' if needs_curator else 'reviewer'} of this corpus can do this.")


def _lock(corpus: Corpus) -> None:
    if not Corpus.objects.filter(pk=corpus.pk).select_for_update(no_key=True).values_list("pk"):
        raise InputError(f"The corpus “{corpus}” has been removed.")


def _check(scope: Scope, text: str, judgement: Judgement) -> None:
    if not scope.name.term or term_of(text) != scope.name.term:
        raise InputError(f"“{text[:80]}” is not a form of the name that is being decided.")
    if scope.name.source not in Source.values or judgement.verdict not in Verdict.values:
        raise InputError("The decision is of no known kind.")
    if not set(judgement.flags.values()) <= set(Flag.values):
        raise InputError(f"A flag is one of {', '.join(Flag.values)}.")
    if max(len(scope.before.split()), len(scope.after.split())) > MOST_NEIGHBOURS:
        raise InputError(f"A name can be split by up to {MOST_NEIGHBOURS} words on each side.")
    if judgement.words_before > len(scope.before.split()) or judgement.words_after > len(scope.after.split()):
        raise InputError("A span can take in only the neighbours by which its name is split.")
    if max(-judgement.words_before, 0) + max(-judgement.words_after, 0) >= len(WORD.findall(text)):
        raise InputError("A span must keep at least one of its words.")


def _concept(concept_id: str, release: Release) -> tuple[str, str]:
    if not concept_id:
        return "", ""
    concept = release.resolve(concept_id)
    if concept is None:
        raise UnknownConcept(f"The ontology has no concept “{concept_id[:80]}”.")
    return concept.id, concept.label


def _reviewed_lines(decision: TermDecision, lines: Sequence[Line], release: Release) -> list[ReviewedLine]:
    passages = decision.corpus.passages.visible().in_bulk({line.passage for line in lines})
    rows = []
    for line in dict.fromkeys(lines):
        if passage := passages.get(line.passage):
            passage.check_quote(line.start, line.end, line.text)
            concept, label = _concept(line.concept, release)
            values = line._asdict() | {"passage": passage, "concept": concept, "label": label}
            rows.append(ReviewedLine(decision=decision, **values))
        elif line.is_exception:
            raise InputError("A line that you unticked has been corrected or removed since; decide the name again.")
    return rows
