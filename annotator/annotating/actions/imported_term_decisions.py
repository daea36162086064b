"""Term decisions that come from a file."""

from collections.abc import Callable
from dataclasses import dataclass, field

from django.db import transaction

from annotator.annotating.actions.imports import refuse_if_removed
from annotator.annotating.actions.term_decisions import lock_term_decisions
from annotator.annotating.exposure import record_review_help
from annotator.models import AnnotationImport, Corpus, KeptDifference, ReviewedLine, TermDecision
from ontology.grouping import group_by_key


@dataclass(slots=True)
class ImportedTermRows:
    """What a file adds to term review, not yet saved."""

    decisions: list[TermDecision] = field(default_factory=list)  # oldest first
    withdrawn: list[TermDecision] = field(default_factory=list)  # stored ones, with the file's withdrawal
    lines: list[ReviewedLine] = field(default_factory=list)  # of stored decisions
    kept_differences: list[KeptDifference] = field(default_factory=list)


@transaction.atomic
def store_imported_term_decisions(
    annotation_import: AnnotationImport, rows_for: Callable[[], ImportedTermRows]
) -> ImportedTermRows:
    """Hold up the corpus's reviewers, ask what a file adds to their decisions as they now stand, and store it."""
    list(Corpus.objects.filter(pk=annotation_import.corpus_id).select_for_update(no_key=True).values_list("pk"))
    refuse_if_removed(annotation_import)
    lock_term_decisions(annotation_import.corpus)
    rows = rows_for()
    for decision in rows.decisions:
        decision.annotation_import = annotation_import
    TermDecision.objects.bulk_create(rows.decisions)
    for decision in rows.withdrawn:
        decision.withdrawal_import = annotation_import
    TermDecision.objects.bulk_update(rows.withdrawn, ["withdrawn_at", "withdrawn_by", "withdrawal_import"])
    ReviewedLine.objects.bulk_create(rows.lines)
    KeptDifference.objects.bulk_create(rows.kept_differences, ignore_conflicts=True)
    for user, passage_ids in group_by_key((line.decision.user, line.passage_id) for line in rows.lines).items():
        if user:
            record_review_help(user, passage_ids)
    return rows
