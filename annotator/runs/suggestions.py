"""The one way that suggestions get into the database, from our linkers and from other systems."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, fields

from django.db import transaction
from django.db.models import F

from annotator.gold.rule import overlap
from annotator.models import Coverage, DroppedCandidate, Passage, Run, Suggestion
from linking.records import LinkedPassage
from linking.spans import SPAN_FIELDS, Prediction
from ontology.errors import InputError
from ontology.grouping import group_by_key

COSTS = ("mentions_detected", "tokens_evaluated", "tokens_generated")
EVIDENCE_FIELDS = [field.name for field in fields(Prediction) if field.name not in SPAN_FIELDS]


def store_suggestions(run: Run, results: Sequence[LinkedPassage], seconds: float = 0, hold: bool = False) -> int:
    """Keep these passages' links, each passage whole and at most once. Return how many suggestions are new.

    With `hold`, annotators go on seeing any other run that has done a passage already.
    """
    by_passage = {int(result.id): result for result in results if not result.error}
    # Made before the transaction, for which experts' saves must wait.
    passages = Passage.objects.filter(pk__in=by_passage).only("text")
    suggestions = [_suggestion(run, each, link) for each in passages for link in by_passage[each.pk].links]
    dropped = [_dropped(run, each, link) for each in passages for link in by_passage[each.pk].dropped]
    with transaction.atomic():
        stored_run = Run.objects.filter(pk=run.pk, corpus__is_removed=False)
        if not stored_run.update(seconds=F("seconds") + seconds):  # also makes a second writer to this run wait
            raise InputError(f"{run} was stopped, since it or its corpus has been removed.")
        # A passage may have been corrected meanwhile. The same run, started again, does the one in its place.
        present = set(Passage.objects.filter(pk__in=by_passage).values_list("pk", flat=True))
        by_passage = {pk: result for pk, result in by_passage.items() if pk in present}
        added = _add_to_corrected(run, by_passage, suggestions, dropped)
        for done in run.coverage.filter(passage__in=by_passage).values_list("passage", flat=True):
            del by_passage[done]
        others = Coverage.objects.filter(passage__in=by_passage, run__corpus=run.corpus_id, run__is_external=False)
        held = set(others.values_list("passage", flat=True)) if hold else set()
        Coverage.objects.bulk_create(Coverage(run=run, passage_id=pk, is_held=pk in held) for pk in by_passage)
        new = Suggestion.objects.bulk_create(each for each in suggestions if each.passage_id in by_passage)
        DroppedCandidate.objects.bulk_create(each for each in dropped if each.passage_id in by_passage)
        costs = {name: sum(getattr(result, name) for result in by_passage.values()) for name in COSTS}
        stored_run.update(**{name: F(name) + cost for name, cost in costs.items()})
    return len(new) + added


def _add_to_corrected(
    run: Run, passage_ids: Collection[int], found: Sequence[Suggestion], dropped: Sequence[DroppedCandidate]
) -> int:
    """The suggestions that a correction carried over stay, since experts may have answered them."""
    corrected = run.coverage.filter(passage__in=passage_ids, is_of_earlier_text=True)
    ids = set(corrected.values_list("passage", flat=True))
    if not ids:
        return 0
    carried = group_by_key((each.passage_id, each) for each in run.suggestions.filter(passage__in=ids))

    def is_new(span: Suggestion | DroppedCandidate) -> bool:
        return span.passage_id in ids and not any(overlap(span, other) for other in carried.get(span.passage_id, ()))

    run.dropped_candidates.filter(passage__in=ids).delete()
    DroppedCandidate.objects.bulk_create(filter(is_new, dropped))
    corrected.update(is_of_earlier_text=False)
    return len(Suggestion.objects.bulk_create(filter(is_new, found)))


def _suggestion(run: Run, passage: Passage, link: Prediction) -> Suggestion:
    passage.check_quote(link.start, link.end, link.text)
    evidence = {name: getattr(link, name) for name in EVIDENCE_FIELDS}  # `asdict(link)` would copy the whole trail
    evidence["runners_up"] = [asdict(candidate) for candidate in link.runners_up]
    return Suggestion(run=run, passage=passage, **Suggestion.columns_for(link), **evidence)


def _dropped(run: Run, passage: Passage, link: Prediction) -> DroppedCandidate:
    passage.check_quote(link.start, link.end, link.text)
    columns = DroppedCandidate.columns_for(link)
    return DroppedCandidate(run=run, passage=passage, confidence=link.confidence, **columns)
