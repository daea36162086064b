"""Moving every row that hangs on a replaced passage. It is a part of `store_correction`, inside its transaction."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence
from typing import Any

from django.db.models import Model
from django.utils import timezone

from annotator.annotating.actions.continued_readings import inherited, save_continued, take_out_continued
from annotator.annotating.actions.related_rows import foreign_keys_to, with_dependents
from annotator.annotating.actions.row_writes import delete_rows, update_rows, without_lost_keys
from annotator.annotating.carrying.decisions import MOVING_FIELDS
from annotator.annotating.carrying.readings import KEYS
from annotator.annotating.carrying.spans import Row, SpanMove, span_key
from annotator.annotating.carrying.stored_rows import BATCH, as_json, rows_on, serialized, values_of
from annotator.annotating.carrying.work import CarriedWork
from annotator.annotating.exposure import record_help, record_labels_open_to_curators, with_labels_open_to
from annotator.models import (
    Annotation,
    Coverage,
    Decision,
    Dispute,
    DroppedCandidate,
    ExportedPassage,
    Exposure,
    GoldMention,
    KeptDifference,
    Passage,
    Reading,
    Rejection,
    ReplacedPassage,
    ReviewedLine,
    Revision,
    Role,
    Suggestion,
    UnplacedWork,
)
from annotator.models.exposures import OTHERS_LABELS
from ontology.grouping import batched

Kind = UnplacedWork.Kind
SITE = Reading.Source.SITE

ALIGNED = (Annotation, Reading, Rejection, Decision, Suggestion, DroppedCandidate, Coverage, ReviewedLine)
WORKED_OUT_AGAIN = (GoldMention, Dispute)
COPIED_TO_EVERY_PART = (Exposure, ExportedPassage, KeptDifference)
# The rows of any other model with a key to a passage go, unchanged, to the passage in its place.

SPAN_COLUMNS = ("passage", "start", "end", "text", "term")


class WorkMover:
    def __init__(self, work: CarriedWork) -> None:
        self._work, self._change = work, work.change
        self._records: dict[int, ReplacedPassage] = {}
        self._unplaced: list[UnplacedWork] = []
        self._kept_for_taking_back: dict[tuple[int | None, ...], list[Model]] = defaultdict(list)
        self._labels_open_to: dict[int, set[int]] = defaultdict(set)  # by user, the old passages
        self._worked_on = {(row.passage_id, row.user_id) for row in work.old_readings if row.source == SITE}
        self._imports_of_runs: dict[tuple[int, int], int | None] = {}  # by old passage and run

    def record_labels_seen(self) -> None:
        """Call while the old passages stand. A reading that is reopened hides their labels from curators again."""
        corpus = self._change.document.corpus
        curators = list(corpus.memberships.filter(role__in=Role.CURATOR.and_above(), takes_passages=True))
        for few in batched(self._work.old_ids, BATCH):
            record_labels_open_to_curators(corpus, Passage.objects.filter(pk__in=few))
            for member in curators:
                self._labels_open_to[member.user_id] |= with_labels_open_to(member, few)

    def move(self, records: Sequence[ReplacedPassage]) -> None:
        """Call once the new passages are saved."""
        self._records = {record.old_id: record for record in records}
        for model in WORKED_OUT_AGAIN:
            delete_rows(model, rows_on(model, self._records))
        for copied in COPIED_TO_EVERY_PART:
            # Where passages are joined, the first of two rows that say the same is kept.
            rows = sorted(rows_on(copied, self._records), key=lambda row: not getattr(row, "is_from_review", False))
            self._copy(copied, rows)
        self._mark_unplaced_on_dropped()
        self._move_other_rows()
        suggestions = self._move_suggestions()
        readings = self._save_readings()
        self._move_continued(readings)
        self._move_annotations(readings, suggestions)
        self._move_rejections()
        self._move_reviewed_lines()
        self._move_decisions()
        self._delete_readings_but(readings.values())
        self._save_unplaced()
        self._save_records()

    def _mark_unplaced_on_dropped(self) -> None:
        """What earlier corrections could not place goes to a neighbour too, whose labels may be open to more people."""
        dropped = [old_id for old_id in self._records if old_id not in self._change.heirs]
        marked = [row for row in rows_on(UnplacedWork, dropped) if not row.is_of_dropped_passage]
        for row in marked:
            self._records[row.passage_id].earlier_work.setdefault("marked_as_dropped", []).append(row.pk)
            row.is_of_dropped_passage = True
        update_rows(marked, ["is_of_dropped_passage"])
        for record in self._change.restored.values():
            for few in batched(record.earlier_work.get("marked_as_dropped", ()), BATCH):
                UnplacedWork.objects.filter(pk__in=few).update(is_of_dropped_passage=False)

    def _move_other_rows(self) -> None:
        """When a correction is taken back, those that it moved return to the passages that they came from."""
        for key in foreign_keys_to(Passage):
            if key.model in (*ALIGNED, *WORKED_OUT_AGAIN, *COPIED_TO_EVERY_PART):
                continue
            rows = list(rows_on(key.model, self._records, key.name))
            for row in rows:
                old_id = getattr(row, key.attname)
                self._earlier(old_id, "moved_rows").setdefault(str(key), []).append(row.pk)
                setattr(row, key.attname, self._change.successor(old_id).pk)
            update_rows(rows, [key.name])
            for record in self._change.restored.values():
                for few in batched(record.earlier_work.get("moved_rows", {}).get(str(key), ()), BATCH):
                    key.model._base_manager.filter(pk__in=few).update(**{key.name: record.old_id})

    def _copy(self, model: Any, rows: Sequence[Any]) -> None:
        copies = []
        for row in rows:
            targets = self._change.targets(row.passage_id)
            values = values_of(row, ("id", "passage_id"))
            copies += [model(passage=self._change.new[target], **values) for target in targets]
            if not targets:
                self._keep_for_taking_back(row)
        delete_rows(model, rows)
        model.objects.bulk_create(copies, BATCH, ignore_conflicts=True)

    def _move_suggestions(self) -> dict[int, int]:
        """A run has done a new passage if it did all that it is made of. Returns each suggestion's new passage."""
        change, coverage = self._change, list(rows_on(Coverage, self._records))
        done = self._imports_of_runs = {(row.passage_id, row.run_id): row.annotation_import_id for row in coverage}
        copies: dict[tuple[int, int], Coverage] = {}
        for row in coverage:
            targets = change.targets(row.passage_id)
            covered = [t for t in targets if all((pk, row.run_id) in done for pk in change.sources_to_have_read(t))]
            for target in covered:
                values = values_of(row, ("id", "passage_id")) | {"is_of_earlier_text": True}
                copies[target, row.run_id] = Coverage(passage=change.new[target], **values)
            if not targets or covered != targets:
                self._keep_for_taking_back(row)
        delete_rows(Coverage, coverage)
        Coverage.objects.bulk_create(copies.values(), BATCH)
        self._move_found(DroppedCandidate, copies)
        delete_rows(DroppedCandidate, rows_on(DroppedCandidate, self._records))
        return self._move_found(Suggestion, copies)

    def _move_found(self, model: Any, covered: Container[tuple[int, int]]) -> dict[int, int]:
        """What runs found, to the targets that they have done. `covered` has each target with such a run."""
        placed = []
        for move in map(self._work.mover.move, rows_on(model, self._records)):
            if move.place and (move.place.target, move.row.run_id) in covered:
                placed.append(self._moved(move, is_noted=bool(move.row.typo)))
            else:
                self._keep_for_taking_back(move.row)
        update_rows(placed, [*SPAN_COLUMNS, "typo"])
        return {row.pk: row.passage_id for row in placed}

    def _save_readings(self) -> dict[tuple[int, int], Reading]:
        """By new passage and reader. A reading keeps its row where it can."""
        change, readings, reused = self._change, {}, set()
        for row in self._work.old_readings:
            self._earlier(row.passage_id, "readings")[row.user_id] = as_json(values_of(row, KEYS))
        for move in self._work.readings:
            passage, source = change.new[move.target], move.sources[0]
            reading = Reading(corpus_id=passage.corpus_id, passage=passage, user_id=move.user_id, **move.values)
            if source.pk not in reused:
                reading.pk = source.pk
                reused.add(source.pk)
            if move.is_as_before and reading.annotation_import_id:
                without_lost_keys(reading)
            readings[passage.pk, move.user_id] = reading
            if move.is_reopened and not move.is_as_before:
                self._add_unplaced(source, Kind.READING, passage)
                if self._labels_open_to[move.user_id] & {each.passage_id for each in move.sources}:
                    record_help(source.user, [passage.pk], OTHERS_LABELS)
                    reading.add_help(OTHERS_LABELS)
        names = [field.name for field in Reading._meta.fields if not field.primary_key]
        update_rows([reading for reading in readings.values() if reading.pk], names)
        Reading.objects.bulk_create([reading for reading in readings.values() if not reading.pk], BATCH)
        for move in self._work.readings:
            reading = readings[change.new[move.target].pk, move.user_id]
            self._earlier(move.sources[0].passage_id, "became_readings")[reading.pk] = reading.status
        return readings

    def _move_continued(self, readings: dict[tuple[int, int], Reading]) -> None:
        change, moved = self._change, []
        continued = take_out_continued(self._work.old_readings)
        for row in self._work.old_readings:
            if continued[row.pk]:
                self._earlier(row.passage_id, "continued")[row.user_id] = continued[row.pk]
        for move in self._work.readings:
            by_import = inherited(move.sources, continued)
            if move.is_as_before:
                earlier = change.restored[move.target].earlier_work.get("continued", {}).get(str(move.user_id), {})
                by_import = {key: earlier[key] for key in by_import if key in earlier}  # not those removed since
            moved.append((readings[change.new[move.target].pk, move.user_id], by_import))
        save_continued(moved)

    def _delete_readings_but(self, carried: Iterable[Reading]) -> None:
        kept = {reading.pk for reading in carried}
        gone = [row for row in self._work.old_readings if row.pk not in kept]
        for row in gone:
            if row.passage_id not in self._change.heirs:
                self._keep_for_taking_back(row)
        delete_rows(Reading, gone)

    def _move_annotations(self, readings: dict[tuple[int, int], Reading], suggestions: dict[int, int]) -> None:
        placed, revisions, now = [], [], timezone.now()
        for move in self._work.annotations:
            row = move.row
            if move.place is None:
                self._take_out_annotation(row)
                continue
            old_id, has_changed = row.passage_id, any(getattr(row, k) != v for k, v in move.new_values.items())
            placed.append(self._moved(move, is_noted=True))
            row.reading_id, row.updated_at = readings[row.passage_id, row.user_id].pk, now
            if row.suggestion_id and suggestions.get(row.suggestion_id) != row.passage_id:
                self._earlier(old_id, "suggestions")[str(row.pk)] = row.suggestion_id
                row.suggestion_id = None
            if has_changed:
                row.revision += 1
                revisions.append(row.as_revision())
        others = ["first_word", "form_digest", "typo", "reading", "suggestion", "revision", "updated_at"]
        update_rows(placed, [*SPAN_COLUMNS, *others])
        Revision.objects.bulk_create(revisions, BATCH)
        delete_rows(Suggestion, rows_on(Suggestion, self._records))

    def _take_out_annotation(self, row: Annotation) -> None:
        rows = with_dependents([row])
        unplaced = self._add_unplaced(row, Kind.OTHER if row.removed else Kind.ANNOTATION, self._shown_on(row))
        unplaced.annotation_id, unplaced.rows = row.pk, serialized(rows)
        for each in reversed(rows):
            each.delete()

    def _move_rejections(self) -> None:
        """One that is unplaced is shown to nobody, since the suggestion that it answered is gone too."""
        unplaced = [move.row for move in self._work.rejections if not move.place]
        for row in unplaced:
            self._keep_for_taking_back(row)
        delete_rows(Rejection, unplaced)
        update_rows([self._moved(move, is_noted=False) for move in self._work.rejections if move.place], SPAN_COLUMNS)

    def _move_reviewed_lines(self) -> None:
        unplaced = [move.row for move in self._work.lines if not move.place]
        for row in unplaced:
            self._keep_for_taking_back(row)
        delete_rows(ReviewedLine, unplaced)
        placed = [self._moved(move, is_noted=move.row.is_exception) for move in self._work.lines if move.place]
        update_rows(placed, SPAN_COLUMNS)

    def _move_decisions(self) -> None:
        placed = []
        for move in self._work.decisions:
            if move.target is None:
                last = move.standing or move.rows[-1]
                kind = Kind.DECISION if move.standing else Kind.OTHER
                self._add_unplaced(last, kind, self._shown_on(last)).rows = serialized(move.rows)
                delete_rows(Decision, move.rows)
                continue
            for row, values in zip(move.rows, move.new_values, strict=True):
                self._earlier(row.passage_id, "decisions")[row.pk] = {
                    name: getattr(row, name) for name in MOVING_FIELDS
                }
                vars(row).update(values, passage_id=self._change.new[move.target].pk)
                placed.append(row)
        update_rows(placed, ["passage", *MOVING_FIELDS])

    def _moved(self, move: SpanMove[Row], is_noted: bool) -> Row:
        """The row with its new values. `is_noted`: taking back needs more than the alignment tells."""
        assert move.place
        row, passage = move.row, self._change.new[move.place.target]
        if is_noted:
            self._earlier(row.passage_id, "spans")[span_key(row)] = {
                "from": [row.start, row.end],
                "to": [move.place.start, move.place.end],
                "typo": getattr(row, "typo", ""),
                "new_typo": move.typo,
            }
        vars(row).update(move.new_values, passage_id=passage.pk)
        passage.check_quote(row.start, row.end, row.text)
        return row

    def _earlier(self, old_id: int, key: str) -> dict[Any, Any]:
        return self._records[old_id].earlier_work.setdefault(key, {})

    def _shown_on(self, row: Annotation | Decision) -> Passage:
        near = self._work.targets_near(row)
        return self._change.new[near[0]] if near else self._change.successor(row.passage_id)

    def _add_unplaced(self, row: Annotation | Decision | Reading, kind: str, passage: Passage) -> UnplacedWork:
        unplaced = UnplacedWork(
            replaced=self._records[row.passage_id],
            passage=passage,
            kind=kind,
            user_id=row.curator_id if isinstance(row, Decision) else row.user_id,
            annotation_import_id=self._import_of(row),
            start=getattr(row, "start", 0),
            end=getattr(row, "end", 0),
            is_of_dropped_passage=row.passage_id not in self._change.heirs,
        )
        self._unplaced.append(unplaced)
        return unplaced

    def _keep_for_taking_back(self, row: Any) -> None:
        """Kept by whose it is, so that purging a run or an import erases its rows here too."""
        owners = (getattr(row, name, None) for name in ("user_id", "run_id"))
        self._kept_for_taking_back[row.passage_id, *owners, self._import_of(row)].append(row)

    def _import_of(self, row: Any) -> int | None:
        """The one that it goes with. A reading that its expert has worked on stays whole when its import is removed."""
        if isinstance(row, ReviewedLine):
            return row.decision.annotation_import_id
        if isinstance(row, Suggestion | DroppedCandidate):
            return self._imports_of_runs.get((row.passage_id, row.run_id))
        if (row.passage_id, getattr(row, "user_id", None)) in self._worked_on:
            return None
        return getattr(row, "annotation_import_id", None)

    def _save_unplaced(self) -> None:
        for (old_id, user_id, run_id, import_id), rows in self._kept_for_taking_back.items():
            assert old_id
            owners = {"user_id": user_id, "run_id": run_id, "annotation_import_id": import_id}
            place = {"replaced": self._records[old_id], "passage": self._change.successor(old_id)}
            unplaced = UnplacedWork(kind=Kind.OTHER, rows=serialized(rows), **place, **owners)
            unplaced.is_of_dropped_passage = old_id not in self._change.heirs
            self._unplaced.append(unplaced)
        UnplacedWork.objects.bulk_create(self._unplaced, BATCH)

    def _save_records(self) -> None:
        change = self._change
        for old_id, record in self._records.items():
            targets = change.targets(old_id)
            record.earlier_work |= {
                "heir": change.new[change.heirs[old_id]].pk if targets else None,
                "parts": [change.new[target].pk for target in targets],
                # Whoever finishes the old text in a tab that was left open has read all of the new.
                "holds_all_words": all(
                    change.sources_to_have_read(target) == {old_id} and not change.unseen_words(target)
                    for target in targets
                ),
            }
        update_rows(list(self._records.values()), ["earlier_work"])
