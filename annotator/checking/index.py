"""The index of the occurrences that reviewers may be shown: none in an unassisted, excluded or removed passage.

A page calls `prepare`, and a command or a job calls `refresh`. Both count the newest decisions first.
"""

from contextlib import suppress
from typing import Any

from django.db.models import QuerySet
from filelock import Timeout

from annotator.checking.index_jobs import COMPLETE, BeingPrepared, IndexJob, Preparation
from annotator.checking.index_steps import STEP, Steps, changes_to, follow_rules
from annotator.checking.occurrences import names_in_runs
from annotator.checking.records import Name
from annotator.checking.rules import added_names_in
from annotator.models import Corpus, IndexChange, IndexedName, Job, NameIndex, RuleChange, Run
from annotator.progress import Progress, Silent

JOB = IndexJob("index_names", "Prepare the names for review", queue="review", lock_name="index")
TASK = "Preparing the names for review"
REQUEST_WORK = 3 * STEP  # passages that a request does itself, which is a fraction of a second's work
REQUEST_TALLYING = 5 * STEP  # the work of decisions on a thousand rare names, or on thirty common ones
REQUEST_WAIT = 1.0  # seconds, for another request that is doing them
MOST_CHANGES = 100_000  # that wait for someone to open term review; a few megabytes


def prepare(corpus: Corpus) -> Preparation:
    """Catch up if that is quick, and otherwise see that a job does."""
    if not count_decisions(corpus):
        return JOB.take_over(corpus, may_be_shown=False)
    added_names = added_names_in(corpus)
    if _is_complete(corpus, added_names):
        return COMPLETE
    has_job = JOB.unfinished(corpus) is not None
    if not has_job or not is_ready(corpus):
        with suppress(Timeout), JOB.lock(corpus).acquire(timeout=0 if has_job else REQUEST_WAIT):
            if Steps(corpus.pk, added_names).take(REQUEST_WORK):
                return COMPLETE
    if _is_complete(corpus, added_names):
        return COMPLETE
    return JOB.take_over(corpus, is_ready(corpus))


def require(corpus: Corpus) -> Preparation:
    """Call before reading the tables. Raises `BeingPrepared`."""
    preparation = prepare(corpus)
    if not preparation.is_ready:
        raise BeingPrepared(preparation)
    return preparation


def count_decisions(corpus: Corpus) -> bool:
    """Return whether all are counted. It waits for no job, so that a decision shows in the very next list."""
    done = 0
    while (work := follow_rules(corpus.pk)) is not None:
        done += max(work, 1)
        if done > REQUEST_TALLYING:
            return False
    return True


def is_ready(corpus: Corpus) -> bool:
    """Whether it holds only occurrences that may be shown. This writes nothing, and starts nothing."""
    # In this order, as one step turns a change to the whole corpus into a check of every passage.
    return not _has_changes(corpus, False) and NameIndex.objects.filter(corpus=corpus, checked_to=None).exists()


def refresh(corpus: Corpus, progress: Progress | None = None) -> None:
    """Bring it up to date, however long that takes. Call this outside a transaction."""
    progress = progress or Silent()
    done, total = 0, work_left(corpus)
    steps = Steps(corpus.pk, {})
    while True:
        # The lock is let go between rounds, so that a second caller can be cancelled, and sees the progress.
        with suppress(Timeout), JOB.lock(corpus).acquire(timeout=REQUEST_WAIT):
            corpus = Corpus.with_removed.filter(pk=corpus.pk).first() or corpus  # its namespaces bear on its rules
            if (added_names := added_names_in(corpus)) != steps.added_names:
                steps = Steps(corpus.pk, added_names)
            if steps.take(10 * STEP):
                break
        left = work_left(corpus)
        total = max(total, done + left)
        done = total - left
        progress.show(TASK, done, total)
    clear_needless_changes()


def refresh_job(job: Job, progress: Progress) -> str:
    assert job.corpus is not None
    refresh(job.corpus, progress)
    return "The names are ready for review."


def refresh_if_begun(corpus: Corpus, progress: Progress | None = None) -> None:
    """Afterwards it holds no word of what has been removed."""
    if NameIndex.objects.filter(corpus=corpus).exists():
        refresh(corpus, progress)


def limit_changes() -> None:
    """Keep the tables of changes small on a site where nobody opens term review. The server calls this often."""
    if any(model.objects.all()[MOST_CHANGES:].exists() for model in (IndexChange, RuleChange)):
        clear_needless_changes()
        for corpus in Corpus.objects.filter(pk__in=NameIndex.objects.values("corpus")):
            if _has_changes(corpus, False) or _has_changes(corpus, True) or _rule_changes(corpus).exists():
                JOB.start(corpus)


def clear_needless_changes() -> None:
    """Those to what has no index: it is purged, or all of it will be read when it gets one."""
    indexed = NameIndex.objects.values("corpus")
    needless: list[QuerySet[Any]] = [
        IndexChange.objects.filter(corpus__isnull=False).exclude(corpus__in=indexed),
        IndexChange.objects.filter(run__isnull=False).exclude(run__in=Run.objects.filter(corpus__in=indexed)),
        RuleChange.objects.exclude(corpus__in=indexed),
    ]
    for changes in needless:
        # Deleting nothing would still keep the writers waiting while it looks.
        while changes.exists():
            changes.filter(pk__in=changes.values("pk")[: 50 * STEP]).delete()


def names_of(corpus: Corpus, term: str) -> set[Name]:
    """The senses that a term has. It never waits for the index, so a save may call it."""
    if is_ready(corpus) and not _has_changes(corpus, additions=True):
        names = IndexedName.objects.filter(corpus=corpus, term=term).values_list(*Name._fields)
        return {Name(*name) for name in names}
    return names_in_runs(corpus, term)


def _rule_changes(corpus: Corpus) -> QuerySet[RuleChange]:
    return RuleChange.objects.filter(corpus=corpus.pk)


def _has_changes(corpus: Corpus, additions: bool) -> bool:
    return any(changes.exists() for changes in changes_to(corpus.pk, additions))


def _is_complete(corpus: Corpus, added_names: dict[str, str]) -> bool:
    if _has_changes(corpus, additions=False) or _has_changes(corpus, additions=True):
        return False
    state = NameIndex.objects.filter(corpus=corpus, checked_to=None).first()
    return state is not None and state.added_names == added_names and not state.new_terms


def work_left(corpus: Corpus) -> int:
    """In passages, roughly."""
    state, last = NameIndex.objects.filter(corpus=corpus).first(), corpus.last_number()
    if state is None:
        return last
    left = 0 if state.checked_to is None else max(last - state.checked_to, 0)
    left += max(last - state.searched_to, 0) if state.new_terms else 0
    changes = [*changes_to(corpus.pk, additions=False), *changes_to(corpus.pk, additions=True)]
    return left + _rule_changes(corpus).count() + sum(each.count() for each in changes)
