"""The index of the occurrences that reviewers may be shown: none in an unassisted, excluded or removed passage.

A page calls `prepare`, and a command or a job calls `refresh`. Decisions are not in it; they are applied on reading.
"""

from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from filelock import FileLock, Timeout

from annotator.checking.index_steps import STEP, Steps, changes_to
from annotator.checking.occurrences import names_in_runs
from annotator.checking.records import Name
from annotator.checking.rules import Rules
from annotator.jobs.tasks import start_job
from annotator.models import Corpus, IndexChange, IndexedName, Job, NameIndex, Run
from annotator.progress import Progress, Silent
from ontology.errors import InputError

JOB = "index_names"
TASK = "Preparing the names for review"
REQUEST_WORK = 3 * STEP  # passages that a request does itself, which is a fraction of a second's work
REQUEST_WAIT = 1.0  # seconds, for another request that is doing them
RETRY_AFTER = timedelta(minutes=1)  # when the job has failed or was cancelled


@dataclass(frozen=True, slots=True)
class Preparation:
    is_ready: bool  # it may be shown
    is_complete: bool  # false while it is ready, but new passages, suggestions or added names are still coming in
    percent: int | None = None  # of the work that is under way, if that is known
    problem: str = ""  # why the last attempt stopped; another follows within a minute


COMPLETE = Preparation(is_ready=True, is_complete=True)


class BeingPrepared(InputError):
    def __init__(self, preparation: Preparation) -> None:
        super().__init__("The names of this corpus are being prepared for review; try again shortly.")
        self.preparation = preparation


def prepare(corpus: Corpus, rules: Rules | None = None) -> Preparation:
    """Catch up if that is quick, and otherwise see that a job does. `rules`, if given, are all of the corpus's."""
    added_names = _added_names(corpus, rules)
    if _is_complete(corpus, added_names):
        return COMPLETE
    has_job = _unfinished_job(corpus) is not None
    if not has_job or not is_ready(corpus):
        with suppress(Timeout), _lock(corpus).acquire(timeout=0 if has_job else REQUEST_WAIT):
            if Steps(corpus.pk, added_names).take(REQUEST_WORK):
                return COMPLETE
    if _is_complete(corpus, added_names):
        return COMPLETE
    job = _job_for(corpus)
    percent = 100 * job.done // job.total if job.total else None
    return Preparation(is_ready(corpus), False, percent, "" if job.is_unfinished else job.summary)


def require(corpus: Corpus, rules: Rules | None = None) -> Preparation:
    """Call before reading the tables. Raises `BeingPrepared`."""
    preparation = prepare(corpus, rules)
    if not preparation.is_ready:
        raise BeingPrepared(preparation)
    return preparation


def is_ready(corpus: Corpus) -> bool:
    """Whether it may be shown as it stands. This writes nothing, and starts nothing."""
    # In this order, as one step turns a change to the whole corpus into a check of every passage.
    return not _has_changes(corpus, False) and NameIndex.objects.filter(corpus=corpus, checked_to=None).exists()


def refresh(corpus: Corpus, progress: Progress | None = None) -> None:
    """Bring it up to date, however long that takes. Call this outside a transaction."""
    progress = progress or Silent()
    done, total = 0, _work_left(corpus)
    steps = Steps(corpus.pk, {})
    while True:
        # The lock is let go between rounds, so that a second caller can be cancelled, and sees the progress.
        with suppress(Timeout), _lock(corpus).acquire(timeout=REQUEST_WAIT):
            corpus = Corpus.with_removed.filter(pk=corpus.pk).first() or corpus  # its namespaces bear on its rules
            if (added_names := _added_names(corpus)) != steps.added_names:
                steps = Steps(corpus.pk, added_names)
            if steps.take(10 * STEP):
                break
        left = _work_left(corpus)
        total = max(total, done + left)
        done = total - left
        progress.show(TASK, done, total)
    _clear_changes_to_what_is_purged()


def refresh_job(job: Job, progress: Progress) -> str:
    assert job.corpus is not None
    refresh(job.corpus, progress)
    return "The names are ready for review."


def refresh_if_begun(corpus: Corpus, progress: Progress | None = None) -> None:
    """Afterwards it holds no word of what has been removed."""
    if NameIndex.objects.filter(corpus=corpus).exists():
        refresh(corpus, progress)


def names_of(corpus: Corpus, term: str) -> set[Name]:
    """The senses that a term has. It never waits for the index, so a save may call it."""
    if is_ready(corpus) and not _has_changes(corpus, additions=True):
        names = IndexedName.objects.filter(corpus=corpus, term=term).values_list(*Name._fields)
        return {Name(*name) for name in names}
    return names_in_runs(corpus, term)


def _added_names(corpus: Corpus, rules: Rules | None = None) -> dict[str, str]:
    return (Rules.of(corpus) if rules is None else rules).added_names()


def _has_changes(corpus: Corpus, additions: bool) -> bool:
    return any(changes.exists() for changes in changes_to(corpus.pk, additions))


def _is_complete(corpus: Corpus, added_names: dict[str, str]) -> bool:
    if _has_changes(corpus, additions=False) or _has_changes(corpus, additions=True):
        return False
    state = NameIndex.objects.filter(corpus=corpus, checked_to=None).first()
    return state is not None and state.added_names == added_names and not state.new_terms


def _work_left(corpus: Corpus) -> int:
    """In passages, roughly."""
    state, last = NameIndex.objects.filter(corpus=corpus).first(), corpus.last_number()
    if state is None:
        return last
    left = 0 if state.checked_to is None else max(last - state.checked_to, 0)
    left += max(last - state.searched_to, 0) if state.new_terms else 0
    changes = [*changes_to(corpus.pk, additions=False), *changes_to(corpus.pk, additions=True)]
    return left + sum(each.count() for each in changes)


def _lock(corpus: Corpus) -> FileLock:
    """It only saves two from doing the same work. The index's version is what keeps their writes apart."""
    return FileLock(settings.DATA_DIR / f"index-{corpus.pk}.lock")


def _unfinished_job(corpus: Corpus) -> Job | None:
    return corpus.jobs.unfinished().filter(kind=JOB).first()


def _job_for(corpus: Corpus) -> Job:
    if job := _unfinished_job(corpus):
        return job
    with transaction.atomic():
        list(Corpus.objects.filter(pk=corpus.pk).select_for_update(no_key=True).values_list("pk"))
        last = corpus.jobs.filter(kind=JOB).first()
        has_just_stopped = last and last.status != Job.Status.DONE and timezone.now() - last.created_at < RETRY_AFTER
        if last and (last.is_unfinished or has_just_stopped):
            return last
        return start_job(JOB, "Prepare the names for review", None, corpus, "review")


def _clear_changes_to_what_is_purged() -> None:
    changes = IndexChange.objects.all()
    for column, owners in (("corpus", Corpus.with_removed.all()), ("run", Run.objects.all())):
        named = set(changes.filter(**{f"{column}__isnull": False}).values_list(column, flat=True).distinct())
        for pk in named - set(owners.values_list("pk", flat=True)):
            while changes.filter(pk__in=changes.filter(**{column: pk}).values("pk")[: 50 * STEP]).delete()[0]:
                pass
