"""Applying the changes that a browser's outbox sends. Any of them may arrive twice, or days late."""

import logging
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import InterfaceError, OperationalError, transaction
from rest_framework import serializers

from annotator import vocabulary
from annotator.models import (
    Annotation,
    Conflict,
    Duplicate,
    Origin,
    Passage,
    Reading,
    Receipt,
    Rejection,
    Revision,
    Suggestion,
    User,
)
from annotator.models.annotations import EDITABLE
from annotator.models.spans import KEY_LIMIT
from annotator.workbench.work import state_of
from ontology.errors import InputError

log = logging.getLogger(__name__)
LARGEST_ID = 2**63 - 1


class Change(serializers.Serializer):
    id = serializers.UUIDField()
    kind = serializers.ChoiceField(["annotation", "rejection", "reading"])
    passage = serializers.IntegerField(min_value=1, max_value=LARGEST_ID)
    state = serializers.DictField()
    release = serializers.CharField(default="", allow_blank=True)
    # What the sender had seen of an annotation: this saved revision, and then these changes of its own.
    revision = serializers.IntegerField(default=0, min_value=0, max_value=LARGEST_ID)
    after = serializers.ListField(child=serializers.UUIDField(), default=list)


class SpanState(serializers.Serializer):
    start = serializers.IntegerField(min_value=0)
    end = serializers.IntegerField(min_value=0)
    concept = serializers.CharField(allow_blank=True, max_length=KEY_LIMIT)


class AnnotationState(SpanState):
    """The model checks the other fields."""

    id = serializers.UUIDField()
    origin = serializers.ChoiceField(Origin.values, default=Origin.MANUAL)
    suggestion = serializers.IntegerField(default=None, allow_null=True, min_value=1, max_value=LARGEST_ID)


class RejectionState(SpanState):
    rejected = serializers.BooleanField()


class ReadingState(serializers.Serializer):
    status = serializers.CharField()
    skip_reason = serializers.CharField(default="", allow_blank=True)


def receive(user: User, sent: Any) -> dict[str, Any]:
    """Apply one change. The outcome is `saved`, `conflict` or `refused`; the first two come with the saved state."""
    try:
        change = _checked(Change, sent)
        passages = Passage.objects.open_to(user).select_related("corpus")
        passage = passages.filter(pk=change["passage"]).first()
        if passage is None:
            raise InputError("This passage is no longer open to you; ask the lead of the corpus.")
        apply = _write_annotation if change["kind"] == "annotation" else _apply_once
        return apply(user, passage, change)
    except InputError as error:
        return {"outcome": "refused", "message": str(error)}
    except PermissionDenied:
        return {"outcome": "refused", "message": "You can change only your own annotations."}
    except (OperationalError, InterfaceError):
        raise  # the database is busy or away, and the browser will send it again
    except Exception:
        # Sent again for ever, it would hold up every change behind it.
        log.exception("A change could not be applied.")
        return {"outcome": "refused", "message": "The server failed on this change; tell the lead of the corpus."}


def _checked(shape: type[serializers.Serializer], sent: Any) -> dict[str, Any]:
    serializer = shape(data=sent)
    if not isinstance(sent, dict) or not serializer.is_valid():
        part = next(iter(serializer.errors)) if isinstance(sent, dict) else "form"
        raise InputError(f"The change's {part} is missing or wrong.")
    return serializer.validated_data


@transaction.atomic
def _apply_once(user: User, passage: Passage, change: dict[str, Any]) -> dict[str, Any]:
    is_reading = change["kind"] == "reading"
    state = _checked(ReadingState if is_reading else RejectionState, change["state"])
    if Receipt.objects.get_or_create(pk=change["id"])[1]:
        (Reading.objects.set_status if is_reading else Rejection.objects.mark)(user, passage, **state)
    return {"outcome": "saved", "state": state}


def _write_annotation(user: User, passage: Passage, change: dict[str, Any]) -> dict[str, Any]:
    state = _checked(AnnotationState, change["state"])
    fields = {name: state.get(name, value) for name, value in change["state"].items() if name in EDITABLE}
    suggestions = Suggestion.objects.filter(passage=passage).select_related("run").defer("trail")
    suggestion = suggestions.filter(pk=state["suggestion"]).first() if state["suggestion"] else None
    release = vocabulary.release_seen(change["release"])
    if suggestion and state["concept"] and not release.resolve(state["concept"]):
        release = vocabulary.release_seen(suggestion.run.release)
    own = Revision.objects.filter(annotation=state["id"], number__gt=change["revision"], change_id__in=change["after"])
    try:
        saved = Annotation.objects.write(
            user,
            passage,
            state["id"],
            fields,
            release=release,
            revision=change["revision"] + own.count(),
            change_id=change["id"],
            origin=Origin.MANUAL if state["origin"] == Origin.IMPORT else state["origin"],
            suggestion=suggestion,
        )
    except Conflict as conflict:
        return _unless_same(conflict.current, fields, str(conflict))
    except Duplicate as duplicate:
        return _unless_same(duplicate.existing, fields, str(duplicate))
    return {"outcome": "saved", "state": state_of(saved)}


def _unless_same(saved: Annotation, fields: dict[str, Any], message: str) -> dict[str, Any]:
    """Two windows that did the same thing leave the expert nothing to choose."""
    if all(getattr(saved, name) == value for name, value in fields.items() if name != "flag_source"):
        return {"outcome": "saved", "state": state_of(saved)}
    return {"outcome": "conflict", "state": state_of(saved), "message": message}
