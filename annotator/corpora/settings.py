"""Changing a corpus's settings and its exclusions, with all that follows from that."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction

from annotator.annotating.exposure import record_labels_open_to_curators
from annotator.corpora.queue_order import order_queue
from annotator.gold.store import gold_rules_transaction, mark_outdated, recompute_outdated
from annotator.jobs.tasks import start_job
from annotator.models import Corpus, Job, Passage, User
from annotator.models.passages import PassageQuerySet
from annotator.progress import Progress, Silent

QUEUE_SETTINGS = {"sample_size", "sample_seed", "historical_first"}
MAX_PASSAGES_WITHOUT_JOB = 2000
BATCH = 2000


def change_settings(lead: User, corpus: Corpus, changes: Mapping[str, Any], *, reorder: bool = False) -> Job | None:
    """Save the changes, and bring gold and the queue in line. Return the job that does so, if it takes one.

    What an earlier job left undone is done too.
    """
    values = dict(changes)
    if reorder or QUEUE_SETTINGS & changes.keys():
        values["queue_is_outdated"] = True
    if "readings_required" in changes:
        _save_with_new_required_readings(corpus, values)
    else:
        Corpus.objects.filter(pk=corpus.pk).update(**values)
    corpus.refresh_from_db()
    has_work = corpus.queue_is_outdated or corpus.passages.filter(gold_is_outdated=True).exists()
    if has_work and corpus.last_number() > MAX_PASSAGES_WITHOUT_JOB:
        return start_job("apply_settings", "Apply the new settings", lead, corpus)
    _apply_settings(corpus, Silent())
    return None


def apply_settings_job(job: Job, progress: Progress) -> str:
    assert job.corpus is not None
    _apply_settings(job.corpus, progress)
    return "The queue and gold now follow the corpus's settings."


def set_excluded(corpus: Corpus, passages: PassageQuerySet, excluded: bool) -> int:
    """Take passages out of the queue, gold and the figures, or put them back. Return how many changed."""
    changing = passages.visible().filter(corpus=corpus, is_excluded=not excluded).order_by()
    count = 0
    while ids := list(changing.values_list("pk", flat=True)[:BATCH]):
        with transaction.atomic():
            batch = Passage.objects.filter(pk__in=ids)
            if not excluded:
                record_labels_open_to_curators(corpus, batch)
                corpus.rewind_queue()
            count += batch.update(is_excluded=excluded, excluded_by_import=False)
    # What an import had excluded is now the lead's choice, which no label undoes.
    adopted = passages.filter(corpus=corpus, excluded_by_import=True).order_by()
    while excluded and (ids := list(adopted.values_list("pk", flat=True)[:BATCH])):
        Passage.objects.filter(pk__in=ids).update(excluded_by_import=False)
    return count


def _save_with_new_required_readings(corpus: Corpus, values: Mapping[str, Any]) -> None:
    required = values["readings_required"]
    with gold_rules_transaction():
        corpus.refresh_from_db()
        fewer, more = sorted((corpus.readings_required, required))
        affected = corpus.passages.filter(finished_readings__gte=fewer, finished_readings__lt=more)
        if required > corpus.readings_required:
            record_labels_open_to_curators(corpus, affected)
        Corpus.objects.filter(pk=corpus.pk).update(**values)
        mark_outdated(affected)
        corpus.rewind_queue()


def _apply_settings(corpus: Corpus, progress: Progress) -> None:
    recompute_outdated(progress)
    if corpus.queue_is_outdated:
        order_queue(corpus, progress)
        applied = {name: getattr(corpus, name) for name in QUEUE_SETTINGS}
        Corpus.objects.filter(pk=corpus.pk, **applied).update(queue_is_outdated=False)
