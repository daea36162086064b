"""Label Studio's JSON and JSON-MIN exports of spans in plain text."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from pydantic import ConfigDict

from annotator.formats.annotations.concept_keys import count_concepts_of_row, count_unread, ids_in_label
from annotator.formats.annotations.header import Header, RunRecord
from annotator.formats.annotations.jsonl import place_of
from annotator.formats.annotations.parsing import Item, Offsets, Row, Rows, located
from annotator.formats.annotations.records import AnnotatedPassage, AnnotationRecord, BaseRecord, Person, ReadingRecord
from annotator.formats.annotations.tagged_spans import TaggedSpan, code_points, is_offset, placed, span_values
from annotator.formats.report import Report
from linking.spans import LinkedSpan, Prediction
from ontology.errors import InputError

ROWS_THAT_TELL = 1_000  # of JSON-MIN, whose first tasks may have no labels
NOT_TEXTS = ("annotator", "created_at", "updated_at")  # the strings that JSON-MIN adds to a task's own data
EMAIL = re.compile(r"[\w.+-]+@[\w.-]+")
OTHER_RESULTS = "results that are no span of plain text, such as choices for a whole text"


class _Object(BaseRecord):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _Result(_Object):
    """One control's value for one region."""

    id: str = ""
    type: str = ""
    to_name: str = ""
    origin: str = ""
    value: Row = {}
    meta: Row = {}
    score: float | None = None

    @property
    def is_span(self) -> bool:
        # In a dialogue or a web page, `start` names a paragraph and `startOffset` counts within it.
        has_offsets = is_offset(self.value.get("start")) and is_offset(self.value.get("end"))
        return has_offsets and "startOffset" not in self.value

    @property
    def offsets(self) -> Offsets:
        return int(self.value["start"]), int(self.value["end"])


class _Work(_Object):
    """One person's annotation of a task, or one model's prediction."""

    result: list[_Result] = []
    completed_by: Any = None
    created_username: str | None = None  # such as "Ann Roe ann@example.org, 3"
    was_cancelled: bool = False
    skipped: bool = False
    parent_prediction: Any = None
    model_version: str = ""


class _Task(_Object):
    id: str = ""
    data: Row
    annotations: list[_Work] = []
    completions: list[_Work] = []  # their name before version 1
    predictions: list[_Work | int] = []  # some exports have only their ids
    drafts: list[Any] = []

    @property
    def results(self) -> list[_Result]:
        works = (*self.annotations, *self.completions, *self.predictions)
        return [result for work in works if isinstance(work, _Work) for result in work.result]


@dataclass(slots=True)
class _TextFinder:
    """Which of a task's data is the annotated text. Only the project's settings say, and the export lacks them."""

    votes: dict[str, Counter[str]] = field(default_factory=dict)  # for each text control, the keys that fit it

    def add(self, task: _Task) -> None:
        for result in task.results:
            if result.is_span:
                quote = result.value.get("text")
                words = quote.replace("\\n", " ").split() if isinstance(quote, str) else []
                votes = self.votes.setdefault(result.to_name, Counter())
                for key, text in _texts(task).items():
                    is_there = bool(words) and all(word in text for word in words)
                    is_exact = text[slice(*result.offsets)] == quote
                    is_long_enough = result.offsets[1] <= len(text.encode("utf-16-le")) // 2
                    # Each sign outweighs all the weaker ones together.
                    votes[key] += 8 * is_exact + 4 * is_there + 2 * is_long_enough + (key in (result.to_name, "text"))

    def key_of(self, control: str) -> str:
        return next((key for key, _ in self.votes[control].most_common(1)), "")

    def main_key(self) -> str:
        best = max(self.votes, key=lambda control: max(self.votes[control].values(), default=0), default=None)
        return "" if best is None else self.key_of(best)


def is_label_studio(rows: Rows) -> bool:
    for _, row in islice(rows, ROWS_THAT_TELL):
        if _is_full_task(row) or {"annotation_id", "annotator"} <= row.keys():
            return True
        if regions := [item for value in row.values() for item in _regions(value)]:
            return isinstance(regions[0].get("labels"), list)
        if "format" in row:
            return False
    return False


def read_label_studio(rows: Rows, name: str, report: Report) -> Iterator[Item]:
    """Each annotator is a reader, and each model that made predictions is a run."""
    tasks, finder = [], _TextFinder()
    for where, row in rows:
        with located(where):
            task = _Task.model_validate(row if _is_full_task(row) else _as_full_task(row, report))
        finder.add(task)
        tasks.append((where, task))
    if not finder.votes and any(task.results for _, task in tasks):
        raise InputError(f"{name} is from Label Studio, but has no spans of plain text; only those are read.")
    works = (each for _, task in tasks for each in task.predictions if isinstance(each, _Work))
    runs = {model: run for run, model in enumerate(dict.fromkeys(map(_model, works)), 1)}
    if runs:
        yield Header(runs=tuple(RunRecord(id=run, linker=model, is_external=True) for model, run in runs.items()))
    lines: dict[str, int] = {}  # JSON-MIN repeats a task for each annotator
    for where, task in tasks:
        with located(where):
            texts = _texts(task)
            longest = max(texts, key=lambda each: len(texts[each]), default="")
            key = finder.main_key() or ("text" if "text" in texts else longest)
            if key not in texts:
                raise InputError(f"the task's data has no text{f' under “{key}”' if key else ''}.")
            if re.fullmatch(r"(\w+://|/data/)\S+", texts[key]):
                raise InputError("the task holds only the address of its text; put the text itself in its place.")
            controls = {control for control in finder.votes if finder.key_of(control) == key}
            place = place_of(task.data, name, lines.setdefault(task.id or where, len(lines) + 1))
            labels = _labels(task, texts[key], controls, runs, report)
            passage = AnnotatedPassage(**place, text=texts[key], where=where, **labels)
        count_concepts_of_row(task.data, (key,), report)
        yield passage


def _is_full_task(row: Row) -> bool:
    return isinstance(row.get("data"), dict) and "text" not in row


def _as_full_task(row: Row, report: Report) -> Row:
    """A row of JSON-MIN has the task's data and one annotation's values side by side."""
    results = [{"value": region} for value in row.values() for region in _regions(value)]
    data = {key: value for key, value in row.items() if not _regions(value) and key not in NOT_TEXTS}
    if not results and row.get("annotator"):
        report.left_out["readings without spans, which JSON-MIN does not tell from skipped tasks"] += 1
    annotations = [{"result": results, "completed_by": row.get("annotator")}] if results else []
    return {"id": row.get("id", ""), "data": data, "annotations": annotations}


def _regions(value: Any) -> list[Row]:
    return [item for item in value if isinstance(item, dict) and "start" in item] if isinstance(value, list) else []


def _texts(task: _Task) -> dict[str, str]:
    return {key: value for key, value in task.data.items() if isinstance(value, str)}


def _model(prediction: _Work) -> str:
    return prediction.model_version.strip()[:100] or "Label Studio"


def _labels(task: _Task, text: str, controls: set[str], runs: dict[str, int], report: Report) -> Row:
    """As the `readings`, `spans` and `suggestions` of a passage."""
    given = [*task.annotations, *task.completions]
    annotations = [each for each in given if not (each.was_cancelled or each.skipped)]
    report.left_out["annotations that were cancelled or skipped"] += len(given) - len(annotations)
    report.left_out["drafts that were never submitted"] += len(task.drafts)
    labels: Row = {"readings": [], "suggestions": {}}
    for place, annotation in enumerate(annotations, 1):
        spans = _spans(annotation.result, text, controls, report)
        has_accepted = any("prediction" in each.origin for each in annotation.result)
        is_assisted = has_accepted or bool(annotation.parent_prediction)
        if annotation.completed_by or len(annotations) > 1 or is_assisted:
            reader = _reader(annotation.completed_by or f"unnamed-{place}")
            if annotation.completed_by:
                report.note(_who_is(reader, annotation))
            entities = tuple(AnnotationRecord(**each) for each in spans)
            labels["readings"].append(ReadingRecord(annotator=reader, entities=entities, saw_suggestions=is_assisted))
        else:
            labels["spans"] = tuple(LinkedSpan(**each) for each in spans)
    for prediction in task.predictions:
        if isinstance(prediction, int):
            report.left_out["predictions of which the file has only the number"] += 1
        elif runs[_model(prediction)] in labels["suggestions"]:
            report.left_out["second predictions of a model for one text"] += 1
        else:
            spans = _spans(prediction.result, text, controls, report)
            labels["suggestions"][runs[_model(prediction)]] = tuple(Prediction(**each) for each in spans)
    return labels


def _reader(user: Any) -> Person:
    """By the user's number where the file has it. A pseudonym is published, so it is never an email address."""
    if isinstance(user, dict):
        user = user.get("id") or user.get("email")
    name = str(user)
    if "@" in name:
        name = hashlib.sha256(name.lower().encode()).hexdigest()[:8]
    name = re.sub(r"[^\w.+-]", "_", name)
    return Person(pseudonym=f"label-studio-{name}"[:150])


def _who_is(reader: Person, annotation: _Work) -> str:
    """For the lead, in the import's summary."""
    user = annotation.completed_by
    given = user.get("email") if isinstance(user, dict) else user
    if email := EMAIL.search(f"{given} {annotation.created_username}"[:500]):
        return f"{reader.pseudonym} is {email[0]}."
    return "Label Studio's annotators go by their numbers there. Its address /api/users lists who is who."


def _spans(results: Sequence[_Result], text: str, controls: set[str], report: Report) -> list[Row]:
    """One for each region, with the labels, choices and notes of all the results that are about it."""
    regions: dict[Offsets, TaggedSpan] = {}
    scores: dict[Offsets, float] = {}
    offsets_by_id = {each.id: each.offsets for each in results if each.id and each.is_span}
    for result in results:
        offsets = result.offsets if result.is_span else offsets_by_id.get(result.id)
        labels, notes = _labels_and_notes(result)
        if result.type == "relation":
            report.left_out["relations and events"] += 1
        elif offsets is None or (result.is_span and result.to_name not in controls):
            report.left_out[OTHER_RESULTS if offsets is None else "spans in a task's other texts"] += 1
            count_unread(result.type or "value", [i for each in labels + notes for i in ids_in_label(each)], report)
        else:
            region = regions.setdefault(offsets, TaggedSpan(*offsets))
            region.labels += labels
            region.notes += [note for note in notes if note not in region.notes]
            if isinstance(quote := result.value.get("text"), str):
                region.quote = quote
            if result.score is not None and 0 <= result.score <= 1:
                scores[offsets] = result.score
    spans = list(regions.values())
    return [
        span_values(text, offsets, span, report) | {"confidence": scores.get((span.start, span.end), 1.0)}
        for offsets, span in zip(placed(text, spans, code_points, report), spans, strict=True)
    ]


def _labels_and_notes(result: _Result) -> tuple[list[str], list[str]]:
    """What was chosen, and what was typed. Of a path in a taxonomy, the last step is the choice."""
    chosen = []
    for key, value in result.value.items():
        if key != "text" and isinstance(value, list):
            chosen += [item[-1] if isinstance(item, list) and item else item for item in value]
    fields = (result.value.get("text"), result.meta.get("text"))
    typed = [item for each in fields if isinstance(each, list) for item in each]
    return [each for each in chosen if isinstance(each, str)], [each for each in typed if isinstance(each, str)]
