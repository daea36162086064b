"""Changing a corpus's settings and its exclusions, with all that follows from that."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef

from annotator.gold.standing import refresh_corpus
from annotator.models import Annotation, Corpus, Exposure, Help, Job, Passage, Reading, Role, User
from annotator.models.texts import PassageQuerySet
from annotator.progress import Progress, Silent
from annotator.team.arranging import arrange

QUEUE_SETTINGS = {"sample_size", "sample_seed", "historical_first"}
AT_ONCE = 2000  # passages; a larger corpus is brought up to date by a job
BATCH = 2000


def change_settings(lead: User, corpus: Corpus, changes: Mapping[str, Any], *, rearrange: bool = False) -> Job | None:
    """Save the changes, and bring gold and the queue in line. Return the job that does so, if it takes one."""
    if changes.get("readings_required", 0) > corpus.readings_required:
        _note_labels_seen(corpus, corpus.passages.filter(finished_readings__lt=changes["readings_required"]))
    Corpus.objects.filter(pk=corpus.pk).update(**changes)
    corpus.refresh_from_db()
    needs = {"gold": "readings_required" in changes, "queue": rearrange or bool(QUEUE_SETTINGS & changes.keys())}
    if any(needs.values()) and corpus.last_number() > AT_ONCE:
        return Job.objects.start(catch_up_job, "Apply the new settings", lead, corpus, needs=needs)
    _catch_up(corpus, Silent(), **needs)
    return None


def catch_up_job(job: Job, progress: Progress) -> str:
    assert job.corpus is not None
    _catch_up(job.corpus, progress, **job.arguments["needs"])
    return "The queue and gold now follow the corpus's settings."


def set_excluded(corpus: Corpus, passages: PassageQuerySet, excluded: bool) -> int:
    """Take passages out of the queue, gold and the figures, or put them back. Return how many changed."""
    changing = passages.visible().filter(corpus=corpus, is_excluded=not excluded).order_by()
    count = 0
    while ids := list(changing.values_list("pk", flat=True)[:BATCH]):
        with transaction.atomic():
            batch = Passage.objects.filter(pk__in=ids)
            if not excluded:
                _note_labels_seen(corpus, batch)
                corpus.rewind_queue()
            count += batch.update(is_excluded=excluded)
    return count


def _catch_up(corpus: Corpus, progress: Progress, *, gold: bool, queue: bool) -> None:
    if gold:
        progress.show("Working out gold again", 0)
        refresh_corpus(corpus)
    if queue:
        arrange(corpus, progress)


def _note_labels_seen(corpus: Corpus, returning: PassageQuerySet) -> None:
    """Before passages return to the queue: a curator who could see their labels can't read them unassisted."""
    labelled = returning.filter(pk__in=Annotation.objects.values("passage"))
    for member in corpus.memberships.filter(role__in=Role.CURATOR.and_above(), takes_passages=True):
        unread = labelled.filter(~Exists(Reading.objects.filter(user=member.user, passage=OuterRef("pk"))))
        ids = list(unread.curated_by(member.user).values_list("pk", flat=True))
        for first in range(0, len(ids), BATCH):
            Exposure.objects.note(member.user, ids[first : first + BATCH], [Help.OTHERS])
