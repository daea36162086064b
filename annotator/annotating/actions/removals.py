"""Taking experts' work out of a corpus with a document or an import, and putting it back."""

import copy
import hashlib
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from annotator.annotating.actions.related_rows import erase, foreign_keys_to, with_dependents
from annotator.annotating.carrying.stored_rows import BATCH, as_json, deserialized, serialized
from annotator.annotating.exposure import record_labels_open_to_curators
from annotator.gold.store import recompute_gold
from annotator.models import (
    Annotation,
    AnnotationImport,
    ContinuedReading,
    Corpus,
    Decision,
    Document,
    Passage,
    Reading,
    Rejection,
    Removal,
    RemovedWork,
    ReviewedLine,
    TermDecision,
    UnplacedWork,
)
from annotator.models.corrections import UnplacedWorkQuerySet
from annotator.models.passages import ReadingQuerySet
from ontology.grouping import batched, group_by_key


class _NoPlace(Exception):
    """Removed work can't go back as things stand."""


@transaction.atomic
def move_documents(document_ids: Collection[int], corpus: Corpus) -> None:
    """Give documents to another corpus, with every row that names both them and a corpus. Give a few hundred."""
    passages = Passage.objects.filter(document__in=document_ids)
    passages.update(corpus=corpus)  # first, since it waits for the saves that have locked one
    for key in foreign_keys_to(Corpus):
        if key.model in (Passage, Removal):
            continue
        for field in key.model._meta.fields:
            if field.related_model in (Passage, Document):
                owners = passages if field.related_model is Passage else document_ids
                key.model._base_manager.filter(**{f"{field.name}__in": owners}).update(**{key.name: corpus})
    Document.objects.filter(pk__in=document_ids).update(corpus=corpus)


@transaction.atomic
def move_term_decisions(decisions: Iterable[TermDecision], corpus: Corpus) -> None:
    """Give them to another corpus, with their lines. One that an import has brought there again stays one."""
    for few in batched((decision for decision in decisions if decision.corpus_id != corpus.pk), BATCH):
        there = {each.key: each for each in corpus.term_decisions.filter(key__in=[each.key for each in few])}
        for decision in few:
            if (twin := there.setdefault(decision.key, decision)) is not decision:
                _merge_term_decision(decision, twin)
        TermDecision.objects.filter(pk__in=[each.pk for each in few]).update(corpus=corpus)


def _merge_term_decision(decision: TermDecision, twin: TermDecision) -> None:
    """As if it had never left, so that the later import had found it there."""
    known = twin.lines.filter(passage=OuterRef("passage"), start=OuterRef("start"), end=OuterRef("end"))
    decision.lines.filter(~Exists(known)).update(decision=twin)
    twin.annotation_import_id = decision.annotation_import_id
    if decision.withdrawn_at and not twin.withdrawn_at:
        twin.withdrawn_at, twin.withdrawn_by_id = decision.withdrawn_at, decision.withdrawn_by_id
    twin.save(update_fields=["annotation_import", "withdrawn_at", "withdrawn_by"])
    erase(TermDecision.objects.filter(pk=decision.pk))


def copy_reviewed_lines(places: Iterable[tuple[ReviewedLine, Passage]]) -> None:
    """Each to another passage with the same text, unless its decision has that line already."""
    for few in batched(places, BATCH):
        there = ReviewedLine.objects.filter(passage__in=[passage for _, passage in few])
        known = set(there.values_list("decision", "passage", "start"))
        copies = {}
        for line, passage in few:
            if (place := (line.decision_id, passage.pk, line.start)) not in known:
                copies[place] = new = copy.copy(line)
                new.pk, new.passage = None, passage
        ReviewedLine.objects.bulk_create(copies.values())


def take_back_withdrawals(annotation_import: AnnotationImport) -> list[Any]:
    """Let the term decisions stand again that were here before it withdrew them. Returns what restoring needs."""
    withdrawn = TermDecision.objects.filter(withdrawal_import=annotation_import)
    withdrawals = as_json(list(withdrawn.values_list("pk", "withdrawn_at", "withdrawn_by")))
    withdrawn.update(withdrawn_at=None, withdrawn_by=None, withdrawal_import=None)
    return withdrawals


def withdraw_again(annotation_import: AnnotationImport, withdrawals: Iterable[Any]) -> None:
    for pk, at, user_id in withdrawals:
        standing = TermDecision.objects.filter(pk=pk, withdrawn_at=None)
        standing.update(withdrawn_at=at, withdrawn_by=user_id, withdrawal_import=annotation_import)


def readings_made_by(annotation_import: AnnotationImport) -> ReadingQuerySet:
    """Those that go with an import: no expert has worked on them since, and no other import has added to them."""
    continued = ContinuedReading.objects.filter(reading=OuterRef("pk")).exclude(annotation_import=annotation_import)
    # As where a correction has split or joined passages.
    others = Annotation.objects.filter(reading=OuterRef("pk")).exclude(annotation_import=annotation_import)
    made = Reading.objects.filter(annotation_import=annotation_import)
    return made.exclude(source=Reading.Source.SITE).filter(~Exists(continued), ~Exists(others))


def imported_work(annotation_import: AnnotationImport) -> list[QuerySet[Any]]:
    """What goes with an import, each row before those that may refer to it.

    A reading that its expert has worked on since stays whole: they may have left out what was there already.
    """
    made = {"annotation_import": annotation_import}
    return [
        readings_made_by(annotation_import),
        Annotation.objects.filter(~_is_in_a_reading_worked_on(), **made),
        Rejection.objects.filter(~_is_in_a_reading_worked_on(), **made),
        Decision.objects.filter(**made),
    ]


def unplaced_work_going_with(annotation_import: AnnotationImport) -> UnplacedWorkQuerySet:
    """What a correction could not place goes with its import, unless its reading stays."""
    # That of a dropped passage is shown on a neighbour, whose readings are not its own.
    goes = Q(kind=UnplacedWork.Kind.DECISION) | Q(is_of_dropped_passage=True) | ~_is_in_a_reading_worked_on()
    return UnplacedWork.objects.filter(goes, annotation_import=annotation_import)


def leave_unplaced_work_to_its_experts(annotation_import: AnnotationImport) -> None:
    unplaced = UnplacedWork.objects.filter(annotation_import=annotation_import)
    unplaced.exclude(pk__in=unplaced_work_going_with(annotation_import)).update(annotation_import=None)


def readings_touched_by(annotation_import: AnnotationImport) -> ReadingQuerySet:
    made = Reading.objects.filter(annotation_import=annotation_import)
    return made | Reading.objects.filter(pk__in=annotation_import.continued.values("reading"))


@transaction.atomic
def take_out_import(removal: Removal, annotation_import: AnnotationImport, passage_ids: Collection[int]) -> None:
    """Move an import's work on these passages into `RemovedWork`. Give at most 100."""
    passages = _locked(passage_ids)
    record_labels_open_to_curators(removal.corpus, Passage.objects.filter(pk__in=passage_ids))
    chosen = [list(rows.filter(passage__in=passage_ids).order_by("pk")) for rows in imported_work(annotation_import)]
    staying = readings_touched_by(annotation_import).filter(passage__in=passage_ids).exclude(source=Reading.Source.SITE)
    staying = staying.exclude(pk__in=[reading.pk for reading in chosen[0]])
    continued = list(annotation_import.continued.filter(reading__in=staying))
    before = {each.reading_id: each.before for each in continued}
    set_back: dict[int, dict[str, Any]] = defaultdict(dict)
    for reading in staying:
        set_back[reading.passage_id][str(reading.pk)] = _set_back(reading, annotation_import, before.get(reading.pk))

    chosen.append(continued)
    by_passage = _by_passage([row for rows in chosen for row in with_dependents(rows)])
    RemovedWork.objects.bulk_create(
        RemovedWork(
            removal=removal,
            passage=passage,
            text_digest=_digest(passage),
            rows=serialized(by_passage[passage.pk]),
            readings=set_back[passage.pk],
        )
        for passage in passages
        if by_passage[passage.pk] or set_back[passage.pk]
    )
    for rows in filter(None, chosen):
        erase(type(rows[0])._base_manager.filter(pk__in=[row.pk for row in rows]))
    recompute_gold(passage_ids)


@transaction.atomic
def put_back_import(work_ids: Collection[int]) -> None:
    """Give at most 100. What has no place now stays as `RemovedWork`, a passage's whole or not at all."""
    stored = RemovedWork.objects.filter(pk__in=work_ids)
    passages = {passage.pk: passage for passage in _locked(list(stored.values_list("passage", flat=True)))}
    known: set[tuple[Any, Any]] = set()
    for work in stored.order_by("pk"):
        try:
            with transaction.atomic():
                _put_back(work, passages[work.passage_id], known)
                work.delete()
        except (_NoPlace, IntegrityError):
            known.clear()
    recompute_gold(passages)


def _is_in_a_reading_worked_on() -> Exists:
    theirs = Reading.objects.filter(passage=OuterRef("passage"), user=OuterRef("user"))
    return Exists(theirs.filter(source=Reading.Source.SITE))


def _locked(passage_ids: Collection[int]) -> list[Passage]:
    return list(Passage.objects.filter(pk__in=passage_ids).order_by("pk").select_for_update(no_key=True))


def _digest(passage: Passage) -> str:
    return hashlib.sha256(passage.text.encode()).hexdigest()


def _set_back(reading: Reading, annotation_import: AnnotationImport, before: Mapping[str, Any] | None) -> Any:
    """Undo what an import did to a reading that stays, and return the values that were replaced."""
    values = dict(before or {})
    if reading.annotation_import_id == annotation_import.pk:  # it now goes with the next import that added to it
        values["annotation_import"] = _next_import(reading, annotation_import)
    present = serialized([reading])[0]["fields"]
    Reading.objects.filter(pk=reading.pk).update(**values)
    return {name: present[name] for name in values}


def _next_import(reading: Reading, annotation_import: AnnotationImport) -> int | None:
    """None if it holds work that came with no import, or with one of which there is no record."""
    others = set(reading.annotations.values_list("annotation_import", flat=True))
    others.update(ContinuedReading.objects.filter(reading=reading).values_list("annotation_import", flat=True))
    return None if None in others else min(others - {annotation_import.pk}, default=None)


def _by_passage(rows: Sequence[Any]) -> dict[int, list[Any]]:
    """Each row once. One that names no passage goes with an earlier row that it refers to."""
    passage_of: dict[tuple[Any, Any], int] = {}
    found: dict[int, list[Any]] = defaultdict(list)
    for row in rows:
        if (type(row), row.pk) in passage_of:
            continue
        referred = [(key.related_model, getattr(row, key.attname)) for key in row._meta.fields if key.is_relation]
        inherited = [passage_of[each] for each in referred if each in passage_of]
        passage = getattr(row, "passage_id", None) or (inherited[0] if inherited else row.reading.passage_id)
        passage_of[type(row), row.pk] = passage
        found[passage].append(row)
    return found


def _put_back(work: RemovedWork, passage: Passage, known: set[tuple[Any, Any]]) -> None:
    """`known` holds the model and id of rows that are known to exist."""
    if work.text_digest != _digest(passage):
        raise _NoPlace
    for reading_id, values in work.readings.items():
        reading = Reading.objects.filter(pk=reading_id).exclude(source=Reading.Source.SITE)
        if not reading.exists():
            raise _NoPlace
        reading.update(**values)
    new_ids: dict[tuple[Any, Any], Any] = {}
    for rows in group_by_key((row._meta.label, row) for row in deserialized(work.rows)).values():
        model: Any = type(rows[0])
        if model is Reading:
            Reading.objects.filter(passage=passage, user__in=[row.user_id for row in rows]).untouched().delete()
        old_ids = [row.pk for row in rows]
        taken = set(model._base_manager.filter(pk__in=old_ids).values_list("pk", flat=True))
        for row in rows:
            _mend_references(row, passage, new_ids, known)
            if row.pk in taken:  # the same file has since been imported into another corpus
                row.pk = model._meta.pk.get_default() if model._meta.pk.has_default() else None
            if model is Annotation and str(row.reading_id) in work.readings and _has_twin(row):
                raise _NoPlace
        model._base_manager.bulk_create(rows)
        new_ids.update({(model, old_id): row.pk for old_id, row in zip(old_ids, rows, strict=True)})


def _mend_references(
    row: Any, passage: Passage, new_ids: Mapping[tuple[Any, Any], Any], known: set[tuple[Any, Any]]
) -> None:
    """What a row refers to may have moved, or have been purged."""
    present = {Passage: passage.pk, Corpus: passage.corpus_id}
    for key in row._meta.fields:
        model, value = key.related_model, getattr(row, key.attname)
        if model is None or value is None or (model, value) in known:
            continue
        if model in present or (model, value) in new_ids:
            setattr(row, key.attname, present.get(model) or new_ids[model, value])
        elif model._base_manager.filter(pk=value).exists():
            known.add((model, value))
        elif key.null:
            setattr(row, key.attname, None)
        else:
            raise _NoPlace


def _has_twin(annotation: Annotation) -> bool:
    same = {name: getattr(annotation, name) for name in ("reading_id", "start", "end")}
    return not annotation.removed and Annotation.objects.current().filter(**same).exists()
