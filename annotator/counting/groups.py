"""Parting a corpus by year, decade, document or any detail, and narrowing it to some of those groups."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property

import numpy as np

from annotator.counting.arrays import Found, Mask, as_array
from annotator.counting.details import ORDERED, Details, group_label, grouping_label
from annotator.counting.records import UNKNOWN, Selection
from annotator.formats.texts.books.page_names import natural_order
from annotator.models.number_columns import Numbers

__all__ = ["ORDERED", "Groups", "group_label", "grouping_label", "in_order"]


def in_order(by: str, groups: Iterable[str]) -> list[str]:
    """With 2 before 10, and `UNKNOWN` last."""
    return sorted(groups, key=lambda group: (group == UNKNOWN, natural_order(group_label(by, group).casefold()), group))


class Groups:
    """A grouping's key is "year", "decade", "document", a detail such as "journal", or "column:" and a name.

    A document that was added after the details were read is in no selection.
    """

    def __init__(self, selection: Selection, details: Details | None = None) -> None:
        self._selection = selection
        self.details = details or Details(selection.corpus)

    def groupings(self) -> dict[str, str]:
        """The label of each that this corpus has, by key."""
        return self.details.groupings

    def group_of(self, by: str, passage: int, document: int) -> str:
        return self.details.of_passages(by).get(passage) or self.details.of_documents(by).get(document, UNKNOWN)

    def is_selected(self, passage: int, document: int) -> bool:
        if document not in self.documents:
            return False
        return all(self.group_of(by, passage, document) in kept for by, kept in self.passage_facets.items())

    def selected(self, found: Found) -> Found:
        found = found.where(self.has_documents(found.documents))
        if self.passage_facets:
            return found.where(np.array([self.is_selected(each.passage, each.document) for each in found], bool))
        return found

    def has_documents(self, documents: Numbers) -> Mask:
        return np.isin(documents, self._document_ids)

    def in_order(self, by: str, groups: Iterable[str]) -> list[str]:
        """Only those that are given: a year with no text has no row, and a chart leaves a gap for it."""
        return in_order(by, groups)

    def label(self, by: str, group: str) -> str:
        return group_label(by, group)

    def undated(self) -> "Groups":
        """The undated text that the selection has, or would have but for its years."""
        facets = {by: kept for by, kept in self._selection.facets.items() if by not in ORDERED}
        selection = replace(self._selection, since=None, until=None, facets=facets | {"year": (UNKNOWN,)})
        return Groups(selection, self.details)

    @cached_property
    def passage_facets(self) -> dict[str, set[str]]:
        """Those that may keep one passage of a document and drop another."""
        facets = self._selection.facets.items()
        return {by: set(kept) for by, kept in facets if self.details.may_differ_within_documents(by)}

    @cached_property
    def _document_ids(self) -> Numbers:
        return as_array(self.documents)

    @cached_property
    def documents(self) -> set[int]:
        """Those that are selected, whole unless there are `passage_facets`."""
        selection, years = self._selection, self.details.of_documents("year")
        documents = set(years) if selection.documents is None else years.keys() & selection.documents
        facets = [(by, set(kept)) for by, kept in selection.facets.items() if by not in self.passage_facets]
        if selection.since or selection.until:
            first, last = selection.since or 1, selection.until or float("inf")
            facets.append(("year", {year for year in set(years.values()) if year and first <= int(year) <= last}))
        for by, kept in facets:
            documents &= {pk for pk, group in self.details.of_documents(by).items() if group in kept}
        return documents
