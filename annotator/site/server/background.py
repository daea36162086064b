"""Threads beside the web server: they keep the search warm, jobs moving and gold up to date."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from django.db import close_old_connections
from threadpoolctl import threadpool_limits

from annotator import vocabulary
from annotator.counting.link_index.preparing import limit_changes
from annotator.gold.store import recompute_outdated
from annotator.jobs.tasks import start_job
from annotator.models import Job
from annotator.review.parts import warm_small_words
from annotator.site.server.supervisor import Supervisor
from ontology.search import ConceptSearch

logger = logging.getLogger(__name__)

PAUSE_SECONDS = 1.0
GOLD_BATCH = 200


class SearchLoader:
    """Builds the search's indexes. Has a worker compute the embeddings, once for each start, and then loads them."""

    def __init__(self) -> None:
        self._requested: set[tuple[str, str]] = set()  # each release by its file and its names
        self._warmed: ConceptSearch | None = None

    def check(self) -> None:
        search = vocabulary.current_search()
        if search is not self._warmed:
            _warm(search)
            self._warmed = search
            logger.info("Search by name is ready")
        if search.embeddings is None or search.semantic:
            return
        if search.embeddings.ready:
            search.embeddings.load()
            _limit_to_one_thread()
            _warm(search)
            logger.info("Search by meaning is ready")
        elif (key := (search.release.digest, search.release.names_key)) not in self._requested:
            self._requested.add(key)
            if not Job.objects.unfinished().filter(queue="embeddings", arguments__digest=search.release.digest):
                start_job("embed", "Prepare search by meaning", None, None, "embeddings", digest=search.release.digest)


def _warm(search: ConceptSearch) -> None:
    search.warm()
    warm_small_words()
    vocabulary.freeze_gc()


def _limit_to_one_thread() -> None:
    """A query is too small to share out, and threads that spin while they wait take the cores from other requests."""
    import torch  # slow to import, and needed only for search by meaning

    torch.set_num_threads(1)
    threadpool_limits(1, "blas")


def _finish_outdated_gold() -> None:
    """What a cancelled job or a killed command left, a little at a time so that requests don't wait."""
    recompute_outdated(limit=GOLD_BATCH)


@contextmanager
def background_threads() -> Iterator[None]:
    stopping = threading.Event()
    supervisor = Supervisor()
    jobs = threading.Thread(target=_repeat, args=(supervisor.check, stopping), daemon=True)
    jobs.start()
    for step in (SearchLoader().check, _finish_outdated_gold, limit_changes):
        threading.Thread(target=_repeat, args=(step, stopping), daemon=True).start()
    try:
        yield
    finally:
        stopping.set()
        jobs.join(timeout=5)
        supervisor.stop()


def _repeat(step: Callable[[], None], stopping: threading.Event) -> None:
    pause = 0.0
    while not stopping.wait(pause):
        try:
            close_old_connections()
            step()
            pause = PAUSE_SECONDS
        except Exception:
            logger.exception("Background work failed, and will be tried again")
            pause = min(2 * pause + PAUSE_SECONDS, 300)
