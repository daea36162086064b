"""Rows together with all that depends on them. The models are found by introspection, so none can be forgotten."""

from collections.abc import Callable, Collection, Iterable
from typing import Any

from django.db import models

from annotator.annotating.carrying.stored_rows import BATCH, relations_to
from annotator.models.write_turns import WriteTurns


def foreign_keys_to(model: type[models.Model]) -> list[Any]:
    """Those of many-to-many tables too."""
    return [each.field for each in relations_to(model) if isinstance(each, models.ManyToOneRel)]


def is_referred_to(row: models.Model) -> bool:
    return any(_pointing_at(key, [row.pk]).exists() for key in foreign_keys_to(type(row)))


def with_dependents(rows: Iterable[models.Model]) -> list[models.Model]:
    """These rows of one model, and then all that can't exist without them."""
    found = list(rows)
    ids = [row.pk for row in found]
    for key in foreign_keys_to(type(found[0])) if found else ():
        if _is_owner(key):
            found += with_dependents(_pointing_at(key, ids).order_by("pk"))
    return found


def erase(rows: models.QuerySet[Any], on_batch: Callable[[Any, int], None] | None = None) -> None:
    """Delete rows and their dependents, protected or not, a batch at a time. An optional reference is emptied."""
    _erase(rows, on_batch, WriteTurns())


def _erase(rows: models.QuerySet[Any], on_batch: Callable[[Any, int], None] | None, turns: WriteTurns) -> None:
    model = rows.model
    while ids := list(rows.order_by().values_list("pk", flat=True)[:BATCH]):
        for key in foreign_keys_to(model):
            if _is_owner(key):
                _erase(_pointing_at(key, ids), on_batch, turns)
            else:
                _pointing_at(key, ids).update(**{key.name: None})
        model._base_manager.filter(pk__in=ids).delete()
        turns.let_others_write()
        if on_batch:
            on_batch(model, len(ids))


def _is_owner(key: Any) -> bool:
    return not key.null or key.remote_field.on_delete is models.CASCADE


def _pointing_at(key: Any, ids: Collection[Any]) -> models.QuerySet[Any]:
    return key.model._base_manager.filter(**{f"{key.name}__in": ids})
