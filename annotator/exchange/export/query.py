"""From the database to records, a batch of passages at a time."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any
from uuid import UUID

from django.db.models import F, Model, QuerySet

from annotator import vocabulary
from annotator.annotating.exposure import record_help
from annotator.checking.decision_records import person_of
from annotator.corpora.details.filtering import column_spellings
from annotator.exchange.export.checked_links import CheckedTier, dropped_candidates, kept_differences, reviewed_lines
from annotator.exchange.export.scope import ExportScope
from annotator.exchange.export.term_decisions import COMMENTS_UNASKED
from annotator.formats.annotations import records
from annotator.formats.annotations.header import (
    CorpusRecord,
    Header,
    ReleaseRecord,
    RunRecord,
)
from annotator.formats.annotations.parsing import Row
from annotator.formats.annotations.records import AnnotatedPassage, DocumentDetails, values_of
from annotator.formats.report import Report
from annotator.formats.texts.boilerplate.kinds import Kind
from annotator.models import (
    Annotation,
    Corpus,
    Coverage,
    Decision,
    Document,
    ExportedPassage,
    GoldMention,
    Help,
    OntologyRelease,
    Passage,
    Reading,
    Rejection,
    Revision,
    Run,
    Suggestion,
)
from annotator.models.documents import DocumentQuerySet
from annotator.models.passages import PassageQuerySet
from annotator.models.spans import span_values
from linking.spans import LinkedSpan, Prediction
from ontology.codes import codes_by_concept
from ontology.errors import InputError

BATCH = 500

SuggestionPlaces = dict[int, tuple[int, int]]  # by id, as `AnnotationRecord.suggestion`


def _columns(model: type[Model], record: type[LinkedSpan]) -> list[str]:
    """Those of the model's columns that hold the record's fields."""
    wanted = {*record.__dataclass_fields__, "concept", "other_concepts"}
    return [field.name for field in model._meta.fields if field.name in wanted]


def _header(scope: ExportScope) -> Header:
    documents = scope.documents if scope.format.is_lossless else scope.documents.included()
    corpora = list(documents.corpora())
    runs = list(Run.objects.filter(corpus__in=corpora).select_related("corpus").order_by("pk"))
    if scope.run not in (None, *(run.pk for run in runs)):
        known = ", ".join(f"{run.pk} ({run.title})" for run in runs) or "none"
        raise InputError(f"These documents have no run {scope.run}; their runs: {known}.")
    is_whole = scope.format.is_lossless and not scope.person
    releases = OntologyRelease.objects.order_by("pk")
    active = vocabulary.active_release() if scope.format.is_spreadsheet else None
    return Header(
        tier="checked" if scope.options.checked else "",
        column_names=tuple(column_spellings(documents)),
        codes=codes_by_concept(active) if active else {},
        corpora=tuple(_corpus_record(corpus, scope.options.licence) for corpus in corpora),
        releases=tuple(ReleaseRecord(**values_of(release, ReleaseRecord)) for release in releases),
        runs=tuple(_run_record(run, is_whole) for run in runs if scope.run in (None, run.pk)),
    )


def _corpus_record(corpus: Corpus, licence: str) -> CorpusRecord:
    record = CorpusRecord(
        **values_of(corpus, CorpusRecord, "earlier_guidelines"),
        earlier_guidelines=dict(corpus.earlier_guidelines.values_list("version", "text")),
    )
    return record.model_copy(update={"licence": licence}) if licence.strip() else record


def _run_record(run: Run, is_whole: bool) -> RunRecord:
    """Only one that `is_whole` has what the run learned from gold, and the names of excluded documents."""
    learned_from = run.documents_learned_from if is_whole else run.documents_learned_from.included()
    return RunRecord(
        **values_of(run, RunRecord, "is_chosen", "is_held", "learned_from", "parameters"),
        parameters=run.parameters if is_whole else run.open_parameters,
        is_chosen=run.corpus.shown_run_id == run.pk,
        is_held=run.coverage.filter(is_held=True).exists(),
        learned_from=tuple(learned_from.order_by("pk").values_list("name", flat=True)),
    )


class ExportQuery:
    def __init__(self, scope: ExportScope, report: Report) -> None:
        self.scope, self.report, self.header = scope, report, _header(scope)
        # Those whose suggestions are wanted, each with its release.
        self.runs = {run.id: run.release for run in self.header.runs if scope.has_suggestions}
        self.history = scope.format.is_lossless  # removed annotations, rejections, earlier exports, the linker's trail
        self.comments = scope.has_comments
        self.checked = CheckedTier(scope.documents.corpora()) if scope.has_checked else None

    def passages(
        self, is_wanted: Callable[[str], bool], decision_keys: Collection[UUID]
    ) -> Iterator[tuple[int, AnnotatedPassage]]:
        """Those of the scope whose document's name is wanted, by document and line, with their ids.

        In the lossless format they have the lines of the term decisions with these keys.
        """
        for batch in _batches(self.scope.documents, self.scope.passages, is_wanted):
            sources = Document.objects.select_related("corpus").in_bulk({passage.document_id for passage in batch})
            details = {pk: DocumentDetails(**values_of(source, DocumentDetails)) for pk, source in sources.items()}
            ids = [passage.pk for passage in batch]
            suggestions, places = self._suggestions(ids)
            read = [] if self.scope.options.checked else ids
            readings, gold = self._readings(read, places), _gold(read)
            decisions = self._decisions(read, {passage.pk: passage.text for passage in batch})
            review = self._term_review(batch, decision_keys)
            exports = _exports(ids if self.history else ())
            evidence = _evidence(read if self.scope.format.is_spreadsheet else ())
            for passage in batch:
                usual_draw = Passage.draw_for(details[passage.document_id].name, passage.line)
                record = AnnotatedPassage(
                    **{name: getattr(passage, name) for name in ("line", "text", "offset", "page", "box", "rank")},
                    continues_in=passage.continues_in,
                    corpus=sources[passage.document_id].corpus.name,
                    document=details[passage.document_id],
                    columns=dict(passage.shown_columns),
                    evidence=evidence[passage.pk],
                    excluded=passage.is_excluded,
                    exclusion_reason=Kind(passage.exclusion_reason) if passage.excluded_by_import else None,
                    in_sample=passage.in_sample,
                    draw=None if passage.draw == usual_draw else passage.draw,
                    readings=tuple(readings[passage.pk]),
                    decisions=tuple(decisions[passage.pk]),
                    gold=gold.get(passage.pk),
                    suggestions=suggestions[passage.pk],
                    exports=tuple(exports[passage.pk]),
                    **review[passage.pk],
                )
                yield passage.pk, record

    def _term_review(self, batch: Sequence[Passage], decision_keys: Collection[UUID]) -> dict[int, Row]:
        """By passage, the fields of its record that term review fills."""
        fields: dict[str, Mapping[int, Any]] = {}
        if self.checked:
            fields["checked"] = self.checked.links_in(batch)
        if self.history and not self.scope.person:
            fields["dropped"] = dropped_candidates([passage.pk for passage in batch], self.runs)
            fields["reviewed_lines"] = reviewed_lines(batch, decision_keys)
            fields["kept_differences"] = kept_differences(batch, decision_keys)
        found: dict[int, Row] = defaultdict(dict)
        for name, by_passage in fields.items():
            for pk, value in by_passage.items():
                found[pk][name] = value
        if self.scope.viewer:
            record_help(self.scope.viewer, [pk for pk, row in found.items() if any(row.values())], [Help.SUGGESTIONS])
        return found

    def _suggestions(self, ids: Sequence[int]) -> tuple[dict[int, Any], SuggestionPlaces]:
        """Each passage's suggestions by run, and each suggestion's place among them."""
        found: dict[int, dict[int, list[Row]]] = defaultdict(dict)
        places = {}
        if self.runs:
            for passage, run in Coverage.objects.filter(passage__in=ids).order_by("run").values_list("passage", "run"):
                if run in self.runs:
                    found[passage][run] = []
            wanted = {"trail": self.history, "runners_up": self.scope.format.holds_runners_up}  # these are slow to load
            columns = [name for name in _columns(Suggestion, Prediction) if wanted.get(name, True)]
            rows = Suggestion.objects.filter(passage__in=ids).order_by("start", "end", "pk")
            for row in rows.values("pk", "passage", "run", *columns):
                if (siblings := found[row["passage"]].get(row["run"])) is not None:
                    places[row["pk"]] = row["run"], len(siblings)
                    siblings.append(span_values(row) | {"release": self.runs[row["run"]]})
        if self.scope.viewer:
            shown = [passage for passage, runs in found.items() if any(runs.values())]
            record_help(self.scope.viewer, shown, [Help.SUGGESTIONS])
        return found, places

    def _readings(self, ids: Sequence[int], places: SuggestionPlaces) -> dict[int, list[records.ReadingRecord]]:
        found = defaultdict(list)
        stored = Reading.objects.filter(passage__in=ids)
        readings = list(stored.select_related("user").annotate(invented=F("corpus__is_sample")).order_by("pk"))
        votes = self._votes([reading.pk for reading in readings], places)
        rejections = self._rejections({reading.passage_id for reading in readings})
        for reading in readings:
            if reading.user.is_sample and not reading.invented:
                self.report.left_out["readings by the sample corpus's model-labelled readers"] += 1
                continue
            record = records.ReadingRecord(
                **values_of(reading, records.ReadingRecord, "annotator", "entities", "rejections"),
                annotator=person_of(reading.user),
                entities=tuple(votes[reading.pk]),
                rejections=tuple(rejections[reading.passage_id, reading.user_id]),
            )
            found[reading.passage_id].append(record)
        return found

    def _votes(self, readings: Sequence[int], places: SuggestionPlaces) -> dict[int, list[records.AnnotationRecord]]:
        history = defaultdict(list)
        if self.history:
            earlier = Revision.objects.filter(annotation__reading__in=readings, number__lt=F("annotation__revision"))
            for annotation, state, at, text in earlier.values_list(
                "annotation", "state", "at", "annotation__passage__text"
            ):
                state["before_correction"] = text[state["start"] : state["end"]] != state["text"]
                comment = state.get("comment", "") if self.comments else ""
                history[annotation].append(span_values(state) | {"at": at, "comment": comment})
        found = defaultdict(list)
        for row in Annotation.objects.filter(reading__in=readings).order_by("start", "end", "concept", "pk").values():
            if self.history or not row["removed"]:
                values: Row = span_values(row) | {
                    "comment": self._comment(row["comment"]),
                    "type": row["entity_type"],
                    "suggestion": places.get(row["suggestion_id"]),
                    "history": history[row["id"]],
                }
                found[row["reading_id"]].append(records.AnnotationRecord(**values))
        return found

    def _rejections(self, ids: Collection[int]) -> dict[tuple[int, int], list[records.RejectionRecord]]:
        found = defaultdict(list)
        for row in Rejection.objects.filter(passage__in=ids).order_by("pk").values() if self.history else ():
            found[row["passage_id"], row["user_id"]].append(records.RejectionRecord.model_validate(row))
        return found

    def _decisions(self, ids: Sequence[int], texts: dict[int, str]) -> dict[int, list[records.DecisionRecord]]:
        found = defaultdict(list)
        for decision in Decision.objects.filter(passage__in=ids).select_related("curator"):
            record = records.DecisionRecord(
                **values_of(decision, records.DecisionRecord, "curator", "entities", "comment"),
                curator=person_of(decision.curator),
                entities=decision.spans(texts[decision.passage_id]),
                comment=self._comment(decision.comment),
            )
            found[decision.passage_id].append(record)
        return found

    def _comment(self, comment: str) -> str:
        if comment and not self.comments:
            self.report.left_out[COMMENTS_UNASKED] += 1
        return comment if self.comments else ""


def _batches(
    documents: DocumentQuerySet, passages: PassageQuerySet, is_wanted: Callable[[str], bool]
) -> Iterator[list[Passage]]:
    """Each query seeks to where the last one ended, so none is slower for coming late, and no cursor stays open."""
    last = 0
    while chunk := list(documents.filter(pk__gt=last).order_by("pk").values_list("pk", "name")[:BATCH]):
        wanted = [pk for pk, name in chunk if is_wanted(name)]
        batch = list(passages.filter(document__in=wanted).order_by("document", "line")[:BATCH])
        last = batch[-1].document_id if len(batch) == BATCH else chunk[-1][0]
        while batch:
            yield batch
            rest = passages.filter(document=last, line__gt=batch[-1].line).order_by("line")
            batch = list(rest[:BATCH]) if len(batch) == BATCH else []


def _gold(ids: Sequence[int]) -> dict[int, Any]:
    # One query, so that a passage which is reopened meanwhile can't look like gold with nothing in it.
    rows: QuerySet[Any, Any] = Passage.objects.filter(pk__in=ids).gold()
    names = _columns(GoldMention, records.GoldRecord)
    rows = rows.order_by("gold_mentions__start", "gold_mentions__end", "gold_mentions__concept")
    found: dict[int, list[Row]] = {}
    for passage, *values in rows.values_list("pk", *(f"gold_mentions__{name}" for name in names)):
        found.setdefault(passage, [])
        if values[0] is not None:
            found[passage].append(span_values(dict(zip(names, values, strict=True))))
    return found


def _evidence(ids: Sequence[int]) -> dict[int, dict[UUID, tuple[float, str]]]:
    """Of the suggestions that annotations accepted, and whose concept they still have."""
    found: dict[int, dict[UUID, tuple[float, str]]] = defaultdict(dict)
    accepted = Annotation.objects.filter(passage__in=ids, suggestion__concept=F("concept"))
    accepted = accepted.filter(suggestion__in=Suggestion.objects.filter(passage__in=ids).present())
    for passage, vote, confidence, reason in accepted.values_list(
        "passage", "pk", "suggestion__confidence", "suggestion__reason"
    ):
        found[passage][vote] = confidence, reason
    return found


def _exports(ids: Sequence[int]) -> dict[int, list[records.ExportRecord]]:
    """Without those in the lossless format itself, or no two of its files would be the same."""
    found = defaultdict(list)
    for row in ExportedPassage.objects.filter(passage__in=ids).exclude(format="jsonl").order_by("pk").values():
        found[row["passage_id"]].append(records.ExportRecord.model_validate(row))
    return found
