"""Narrowing documents and passages by a further column."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from django.db.models import Exists, F, Func, OuterRef, Q, TextField
from django.db.models.functions import Coalesce
from django.db.models.lookups import IRegex

from annotator.models import Passage
from annotator.models.documents import DocumentQuerySet


class ColumnValue(Func):
    """The value under a name in a field of columns; null if it is missing or empty.

    Django's own lookups take a name such as "1929" for a place in a list, and "a__b" for a path.
    """

    output_field = TextField()

    def __init__(self, field: str, name: str) -> None:
        super().__init__(F(field))
        self.column = name

    def as_sql(self, compiler: Any, connection: Any, *args: Any, **kwargs: Any) -> tuple[str, Any]:
        field, parameters = compiler.compile(self.source_expressions[0])
        if connection.vendor == "postgresql":
            value = f"{field} ->> %s::text"
        else:
            value = f"(SELECT value FROM json_each({field}) WHERE key = %s)"
        return f"NULLIF({value}, '')", (*parameters, self.column)


def column_spellings(documents: DocumentQuerySet) -> dict[str, list[str]]:
    """The further columns of these documents and their passages, each with all the ways in which it is spelt."""
    spellings: dict[str, list[str]] = {}
    for names in sorted(documents.order_by().values_list("column_names", flat=True).distinct()):
        for name in names:
            known = spellings.setdefault(name.casefold(), [])
            if name not in known:
                known.append(name)
    return {known[0]: known for known in spellings.values()}


def spellings_of(documents: DocumentQuerySet, name: str) -> list[str]:
    found = (known for first, known in column_spellings(documents).items() if first.casefold() == name.casefold())
    return next(found, [])


def documents_with(names: Sequence[str], value: str, is_whole: bool) -> Q:
    """Those that hold the value under one of the names, or have a passage that does. An empty value stands for any."""
    own = _any_holds((ColumnValue("columns", name) for name in names), value, is_whole)
    return own | Q(Exists(Passage.objects.visible().filter(own, document=OuterRef("pk"))))


def passages_with(names: Sequence[str], value: str, is_whole: bool) -> Q:
    """The same for passages. One without a value of its own has its document's."""
    values = (Coalesce(ColumnValue("columns", name), ColumnValue("document__columns", name)) for name in names)
    return _any_holds(values, value, is_whole)


def _any_holds(values: Iterable[Func], value: str, is_whole: bool) -> Q:
    # A pattern, because SQLite's LIKE knows the case of ASCII letters only.
    pattern = r"\s+".join(map(re.escape, value.split()))
    if is_whole and pattern:
        pattern = f"^{pattern}$"
    condition = Q(pk__in=[])
    for each in values:
        condition |= Q(IRegex(each, pattern or "."))
    return condition
