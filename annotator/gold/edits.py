"""What a curator's own mentions touch in a passage, and the decisions that they amount to. On plain records."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter

from annotator.gold.rule import GroupResult, SpanGroup, joined, overlap
from linking.spans import LinkedSpan


@dataclass(frozen=True, slots=True)
class Edit:
    """Mentions that lie together, with the groups that they touch. It becomes one decision."""

    start: int
    end: int
    added: tuple[LinkedSpan, ...] = ()
    touched: tuple[GroupResult, ...] = ()

    @property
    def group(self) -> SpanGroup:
        return joined([result.group for result in self.touched], self.start, self.end)

    @property
    def disputes(self) -> list[GroupResult]:
        """Those that it would settle."""
        return [result for result in self.touched if result.needs_a_curator]

    @property
    def before(self) -> list[LinkedSpan]:
        return [span for result in self.touched for span in result.gold or ()]

    @property
    def replaced(self) -> list[LinkedSpan]:
        """The mentions that give way to the added ones, unless the curator keeps them."""
        return [span for span in self.before if any(overlap(span, added) for added in self.added)]

    def after(self, kept: Collection[tuple[int, int]] = ()) -> list[LinkedSpan]:
        """`kept` has the offsets of those in `replaced` that stay."""
        staying = [span for span in self.before if span not in self.replaced or span.offsets in kept]
        return sorted({span.key: span for span in [*staying, *self.added]}.values(), key=attrgetter("offsets"))


def plan_edits(results: Iterable[GroupResult], added: Sequence[LinkedSpan]) -> list[Edit]:
    """Mentions that lie apart give separate edits, so that nothing between them is decided."""
    pieces = [Edit(span.start, span.end, added=(span,)) for span in added]
    for result in results:
        # An earlier decision may have given a mention more words than the readers did.
        edges = [result.group.start, result.group.end, *(edge for span in result.gold or () for edge in span.offsets)]
        pieces.append(Edit(min(edges), max(edges), touched=(result,)))
    edits: list[Edit] = []
    for piece in sorted(pieces, key=attrgetter("start")):
        if edits and overlap(edits[-1], piece):
            last = edits[-1]
            edits[-1] = Edit(
                last.start, max(last.end, piece.end), last.added + piece.added, last.touched + piece.touched
            )
        else:
            edits.append(piece)
    return [edit for edit in edits if edit.added]
