"""What a file's categories add to a corpus's. A version that is there never changes."""

from collections.abc import Sequence

from django.db import transaction

from annotator.annotating.actions import refuse_if_removed
from annotator.exchange.annotations.attribution import Attribution
from annotator.explore.categories.definitions import term_entry
from annotator.explore.categories.imported import new_versions, store_versions
from annotator.explore.categories.saving import MOST_CATEGORIES, has_room, lock_categories
from annotator.formats.annotations.categories import CategoryVersionRecord
from annotator.formats.annotations.records import values_of
from annotator.models import AnnotationImport, CategoryVersion
from annotator.models.write_turns import WriteTurns
from ontology.errors import InputError
from ontology.grouping import group_by_key

NOT_SEEN = "versions of categories made without sight of this corpus's own, which stays in force; see their histories"
NO_ROOM = f"categories beyond the {MOST_CATEGORIES} that a corpus holds"


def import_categories(attribution: Attribution, annotation_import: AnnotationImport) -> None:
    """In a dry run it reports the same, but for names that are taken, and writes nothing."""
    records, turns = attribution.staged.header.categories, WriteTurns()
    # Two corpora of one file may have the same category, if one is a copy of the other.
    for history in group_by_key(((record.corpus, record.key), record) for record in records).values():
        if attribution.import_report.is_dry_run:
            _new_in(history, attribution)
        else:
            _store(history, attribution, annotation_import)
            turns.let_others_write()


@transaction.atomic
def _store(
    history: Sequence[CategoryVersionRecord], attribution: Attribution, annotation_import: AnnotationImport
) -> None:
    lock_categories(attribution.corpus)
    refuse_if_removed(annotation_import)
    versions = _new_in(history, attribution)
    for version in versions:
        version.annotation_import = annotation_import
    if renamed := store_versions(attribution.corpus, versions, annotation_import):
        wanted = versions[-1].name
        attribution.report.note(f"The category “{wanted}” is called “{renamed.name}” here, as that name is not free.")


def _new_in(history: Sequence[CategoryVersionRecord], attribution: Attribution) -> list[CategoryVersion]:
    """With their authors, and counted in the report."""
    corpus, report, key = attribution.corpus, attribution.report, history[0].key
    is_new = not CategoryVersion.objects.filter(corpus=corpus.pk, key=key).exists()
    if is_new and corpus.pk and not history[-1].is_removed and not has_room(corpus):
        report.left_out[NO_ROOM] += 1
        return []
    if fault := _fault_in_terms(history):
        report.note(f"The category “{history[-1].name}” is left out. {fault}")
        return []
    records = {f"{record.number}-{record.stamp}": record for record in history}
    versions = new_versions(corpus, list(map(_version, history)))
    for version in versions:
        record = records[version.version_id]
        version.user = attribution.account_of(record.author) if record.author else None
        if attribution.import_report.is_new("category", key, version.version_id):
            report.done["versions of categories"] += 1
            report.changed[NOT_SEEN] += version.is_late and not record.is_late
    if is_new and attribution.import_report.is_new("category", key):
        report.done["categories"] += 1
    return versions


def _fault_in_terms(history: Sequence[CategoryVersionRecord]) -> str:
    try:
        for term in {entry.term for record in history for entry in record.entries if entry.term}:
            term_entry(term)
    except InputError as error:
        return str(error)
    return ""


def _version(record: CategoryVersionRecord) -> CategoryVersion:
    values = values_of(record, CategoryVersionRecord, "corpus", "author", "entries")
    return CategoryVersion(**values, stored_entries=[entry.model_dump() for entry in record.entries])
