"""What becomes of all the work on the passages that a correction replaces. Nothing here is saved."""

from collections import defaultdict
from collections.abc import Iterator

from django.db.models import prefetch_related_objects

from annotator.annotating.carrying.decisions import DecisionMove, move_decisions
from annotator.annotating.carrying.readings import ReadingMover, TargetAndUser
from annotator.annotating.carrying.spans import SpanMover
from annotator.annotating.carrying.stored_rows import BATCH, rows_on
from annotator.annotating.carrying.text_change import TextChange
from annotator.models import Annotation, Decision, Reading, Rejection, ReviewedLine
from ontology.grouping import batched, group_by_key


class CarriedWork:
    def __init__(self, change: TextChange) -> None:
        self.change = change
        self.old_ids = [passage.pk for passage in change.old]
        self.mover = SpanMover(change)
        self.annotations = [self.mover.move(row) for row in rows_on(Annotation, self.old_ids)]
        self.rejections = [self.mover.move(row) for row in rows_on(Rejection, self.old_ids)]
        self.lines = [self.mover.move(row) for row in self._reviewed_lines()]
        self.decisions = list(self._move_decisions())
        self.old_readings = list(rows_on(Reading, self.old_ids))
        self.readings = list(ReadingMover(change, self.old_readings, self._marked(), self._in_doubt()).moves())

    def targets_near(self, row: Annotation | Decision) -> list[int]:
        """The new passages in which an unplaced span's words may be looked for. None if its passage was dropped."""
        near = self.change.alignments[row.passage_id].targets_near(row.start, row.end)
        return near or self.change.targets(row.passage_id)

    def _reviewed_lines(self) -> Iterator[ReviewedLine]:
        for lines in batched(rows_on(ReviewedLine, self.old_ids), BATCH):
            prefetch_related_objects(lines, "decision")
            yield from lines

    def _move_decisions(self) -> Iterator[DecisionMove]:
        annotations = group_by_key((move.row.passage_id, move) for move in self.annotations)
        for old_id, rows in group_by_key((row.passage_id, row) for row in rows_on(Decision, self.old_ids)).items():
            yield from move_decisions(self.change, rows, annotations.get(old_id, []))

    def _marked(self) -> dict[TargetAndUser, list[tuple[int, int]]]:
        marked: dict[TargetAndUser, list[tuple[int, int]]] = defaultdict(list)
        for rejection in self.rejections:
            if rejection.place:
                marked.setdefault((rejection.place.target, rejection.row.user_id), [])
        for move in self.annotations:
            if move.place:
                spans = marked[move.place.target, move.row.user_id]
                spans += [] if move.row.removed else [(move.place.start, move.place.end)]
        return marked

    def _in_doubt(self) -> set[TargetAndUser]:
        """Without a decision, the votes alone would make gold; so one that is unplaced puts them all in doubt."""
        in_doubt: set[TargetAndUser] = set()
        for move in self.annotations:
            if not move.place and not move.row.removed:
                in_doubt.update((target, move.row.user_id) for target in self.targets_near(move.row))
        readers = group_by_key((reading.passage_id, reading.user_id) for reading in self.old_readings)
        for decisions in self.decisions:
            if decisions.target is None and (row := decisions.standing):
                users = readers.get(row.passage_id, [])
                in_doubt.update((target, user) for target in self.targets_near(row) for user in users)
        return in_doubt
