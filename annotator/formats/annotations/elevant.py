"""ELEVANT's JSON Lines: an article a line, with gold in `labels` and predictions in `entity_mentions`."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

from pydantic import ConfigDict

from annotator.formats.annotations.checked import TIER, TITLE, grounds_of, names_the_tier
from annotator.formats.annotations.concept_keys import span_concepts
from annotator.formats.annotations.header import Header, RunRecord
from annotator.formats.annotations.kinds import UNLABELLED
from annotator.formats.annotations.parsing import Item, Offsets, Row, Rows, concept_ids, document_and_line, located
from annotator.formats.annotations.records import LATER_MARKS, NAME_AND_LINE, AnnotatedPassage, BaseRecord, Count
from annotator.formats.report import Report
from linking.spans import Candidate, LinkedSpan, Prediction
from ontology.errors import InputError

MARKS_HELD = ("unsure", *LATER_MARKS)  # the first as `optional`, the others under their own names where they are set
RUN = 1  # the number that a file's one run goes by
NOT_MAPPED = "<NO_MAPPING>"  # it has an entity, but the file can't say which
NOT_CONCEPTS = ("type", "name", "parent", "children", "candidates")  # though a type is a Wikidata id
OPTIONAL_TYPES = {"DATETIME", "QUANTITY"}


class _ElevantObject(BaseRecord):
    model_config = ConfigDict(coerce_numbers_to_str=True, extra="allow")


class _ElevantLabel(_ElevantObject):
    span: tuple[Count, Count]
    entity_id: Any = ""
    id: str = ""
    name: str = ""
    parent: str | None = None
    optional: bool = False
    desc: bool = False
    type: str = ""

    @property
    def is_unsure(self) -> bool:
        """ELEVANT takes dates, quantities and descriptions as optional too."""
        is_optional = self.optional or self.desc or not OPTIONAL_TYPES.isdisjoint(self.type.split("|"))
        return is_optional or self.entity_id == NOT_MAPPED


class _ElevantMention(_ElevantObject):
    span: tuple[Count, Count]
    id: Any = ""
    candidates: list[str] = []


class _Article(_ElevantObject):
    text: str
    id: str = ""
    title: str = ""
    url: str = ""
    tier: Any = ""
    evaluation_span: tuple[Count, Count] | None = None
    labels: list[_ElevantLabel] | None = None
    entity_mentions: list[_ElevantMention] = []


class _BareMention(_ElevantObject):
    start_char: Count
    end_char: Count
    entity_reference: Any = ""
    candidates: list[str] = []

    @property
    def span(self) -> Offsets:
        return self.start_char, self.end_char


class _BareArticle(_ElevantObject):
    predictions: list[_BareMention]


def linker_in(rows: Rows) -> str | None:
    """None for a benchmark or the checked tier; for predictions, the linker that they name, if any."""
    for _, row in rows:
        if names_the_tier(row.get("tier")):
            return None
        if isinstance(mentions := row.get("entity_mentions"), list):
            return str(mentions[0].get("linked_by", "")) if mentions and isinstance(mentions[0], dict) else ""
    return None


def read_elevant(rows: Rows, name: str, linker: str | None, report: Report) -> Iterator[Item]:
    """With a `linker`, every article counts as done by it: ELEVANT omits `entity_mentions` where there are none."""
    if linker is not None:
        yield _header(linker or name)
    titles: Counter[str] = Counter()  # they may repeat
    for where, row in rows:
        with located(where):
            article = _Article.model_validate(row)
            title = article.title.strip() or f"{name}: {article.id or where.rpartition(' ')[2]}"
            place = document_and_line(title, source=article.url)
            if not NAME_AND_LINE.fullmatch(title):
                titles[title] += 1
                place["line"] = titles[title]
            found = tuple(
                _prediction(article.text, mention.span, _concepts(mention, "id", report), mention)
                for mention in article.entity_mentions
            )
            suggestions = {} if linker is None else {RUN: found}
            spans = _spans(article, report)
            passage = AnnotatedPassage(**place, text=article.text, spans=spans, suggestions=suggestions, where=where)
        yield passage.model_copy(update={"checked": found}) if names_the_tier(article.tier) else passage


def read_bare_predictions(
    rows: Rows, name: str, benchmark: Iterable[AnnotatedPassage], report: Report
) -> Iterator[Item]:
    """ELEVANT's "simple JSONL" has no texts: its lines answer the benchmark's, in order."""
    yield _header(name)
    for line, passage in zip_longest(rows, benchmark):
        if line is None or passage is None:
            raise InputError(
                f"{name} holds predictions without texts, so it needs exactly one line for each of the corpus's gold "
                f"passages, in the order of their export; it has too {'few' if line is None else 'many'}."
            )
        where, row = line
        with located(where):
            found = tuple(
                _prediction(passage.text, mention.span, _concepts(mention, "entity_reference", report), mention)
                for mention in _BareArticle.model_validate(row).predictions
            )
        yield passage.model_copy(update={"suggestions": {RUN: found}, "where": where})


def _header(name: str) -> Header:
    return Header(runs=(RunRecord(id=RUN, linker=name.rpartition("/")[2][:100], is_external=True),))


def _concepts(label: _ElevantObject, key: str, report: Report) -> tuple[str, ...]:
    return span_concepts(dict(label), report, own_keys=(key,), ignored=NOT_CONCEPTS)


def _prediction(
    text: str, offsets: Offsets, concepts: tuple[str, ...], mention: _ElevantMention | _BareMention
) -> Prediction:
    others = tuple(Candidate(other) for other in concept_ids(mention.candidates) if other not in concepts)
    start, end = offsets
    return Prediction(
        start=start, end=end, text=text[start:end], concepts=concepts, runners_up=others, **_later_marks(mention)
    )


def _spans(article: _Article, report: Report) -> tuple[LinkedSpan, ...] | None:
    first, last = article.evaluation_span or (0, len(article.text))
    if article.labels is None or (first == last and not article.labels):
        return None
    if first > last:
        raise InputError(f"“evaluation_span” ends at {last}, before its start at {first}; give the start first.")
    unlabelled = (*_unlabelled(article.text, 0, first), *_unlabelled(article.text, last, len(article.text)))
    report.changed["articles labelled only in part, whose other text is marked unsure"] += bool(unlabelled)
    top_labels = [label for label in article.labels if label.parent is None]
    alternatives: dict[Offsets, list[str]] = {label.span: [] for label in top_labels}
    for label in article.labels:
        if label.parent is not None and label.span in alternatives:
            alternatives[label.span].extend(_concepts(label, "entity_id", report))
        elif label.parent is not None:
            report.left_out["alternative labels of other spans"] += 1
    own_concepts = [_concepts(label, "entity_id", report) for label in top_labels]
    labelled = tuple(
        LinkedSpan(
            start=label.span[0],
            end=label.span[1],
            text=article.text[slice(*label.span)],
            concepts=concept_ids([*concepts, *alternatives[label.span]]),
            label=label.name if concepts else "",
            unsure=label.is_unsure,
            type=UNLABELLED if label.type == UNLABELLED else "",
            **_later_marks(label),
        )
        for label, concepts in zip(top_labels, own_concepts, strict=True)
    )
    return labelled + unlabelled


def _unlabelled(text: str, start: int, end: int) -> Iterator[LinkedSpan]:
    """One unsure span over this stretch, unless it is blank."""
    if words := text[start:end].strip():
        start = text.index(words, start)
        yield LinkedSpan(start=start, end=start + len(words), text=words, unsure=True, type=UNLABELLED)


def write_elevant(header: Header, passages: Iterable[AnnotatedPassage], path: Path, report: Report) -> None:
    """A benchmark or, of a run or the checked tier, linked articles: those without gold get nothing to evaluate."""
    linkers = {run.id: run.linker for run in header.runs}
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for number, passage in enumerate(passages):
            spans = passage.gold if passage.suggestions or header.tier == TIER else passage.spans
            first, last = (0, 0) if spans is None else _evaluation_span(passage.text, spans)
            # Unlabelled text that lies outside the evaluation span needs no label to say so.
            listed = [
                span for span in spans or () if span.type != UNLABELLED or (first < span.end and span.start < last)
            ]
            article = {"id": number, "title": passage.name, "text": passage.text}
            article |= {"evaluation_span": [first, last], "labels": _label_rows(listed)}
            for run, predictions in passage.suggestions.items():
                article["entity_mentions"] = [_mention_row(prediction, linkers[run]) for prediction in predictions]
            if header.tier == TIER:
                mentions = [_mention_row(link, TITLE) | grounds_of(link) for link in passage.spans or ()]
                article |= {"entity_mentions": mentions, "tier": TIER}
            file.write(json.dumps(article) + "\n")


def _evaluation_span(text: str, spans: Sequence[LinkedSpan]) -> Offsets:
    """The text, less what is unlabelled at its start and at its end."""
    unlabelled = [span for span in spans if span.type == UNLABELLED]
    first = max((each.end for each in unlabelled if not text[: each.start].strip()), default=0)
    last = min((each.start for each in unlabelled if not text[each.end :].strip()), default=len(text))
    return (first, last) if first < last else (0, 0)


def _label_rows(spans: Iterable[LinkedSpan]) -> list[Row]:
    """A further concept is the child of the one before: ELEVANT takes a label's children as its alternative."""
    rows: list[Row] = []
    for span in spans:
        for place, concept in enumerate(span.concepts or ["<NIL>"]):
            name = span.label if span.label and not place else "Unknown"
            kind = UNLABELLED if span.type == UNLABELLED else "OTHER"
            row = {"id": len(rows), "span": span.offsets, "entity_id": concept, "name": name, "type": kind}
            if span.unsure:
                row["optional"] = True
            if place:
                row["parent"] = len(rows) - 1
                rows[-1]["children"] = [len(rows)]
            rows.append(row | _later_marks(span))
    return rows


def _mention_row(prediction: LinkedSpan, linker: str) -> Row:
    runners_up = prediction.runners_up if isinstance(prediction, Prediction) else ()
    candidates = [*prediction.concepts, *(other.concept for other in runners_up)]
    row = {"span": prediction.offsets, "recognized_by": linker, "linked_by": linker, "candidates": candidates}
    return row | {"id": prediction.concept or "<NIL>"} | _later_marks(prediction)


def _later_marks(span: LinkedSpan | _ElevantObject) -> Row:
    return {mark: True for mark in LATER_MARKS if getattr(span, mark, False) is True}
