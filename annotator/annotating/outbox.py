"""Applying the changes that a browser's outbox sends. Any of them may arrive twice, or days late."""

import logging
from functools import partial
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import InterfaceError, OperationalError

from annotator import vocabulary
from annotator.annotating import actions
from annotator.annotating.change_shapes import (
    AnnotationState,
    OutboxChange,
    ReadingState,
    RejectionState,
    checked_shape,
)
from annotator.annotating.editing import UnknownConcept
from annotator.annotating.late_changes import LateChange, replaced_passage
from annotator.annotating.page import annotation_state, reading_state
from annotator.annotating.term_changes import apply_term_change
from annotator.annotating.unsaved_annotations import is_unsaved, kept_in_its_place
from annotator.faults import find_fault
from annotator.models import Origin, Passage, Suggestion, User
from annotator.models.annotations import EDITABLE
from ontology.errors import InputError

log = logging.getLogger(__name__)
NO_LONGER_OPEN = (
    "This passage has been removed, or is no longer open to you; ask the lead of the corpus. "
    "Your change is kept in this browser, to try again."
)


def apply_change(user: User, sent: Any) -> dict[str, Any]:
    """Apply one change. The outcome is `saved`, `conflict` or `refused`; the first two come with the saved state.

    A conflict writes nothing, and says which fields were `wanted`.
    """
    try:
        if isinstance(sent, dict) and sent.get("kind") == "term":
            return apply_term_change(user, sent)
        change = checked_shape(OutboxChange, sent)
        passages = Passage.objects.open_to(user).select_related("corpus")
        passage = passages.filter(pk=change["passage"]).first()
        if passage is None:
            return _apply_late(user, change)
        apply = {"annotation": _save_annotation, "rejection": _reject, "reading": _set_status}[change["kind"]]
        try:
            return apply(user, passage, change)
        except actions.PassageGone:
            return _apply_late(user, change)
    except UnknownConcept as error:
        return {"outcome": "refused", "message": str(error), "field": "concept"}
    except InputError as error:
        return {"outcome": "refused", "message": str(error)}
    except PermissionDenied:
        return {"outcome": "refused", "message": "You can change only your own annotations."}
    except (OperationalError, InterfaceError):
        raise  # the database is busy or away, and the browser will send it again
    except Exception as error:
        if find_fault(error):
            raise  # it can be saved once the site is mended
        # Sent again for ever, it would hold up every change behind it.
        log.exception("A change could not be applied.")
        return {"outcome": "refused", "message": "The server failed on this change; tell the lead of the corpus."}


def _apply_late(user: User, change: dict[str, Any]) -> dict[str, Any]:
    replaced = replaced_passage(user, change["passage"])
    if replaced is None:
        raise InputError(NO_LONGER_OPEN)
    shape = {"annotation": AnnotationState, "rejection": RejectionState, "reading": ReadingState}[change["kind"]]
    state = checked_shape(shape, change["state"])
    return LateChange(user, replaced, change, state, partial(apply_change, user)).answer()


def _saved(state: dict[str, Any]) -> dict[str, Any]:
    return {"outcome": "saved", "state": state}


def _conflict(message: str, state: dict[str, Any], wanted: dict[str, Any]) -> dict[str, Any]:
    return {"outcome": "conflict", "message": message, "state": state, "wanted": wanted}


def _reject(user: User, passage: Passage, change: dict[str, Any]) -> dict[str, Any]:
    state = checked_shape(RejectionState, change["state"])
    actions.reject(user, passage, **state, change_id=change["id"])
    return _saved(state)


def _set_status(user: User, passage: Passage, change: dict[str, Any]) -> dict[str, Any]:
    state = checked_shape(ReadingState, change["state"])
    try:
        actions.set_status(user, passage, **state, seen=change["before"], change_id=change["id"])
    except actions.StatusConflict:
        return _conflict("This passage was finished or skipped in another window.", reading_state(user, passage), state)
    return _saved(state)


def _save_annotation(user: User, passage: Passage, change: dict[str, Any]) -> dict[str, Any]:
    state, before = checked_shape(AnnotationState, change["state"]), change["before"]
    removes_repeat = state["origin"] == Origin.REPEAT and change["state"].get("removed") is True
    if removes_repeat and actions.erase_repeat(user, passage, state["id"], change["id"]):
        return _saved({"id": state["id"], "removed": True})
    whole = {name: state.get(name, value) for name, value in change["state"].items() if name in EDITABLE}
    altered = {name: value for name, value in whole.items() if name in before}
    if "flag" in altered and "flag_source" in whole:
        altered["flag_source"] = whole["flag_source"]
    # Removing an annotation touches every field, and any change rests on its not having been removed.
    touched = whole.keys() if whole.get("removed") else whole.keys() & {*before, "removed"}
    seen = {name: before.get(name, whole[name]) for name in touched - {"flag_source"}}

    if is_unsaved(state, before):
        if kept := kept_in_its_place(user, passage, state, before):
            return _on_annotation_kept(annotation_state(kept), _with_label(altered, state))
        if whole.get("removed"):
            return _saved(change["state"])

    suggestions = Suggestion.objects.filter(passage=passage).select_related("run").defer("trail")
    suggestion = suggestions.filter(pk=state["suggestion"]).first() if state["suggestion"] else None
    release = vocabulary.release_seen(change["release"])
    if suggestion and state["concept"] and not release.resolve(state["concept"]):
        release = vocabulary.release_seen(suggestion.run.release)
    try:
        annotation = actions.save_annotation(
            user,
            passage,
            state["id"],
            altered,
            release=release,
            seen=seen,
            create_defaults=whole,
            change_id=change["id"],
            origin=Origin.MANUAL if state["origin"] == Origin.IMPORT else state["origin"],
            suggestion=suggestion,
        )
    except actions.ErasedRepeat:
        return _saved({"id": state["id"], "removed": True})
    except actions.DuplicateAnnotation as duplicate:
        annotation = duplicate.current
        # Two windows that did the same thing leave the expert nothing to choose.
        if any(getattr(annotation, name) != value for name, value in whole.items() if name != "flag_source"):
            return _conflict(str(duplicate), annotation_state(annotation), _with_label(whole, state))
    except actions.AnnotationConflict as conflict:
        wanted = _with_label({**altered, "removed": whole.get("removed", False)}, state)
        return _conflict("This annotation was changed in another window.", annotation_state(conflict.current), wanted)
    return _saved(annotation_state(annotation))


def _on_annotation_kept(kept: dict[str, Any], wanted: dict[str, Any]) -> dict[str, Any]:
    if all(kept[name] == value for name, value in wanted.items() if name not in ("label", "flag_source")):
        return _saved(kept)
    return _conflict("You also linked these words in another window, or on another device.", kept, wanted)


def _with_label(fields: dict[str, Any], state: dict[str, Any]) -> dict[str, Any]:
    return {**fields, "label": state["label"]} if "concept" in fields else fields
