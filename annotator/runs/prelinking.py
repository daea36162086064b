"""Running a linker over stored passages and keeping its suggestions."""

import hashlib
import json
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import asdict, dataclass, field, replace

from django.conf import settings
from django.db import transaction

from annotator import vocabulary
from annotator.models import Corpus, Passage, Run
from annotator.models.documents import DocumentQuerySet
from annotator.progress import Progress
from annotator.runs.backlog import Backlog
from annotator.runs.choosing import choose_linker
from annotator.runs.learning import learned_names, learned_through_files, record_learned
from annotator.runs.suggestions import store_suggestions
from linking.linkers import estimate
from linking.options import LinkerOptions
from linking.records import LinkedPassage, Linker, Provenance
from ontology.errors import InputError
from ontology.search import ConceptSearch

# A transaction holds at most this much, so that an expert's save never waits long, and a kill costs little.
BATCH_PASSAGES = 25
BATCH_SECONDS = 1.0
FAILURES_IN_A_ROW = 20


@dataclass(frozen=True, slots=True)
class Plan:
    options: LinkerOptions
    may_fall_back: bool = False
    limit: int | None = None
    learn: bool = False
    workers: int | None = None
    scheduler: str | None = None


@dataclass(slots=True)
class Outcome:
    run: Run
    passages: int = 0
    suggestions: int = 0
    failed: list[int] = field(default_factory=list)

    def __str__(self) -> str:
        run = f"{self.run}, in {self.run.corpus}"
        if not self.passages and not self.failed:
            return f"{run}, has done these passages already."
        failures = f" {len(self.failed):,} failed, and are tried again next time." if self.failed else ""
        return f"{run}: {self.suggestions:,} suggestions for {self.passages:,} passages.{failures}"


def prelink(documents: DocumentQuerySet, search: ConceptSearch, plan: Plan, progress: Progress) -> Iterator[Outcome]:
    """A run for each corpus. The same inputs again resume the same run."""
    for corpus in list(documents.corpora()):
        names, teachers = learned_names(corpus) if plan.learn else ((), [])
        namespaces = plan.options.namespaces or tuple(corpus.suggested_namespaces)
        options = replace(plan.options, namespaces=namespaces, learned=names)
        linker, options = choose_linker(search, options, progress, plan.may_fall_back)
        teachers += learned_through_files(corpus, options)
        outcome = Outcome(_run_for(corpus, linker.provenance, search, options, teachers))
        passages = corpus.passages.visible().filter(document__in=documents, is_excluded=False)
        if plan.learn:  # or a later reader would be handed a passage's own gold as suggestions
            passages = passages.exclude(standing=Passage.Standing.GOLD)
        backlog = Backlog(outcome.run, passages, plan.limit)
        if backlog.passages and (forecast := estimate(linker, backlog.words)):
            progress.say(forecast)
        results = _results(backlog, linker, search, replace(plan, options=options), progress)
        del linker  # with a cluster, only the workers need the model from here on
        vocabulary.freeze_gc()
        with closing(results):
            _store(results, outcome, backlog.passages, progress)
        yield outcome
        if plan.limit and outcome.passages >= plan.limit:
            return
        plan = replace(plan, limit=plan.limit and plan.limit - outcome.passages)


@transaction.atomic
def _run_for(
    corpus: Corpus, provenance: Provenance, search: ConceptSearch, options: LinkerOptions, teachers: list[int]
) -> Run:
    facts = {**asdict(provenance), "release": search.release.digest}
    if options.learned:
        facts["parameters"]["learned"] = [asdict(name) for name in options.learned]
    fingerprint = hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()
    run, _ = corpus.runs.get_or_create(fingerprint=fingerprint, defaults=facts)
    record_learned(run, teachers)
    return run


def _results(
    backlog: Backlog, linker: Linker, search: ConceptSearch, plan: Plan, progress: Progress
) -> Generator[LinkedPassage, None, None]:
    if not backlog.passages or not (plan.workers or plan.scheduler):
        return (result for document, wanted in backlog for result in linker.link(document, wanted))
    from linking.cluster import Kit, link_on_cluster  # Dask is an extra

    # Workers on this machine share its stored answers; others keep their own.
    cache = None if plan.scheduler else settings.DATA_DIR / "cache"
    kit = Kit.pack(search, plan.options, linker.provenance, cache)
    return link_on_cluster(backlog, kit, plan.scheduler, plan.workers, progress.say)


def _store(results: Iterable[LinkedPassage], outcome: Outcome, total: int, progress: Progress) -> None:
    batch: list[LinkedPassage] = []
    saved_at, in_a_row = time.monotonic(), 0

    def save() -> None:
        nonlocal saved_at
        now = time.monotonic()
        outcome.suggestions += store_suggestions(outcome.run, batch, now - saved_at)
        outcome.passages += len(batch)
        batch.clear()
        saved_at = now

    progress.show("Linking passages", 0, total)
    try:
        for result in results:
            in_a_row = in_a_row + 1 if result.error else 0
            if result.error:
                outcome.failed.append(int(result.id))
                progress.say(f"{Passage.objects.get(pk=result.id)} failed: {result.error}")
            else:
                batch.append(result)
            if in_a_row >= FAILURES_IN_A_ROW:
                raise InputError(f"Stopped after {in_a_row} passages failed in a row; finished ones are kept.")
            if len(batch) >= BATCH_PASSAGES or time.monotonic() - saved_at >= BATCH_SECONDS:
                save()
                progress.show("Linking passages", outcome.passages + len(outcome.failed), total)
    finally:
        save()
    progress.show("Linking passages", total, total)
