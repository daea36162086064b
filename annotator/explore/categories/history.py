"""A category's versions, each with what it changed."""

from typing import NamedTuple

from annotator.explore.categories.definitions import Definition, differences
from annotator.models import CategoryVersion


class HistoryLine(NamedTuple):
    version: CategoryVersion
    changes: list[str]


def history_of(category: CategoryVersion) -> list[HistoryLine]:
    """The newest first."""
    lines, before = [], None
    for version in category.history().select_related("user"):
        lines.append(HistoryLine(version, changes_between(before, version) if before else ["made it"]))
        before = before if version.is_late else version
    return lines[::-1]


def changes_between(before: CategoryVersion, after: CategoryVersion) -> list[str]:
    changes = differences(Definition.of(before), Definition.of(after))
    if after.is_removed != before.is_removed:
        changes.insert(0, "removed it" if after.is_removed else "brought it back")
    return changes
