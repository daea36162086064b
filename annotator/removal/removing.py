"""Removing and restoring. The pages, the API and the command all call these."""

from collections.abc import Collection

from django.db import transaction

from annotator.annotating.actions.removals import move_documents, move_term_decisions
from annotator.formats.report import counted
from annotator.gold.store import recompute_outdated
from annotator.jobs.tasks import start_job
from annotator.models import Corpus, Document, Job, Membership, Removal, Role, User
from annotator.models.corpora import NAME_LIMIT
from annotator.progress import Progress, Silent
from annotator.removal import imports
from annotator.removal.holders import (
    NameTaken,
    hold_documents,
    hold_run,
    holder_of,
    locked,
    new_removal,
    release_documents,
    release_run,
)
from annotator.removal.run_records import put_back_into_runs, split_run_records, take_out_of_runs
from annotator.removal.target import Target, name_of_documents, title_of_removal
from annotator.review.removed_decisions import decisions_going_with, split_decisions
from ontology.errors import InputError

MAX_PASSAGES_WITHOUT_JOB = 500


class AlreadyRemoved(InputError):
    def __init__(self) -> None:
        super().__init__("That has been removed already.")


def remove(target: Target, user: User | None, progress: Progress | None = None) -> Removal:
    removal = begin_removal(target, user)
    imports.take_out_work(removal, progress or Silent())
    return removal


def begin_removal(target: Target, user: User | None) -> Removal:
    """That is all, except for an import. Then call `finish_removal`."""
    corpus = target.corpus
    # Before the lock, since this may have to read every passage.
    term_decisions = [] if target.documents is None else decisions_going_with(corpus, target.documents)
    with locked(corpus):
        if corpus.is_removed:
            raise AlreadyRemoved
        if target.kind == Removal.Kind.CORPUS:
            return _remove_corpus(corpus, user)
        if target.scan_of:
            return _remove_scan(corpus, target.scan_of, user)
        removal = new_removal(corpus, target.kind, target.name, user)
        if target.documents is not None and (ids := list(target.documents.values_list("pk", flat=True))):
            hold_documents(removal, ids)
            move_term_decisions(term_decisions, holder_of(removal))
            take_out_of_runs(removal)
        elif target.run and corpus.runs.filter(pk=target.run.pk).exists():
            hold_run(removal, target.run)
        elif target.annotation_import and corpus.annotation_imports.filter(pk=target.annotation_import.pk).exists():
            imports.hold_import(removal, target.annotation_import)
        else:
            raise AlreadyRemoved
        _withdraw_exports(corpus)
    return removal


def finish_removal(removal: Removal, user: User) -> Job | None:
    """Return the job that does so, if it takes one."""
    if removal.state.get("is_unfinished") and len(imports.passages_with_work(removal)) > MAX_PASSAGES_WITHOUT_JOB:
        return start_job("remove_import", "Remove an import", user, removal.corpus, removal=removal.pk)
    imports.take_out_work(removal, Silent())
    return None


def remove_import_job(job: Job, progress: Progress) -> str:
    removal = _removal_for(job)
    if removal.state.get("is_remainder"):
        raise InputError("That import has since been restored.")
    imports.take_out_work(removal, progress)
    return "The import is removed. It can be restored from the page Removed."


def restore(removal: Removal, new_name: str = "", progress: Progress | None = None) -> str:
    """Return a sentence on what was restored. Raises `NameTaken` if it needs a new name, and changes nothing then."""
    title = title_of_removal(removal)
    begin_restoring(removal, new_name)
    return _finish_restoring(removal, title, progress or Silent())


def begin_restoring(removal: Removal, new_name: str = "") -> None:
    new_name = new_name.strip()
    with locked(removal.corpus):
        if not Removal.objects.filter(pk=removal.pk).exists():
            raise InputError("That is no longer among the removed things.")
        removal.refresh_from_db(fields=["state", "is_purging"])
        if removal.is_purging:
            raise InputError("Its purge has begun, so it can't be restored.")
        if removal.kind == Removal.Kind.CORPUS:
            _restore_corpus(removal, new_name)
        elif removal.kind == Removal.Kind.SCAN:
            _restore_scan(removal)
        elif removal.kind == Removal.Kind.RUN:
            release_run(removal, holder_of(removal).runs.get(), new_name)
        elif removal.kind == Removal.Kind.DOCUMENTS:
            release_documents(removal, new_name)
        else:
            imports.release_import(removal, new_name)
        put_back_into_runs(removal)
        if not removal.work.exists():
            _forget(removal)


def restore_or_start_job(removal: Removal, user: User, new_name: str) -> str | Job:
    if removal.work.count() <= MAX_PASSAGES_WITHOUT_JOB:
        return restore(removal, new_name)
    begin_restoring(removal, new_name)
    return start_job("restore_import", "Restore an import", user, removal.corpus, removal=removal.pk)


def restore_import_job(job: Job, progress: Progress) -> str:
    removal = _removal_for(job)
    begin_restoring(removal)  # which refuses if the import was removed again while the job was stopped
    return _finish_restoring(removal, "the import", progress)


def set_apart(removal: Removal, document_ids: Collection[int]) -> Removal:
    """A removal of just these of a removal's documents, to restore or purge without the others."""
    holder = holder_of(removal)
    with locked(removal.corpus):
        if not holder.documents.exclude(pk__in=document_ids).exists():
            return removal
        part = new_removal(removal.corpus, removal.kind, "", removal.user, like=holder)
        part.at, part.is_purging = removal.at, removal.is_purging
        move_documents(document_ids, holder_of(part))
        split_run_records(removal, part)
        split_decisions(holder, holder_of(part))
        for each in (removal, part):
            each.name = name_of_documents(holder_of(each).documents.all())
            each.save()
    return part


def _finish_restoring(removal: Removal, title: str, progress: Progress) -> str:
    if removal.pk and (left := imports.put_back_work(removal, progress)):
        return (
            f"Restored {title}, except for its work on {counted(left, 'passage')}, which stays removed. There the text "
            "has been corrected, the same reader has another reading, or the reading went with another import. "
            "Take that back, and restore this again."
        )
    if removal.pk:
        _forget(removal)
    recompute_outdated(progress)
    return f"Restored {title}."


def _removal_for(job: Job) -> Removal:
    removal = Removal.objects.filter(pk=job.arguments["removal"], is_purging=False).first()
    if removal is None:
        raise InputError("That import has since been restored or purged.")
    return removal


@transaction.atomic
def _forget(removal: Removal) -> None:
    holder = removal.holder
    removal.delete()
    if holder:
        holder.delete()


def _remove_corpus(corpus: Corpus, user: User | None) -> Removal:
    corpus.jobs.unfinished().update(status=Job.Status.CANCELLED, summary="Stopped, since the corpus was removed.")
    Corpus.objects.filter(pk=corpus.pk).update(is_removed=True)
    return Removal.objects.create(corpus=corpus, kind=Removal.Kind.CORPUS, name=corpus.name, user=user)


def _restore_corpus(removal: Removal, new_name: str) -> None:
    corpus = removal.corpus
    name, suggestion = new_name or corpus.name, f"{corpus.name} (restored)"
    for other in Corpus.objects.named_like(name):
        # Earlier versions allowed names that differ only in capitals, so the two may have stood side by side.
        if new_name or other.name == name or other.created_at > removal.at:
            message = f"There is another corpus named “{other}”. Remove it, or give this one a new name."
            raise NameTaken(message, suggestion)
    if len(name) > NAME_LIMIT or not name.isprintable():
        raise NameTaken(f"A corpus needs a name of 1 to {NAME_LIMIT} printable characters.", suggestion)
    Corpus.with_removed.filter(pk=corpus.pk).update(is_removed=False, name=name)
    for lead in User.objects.filter(is_superuser=True):  # who may have become a site lead meanwhile
        member = corpus.add_member(lead, Role.LEAD)
        Membership.objects.filter(pk=member.pk).update(role=Role.LEAD, is_active=True)


def _remove_scan(corpus: Corpus, document: Document, user: User | None) -> Removal:
    present = corpus.documents.filter(pk=document.pk, scan=document.scan).exclude(scan="")
    if not present.update(scan=""):
        raise AlreadyRemoved
    return Removal.objects.keep_scan_of(document, user)


def _restore_scan(removal: Removal) -> None:
    assert removal.document_id is not None
    if not Document.objects.filter(pk=removal.document_id, scan__in=["", removal.scan]).update(scan=removal.scan):
        raise InputError(f"“{removal.name}” has another scan now. Remove that one first; it can be restored in turn.")


def _withdraw_exports(corpus: Corpus) -> None:
    exports = corpus.jobs.filter(kind="export")
    summary = "Something was removed from the corpus meanwhile; export it again."
    exports.unfinished().update(status=Job.Status.CANCELLED, summary=summary)
    for job in exports.exclude(download=""):
        Job.objects.filter(pk=job.pk).update(download="", summary=summary)
        transaction.on_commit(job.remove_files)
