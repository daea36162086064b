"""The outbox's changes of the kind "term": a reviewer decides a name, or takes that decision back."""

from dataclasses import asdict
from typing import Any

from django.core.exceptions import PermissionDenied
from rest_framework import serializers

from annotator import vocabulary
from annotator.annotating import actions
from annotator.annotating.change_shapes import LARGEST_ID, SpanState, checked_shape
from annotator.checking.history import judgement_of, scope_of
from annotator.checking.records import Judgement, Line, Name, Scope
from annotator.models import Corpus, Membership, TermDecision, User
from annotator.models.spans import KEY_LIMIT
from ontology.errors import InputError

MOST_LINES = 1000  # with one decision; the deciding page shows fewer
NOT_A_REVIEWER = (
    "You no longer review this corpus's names, or it has been removed; ask its lead. "
    "Your change is kept in this browser, to try again."
)


def _key_field() -> serializers.CharField:
    return serializers.CharField(default="", allow_blank=True, max_length=KEY_LIMIT, trim_whitespace=False)


class TermChange(serializers.Serializer):
    corpus = serializers.IntegerField(min_value=1, max_value=LARGEST_ID)
    state = serializers.DictField()
    release = serializers.CharField(default="", allow_blank=True)


class WithdrawalState(serializers.Serializer):
    id = serializers.UUIDField(help_text="The decision's key.")
    withdrawn = serializers.BooleanField()


class LineState(SpanState):
    passage = serializers.IntegerField(min_value=1, max_value=LARGEST_ID)
    text = serializers.CharField(trim_whitespace=False)
    is_exception = serializers.BooleanField()


class DecisionState(WithdrawalState):
    """The action checks what the values mean."""

    text = serializers.CharField(trim_whitespace=False)
    term = _key_field()
    source = _key_field()  # type: ignore[assignment]
    suggested = _key_field()
    before = _key_field()
    after = _key_field()
    verdict = serializers.CharField()
    concept = _key_field()
    flags = serializers.DictField(child=serializers.CharField(), default=dict)
    broader = serializers.BooleanField(default=None, allow_null=True)
    words_before = serializers.IntegerField(default=0)
    words_after = serializers.IntegerField(default=0)
    lines = serializers.ListField(child=LineState(), default=list, max_length=MOST_LINES)
    seen = serializers.ListField(child=serializers.UUIDField(), default=list)


def apply_term_change(user: User, sent: dict[str, Any]) -> dict[str, Any]:
    """Answers as `apply_change` does. A decision that is saved but is not in force comes with a `note`."""
    change = checked_shape(TermChange, sent)
    member = Membership.objects.of(user).filter(corpus=change["corpus"]).select_related("corpus").first()
    if member is None:
        raise InputError(NOT_A_REVIEWER)
    state = checked_shape(WithdrawalState, change["state"])
    saved = {"outcome": "saved", "state": {"id": str(state["id"]), "withdrawn": state["withdrawn"]}}
    try:
        if state["withdrawn"]:
            # There is none if the decision itself was refused.
            if own := member.corpus.term_decisions.filter(key=state["id"], user=user).first():
                actions.withdraw_term_decision(user, own)
            return saved
        decision = _decide(user, member.corpus, checked_shape(DecisionState, change["state"]), change["release"])
    except PermissionDenied as error:
        raise InputError(NOT_A_REVIEWER) from error
    except actions.TermConflict as conflict:
        return {
            "outcome": "conflict",
            "message": str(conflict),
            "state": saved["state"],
            "wanted": {"withdrawn": False},
            "current": decision_state(conflict.current),
        }
    return saved | {"note": _why_not_in_force(decision)}


def decision_state(decision: TermDecision) -> dict[str, Any]:
    """With the fields that a change has, but for its lines."""
    scope = scope_of(decision)
    about = {"id": str(decision.key), "text": decision.text, "label": decision.label}
    neighbours = {"before": scope.before, "after": scope.after}
    return about | scope.name._asdict() | neighbours | asdict(judgement_of(decision))


def _decide(user: User, corpus: Corpus, state: dict[str, Any], release: str) -> TermDecision:
    scope = Scope(Name(state["term"], state["source"], state["suggested"]), state["before"], state["after"])
    judgement = Judgement(
        state["verdict"],
        state["concept"],
        state["flags"],
        state["broader"],
        state["words_before"],
        state["words_after"],
    )
    return actions.decide_term(
        user,
        corpus,
        scope,
        state["text"],
        judgement,
        release=vocabulary.release_seen(release),
        lines=[Line(**line) for line in state["lines"]],
        seen=state["seen"],
        key=state["id"],
    )


def _why_not_in_force(decision: TermDecision) -> str:
    if not decision.is_late:
        return ""
    return (
        f"Another reviewer had just decided “{decision.text[:80]}” otherwise. "
        "Both decisions are kept, and theirs holds until a curator chooses."
    )
