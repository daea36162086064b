"""Running a linker over stored passages and keeping its suggestions."""

import hashlib
import json
import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import asdict, dataclass, replace

from django.conf import settings
from django.db import transaction

from annotator import vocabulary
from annotator.checking.rules import Rules
from annotator.counting.link_index import preparing as link_index
from annotator.models import Corpus, Job, Passage, Run
from annotator.models.documents import DocumentQuerySet
from annotator.progress import Progress
from annotator.runs.decided_names import DecidedNames
from annotator.runs.learning import (
    known_to_reviewers,
    learned_names,
    learned_through_files,
    names_files,
    record_learned,
)
from annotator.runs.names import UNFINISHED, check_run_name, record_part, rename
from annotator.runs.pending import PendingPassages
from annotator.runs.shown import HOW_TO_SWITCH, passages_by_shown_run, replace_earlier_runs, what_annotators_see
from annotator.runs.suggestions import store_suggestions
from linking.linkers import build_linker, estimate
from linking.options import LinkerOptions
from linking.pipeline import Pipeline
from linking.records import LinkedPassage, Provenance
from ontology.errors import InputError
from ontology.search import ConceptSearch

# A transaction holds at most this much, so that an expert's save never waits long, and a kill costs little.
SAVE_AFTER_PASSAGES = 25
SAVE_AFTER_SECONDS = 1.0
MOST_FAILURES_IN_A_ROW = 20
INDEX_AFTER_SECONDS = 5.0  # so that term review and counts follow a run with no job of their own


@dataclass(frozen=True, slots=True)
class Plan:
    options: LinkerOptions
    limit: int | None = None
    learn: bool = False
    workers: int | None = None
    scheduler: str | None = None
    name: str = ""

    def __post_init__(self) -> None:
        if self.name:
            check_run_name(self.name)


@dataclass(slots=True)
class PrelinkReport:
    run: Run
    passages: int = 0
    suggestions: int = 0
    failures: int = 0
    why_held: str = ""

    def __str__(self) -> str:
        corpus = self.run.corpus
        seen = what_annotators_see(corpus, passages_by_shown_run(corpus))
        return f"{self._what_was_done()}\n" + " ".join(filter(None, [self.why_held, seen, HOW_TO_SWITCH]))

    def _what_was_done(self) -> str:
        run = f"{self.run}, in {self.run.corpus}"
        if not self.passages and not self.failures:
            return f"{run}, has done these passages already."
        failures = f" {self.failures:,} failed, and are tried again next time." if self.failures else ""
        return f"{run}: {self.suggestions:,} suggestions for {self.passages:,} passages.{failures}"


def prelink(
    documents: DocumentQuerySet, search: ConceptSearch, plan: Plan, progress: Progress
) -> Iterator[PrelinkReport]:
    """A run for each corpus. The same inputs again resume the same run."""
    for corpus in list(documents.corpora()):
        names, learned_from = learned_names(corpus) if plan.learn else ((), [])
        namespaces = plan.options.namespaces or tuple(corpus.suggested_namespaces)
        options = replace(plan.options, namespaces=namespaces, learned=names)
        cache = settings.DATA_DIR / "cache"
        linker = build_linker(search, options, cache, progress.say)
        learned_from += learned_through_files(corpus, options)
        rules = Rules.of(corpus, files=False) if plan.learn and not options.as_published else Rules(())
        decided = DecidedNames(rules, search.release, linker.provenance.namespaces)
        learned_from += known_to_reviewers(corpus, decided.names)
        provenance = replace(linker.provenance, parameters={**linker.provenance.parameters, **decided.parameters})
        run = _start_or_resume_run(corpus, provenance, search, options, learned_from, plan.name.strip())

        passages = corpus.passages.visible().filter(is_excluded=False)
        if plan.learn:  # or a later reader would be handed a passage's own gold as suggestions
            passages = passages.exclude(standing=Passage.Standing.GOLD)
        pending = PendingPassages(run, passages.filter(document__in=documents), plan.limit)
        if pending.count and corpus.runs.filter(is_external=False).exclude(pk=run.pk).exists():
            progress.say("While this run is under way, or if it is stopped, annotators keep the suggestions they have.")
        if pending.count and (time_needed := estimate(linker, pending.words)):
            progress.say(time_needed)

        if pending.count and (plan.workers or plan.scheduler):
            from linking.cluster import WorkerSpec, link_on_cluster  # Dask is an extra

            # Workers on this machine share its stored answers; others keep their own.
            spec = WorkerSpec.describe(search, options, linker.provenance, None if plan.scheduler else cache)
            results = link_on_cluster(pending, spec, plan.scheduler, plan.workers, progress.say)
        else:
            results = _link_here(pending, linker)
        del linker  # with a cluster, only the workers need the model from here on
        vocabulary.freeze_gc()
        with closing(pending), closing(results):
            report = _save_as_they_come(decided.applied_to(results), run, pending.count, progress)
        record_part(run, passages)
        report.why_held = replace_earlier_runs(run, passages)
        link_index.refresh(corpus, progress)
        yield report

        if plan.limit:
            if report.passages >= plan.limit:
                return
            plan = replace(plan, limit=plan.limit - report.passages)


def prelink_job(job: Job, progress: Progress) -> str:
    assert job.corpus is not None
    asked = job.arguments
    options = LinkerOptions(
        asked["linker"], asked.get("model") or None, as_published=asked["as_published"], discover=asked["discover"]
    )
    plan = Plan(options, limit=asked["limit"], learn=asked["learn"], name=asked.get("name", ""))
    search = vocabulary.search_with_embeddings(progress=progress)
    reports = prelink(job.corpus.documents.visible(), search, plan, progress)
    return "\n".join(map(str, reports)) or "The corpus has no documents yet."


@transaction.atomic
def _start_or_resume_run(
    corpus: Corpus,
    provenance: Provenance,
    search: ConceptSearch,
    options: LinkerOptions,
    learned_from: list[int],
    name: str,
) -> Run:
    facts = {**asdict(provenance), "release": search.release.digest}
    if options.learned:
        facts["parameters"]["learned"] = [asdict(name) for name in options.learned]
    fingerprint = hashlib.sha256(json.dumps(facts, sort_keys=True).encode()).hexdigest()
    if not options.as_published and (files := names_files()):  # the lexicon's digest has put them in the fingerprint
        facts["parameters"]["names_files"] = files
    run, _ = corpus.runs.get_or_create(fingerprint=fingerprint, defaults=facts | {"part": UNFINISHED})
    if name:
        rename(run, name)
    record_learned(run, learned_from)
    return run


def _link_here(pending: PendingPassages, linker: Pipeline) -> Generator[LinkedPassage, None, None]:
    for document, wanted in pending:
        yield from linker.link(document, wanted)


def _save_as_they_come(results: Iterable[LinkedPassage], run: Run, total: int, progress: Progress) -> PrelinkReport:
    report = PrelinkReport(run)
    unsaved: list[LinkedPassage] = []
    saved_at, failures_in_a_row = time.monotonic(), 0
    indexed_at = saved_at

    def save() -> None:
        nonlocal saved_at
        now = time.monotonic()
        report.suggestions += store_suggestions(run, unsaved, now - saved_at, hold=True)
        report.passages += len(unsaved)
        unsaved.clear()
        saved_at = now

    progress.show("Linking passages", 0, total)
    try:
        for result in results:
            if result.error:
                report.failures += 1
                failures_in_a_row += 1
                progress.say(f"{Passage.objects.get(pk=result.id)} failed: {result.error}")
            else:
                failures_in_a_row = 0
                unsaved.append(result)
            if failures_in_a_row >= MOST_FAILURES_IN_A_ROW:
                raise InputError(f"Stopped after {failures_in_a_row} passages failed in a row; finished ones are kept.")
            if len(unsaved) >= SAVE_AFTER_PASSAGES or time.monotonic() - saved_at >= SAVE_AFTER_SECONDS:
                save()
                progress.show("Linking passages", report.passages + report.failures, total)
                if saved_at - indexed_at >= INDEX_AFTER_SECONDS:
                    link_index.refresh_if_begun(run.corpus)
                    indexed_at = time.monotonic()
    finally:
        save()
    progress.show("Linking passages", total, total)
    return report
