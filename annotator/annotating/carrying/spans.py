"""Where annotations, rejections, suggestions and reviewed lines go."""

from dataclasses import dataclass, replace
from typing import Any, Generic, TypeVar

from django.db.models import Model

from annotator.alignment.places import Place
from annotator.annotating.carrying.text_change import TextChange
from annotator.models import Annotation, DroppedCandidate, Rejection, ReviewedLine, Suggestion
from linking.spans import LinkedSpan

Row = TypeVar("Row", Annotation, Rejection, Suggestion, DroppedCandidate, ReviewedLine)


@dataclass(frozen=True, slots=True)
class SpanMove(Generic[Row]):
    row: Row
    place: Place | None  # None if it is unplaced
    typo: str = ""  # from now on

    @property
    def new_values(self) -> dict[str, Any]:
        assert self.place
        values: dict[str, Any] = {"start": self.place.start, "end": self.place.end, "text": self.place.text}
        return values if isinstance(self.row, Rejection | ReviewedLine) else values | {"typo": self.typo}


def vote_after(move: SpanMove[Annotation]) -> LinkedSpan:
    return replace(move.row.as_span(), **move.new_values)


def typo_after(quote: str, new_quote: str, typo: str) -> str:
    """A note on how the words should read has done its work once they are corrected."""
    is_corrected = quote.split() != new_quote.split() or typo == new_quote != quote
    return "" if is_corrected else typo


def line_holds_at(line: ReviewedLine, place: Place) -> bool:
    """An exception follows its words. A line that was only seen was seen as it read then."""
    return line.is_exception or line.text.split() == place.text.split()


def span_key(row: Model) -> str:
    return f"{row._meta.model_name}:{row.pk}"


class SpanMover:
    def __init__(self, change: TextChange) -> None:
        self._change = change
        self._taken: set[tuple[Any, ...]] = set()
        self._earlier = {
            key: (target, span)
            for target, record in change.restored.items()
            for key, span in record.earlier_work.get("spans", {}).items()
        }

    def move(self, row: Row) -> SpanMove[Row]:
        """Of two that would become the same, the second is unplaced."""
        move = self._back(row) or self._on(row)
        if move.place and not getattr(row, "removed", False):
            key = type(row), _owner(row), move.place, row.concept
            if key in self._taken:
                return SpanMove(row, None)
            self._taken.add(key)
        return move

    def _on(self, row: Row) -> SpanMove[Row]:
        typo = getattr(row, "typo", "")
        place = self._change.alignments[row.passage_id].place(row.start, row.end, typo)
        if place and isinstance(row, ReviewedLine) and not line_holds_at(row, place):
            place = None
        return SpanMove(row, place, typo_after(row.text, place.text, typo) if place else "")

    def _back(self, row: Row) -> SpanMove[Row] | None:
        """When a correction is taken back, a span that is still where it was put goes to just where it came from."""
        target, span = self._earlier.get(span_key(row), (0, None))
        if span is None or span["to"] != [row.start, row.end]:
            return None
        start, end = span["from"]
        typo = getattr(row, "typo", "")
        place = Place(target, start, end, self._change.new[target].text[start:end])
        return SpanMove(row, place, span["typo"] if typo == span["new_typo"] else typo)


def _owner(row: Row) -> object:
    if isinstance(row, ReviewedLine):
        return row.decision_id, row.is_exception
    return row.run_id if isinstance(row, Suggestion | DroppedCandidate) else row.user_id
