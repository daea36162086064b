"""Writes of rows of any model, for moving work to a corrected text and back."""

from collections.abc import Collection, Iterable, Sequence

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import ForeignKey, Model

from annotator.annotating.carrying.stored_rows import BATCH
from ontology.grouping import batched


def update_rows(rows: Sequence[Model], names: Collection[str]) -> None:
    """`bulk_update` builds an expression for every value, which is slow, and every expert's save waits."""
    if not rows:
        return
    meta, connection = rows[0]._meta, connections[DEFAULT_DB_ALIAS]
    fields = [field for field in meta.fields if field.name in names]
    columns = ", ".join(f"{connection.ops.quote_name(str(field.column))} = %s" for field in fields)
    values = [
        [each.get_db_prep_save(each.pre_save(row, False), connection) for each in (*fields, meta.pk)] for row in rows
    ]
    with connection.cursor() as cursor:
        cursor.executemany(f"UPDATE {meta.db_table} SET {columns} WHERE id = %s", values)


def delete_rows(model: type[Model], rows: Iterable[Model]) -> None:
    for few in batched((row.pk for row in rows), BATCH):
        model._base_manager.filter(pk__in=few).delete()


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
