"""The checked tier in files. Each format marks it as such, so that no import takes it for someone's reading."""

from collections.abc import Iterable, Iterator
from typing import Final

from annotator.formats.annotations.header import Header
from annotator.formats.annotations.parsing import Item
from annotator.formats.annotations.records import AnnotatedPassage, CheckedRecord, fields_of
from annotator.formats.caseless import caseless
from annotator.formats.report import Report
from linking.spans import LinkedSpan

TIER: Final = "checked"
TITLE = "checked tier"  # where a format names whose labels they are
BASES = ("seen", "rule", "suggested")
NOT_IMPORTED = "checked links, which are nobody's reading"


def names_the_tier(mark: object) -> bool:
    """However another tool has respelt it, since checked links that lost their mark would pass for a reading."""
    return isinstance(mark, str) and caseless(mark).strip(" .") == TIER


def basis_of(span: LinkedSpan) -> str:
    """Empty for a span of another tier."""
    return span.basis if isinstance(span, CheckedRecord) else ""


def grounds_of(span: LinkedSpan) -> dict[str, str]:
    """What a checked link rests on, as far as it is known. Empty for a span of another tier."""
    if not isinstance(span, CheckedRecord):
        return {}
    grounds = {"basis": span.basis, "reviewer": span.reviewer, "decision": span.decision, "file": span.file}
    return {key: value for key, value in grounds.items() if value}


def as_checked(passages: Iterable[AnnotatedPassage]) -> Iterator[AnnotatedPassage]:
    """For a file whose one set of labels is marked as the checked tier."""
    return (passage.model_copy(update={"checked": passage.spans, "spans": None}) for passage in passages)


def without_checked(items: Iterable[Item], as_predictions: bool, report: Report) -> Iterator[Item]:
    """A site works out its own checked links, so an import takes only their texts, unless it is to make them a run."""
    has_runs = False
    for item in items:
        if isinstance(item, Header):
            header = item.model_copy(update={"runs": ()}) if item.tier == TIER else item  # it has no suggestions
            has_runs = bool(header.runs)
            yield header
        elif item.checked is None:
            yield item
        elif as_predictions and not has_runs:
            spans = tuple(LinkedSpan(**fields_of(link)) for link in item.checked)
            yield item.model_copy(update={"spans": spans, "checked": None})
        else:
            report.left_out[NOT_IMPORTED] += len(item.checked)
            report.note(
                "Checked links follow from a run and the term decisions. "
                "To move those to this corpus, import an export of everyone's work as JSON Lines."
            )
            yield item.model_copy(update={"checked": None})
