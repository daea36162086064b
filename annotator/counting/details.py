"""The details by which a corpus can be parted, each read from the database once and only when it is asked for."""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from django.db.models import Max
from django.db.models.functions import Coalesce

from annotator.corpora.details.filtering import column_spellings
from annotator.corpora.details.values import COLUMN
from annotator.counting.arrays import as_array, sums_at
from annotator.counting.records import UNKNOWN
from annotator.formats.caseless import caseless
from annotator.formats.texts.details import DETAIL_COLUMNS
from annotator.formats.texts.languages import language_name
from annotator.models import Corpus, Passage
from annotator.models.number_columns import Numbers, columns_of
from ontology.errors import InputError
from ontology.grouping import batched

ORDERED = ("year", "decade")  # a chart of these has a time axis
ALWAYS = (*ORDERED, "document")
BUILT_IN = (*ALWAYS, *DETAIL_COLUMNS)
BATCH = 900  # ids in one query
FEW_PASSAGES = 5000  # with columns of their own: so many are read at once in less time than a page's hits are looked up


def grouping_label(by: str) -> str:
    if by.startswith(COLUMN):
        return by.removeprefix(COLUMN)
    return "PMC id" if by == "pmc_id" else by.capitalize()


def group_label(by: str, group: str) -> str:
    if group == UNKNOWN:
        return "Undated" if by in (*ORDERED, "date") else "Not known" if by else "All"
    if by == "language":
        return language_name(group)
    return f"{group}s" if by == "decade" else group


def grouping_key(name: str, groupings: Collection[str]) -> str:
    """For a key or a label, in any capitals. A built-in detail goes before a column. Raises `InputError`."""
    wanted, keys = caseless(name), (*BUILT_IN, *groupings)
    if name in keys:
        return name
    for key in keys:
        if wanted in (caseless(key), caseless(grouping_label(key))):
            return key
    choices = ", ".join(key.removeprefix(COLUMN) for key in groupings)
    raise InputError(f"There is no detail “{name[:60]}” to count by. The choices are: {choices}.")


class Details:
    """A grouping's key is "year", "decade", "document", a detail such as "journal", or "column:" and a name."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._documents = corpus.documents.visible().order_by()
        self._of_documents: dict[str, dict[int, str]] = {}
        self._of_passages: dict[str, dict[int, str]] = {}
        self._numbered: dict[str, tuple[Numbers, Numbers, list[str]]] = {}
        self._looked_up: set[int] = set()
        self._columns_found: dict[int, dict[str, str]] = {}

    @cached_property
    def groupings(self) -> dict[str, str]:
        """The label of each under which the corpus has any value, by key."""
        greatest = self._documents.aggregate(**{f"most_{field}": Max(field) for field in DETAIL_COLUMNS})
        filled = [field for field in DETAIL_COLUMNS if greatest[f"most_{field}"]]
        keys = (*ALWAYS, *filled, *(COLUMN + name for name in self._spellings))
        return {key: grouping_label(key) for key in keys}

    def key_of(self, name: str) -> str:
        """Raises `InputError`."""
        return name if not name or name in BUILT_IN else grouping_key(name, self.groupings)

    def of_documents(self, by: str) -> dict[int, str]:
        """Each document's group. Every grouping has the same documents, though one be added or removed meanwhile."""
        if by not in self._of_documents:
            self._of_documents[by] = self._read_documents(by)
        return self._of_documents[by]

    def years_by_name(self) -> dict[str, str]:
        """Of the documents."""
        years = self.of_documents("year")
        return {name: years.get(pk, UNKNOWN) for pk, name in self.of_documents("document").items()}

    def group_places(self, by: str, documents: Numbers) -> tuple[list[str], Numbers]:
        """The groups, and the place among them of each document's. They must be of `of_documents`."""
        if by not in self._numbered:
            self._numbered[by] = _numbered(self.of_documents(by))
        ids, places, groups = self._numbered[by]
        return groups, places[np.searchsorted(ids, documents)]

    def sum_by_group(self, by: str, documents: Numbers, amounts: Numbers) -> dict[str, list[int]]:
        """The sums of each row of `amounts`, whose columns are these documents', for each group that has any."""
        groups, places = self.group_places(by, documents)
        present = np.flatnonzero(np.bincount(places))
        sums = sums_at(places, amounts, len(groups))[:, present]
        return dict(zip((groups[place] for place in present), sums.T.tolist(), strict=True))

    def of_passages(self, by: str) -> dict[int, str]:
        """The group of each passage that has a value of its own, which goes before its document's."""
        if by not in self._of_passages:
            rows = self._own_columns if by.startswith(COLUMN) else []
            self._of_passages[by] = self._values(by, {pk: columns for pk, _, columns in rows})
        return self._of_passages[by]

    def of_these_passages(self, by: str, passages: Collection[int]) -> dict[int, str]:
        """The same for these at least, without reading a whole corpus in which every passage has columns."""
        if not by.startswith(COLUMN) or len(self._first_own_columns) <= FEW_PASSAGES or by in self._of_passages:
            return self.of_passages(by)
        for ids in batched(sorted(set(passages) - self._looked_up), BATCH):
            self._columns_found.update(Passage.objects.filter(pk__in=ids).values_list("pk", "columns"))
            self._looked_up.update(ids)
        return self._values(by, self._columns_found)

    def may_differ_within_documents(self, by: str) -> bool:
        if not by.startswith(COLUMN):
            return False
        return len(self._first_own_columns) > FEW_PASSAGES or bool(self.of_passages(by))

    def documents_parted(self, by: str) -> set[int]:
        """Those with a passage that has a value of its own."""
        own = self.of_passages(by)
        return {document for pk, document, _ in self._own_columns if pk in own} if own else set()

    def _read_documents(self, by: str) -> dict[int, str]:
        if by.startswith(COLUMN):
            return self._for_all(self._values(by, self._document_columns))
        if not by:
            return dict.fromkeys(self._years, UNKNOWN)
        if by in ORDERED:
            step = 1 if by == "year" else 10
            groups = {year: str(year // step * step) if year else UNKNOWN for year in set(self._years.values())}
            return {pk: groups[year] for pk, year in self._years.items()}
        if by == "date":
            dates = {year: f"{year:04}" if year else UNKNOWN for year in set(self._years.values())}
            exact = dict(self._documents.exclude(date="").values_list("pk", "date"))
            return {pk: exact.get(pk) or dates[year] for pk, year in self._years.items()}
        return self._for_all(dict(self._documents.values_list("pk", "name" if by == "document" else by)))

    def _for_all(self, values: Mapping[int, str]) -> dict[int, str]:
        return {pk: values.get(pk, UNKNOWN) for pk in self._years}

    def _values(self, by: str, columns_by_id: Mapping[int, Mapping[str, str]]) -> dict[int, str]:
        values: dict[int, str] = {}
        wanted = by.removeprefix(COLUMN).casefold()
        for first, spellings in self._spellings.items() if columns_by_id else ():
            for name in spellings if first.casefold() == wanted else ():
                values.update((pk, columns[name]) for pk, columns in columns_by_id.items() if columns.get(name))
        return values

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        return column_spellings(self._documents)

    @cached_property
    def _years(self) -> dict[int, int]:
        """With 0 for none."""
        ids, years = columns_of(self._documents.values_list("pk", Coalesce("year", 0)), 2).tolist()
        return dict(zip(ids, years, strict=True))

    @cached_property
    def _document_columns(self) -> dict[int, dict[str, str]]:
        return dict(self._documents.values_list("pk", "columns"))

    @cached_property
    def _first_own_columns(self) -> list[tuple[int, int, dict[str, str]]]:
        return list(self._passages_with_columns()[: FEW_PASSAGES + 1])

    @cached_property
    def _own_columns(self) -> list[tuple[int, int, dict[str, str]]]:
        first = self._first_own_columns
        return first if len(first) <= FEW_PASSAGES else list(self._passages_with_columns())

    def _passages_with_columns(self) -> Any:
        return self._corpus.passages.included().exclude(columns={}).values_list("pk", "document", "columns")


def _numbered(group_of: Mapping[int, str]) -> tuple[Numbers, Numbers, list[str]]:
    """The documents in the order of their ids, the place of each one's group, and the groups."""
    groups = list(dict.fromkeys(group_of.values()))
    place_of = {group: place for place, group in enumerate(groups)}
    ids, places = as_array(group_of), as_array([place_of[group] for group in group_of.values()])
    order = np.argsort(ids, kind="stable")
    return ids[order], places[order], groups
