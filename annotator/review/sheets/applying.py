"""Applying a sheet. Its good rows are stored though others are bad, so it can be mended and applied again."""

from collections import deque
from dataclasses import dataclass, field, replace
from pathlib import Path

from django.db import transaction

from annotator import vocabulary
from annotator.annotating import actions
from annotator.annotating.exposure import record_review_help
from annotator.checking import index
from annotator.formats.report import counted
from annotator.formats.review_sheet.reader import Sheet, read_sheet
from annotator.models import AppliedSheet, Corpus, User
from annotator.models.write_turns import WriteTurns
from annotator.progress import Progress
from annotator.review.sheets.cells import in_words
from annotator.review.sheets.planning import Change, Plan, name_in_words, plan_sheet
from ontology.errors import InputError
from ontology.grouping import batched
from ontology.release import Release

PASSAGES_A_QUERY = 500


@dataclass
class SheetReport:
    """Each list has a sentence a row. It is plain data, so that a job can keep it."""

    name: str
    corpus: str
    is_dry_run: bool
    sheet: int | None = None  # the `AppliedSheet`, if anything was stored
    unchanged: int = 0
    decided: list[str] = field(default_factory=list)
    changed: list[str] = field(default_factory=list)
    late: list[str] = field(default_factory=list)
    stale: list[str] = field(default_factory=list)
    bad: list[str] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    unstored: list[str] = field(default_factory=list)

    @property
    def stored(self) -> int:
        return len(self.decided) + len(self.changed) + len(self.late)

    @property
    def headline(self) -> str:
        verb = "would store" if self.is_dry_run else "stored"
        done = f"{verb} {counted(self.stored, 'decision')}, for the whole corpus “{self.corpus}”"
        known = f" What {counted(self.unchanged, 'row')} said is stored already." if self.unchanged else ""
        return f"{self.name} {done if self.stored else 'changes nothing'}.{known}"

    @property
    def sections(self) -> list[tuple[str, list[str]]]:
        """All that needs a look, under its headings. Names that were simply decided need none."""
        sections = [
            ("Bad rows, which are left out; mend them and apply the sheet again", self.bad),
            ("Skipped, so as not to undo newer work; decide these in a new sheet if you still mean them", self.stale),
            ("Kept for a curator, since another reviewer decided otherwise first", self.late),
            ("In the place of an earlier decision", self.changed),
            ("Left as they are", self.remarks),
            ("Typed in the sheet, and not stored", self.unstored),
        ]
        return [(heading, sentences) for heading, sentences in sections if sentences]

    def add(self, change: Change) -> None:
        entry, judgement = change.entry, change.judgement
        marks = [f"flag {judgement.flags['']}"] if "" in judgement.flags else []
        marks += ["broader"] if judgement.broader else []
        outcome = ", ".join([in_words(entry.verdict, entry.concept, entry.label), *marks])
        sentence = f"{entry.place}: {name_in_words(entry)} is {outcome}"
        if change.is_late:
            self.late.append(f"{sentence}; in force stays {change.replaces}.")
        elif change.replaces:
            self.changed.append(f"{sentence}; it was {change.replaces}.")
        else:
            self.decided.append(f"{sentence}.")


def apply_sheet(
    user: User | None, corpus: Corpus, path: Path, name: str, progress: Progress, dry_run: bool = False
) -> SheetReport:
    """No user means the command line. No line counts as seen, since nothing tells which examples were on screen."""
    sheet, release = read_sheet(path, name), vocabulary.current_release()
    index.refresh(corpus, progress)
    plan = plan_sheet(user, corpus, sheet, release, progress)
    report = SheetReport(sheet.name, corpus.name, dry_run, unchanged=plan.unchanged)
    report.stale, report.bad = plan.stale, plan.bad
    report.remarks, report.unstored = plan.remarks, plan.unstored
    if dry_run:
        for change in plan.changes:
            report.add(change)
        return report
    if user:
        record_examples(user, corpus, sheet)
    if plan.changes:
        applied = AppliedSheet(corpus=corpus, user=user, name=sheet.name, written=sheet.written)
        _store(applied, plan, release, report, progress)
        index.refresh(corpus)  # or the list would wait for a job to count so many decisions
    return report


def record_examples(user: User, corpus: Corpus, sheet: Sheet) -> None:
    """Whoever filled in a sheet had its examples, though another may have downloaded it."""
    numbers = sorted({number for row in sheet.rows for number in row.passages})
    for batch in batched(numbers, PASSAGES_A_QUERY):
        record_review_help(user, corpus.passages.filter(number__in=batch).values_list("pk", flat=True))


def _store(applied: AppliedSheet, plan: Plan, release: Release, report: SheetReport, progress: Progress) -> None:
    waiting, turns = deque(plan.changes), WriteTurns()
    while waiting:
        progress.show("Storing decisions", len(plan.changes) - len(waiting), len(plan.changes))
        with transaction.atomic():
            actions.continue_sheet(applied)
            while waiting:
                _store_change(applied, waiting.popleft(), release, report)
                if turns.is_over:
                    break
        turns.let_others_write()
    report.sheet = applied.pk if report.stored else None


def _store_change(applied: AppliedSheet, change: Change, release: Release, report: SheetReport) -> None:
    entry = change.entry
    try:
        decision = actions.decide_term(
            applied.user,
            applied.corpus,
            entry.scope,
            entry.text,
            change.judgement,
            release=release,
            seen=change.seen,
            comment=entry.comment,
            senses=entry.senses,
            sheet=applied,
        )
    except actions.TermConflict:
        report.stale.append(f"{entry.place}: {name_in_words(entry)} was decided while the sheet was applied.")
    except InputError as error:
        report.bad.append(f"{entry.place}: {error}")
    else:
        if decision.is_late and not change.is_late:
            change = replace(change, replaces="what another reviewer has just decided", is_late=True)
        report.add(change)
