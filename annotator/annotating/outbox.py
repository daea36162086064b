"""Applying the changes that a browser's outbox sends. Any of them may arrive twice, or days late."""

import logging
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import InterfaceError, OperationalError, transaction
from rest_framework import serializers

from annotator import vocabulary
from annotator.annotating import actions
from annotator.annotating.page import state_of, status_of
from annotator.faults import fault_behind
from annotator.models import (
    Annotation,
    Duplicate,
    Origin,
    Passage,
    Reading,
    Receipt,
    Suggestion,
    User,
)
from annotator.models.annotations import EDITABLE
from annotator.models.spans import KEY_LIMIT
from ontology.errors import InputError

log = logging.getLogger(__name__)
LARGEST_ID = 2**63 - 1


class Change(serializers.Serializer):
    id = serializers.UUIDField()
    kind = serializers.ChoiceField(["annotation", "rejection", "reading"])
    passage = serializers.IntegerField(min_value=1, max_value=LARGEST_ID)
    state = serializers.DictField()
    before = serializers.DictField(help_text="What the sender had seen in the fields that the change alters.")
    release = serializers.CharField(default="", allow_blank=True)


class SpanState(serializers.Serializer):
    start = serializers.IntegerField(min_value=0)
    end = serializers.IntegerField(min_value=0)
    concept = serializers.CharField(allow_blank=True, max_length=KEY_LIMIT)


class AnnotationState(SpanState):
    """The model checks the other fields."""

    id = serializers.UUIDField()
    label = serializers.CharField(default="", allow_blank=True)  # type: ignore[assignment]
    origin = serializers.ChoiceField(Origin.values, default=Origin.MANUAL)
    suggestion = serializers.IntegerField(default=None, allow_null=True, min_value=1, max_value=LARGEST_ID)


class RejectionState(SpanState):
    rejected = serializers.BooleanField()


class ReadingState(serializers.Serializer):
    status = serializers.CharField()
    skip_reason = serializers.CharField(default="", allow_blank=True)


def receive(user: User, sent: Any) -> dict[str, Any]:
    """Apply one change. The outcome is `saved`, `conflict` or `refused`; the first two come with the saved state.

    A conflict writes nothing, and says which fields were `wanted`.
    """
    try:
        change = _checked(Change, sent)
        passages = Passage.objects.open_to(user).select_related("corpus")
        passage = passages.filter(pk=change["passage"]).first()
        if passage is None:
            raise InputError("This passage is no longer open to you; ask the lead of the corpus.")
        apply = {"annotation": _annotate, "rejection": _reject, "reading": _set_status}[change["kind"]]
        with transaction.atomic():
            passage.lock()
            return apply(user, passage, change)
    except InputError as error:
        return {"outcome": "refused", "message": str(error)}
    except PermissionDenied:
        return {"outcome": "refused", "message": "You can change only your own annotations."}
    except (OperationalError, InterfaceError):
        raise  # the database is busy or away, and the browser will send it again
    except Exception as error:
        if fault_behind(error):
            raise  # it can be saved once the site is mended
        # Sent again for ever, it would hold up every change behind it.
        log.exception("A change could not be applied.")
        return {"outcome": "refused", "message": "The server failed on this change; tell the lead of the corpus."}


def _checked(shape: type[serializers.Serializer], sent: Any) -> dict[str, Any]:
    serializer = shape(data=sent)
    if not isinstance(sent, dict) or not serializer.is_valid():
        part = next(iter(serializer.errors)) if isinstance(sent, dict) else "form"
        raise InputError(f"The change's {part} is missing or wrong.")
    return serializer.validated_data


def _saved(state: dict[str, Any]) -> dict[str, Any]:
    return {"outcome": "saved", "state": state}


def _conflict(message: str, state: dict[str, Any], wanted: dict[str, Any]) -> dict[str, Any]:
    return {"outcome": "conflict", "message": message, "state": state, "wanted": wanted}


def _is_new(change: dict[str, Any]) -> bool:
    return Receipt.objects.get_or_create(pk=change["id"])[1]


def _reject(user: User, passage: Passage, change: dict[str, Any]) -> dict[str, Any]:
    state = _checked(RejectionState, change["state"])
    if _is_new(change):
        actions.reject(user, passage, **state)
    return _saved(state)


def _set_status(user: User, passage: Passage, change: dict[str, Any]) -> dict[str, Any]:
    state, current = _checked(ReadingState, change["state"]), status_of(user, passage)
    is_decided = current["status"] != Reading.Status.IN_PROGRESS
    if is_decided and current not in (change["before"], state) and not Receipt.objects.filter(pk=change["id"]).exists():
        return _conflict("This passage was finished or skipped in another window.", current, state)
    if _is_new(change):
        actions.set_status(user, passage, **state)
    return _saved(state)


def _annotate(user: User, passage: Passage, change: dict[str, Any]) -> dict[str, Any]:
    state = _checked(AnnotationState, change["state"])
    whole = {name: state.get(name, value) for name, value in change["state"].items() if name in EDITABLE}
    fields = whole
    if current := Annotation.objects.filter(pk=state["id"], user=user, passage=passage).first():
        if current.history.filter(change_id=change["id"]).exists():
            return _saved(state_of(current))
        fields = {name: value for name, value in whole.items() if name in change["before"]}
        if "flag" in fields and "flag_source" in whole:
            fields["flag_source"] = whole["flag_source"]
        if _would_overwrite(current, whole, change["before"]):
            wanted = _labelled({**fields, "removed": whole.get("removed", False)}, state)
            return _conflict("This annotation was changed in another window.", state_of(current), wanted)
    try:
        return _saved(state_of(_write(user, passage, change, state, fields, current.revision if current else 0)))
    except Duplicate as duplicate:
        twin = duplicate.existing
        # Two windows that did the same thing leave the expert nothing to choose.
        if all(getattr(twin, name) == value for name, value in whole.items() if name != "flag_source"):
            return _saved(state_of(twin))
        return _conflict(str(duplicate), state_of(twin), _labelled(whole, state))


def _would_overwrite(current: Annotation, whole: dict[str, Any], before: dict[str, Any]) -> bool:
    """Has something been saved that the sender had not seen, and that their change would undo?

    Changes to different fields of one annotation both hold. Removing it touches every field.
    """
    if current.removed and whole.get("removed"):
        return False
    touched = whole.keys() if whole.get("removed") else whole.keys() & {*before, "removed"}
    return any(
        getattr(current, name) not in (whole[name], before.get(name, whole[name])) for name in touched - {"flag_source"}
    )


def _labelled(fields: dict[str, Any], state: dict[str, Any]) -> dict[str, Any]:
    return {**fields, "label": state["label"]} if "concept" in fields else fields


def _write(
    user: User, passage: Passage, change: dict[str, Any], state: dict[str, Any], fields: dict[str, Any], revision: int
) -> Annotation:
    suggestions = Suggestion.objects.filter(passage=passage).select_related("run").defer("trail")
    suggestion = suggestions.filter(pk=state["suggestion"]).first() if state["suggestion"] else None
    release = vocabulary.release_seen(change["release"])
    if suggestion and state["concept"] and not release.resolve(state["concept"]):
        release = vocabulary.release_seen(suggestion.run.release)
    return actions.save_annotation(
        user,
        passage,
        state["id"],
        fields,
        release=release,
        revision=revision,
        change_id=change["id"],
        origin=Origin.MANUAL if state["origin"] == Origin.IMPORT else state["origin"],
        suggestion=suggestion,
    )
