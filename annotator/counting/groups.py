"""Parting a corpus by year, decade, document or any detail, and narrowing it to some of those groups."""

from collections.abc import Iterable

from annotator.counting.records import UNKNOWN, Selection

ORDERED = ("year", "decade")  # a chart of these has a time axis


class Groups:
    """A grouping's key is "year", "decade", "document", a detail such as "journal", or "column:" and a name."""

    def __init__(self, selection: Selection) -> None:
        self._selection = selection
        self._documents = {each.pk: each for each in selection.corpus.documents.visible()}

    def groupings(self) -> dict[str, str]:
        """The label of each that this corpus has, by key."""
        return {"year": "Year", "decade": "Decade", "document": "Document", "journal": "Journal"}

    def group_of(self, by: str, passage: int, document: int) -> str:
        details = self._documents[document]
        if by in ORDERED and details.year:
            return str(details.year if by == "year" else details.year // 10 * 10)
        return {"document": details.name, "journal": details.journal}.get(by, UNKNOWN)

    def is_selected(self, passage: int, document: int) -> bool:
        selection, year = self._selection, self._documents[document].year
        if (selection.since or selection.until) and not (selection.since or 1) <= (year or 0) <= (
            selection.until or 9999
        ):
            return False
        return all(self.group_of(by, passage, document) in kept for by, kept in selection.facets.items())

    def in_order(self, by: str, groups: Iterable[str]) -> list[str]:
        """Only those that are given: a year with no text has no row, and a chart leaves a gap for it."""
        return sorted(groups, key=lambda group: (group == UNKNOWN, group))

    def label(self, by: str, group: str) -> str:
        return group_label(by, group)


def grouping_label(by: str) -> str:
    return by.removeprefix("column:") if by.startswith("column:") else by.capitalize()


def group_label(by: str, group: str) -> str:
    if group == UNKNOWN:
        return "Undated" if by in ORDERED else "Not known" if by else "All"
    return f"{group}s" if by == "decade" else group
