"""Removing and restoring an import of annotations. Either may be cut short, and is finished by doing it again."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from annotator.annotating.actions import put_back_for_labels
from annotator.annotating.actions.related_rows import erase
from annotator.annotating.actions.removals import (
    imported_work,
    leave_unplaced_work_to_its_experts,
    move_term_decisions,
    put_back_import,
    readings_made_by,
    readings_touched_by,
    take_back_withdrawals,
    take_out_import,
    withdraw_again,
)
from annotator.annotating.carrying.stored_rows import deserialized, serialized
from annotator.corpora.settings import QUEUE_SETTINGS, set_excluded
from annotator.exchange.annotations.imported_settings import GROUPS, has_no_work
from annotator.explore.categories.imported import hold_versions, release_versions
from annotator.gold.store import BATCH
from annotator.models import (
    AnnotationImport,
    CategoryVersion,
    Corpus,
    Coverage,
    Decision,
    DroppedCandidate,
    EarlierGuideline,
    Membership,
    Passage,
    Reading,
    Removal,
    ReviewedLine,
    Run,
    Suggestion,
    TermDecision,
    User,
)
from annotator.models.documents import DocumentQuerySet
from annotator.models.passages import PassageQuerySet, ReadingQuerySet
from annotator.progress import Progress
from annotator.removal.correction_records import present_passage_ids
from annotator.removal.holders import (
    hold_documents,
    hold_run,
    holder_of,
    locked,
    release_documents,
    release_run,
    remember,
)
from annotator.removal.run_records import take_out_of_runs
from annotator.review.removed_decisions import decisions_going_with
from ontology.errors import InputError
from ontology.grouping import batched


def other_readings(annotation_import: AnnotationImport, corpus: Corpus) -> ReadingQuerySet:
    """Those that stay when it goes."""
    readings = Reading.objects.filter(corpus=corpus)
    return readings.exclude(pk__in=readings_made_by(annotation_import)).exclude(pk__in=readings.untouched())


def documents_going_with(annotation_import: AnnotationImport, corpus: Corpus) -> DocumentQuerySet:
    """Those that it added, unless they have since had other work, a correction or another import."""
    decisions = Decision.objects.filter(passage__corpus=corpus).exclude(annotation_import=annotation_import)
    imported = Coverage.objects.filter(run__corpus=corpus, annotation_import__isnull=False)
    documents = corpus.documents.filter(annotation_import=annotation_import, corrections=None)
    imported = imported.exclude(annotation_import=annotation_import)
    lines = ReviewedLine.objects.filter(decision__corpus=corpus).exclude(decision__annotation_import=annotation_import)
    other_work: list[QuerySet[Any]] = [other_readings(annotation_import, corpus), decisions, lines, imported]
    for others in other_work:
        documents = documents.exclude(pk__in=others.values("passage__document"))
    return documents


def term_decisions_going_with(annotation_import: AnnotationImport, corpus: Corpus) -> set[TermDecision]:
    """Those that it brought, and those on names that stand only in the documents that go."""
    brought = TermDecision.objects.filter(annotation_import=annotation_import)
    return {*brought, *decisions_going_with(corpus, documents_going_with(annotation_import, corpus))}


def runs_of(annotation_import: AnnotationImport, corpus: Corpus) -> list[Run]:
    """Those that it made or added to."""
    added = Coverage.objects.filter(run=OuterRef("pk"), annotation_import=annotation_import)
    return list(corpus.runs.filter(Q(annotation_import=annotation_import) | Exists(added)))


def settings_still_set(annotation_import: AnnotationImport, corpus: Corpus, side: str = "after") -> list[str]:
    """The groups of settings that it changed, and that are now as they were `"after"` or `"before"` it."""
    changes = annotation_import.settings
    return [
        title
        for title, names in GROUPS.items()
        if (changed := changes.keys() & names) and all(getattr(corpus, name) == changes[name][side] for name in changed)
    ]


def hold_import(removal: Removal, annotation_import: AnnotationImport) -> None:
    """The part that takes one transaction; `take_out_work` does the rest."""
    corpus = removal.corpus
    users = set(readings_touched_by(annotation_import).values_list("user", flat=True))
    users.update(Decision.objects.filter(annotation_import=annotation_import).values_list("curator", flat=True))
    reviewers = TermDecision.objects.filter(annotation_import=annotation_import).values_list("user", "withdrawn_by")
    users.update(pk for pair in reviewers for pk in pair if pk)
    withdrawals = take_back_withdrawals(annotation_import)
    users.update(user_id for *_, user_id in withdrawals if user_id)
    remember(removal, withdrawals=withdrawals)
    term_decisions = term_decisions_going_with(annotation_import, corpus)
    hold_documents(removal, list(documents_going_with(annotation_import, corpus).values_list("pk", flat=True)))
    move_term_decisions(term_decisions, holder_of(removal))
    for run in runs_of(annotation_import, corpus):
        if run.annotation_import_id and not run.coverage.exclude(annotation_import=annotation_import).exists():
            hold_run(removal, run)
        else:
            _hold_part_of_run(removal, run, annotation_import)
    versions = hold_versions(annotation_import, corpus, holder_of(removal))
    users.update(version.user_id for version in versions if version.user_id)
    corpus.count_samples.filter(annotation_import=annotation_import).update(corpus=holder_of(removal))
    leave_unplaced_work_to_its_experts(annotation_import)
    AnnotationImport.objects.filter(pk=annotation_import.pk).update(corpus=holder_of(removal))
    remember(removal, annotation_import=annotation_import.pk, users=sorted(users), is_unfinished=True)


def passages_with_work(removal: Removal) -> list[int]:
    """Those that stay, and on which the removed import still has work."""
    found: set[int] = set()
    for annotation_import in holder_of(removal).annotation_imports.all():
        for rows in (*imported_work(annotation_import), readings_touched_by(annotation_import)):
            found.update(rows.exclude(passage__corpus=removal.holder).values_list("passage", flat=True))
    return sorted(found - set(removal.work.values_list("passage", flat=True)))


def take_out_work(removal: Removal, progress: Progress) -> None:
    if not removal.state.get("is_unfinished"):
        return
    corpus, annotation_import = removal.corpus, holder_of(removal).annotation_imports.get()
    ids = passages_with_work(removal)
    for first in range(0, len(ids), BATCH):
        progress.show("Removing the imported work", first, len(ids))
        with locked(corpus):
            if not _is_still_unfinished(removal):
                return
            take_out_import(removal, annotation_import, ids[first : first + BATCH])
    with locked(corpus):
        if _is_still_unfinished(removal):
            _take_out_members(removal)
            _take_back_settings(removal, annotation_import)
            for passages in _in_batches(annotation_import.excluded):
                set_excluded(corpus, passages, False)
            for passages in _in_batches(annotation_import.put_back):
                boilerplate = passages.filter(corpus=corpus, is_excluded=False, readings=None)
                boilerplate.update(is_excluded=True, excluded_by_import=True)
            take_out_of_runs(removal)
            remember(removal, is_unfinished=False)


def release_import(removal: Removal, new_name: str) -> None:
    """The part that takes one transaction; `put_back_work` does the rest."""
    corpus, holder = removal.corpus, holder_of(removal)
    annotation_import = holder.annotation_imports.first()
    if annotation_import is None:
        if AnnotationImport.objects.filter(pk=removal.state["annotation_import"], corpus__is_removed=True).exists():
            raise InputError("The other part of this import has been removed again; restore that first.")
        return
    _set_settings_again(removal, annotation_import)
    release_documents(removal, new_name)
    withdraw_again(annotation_import, removal.state.get("withdrawals", []))
    release_versions(annotation_import, corpus, holder)
    holder.count_samples.update(corpus=corpus)
    for run in holder.runs.all():
        _release_run_or_part(removal, run, new_name)
    for member in deserialized(removal.state.get("members", [])):
        # Someone who has since taken the account over, through another corpus, was never let into this one.
        if not (member.user.can_sign_in or corpus.memberships.filter(user=member.user_id).exists()):
            member.bookmark = None
            member.save(force_insert=True)
    for passages in _in_batches(annotation_import.excluded):
        set_excluded(corpus, passages, True)
    for passages in _in_batches(annotation_import.put_back):
        put_back_for_labels(corpus, passages)
    holder.annotation_imports.update(corpus=corpus)
    remember(removal, is_unfinished=False, is_remainder=True)


def put_back_work(removal: Removal, progress: Progress) -> int:
    """Return the number of passages whose work has no place now, and so stays removed."""
    ids = list(removal.work.order_by("pk").values_list("pk", flat=True))
    for first in range(0, len(ids), BATCH):
        progress.show("Restoring the imported work", first, len(ids))
        put_back_import(ids[first : first + BATCH])
    return removal.work.count()


def _is_still_unfinished(removal: Removal) -> bool:
    """Another lead may have restored it meanwhile."""
    return Removal.objects.filter(pk=removal.pk, state__is_unfinished=True).exists()


def _hold_part_of_run(removal: Removal, run: Run, annotation_import: AnnotationImport) -> None:
    part = Run.objects.get(pk=run.pk)
    part.pk, part.corpus, part.name, part.fingerprint = None, holder_of(removal), "", ""
    part.save()
    part.learned_from.set(run.learned_from.all())
    _move_suggestions(run, part, annotation_import=annotation_import)
    remember(removal, parts={**removal.state.get("parts", {}), str(part.pk): run.pk})


def _release_run_or_part(removal: Removal, run: Run, new_name: str) -> None:
    """A part stays a run of its own if the rest was purged, or has since done some of the same passages."""
    whole = Run.objects.filter(pk=removal.state.get("parts", {}).get(str(run.pk))).first()
    if whole and not whole.coverage.filter(passage__in=run.coverage.values("passage")).exists():
        _move_suggestions(run, whole)
        run.delete()
    else:
        release_run(removal, run, new_name)


def _move_suggestions(source: Run, target: Run, **chosen: AnnotationImport) -> None:
    coverage = source.coverage.filter(**chosen)
    for model in (Suggestion, DroppedCandidate):
        model.objects.filter(run=source, passage__in=coverage.values("passage")).update(run=target)
    coverage.update(run=target)


def _take_out_members(removal: Removal) -> None:
    """Imported annotators whom nobody has taken over, and who have no other work here, leave the team."""
    corpus = removal.corpus
    corpora = [corpus.pk, *corpus.removals.exclude(pk=removal.pk).exclude(holder=None).values_list("holder", flat=True)]
    members = corpus.memberships.filter(user__in=removal.state["users"])
    members = members.exclude(user__in=User.objects.able_to_sign_in())
    members = members.exclude(user__in=Reading.objects.filter(corpus__in=corpora).values("user"))
    members = members.exclude(user__in=Decision.objects.filter(passage__corpus__in=corpora).values("curator"))
    for role in ("user", "withdrawn_by"):
        members = members.filter(~Exists(TermDecision.objects.filter(corpus__in=corpora, **{role: OuterRef("user")})))
    members = members.filter(~Exists(CategoryVersion.objects.filter(corpus__in=corpora, user=OuterRef("user"))))
    leaving = list(members)
    remember(removal, members=serialized(leaving))
    erase(Membership.objects.filter(pk__in=[member.pk for member in leaving]))


def _take_back_settings(removal: Removal, annotation_import: AnnotationImport) -> None:
    """They stay once anyone else has worked under them."""
    corpus = removal.corpus
    groups = settings_still_set(annotation_import, corpus) if has_no_work(corpus) else []
    _set_settings(corpus, annotation_import, groups, "before")
    if "guideline" in groups:
        remember(removal, guidelines=serialized(corpus.earlier_guidelines.all()))
        corpus.earlier_guidelines.all().delete()


def _set_settings_again(removal: Removal, annotation_import: AnnotationImport) -> None:
    corpus = removal.corpus
    groups = settings_still_set(annotation_import, corpus, "before") if has_no_work(corpus) else []
    _set_settings(corpus, annotation_import, groups, "after")
    if "guideline" in groups:
        EarlierGuideline.objects.bulk_create(deserialized(removal.state.get("guidelines", [])), ignore_conflicts=True)


def _set_settings(corpus: Corpus, annotation_import: AnnotationImport, groups: Sequence[str], side: str) -> None:
    names = {name for title in groups for name in GROUPS[title]}
    values = {name: change[side] for name, change in annotation_import.settings.items() if name in names}
    if QUEUE_SETTINGS & values.keys() and corpus.last_number():
        values["queue_is_outdated"] = True
    Corpus.objects.filter(pk=corpus.pk).update(**values)
    corpus.refresh_from_db()


def _in_batches(passage_ids: Sequence[int]) -> Iterator[PassageQuerySet]:
    return (Passage.objects.filter(pk__in=few) for few in batched(present_passage_ids(passage_ids), BATCH))
