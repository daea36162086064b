"""What goes with a removal or a purge, and whose work it is. These are names and counts, and show nobody's labels."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from django.db.models import Count, Q, QuerySet

from annotator.annotating.actions.removals import imported_work, readings_touched_by, unplaced_work_going_with
from annotator.annotating.carrying.stored_rows import BATCH
from annotator.explore.categories.imported import versions_going_with
from annotator.formats.report import counted
from annotator.models import (
    Annotation,
    AnnotationImport,
    CategoryVersion,
    Corpus,
    Decision,
    Document,
    Membership,
    Passage,
    Reading,
    Removal,
    RemovedWork,
    Reply,
    ReviewedLine,
    Run,
    TermDecision,
    UnplacedWork,
    User,
)
from annotator.models.documents import DocumentQuerySet
from annotator.removal.holders import listed
from annotator.removal.imports import (
    documents_going_with,
    other_readings,
    runs_of,
    settings_still_set,
    term_decisions_going_with,
)
from annotator.removal.target import Target, title_of, title_of_removal
from annotator.review.removed_decisions import decisions_going_with, decisions_purged_with
from ontology.grouping import batched, group_by_key

Work = dict[str, Counter[str]]  # by person, the count of each of `KINDS`
KINDS = {"readings": "reading", "annotations": "annotation", "decisions": "decision", "replies": "reply"}
KINDS |= {"term_decisions": "term decision", "reviewed_lines": "reviewed line"}
NO_USER = "the command line"
NOT_COUNTED = (
    "Their annotations go too, with any decisions, replies and term review. "
    "These are not counted, since you have a queue."
)
ACCEPTED_STAY = "Annotations that were accepted from its suggestions stay, and those readings still count as assisted."
OTHER_NAMES_STAY = (
    "A term decision goes only if its name stands in no other document. "
    "Until it is purged, it comes back with any text that you import with that name."
)
IMPORT_FIRST = "If you mean to import these texts again, do so before you purge, and their term review is kept."
DECISIONS_STAY = "Term decisions stay, and apply to the suggestions of whichever run is shown."
REMOVED_GO_TOO = "Whatever had been removed from it is erased too."
JOBS_ARE_CLEARED = (
    "The corpus's past imports, exports and sheets are cleared from Jobs, with their downloads and any uploaded files "
    "that still wait, since they may quote it."
)


@dataclass(frozen=True, slots=True)
class Consequences:
    title: str
    work: list[dict[str, Any]] = field(default_factory=list)  # for each person, their name and counts
    notes: list[str] = field(default_factory=list)

    @property
    def work_lines(self) -> list[str]:
        lines = []
        for person in self.work:
            counts = [
                f"{person[kind]:,} {one if person[kind] == 1 else kind.replace('_', ' ')}"
                for kind, one in KINDS.items()
                if person[kind]
            ]
            lines.append(f"{person['name']}: {', '.join(counts)}" if counts else person["name"])
        return lines

    def lines(self) -> list[str]:
        work = ["This work goes with it:", *(f"  {line}" for line in self.work_lines)] if self.work else []
        return [*(work or ["No expert's work goes with it."]), *self.notes]


def of_removing(target: Target, viewer: User | None) -> Consequences:
    corpus = target.corpus
    work: Work = {}
    if target.documents is not None:
        work = _work_on(Passage.objects.filter(document__in=target.documents), UnplacedWork.objects.present())
        notes = [_size_of(target.documents), "The other passages keep their numbers, and links to them still work."]
        _add_review_work(work, corpus, decisions_going_with(corpus, target.documents), target.documents)
        if corpus.term_decisions.exists():
            notes.append(OTHER_NAMES_STAY)
    elif target.scan_of:
        notes = ["The document's text and all work on it stay."]
    elif target.run:
        notes = _run_notes(target.run)
    elif target.annotation_import:
        work = _work_in_import(target.annotation_import)
        _add_review_work(work, corpus, term_decisions_going_with(target.annotation_import, corpus))
        notes = _import_notes(target.annotation_import, corpus)
    else:
        work = _work_on(corpus.passages.all(), UnplacedWork.objects.present())
        _add_review_work(work, corpus, corpus.term_decisions.all())
        members = counted(corpus.memberships.filter(is_active=True).count(), "member")
        notes = [_size_of(corpus.documents.visible()), f"Its {members} can no longer open it; their accounts stay."]
        notes += _category_notes(corpus.category_versions.all())
        if corpus.jobs.unfinished().exists():
            notes.append("Its unfinished jobs are stopped.")
    if target.kind not in (Removal.Kind.CORPUS, Removal.Kind.SCAN) and corpus.jobs.filter(kind="export").exists():
        notes.append("Exports that wait for download are withdrawn, since they may hold it.")
    return _shown_to(viewer, corpus, target.title, work, notes)


def of_purging(removal: Removal, viewer: User | None, document: Document | None = None) -> Consequences:
    """With `document`, of just that one of the removal's documents."""
    corpus, is_whole = removal.corpus, removal.kind == Removal.Kind.CORPUS
    held = Q(corpus=corpus) | Q(corpus__held_for__corpus=corpus) if is_whole else Q(corpus__held_for=removal)
    documents = Document.objects.filter(Q(pk=document.pk) if document else held)
    work = _work_on(Passage.objects.filter(document__in=documents), UnplacedWork.objects.all())
    imported = UnplacedWork.objects.filter(annotation_import__corpus__held_for=removal)
    _add_unplaced_work(work, imported.exclude(passage__document__in=documents))
    _add_stored_work(work, RemovedWork.objects.filter(Q(removal=removal) | Q(passage__document__in=documents)))
    term_decisions = TermDecision.objects.filter(held) if is_whole else decisions_purged_with(removal, documents)
    _add_review_work(work, corpus, term_decisions, documents)
    notes = [_size_of(documents)] if documents.exists() else []
    notes += _category_notes(CategoryVersion.objects.filter(held))
    if removal.kind == Removal.Kind.RUN:
        notes.append(ACCEPTED_STAY)
    if removal.kind == Removal.Kind.DOCUMENTS and term_decisions:
        notes.append(IMPORT_FIRST)
    notes.append(REMOVED_GO_TOO if is_whole else JOBS_ARE_CLEARED)
    title = title_of(removal.kind, document.name, 1) if document else title_of_removal(removal)
    return _shown_to(viewer, corpus, title, work, notes)


def of_removing_and_purging(target: Target) -> Consequences:
    found = of_removing(target, None)
    notes = [IMPORT_FIRST if note == OTHER_NAMES_STAY else note for note in found.notes]
    return replace(found, notes=[*notes, JOBS_ARE_CLEARED if target.is_a_part else REMOVED_GO_TOO])


def _shown_to(viewer: User | None, corpus: Corpus, title: str, work: Work, notes: list[str]) -> Consequences:
    has_queue = Membership.with_removed.filter(user=viewer, corpus=corpus, takes_passages=True).exists()
    # How many annotations a short document has, or that it has a decision or a reply, tells something of its labels.
    counted_kinds = ["readings"] if has_queue else list(KINDS)
    named_for = ["readings", "annotations", "term_decisions", "reviewed_lines"] if has_queue else list(KINDS)
    people = [
        {"name": name, **{kind: counts[kind] if kind in counted_kinds else None for kind in KINDS}}
        for name, counts in sorted(work.items())
        if any(counts[kind] for kind in named_for)
    ]
    if has_queue and people:
        notes = [NOT_COUNTED, *notes]
    return Consequences(title, people, notes)


def _size_of(documents: DocumentQuerySet) -> str:
    passages = counted(Passage.objects.visible().filter(document__in=documents).count(), "passage")
    scans = documents.exclude(scan="").count()
    parts = [counted(documents.count(), "document"), passages, *([counted(scans, "scan")] if scans else [])]
    return f"That is {', '.join(parts[:-1])} and {parts[-1]}."


def _work_on(passages: QuerySet[Any], unplaced: QuerySet[Any]) -> Work:
    """With that of `unplaced` which is on them."""
    readings = Reading.objects.filter(passage__in=passages)
    annotations = Annotation.objects.filter(passage__in=passages)
    worked = readings.exclude(pk__in=readings.untouched())
    work = _count(worked, annotations, Decision.objects.filter(passage__in=passages))
    _add_unplaced_work(work, unplaced.filter(passage__in=passages))
    return work


def _work_in_import(annotation_import: AnnotationImport) -> Work:
    readings, annotations, _, decisions = imported_work(annotation_import)
    work = _count(readings, annotations, decisions)
    _add_unplaced_work(work, unplaced_work_going_with(annotation_import))
    return work


def _count(readings: QuerySet[Any], annotations: QuerySet[Any], decisions: QuerySet[Any]) -> Work:
    replies = Reply.objects.standing().filter(annotation__in=annotations)
    work: Work = defaultdict(Counter)
    for kind, rows, person in (
        ("readings", readings, "user"),
        ("annotations", annotations.filter(removed=False), "user"),
        ("decisions", decisions, "curator"),
        ("replies", replies, "curator"),
    ):
        for name, count in rows.order_by().values_list(f"{person}__username").annotate(Count("pk")):
            work[name][kind] += count
    return work


def _add_unplaced_work(work: Work, unplaced: QuerySet[Any]) -> None:
    for kind in ("annotations", "decisions"):
        rows = unplaced.filter(kind=KINDS[kind]).order_by()
        for name, count in rows.values_list("user__username").annotate(Count("pk")):
            work[name][kind] += count


def _add_review_work(
    work: Work, corpus: Corpus, decisions: Iterable[TermDecision], documents: Iterable[Document] = ()
) -> None:
    """These decisions with their lines, and the lines that the corpus's other decisions have in `documents`."""
    names = dict(User.objects.values_list("pk", "username"))
    decisions = list(decisions)
    for decision in decisions:
        work[names.get(decision.user_id or 0, NO_USER)]["term_decisions"] += 1
    chosen = [Q(decision__corpus=corpus, passage__document__in=documents)]
    chosen += [Q(decision__in=few) for few in batched(decisions, BATCH)]
    lines = {row for each in chosen for row in ReviewedLine.objects.filter(each).values_list("pk", "decision__user")}
    for _, user_id in lines:
        work[names.get(user_id, NO_USER)]["reviewed_lines"] += 1


def _add_stored_work(work: Work, stored: QuerySet[Any]) -> None:
    kinds = {f"annotator.{one}": kind for kind, one in KINDS.items()}
    names = dict(User.objects.values_list("pk", "username"))
    for rows in stored.values_list("rows", flat=True).iterator():
        for row in rows:
            fields: Mapping[str, Any] = row["fields"]
            if row["model"] in kinds and not fields.get("removed"):
                work[names[fields.get("user") or fields["curator"]]][kinds[row["model"]]] += 1


def _run_notes(run: Run) -> list[str]:
    notes = [
        f"It has done {counted(run.coverage.filter(passage__corpus=run.corpus_id).count(), 'passage')}.",
        ACCEPTED_STAY,
    ]
    if run.corpus.term_decisions.exists():
        notes.append(DECISIONS_STAY)
    if run.corpus.shown_run_id == run.pk or (run.corpus.shown_run_id is None and not run.is_external):
        has_others = run.corpus.runs.filter(is_external=False).exclude(pk=run.pk).exists()
        instead = "those of the other runs instead" if has_others else "none"
        notes.append(f"Where annotators see its suggestions, they will see {instead}.")
    return notes


def _import_notes(annotation_import: AnnotationImport, corpus: Corpus) -> list[str]:
    notes = []
    touched = readings_touched_by(annotation_import)
    worked_on = touched.filter(source=Reading.Source.SITE).order_by("user__username")
    for name, count in worked_on.values_list("user__username").annotate(Count("pk")):
        notes.append(f"{name} has since worked on {counted(count, 'imported reading')}. Such a reading stays whole.")
    going = documents_going_with(annotation_import, corpus)
    if going.exists():
        notes.append(f"The texts that it added go too. {_size_of(going)}")
    if staying := corpus.documents.filter(annotation_import=annotation_import).exclude(pk__in=going).count():
        notes.append(f"Of the documents that it added, {staying:,} will stay, having had other work since.")
    if runs := runs_of(annotation_import, corpus):
        notes.append(f"The suggestions that it brought go too: {listed([str(run) for run in runs])}.")
    if touched.exists():
        notes.append(
            "Gold is worked out again without it. Decisions that curators made here stay, and are reopened where "
            "they rested on its votes. Imported annotators who can't sign in and have no other work leave the team."
        )
    if groups := settings_still_set(annotation_import, corpus):
        stay = other_readings(annotation_import, corpus).exists()
        outcome = "stay, since others have worked under them" if stay else "are set back"
        notes.append(f"The settings that it brought {outcome}: {', '.join(groups)}.")
    if withdrawn := corpus.term_decisions.filter(withdrawal_import=annotation_import).count():
        notes.append(f"The {counted(withdrawn, 'term decision')} that it withdrew will stand again.")
    going_versions = versions_going_with(annotation_import, corpus)
    notes += _category_notes(going_versions)
    if corpus.category_versions.filter(annotation_import=annotation_import).count() > len(going_versions):
        notes.append("A category that it brought and that has been saved again since stays whole.")
    if annotation_import.excluded:
        notes.append(f"The {counted(len(annotation_import.excluded), 'passage')} that it excluded will be put back.")
    return notes


def _category_notes(versions: Iterable[CategoryVersion]) -> list[str]:
    by_key = group_by_key((version.key, version) for version in versions)
    names = sorted(f"“{max(history, key=lambda version: version.pk).name}”" for history in by_key.values())
    total = counted(sum(map(len, by_key.values())), "version")
    return [f"Categories go too, with {total}: {listed(names)}."] if names else []
