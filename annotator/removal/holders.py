"""Moving documents and runs to the hidden corpus that holds a removal, and back. Call these in a transaction."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from django.db import transaction

from annotator.annotating.actions.removals import move_documents
from annotator.annotating.exposure import record_labels_open_to_curators
from annotator.corpora.settings import QUEUE_SETTINGS
from annotator.exchange.annotations.predictions import external_fingerprint
from annotator.formats.report import counted
from annotator.formats.texts.names import NAME_LIMIT
from annotator.gold.store import mark_outdated
from annotator.models import Corpus, Document, Passage, Removal, Run, User
from annotator.review.removed_decisions import release_decisions
from annotator.runs.names import check_run_name
from ontology.errors import InputError
from ontology.grouping import batched

BATCH = 500
NAMES_LISTED = 3
# A holder has its corpus's other settings, by which the gold of its passages is worked out meanwhile.
OWN_FIELDS = ("id", "name", "is_removed", "reserved_numbers", "shown_run", "guideline", "guideline_version")
SHARED_FIELDS = [field.attname for field in Corpus._meta.fields if field.name not in OWN_FIELDS]


class NameTaken(InputError):
    """Something can be restored only under a new name."""

    def __init__(self, message: str, suggestion: str) -> None:
        super().__init__(message)
        self.suggestion = suggestion


@contextmanager
def locked(corpus: Corpus) -> Iterator[None]:
    """A transaction beside which no import stores a document in the corpus, and nothing else is removed from it."""
    with corpus.text_lock, transaction.atomic():
        if not Corpus.with_removed.select_for_update(no_key=True).filter(pk=corpus.pk).values_list("pk"):
            raise InputError(f"The corpus “{corpus}” has been purged.")
        corpus.refresh_from_db()
        yield


def new_removal(corpus: Corpus, kind: str, name: str, user: User | None, like: Corpus | None = None) -> Removal:
    values = {field: getattr(like or corpus, field) for field in SHARED_FIELDS}
    holder = Corpus.with_removed.create(is_removed=True, **values)
    return Removal.objects.create(corpus=corpus, kind=kind, name=name, user=user, holder=holder)


def holder_of(removal: Removal) -> Corpus:
    assert removal.holder is not None
    return removal.holder


def listed(names: Sequence[str], count: int | None = None) -> str:
    more = (count or len(names)) - NAMES_LISTED
    return ", ".join(names[:NAMES_LISTED]) + (f" and {more:,} more" if more > 0 else "")


def hold_documents(removal: Removal, document_ids: Sequence[int]) -> None:
    removal.corpus.reserve_numbers()
    for batch in batched(document_ids, BATCH):
        record_labels_open_to_curators(removal.corpus, Passage.objects.filter(document__in=batch))
        move_documents(batch, holder_of(removal))


def release_documents(removal: Removal, new_name: str) -> None:
    corpus, holder = removal.corpus, holder_of(removal)
    _rename_documents(corpus, holder, new_name)
    release_decisions(removal)
    changed = {field for field in SHARED_FIELDS if getattr(holder, field) != getattr(corpus, field)}
    if changed:
        mark_outdated(holder.passages.all())
    ids = list(holder.documents.values_list("pk", flat=True))
    for batch in batched(ids, BATCH):
        move_documents(batch, corpus)
    if ids and changed & QUEUE_SETTINGS:
        Corpus.objects.filter(pk=corpus.pk).update(queue_is_outdated=True)
    corpus.rewind_queue()


def hold_run(removal: Removal, run: Run) -> None:
    Run.objects.filter(pk=run.pk).update(corpus=holder_of(removal))
    if Corpus.objects.filter(pk=removal.corpus_id, shown_run=run).update(shown_run=None):
        remember(removal, shown_run=run.pk)


def release_run(removal: Removal, run: Run, new_name: str) -> None:
    corpus = removal.corpus
    if taken := _taken_name(run, corpus):
        suggestion = f"{taken} (restored)"
        if new_name:
            _rename_run(run, check_run_name(new_name))
        if taken := _taken_name(run, corpus):
            raise NameTaken(f"The corpus has another run named “{taken}”. Remove it, or give a new name.", suggestion)
    if corpus.runs.filter(fingerprint=run.fingerprint).exists():
        run.fingerprint = ""  # the newer run of the same inputs is the one to resume
    run.corpus = corpus
    run.save(update_fields=["corpus", "name", "linker", "fingerprint"])
    if removal.state.get("shown_run") == run.pk:
        Corpus.objects.filter(pk=corpus.pk, shown_run=None).update(shown_run=run)


def remember(removal: Removal, **state: Any) -> None:
    removal.state.update(state)
    removal.save(update_fields=["state"])


def _taken_name(run: Run, corpus: Corpus) -> str:
    if run.name and corpus.runs.filter(name__iexact=run.name).exists():
        return run.name
    is_named_by_file = run.fingerprint == external_fingerprint(run.linker)
    return run.linker if is_named_by_file and corpus.runs.filter(fingerprint=run.fingerprint).exists() else ""


def _rename_run(run: Run, name: str) -> None:
    if run.fingerprint == external_fingerprint(run.linker):
        run.name, run.linker, run.fingerprint = "", name, external_fingerprint(name)
    else:
        run.name = name


def _rename_documents(corpus: Corpus, holder: Corpus, new_name: str) -> None:
    """Of those whose names were taken meanwhile, one gets the new name, and several get it as a folder."""
    clashing = list(holder.documents.filter(name__in=corpus.documents.values("name")).order_by("pk"))
    if not clashing:
        return
    names = listed([f"“{document.name}”" for document in clashing])
    if len(clashing) == 1:
        message = f"The corpus has another document named {names}. Remove it, or give this one a new name."
        suggestion = f"restored/{clashing[0].name}"
    else:
        message = (
            f"The corpus has {counted(len(clashing), 'other document')} named {names}. "
            "Remove them, or give a name to put before the names of these."
        )
        suggestion = "restored"
    if not new_name:
        raise NameTaken(message, suggestion)
    for document in clashing:
        document.name = new_name if len(clashing) == 1 else f"{new_name}/{document.name}"
        if len(document.name) > NAME_LIMIT or not new_name.isprintable():
            raise NameTaken(f"A document's name has at most {NAME_LIMIT} printable characters.", suggestion)
        if Document.objects.filter(corpus__in=[corpus, holder], name=document.name).exists():
            raise NameTaken(f"There is a document named “{document.name}” too; give another name.", suggestion)
        document.save(update_fields=["name"])
