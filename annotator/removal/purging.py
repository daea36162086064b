"""Erasing what was removed from the database, its free space, caches and files. If cut short, it is done again."""

import shutil
from collections.abc import Collection, Sequence
from typing import Any

from django.conf import settings
from django.db import connection, transaction
from django.db.models import Q

from annotator.annotating.actions.related_rows import erase, is_referred_to
from annotator.checking import index
from annotator.corpora.scans.files import delete_scan
from annotator.counting.link_index import preparing as link_index
from annotator.exchange.texts.uploads import Upload
from annotator.formats.texts.ocr.cache import clear_ocr_cache
from annotator.jobs.tasks import start_job
from annotator.models import (
    Corpus,
    CoveredPassage,
    Document,
    IndexedName,
    Job,
    LinkChange,
    LinkForm,
    Membership,
    Passage,
    Removal,
    User,
    word_index,
)
from annotator.progress import Progress
from annotator.removal.backups import backups_holding
from annotator.removal.correction_records import forget_imported_work
from annotator.removal.holders import locked
from annotator.removal.imports import take_out_work
from annotator.review.removed_decisions import gather_for_purge
from linking.llm.answers import forget_written_answers
from ontology.errors import InputError

# No title names what is purged, since a job is kept.
TITLES = {
    Removal.Kind.CORPUS: "Purge a corpus",
    Removal.Kind.DOCUMENTS: "Purge documents",
    Removal.Kind.SCAN: "Purge a scan",
    Removal.Kind.RUN: "Purge a run",
    Removal.Kind.IMPORT: "Purge an import",
}
QUOTING_JOBS = ("export", "preview_sheet", "apply_sheet")


def start_purge(removal: Removal, user: User) -> Job:
    """A second click leads to the first one's job."""
    with locked(removal.corpus):
        if started := Job.objects.unfinished().filter(kind="purge", arguments__removal=removal.pk).first():
            return started
        refuse_while_jobs_run(removal.corpus)
        corpus = None if removal.kind == Removal.Kind.CORPUS else removal.corpus
        return start_job("purge", TITLES[Removal.Kind(removal.kind)], user, corpus, removal=removal.pk)


def purge_job(job: Job, progress: Progress) -> str:
    removal = Removal.objects.filter(pk=job.arguments["removal"]).first()
    if removal:
        return "\n".join(["It is purged.", *purge([removal], progress, with_paths=job.corpus is None)])
    # It may have been killed between its last deletion and the end.
    if job.corpus:
        link_index.refresh_if_begun(job.corpus, progress)
    link_index.clear_needless_changes()
    return "\n".join(["It had been purged or restored already.", *_clear_free_space(progress)])


def purge(removals: Sequence[Removal], progress: Progress, with_paths: bool = False) -> list[str]:
    """Return sentences on where it may still be found. Call this outside a transaction.

    `with_paths` is for those who may know the server's folders; others are told only the backups' names.
    """
    for removal in removals:
        refuse_while_jobs_run(removal.corpus)
    backups = backups_holding(removals, progress, with_paths)
    for removal in removals:
        with locked(removal.corpus):
            if not Removal.objects.filter(pk=removal.pk).update(is_purging=True):
                raise InputError("That is no longer among the removed things.")
    if any(removal.kind != Removal.Kind.SCAN for removal in removals):
        forget_written_answers(settings.DATA_DIR / "cache")
    shared_scans = sum(_erase(removal, progress) for removal in removals)
    for corpus in Corpus.objects.filter(pk__in={removal.corpus_id for removal in removals}):
        link_index.refresh_if_begun(corpus, progress)
    link_index.clear_needless_changes()
    shared = ["A scan stays on the site, since another document has the same file."] if shared_scans else []
    return [*shared, *_clear_free_space(progress), *backups]


def refuse_while_jobs_run(corpus: Corpus) -> None:
    """They could write it to a cache or a file again."""
    if job := corpus.jobs.unfinished().exclude(kind__in=["purge", index.JOB.kind, link_index.JOB.kind]).first():
        raise InputError(f"The job “{job}” is not finished. Wait for it or cancel it, and then purge.")


def _erase(removal: Removal, progress: Progress) -> int:
    """Return how many of its scans stay. Its own row goes last, so that what a kill leaves can be found."""
    corpus, is_whole = removal.corpus, removal.kind == Removal.Kind.CORPUS
    take_out_work(removal, progress)
    if removal.kind == Removal.Kind.IMPORT:
        with locked(corpus):
            forget_imported_work(removal)
    gather_for_purge(removal)
    removals = corpus.removals.all() if is_whole else Removal.objects.filter(pk=removal.pk)
    holders = list(removals.exclude(holder=None).values_list("holder", flat=True))
    corpora = [*holders, corpus.pk] if is_whole else holders
    documents = Document.objects.filter(corpus__in=corpora)
    names = list(documents.values_list("name", flat=True))
    users = {pk for each in removals for pk in each.state.get("users", ())}
    users.update(Membership.with_removed.filter(corpus__in=corpora).values_list("user", flat=True))

    _clear_jobs(corpus, names, everything=is_whole)
    _clear_import_names(corpus, names)
    shared_scans = _delete_scans(corpora, [each.pk for each in removals])
    clear_ocr_cache(settings.DATA_DIR, kept_days=0)  # what previews have read goes too, as their uploads do
    _erase_contents(corpora, progress)
    erase(removal.work.all())
    with transaction.atomic():
        erase(Removal.objects.filter(pk=removal.pk))
        erase(Corpus.with_removed.filter(pk__in=corpora))
        _delete_imported_accounts(users)
    return shared_scans


def _erase_contents(corpora: Collection[int], progress: Progress) -> None:
    passages = Passage.objects.filter(corpus__in=corpora)
    total, done = passages.count(), 0

    def show(model: Any, count: int) -> None:
        nonlocal done
        done += count if model is Passage else 0
        progress.show("Erasing", done, total or None)

    erase(IndexedName.objects.filter(corpus__in=corpora), show)
    for model in (LinkForm, CoveredPassage, LinkChange):
        erase(model.objects.filter(corpus__in=corpora), show)
    erase(passages, show)
    for corpus in Corpus.with_removed.filter(pk__in=corpora):
        for rows in (corpus.term_decisions, corpus.runs, corpus.documents, corpus.annotation_imports):
            erase(rows.all(), show)


def _clear_jobs(corpus: Corpus, names: Collection[str], everything: bool) -> None:
    """Uploads, previews, exports and sheets may hold any text, so they all go. Others go if they name a document."""
    for job in corpus.jobs.all() if everything else corpus.jobs.exclude(kind="purge"):
        has_upload = "upload" in job.arguments
        said = "\n".join([job.title, job.step, job.summary, *job.notes])
        if everything or has_upload or job.kind in QUOTING_JOBS or any(name in said for name in names):
            with job.lock.acquire(timeout=-1):  # a cancelled one may not have noticed yet
                if has_upload:
                    shutil.rmtree(Upload.of(job).folder, ignore_errors=True)
                job.remove_files()
                erase(Job.objects.filter(pk=job.pk))


def _clear_import_names(corpus: Corpus, names: Collection[str]) -> None:
    """A file is often named for the document in it."""
    stems = {name.rsplit("/", 1)[-1].rsplit(".", 1)[0] for name in names}
    for annotation_import in corpus.annotation_imports.all():
        if any(file.rsplit(".", 1)[0] in stems for file in annotation_import.name.split(", ")):
            annotation_import.name = "files"
            annotation_import.save(update_fields=["name"])


def _delete_scans(corpora: Collection[int], removal_ids: Collection[int]) -> int:
    going = Q(pk__in=removal_ids) | Q(document__corpus__in=corpora)
    documents, removals = Document.objects.exclude(scan=""), Removal.objects.exclude(scan="")
    scans = set(documents.filter(corpus__in=corpora).values_list("scan", flat=True))
    scans.update(removals.filter(going).values_list("scan", flat=True))
    kept = set(documents.exclude(corpus__in=corpora).values_list("scan", flat=True))
    kept.update(removals.exclude(going).values_list("scan", flat=True))
    for scan in scans - kept:
        delete_scan(scan)
    documents.filter(corpus__in=corpora).update(scan="")  # or a backup would miss the files
    return len(scans & kept)


def _delete_imported_accounts(user_ids: Collection[int]) -> None:
    """Those that nobody has taken over, and that nothing else needs."""
    needed = {pk for state in Removal.objects.values_list("state", flat=True) for pk in state.get("users", ())}
    for user in User.objects.filter(pk__in=set(user_ids) - needed, is_sample=False, last_login=None):
        if not user.has_usable_password() and not is_referred_to(user):
            user.delete()


def _clear_free_space(progress: Progress) -> list[str]:
    """A database keeps deleted rows in its files until their space is used again."""
    word_index.compact(connection)
    if connection.in_atomic_block:
        return ["The database's free space was not cleared, since a transaction was open."]
    progress.show("Rewriting the database", 0)
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
        if connection.vendor != "sqlite":
            return ["PostgreSQL's own files and logs may keep traces until they are overwritten or VACUUM FULL is run."]
        cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")
        is_busy = cursor.fetchone()[0]
    return ["The database was in use, so its files keep traces until the server is next restarted."] if is_busy else []
