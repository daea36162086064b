"""What the indexes of a corpus share: how far one has got, and the job that catches up when a request can't."""

from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from filelock import FileLock

from annotator.jobs.tasks import start_job
from annotator.models import Corpus, Job
from ontology.errors import InputError

RETRY_AFTER = timedelta(minutes=1)  # when the job has failed or was cancelled


@dataclass(frozen=True, slots=True)
class Preparation:
    is_ready: bool  # it may be shown
    is_complete: bool  # false while it is ready, but new passages, suggestions or added names are still coming in
    percent: int | None = None  # of the work that is under way, if that is known
    problem: str = ""  # why the last attempt stopped; another follows within a minute


COMPLETE = Preparation(is_ready=True, is_complete=True)


class BeingPrepared(InputError):
    def __init__(
        self, preparation: Preparation, what: str = "The names of this corpus are being prepared for review"
    ) -> None:
        super().__init__(f"{what}; try again shortly.")
        self.preparation = preparation


@dataclass(frozen=True, slots=True)
class IndexJob:
    """A kind of job, of which a corpus has one at a time."""

    kind: str
    title: str
    queue: str
    lock_name: str

    def lock(self, corpus: Corpus) -> FileLock:
        """It only saves two from doing the same work. The index's version is what keeps their writes apart."""
        return FileLock(settings.DATA_DIR / f"{self.lock_name}-{corpus.pk}.lock")

    def unfinished(self, corpus: Corpus) -> Job | None:
        return corpus.jobs.unfinished().filter(kind=self.kind).first()

    def start(self, corpus: Corpus) -> Job:
        """Unless one is under way, or has only just failed."""
        if job := self.unfinished(corpus):
            return job
        with transaction.atomic():
            list(Corpus.objects.filter(pk=corpus.pk).select_for_update(no_key=True).values_list("pk"))
            last = corpus.jobs.filter(kind=self.kind).first()
            has_stopped = last and last.status != Job.Status.DONE
            if last and (last.is_unfinished or (has_stopped and timezone.now() - last.created_at < RETRY_AFTER)):
                return last
            return start_job(self.kind, self.title, None, corpus, self.queue)

    def take_over(self, corpus: Corpus, may_be_shown: bool) -> Preparation:
        job = self.start(corpus)
        percent = 100 * job.done // job.total if job.total else None
        return Preparation(may_be_shown, False, percent, "" if job.is_unfinished else job.summary)
