"""Rows that are taken out of their tables and kept as JSON, to be put back later."""

import json
from collections.abc import Collection, Iterable, Iterator
from typing import Any, TypeVar

from django.core import serializers
from django.db.models import ForeignObjectRel, Model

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
