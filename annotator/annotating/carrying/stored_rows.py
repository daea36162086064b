"""Rows that are taken out of their tables and kept as JSON, to be put back later."""

import json
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any, TypeVar

from django.core import serializers
from django.db.models import ForeignKey, ForeignObjectRel, Model

from ontology.grouping import batched

BATCH = 500

Row = TypeVar("Row", bound=Model)


def as_json(value: Any) -> Any:
    """Django's own encoder would round times to the millisecond."""
    return json.loads(json.dumps(value, default=str))


def serialized(rows: Iterable[Model]) -> list[dict[str, Any]]:
    return as_json(serializers.serialize("python", rows))


def deserialized(stored: list[dict[str, Any]]) -> list[Any]:
    """Unsaved. A column that has been added since has its default."""
    return [each.object for each in serializers.deserialize("python", stored, ignorenonexistent=True)]


def values_of(row: Model, but: Collection[str] = ()) -> dict[str, Any]:
    return {field.attname: getattr(row, field.attname) for field in row._meta.fields if field.attname not in but}


def relations_to(model: type[Model]) -> list[ForeignObjectRel]:
    return [field for field in model._meta.get_fields(include_hidden=True) if isinstance(field, ForeignObjectRel)]


def rows_on(model: type[Row], ids: Iterable[Any], key: str = "passage") -> Iterator[Row]:
    for few in batched(ids, BATCH):
        yield from model._base_manager.filter(**{f"{key}__in": few}).order_by("pk")


def dependents(row: Model) -> list[Model]:
    """Such as an annotation's history, and the replies to its comment."""
    found: list[Model] = []
    for relation in relations_to(type(row)):
        found += rows_on(relation.related_model, [row.pk], relation.field.name)  # type: ignore[arg-type]
    return found


def put_back(rows: Sequence[Model]) -> None:
    """Save rows, in their order. A key to what has been purged since is emptied or, if it can't be, ends its row."""
    for row in rows:
        if type(row)._base_manager.filter(pk=row.pk).exists():
            row.pk = None  # a database that is restored from a backup may give out an id again
        if without_lost_keys(row):
            row.save(force_insert=True)


def without_lost_keys(row: Model) -> bool:
    """Empty the row's keys to rows that are gone, and say whether it can do without them."""
    for field in row._meta.fields:
        key = getattr(row, field.attname) if isinstance(field, ForeignKey) else None
        if key is not None and not field.related_model._base_manager.filter(pk=key).exists():  # type: ignore[union-attr]
            if not field.null:
                return False
            setattr(row, field.attname, None)
    return True
