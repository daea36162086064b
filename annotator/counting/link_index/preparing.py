"""Seeing that the stored links are up to date. A page calls `require`, and a command or a job calls `refresh`.

A change goes from its trigger to the index of names, and from there to the links. So each of these brings that index
along, and term review never waits for the links.
"""

from contextlib import suppress
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet, Sum
from filelock import Timeout

from annotator.checking import index, index_steps
from annotator.checking.index_jobs import COMPLETE, BeingPrepared, IndexJob, Preparation
from annotator.checking.index_steps import STEP
from annotator.checking.rules import added_names_in
from annotator.counting.link_index.steps import LinkSteps, basis_of, changes_to, line_changes_to, outdated_forms
from annotator.models import (
    Corpus,
    Coverage,
    CoveredPassage,
    Job,
    LinkChange,
    LinkIndex,
    NameIndex,
    Passage,
    RuleChange,
)
from annotator.progress import Progress, Silent

JOB = IndexJob("index_links", "Prepare the counts", queue="counting", lock_name="links")
TASK = "Preparing the counts"
REQUEST_WORK = 5 * STEP  # passages that a request does itself, in about a second
JOB_STEP = 5 * STEP  # with fewer passages, half of the time goes into building each step's queries
ROUND = 10 * STEP  # passages between two reports of progress


def being_prepared(preparation: Preparation) -> BeingPrepared:
    done = "" if preparation.percent is None else f" ({preparation.percent}% is done)"
    return BeingPrepared(preparation, f"The counts of this corpus are being prepared{done}")


def prepare(corpus: Corpus) -> Preparation:
    """Catch up if that is quick, and otherwise see that a job does."""
    corpus = _as_it_is_now(corpus)
    if _is_complete(corpus):
        return COMPLETE
    index.prepare(corpus)
    has_job = JOB.unfinished(corpus) is not None
    with suppress(Timeout), JOB.lock(corpus).acquire(timeout=0 if has_job else index.REQUEST_WAIT):
        steps = LinkSteps(corpus.pk, STEP)
        # A step's worth is enough to learn of much work, which is better left to the job whole.
        if not steps.take(STEP) and _work_left(corpus) <= REQUEST_WORK:
            steps.take(REQUEST_WORK + STEP)
    return COMPLETE if _is_complete(corpus) else JOB.take_over(corpus, _is_ready(corpus))


def require(corpus: Corpus) -> Preparation:
    """Call before reading the tables. Raises `BeingPrepared`."""
    preparation = prepare(corpus)
    if not preparation.is_ready:
        raise being_prepared(preparation)
    return preparation


def refresh(corpus: Corpus, progress: Progress | None = None) -> None:
    """Bring the names and then the links up to date, however long that takes. Call this outside a transaction."""
    report, steps = _Report(corpus, progress or Silent()), LinkSteps(corpus.pk, JOB_STEP)
    while True:
        index.refresh(corpus, report)
        with suppress(Timeout), JOB.lock(corpus).acquire(timeout=index.REQUEST_WAIT):
            if steps.take(ROUND):
                break
        report.show(TASK, 0)
    clear_needless_changes()


def refresh_job(job: Job, progress: Progress) -> str:
    assert job.corpus is not None
    refresh(job.corpus, progress)
    return "The counts are ready."


def wait_for(corpus: Corpus, progress: Progress | None = None) -> None:
    """As `refresh`, but it writes nothing where nothing has changed."""
    if not _is_complete(_as_it_is_now(corpus)):
        refresh(corpus, progress)


def refresh_if_begun(corpus: Corpus, progress: Progress | None = None) -> None:
    """Afterwards neither the names nor the links hold a word of what has been removed."""
    if LinkIndex.objects.filter(corpus=corpus).exists():
        refresh(corpus, progress)
    else:
        index.refresh_if_begun(corpus, progress)


def limit_changes() -> None:
    """Keep the tables of changes small on a site where nobody reviews or counts. The server calls this often."""
    index.limit_changes()
    if LinkChange.objects.all()[index.MOST_CHANGES :].exists():
        clear_needless_changes()
        for corpus in Corpus.objects.filter(pk__in=LinkIndex.objects.values("corpus")):
            if LinkChange.objects.filter(corpus=corpus).exists() or line_changes_to(corpus.pk).exists():
                JOB.start(corpus)


def clear_needless_changes() -> None:
    """Those to what has no index: it is purged, or all of it will be read when it gets one."""
    index.clear_needless_changes()
    indexed = Passage.objects.filter(pk=OuterRef("passage"), corpus__in=LinkIndex.objects.values("corpus"))
    needless = LinkChange.objects.filter(~Exists(indexed), corpus=None)
    while needless.exists():
        LinkChange.objects.filter(pk__in=needless.values("pk")[: 50 * STEP]).delete()


class _Report:
    """Shows the work on the names and on the links as one task, whose percentage never falls to nothing between."""

    def __init__(self, corpus: Corpus, progress: Progress) -> None:
        self._corpus, self._progress = corpus, progress
        self._done = self._total = 0

    def show(self, task: str, done: int, total: int | None = None) -> None:
        names_left = max((total or 0) - done, 0)
        # What the names have yet to do, the links will have to do as well.
        left = names_left + max(names_left, _work_left(self._corpus))
        self._total = max(self._total, self._done + left)
        self._done = self._total - left
        self._progress.show(TASK, self._done, self._total)

    def say(self, message: str) -> None:
        self._progress.say(message)


def _as_it_is_now(corpus: Corpus) -> Corpus:
    return Corpus.with_removed.filter(pk=corpus.pk).first() or corpus


def _additions(corpus: Corpus) -> list[QuerySet[Any]]:
    return [*index_steps.changes_to(corpus.pk, additions=True), changes_to(corpus.pk, additions=True)]


def _is_complete(corpus: Corpus) -> bool:
    return not any(changes.exists() for changes in _additions(corpus)) and _has_only_additions(corpus)


def _is_ready(corpus: Corpus) -> bool:
    """Whether every stored passage has its present links, though a run or an import may be adding others."""
    is_stored = Exists(CoveredPassage.objects.filter(corpus=corpus, passage=OuterRef("passage")))
    is_shown = Exists(Coverage.objects.filter(run=OuterRef("run"), passage=OuterRef("passage")).shown())
    return _has_only_additions(corpus) and not any(
        changes.filter(is_stored, Q(run=None) | is_shown).exists() for changes in _additions(corpus)
    )


def _has_only_additions(corpus: Corpus) -> bool:
    """It looks in the order in which a change travels, so that none slips past."""
    for_names = [RuleChange.objects.filter(corpus=corpus.pk), *index_steps.changes_to(corpus.pk, additions=False)]
    if any(changes.exists() for changes in for_names):
        return False
    names, added_names = NameIndex.objects.filter(corpus=corpus).first(), added_names_in(corpus)
    if names is None or names.added_names != added_names or names.new_terms:
        return False
    state = LinkIndex.objects.filter(corpus=corpus).first()
    if state is None or state.added_names != added_names or state.basis != basis_of(corpus):
        return False
    for_links = [line_changes_to(corpus.pk), changes_to(corpus.pk, additions=False), outdated_forms(corpus.pk)]
    if any(changes.exists() for changes in for_links):
        return False
    return LinkIndex.objects.filter(corpus=corpus, checked_to=None).exists()


def _work_left(corpus: Corpus) -> int:
    """In passages, roughly."""
    state, last = LinkIndex.objects.filter(corpus=corpus).first(), corpus.last_number()
    if state is None:
        return last
    left = 0 if state.checked_to is None else max(last - state.checked_to, 0)
    left += outdated_forms(corpus.pk).aggregate(links=Sum("count"))["links"] or 0
    return left + LinkChange.objects.filter(corpus=corpus, passage__isnull=False).count()
