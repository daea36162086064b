"""What an import of annotations stored or would store, and as whose."""

from collections.abc import Hashable
from dataclasses import asdict, dataclass, field

from annotator.annotating.actions import ImportedRows
from annotator.formats.annotations.kinds import UNLABELLED
from annotator.formats.report import ImportReport, Report, counted
from annotator.models import Passage, TermDecision, User

EXCLUDED = "passages that the file marks as excluded, and that now are"
PUT_BACK = "headings and the like that the file labels, put back for good unless you exclude them again"
ACCOUNTS = {
    "new": "a new account, which can't sign in",
    "imported": "an imported annotator, who can't sign in",
    "member": "a person who signs in here; it counts as their own work",
}


@dataclass(slots=True)
class ReaderSummary:
    name: str
    account: str  # a key of `ACCOUNTS`
    readings: int = 0
    assisted: int = 0
    annotations: int = 0
    decisions: int = 0
    term_decisions: int = 0

    def __str__(self) -> str:
        assisted = f" ({self.assisted:,} assisted)" if self.assisted else ""
        work = f"{counted(self.readings, 'reading')}{assisted} and {counted(self.annotations, 'annotation')}"
        counts = {"decision": self.decisions, "term decision": self.term_decisions}
        decided = " and ".join(counted(count, what) for what, count in counts.items() if count)
        if decided:
            work = f"{work}, and {decided}" if self.readings or self.annotations else decided
        return f"{work} as {self.name}, {ACCOUNTS[self.account]}"

    def as_json(self) -> dict[str, object]:
        return {key: value for key, value in asdict(self).items() if not key.endswith("decisions") or value}


@dataclass(kw_only=True)
class AnnotationImportReport(ImportReport):
    files: int = 0
    readers: dict[str, ReaderSummary] = field(default_factory=dict)
    _seen: set[Hashable] = field(default_factory=set)

    @property
    def changes_something(self) -> bool:
        return bool(self.readers or self.changed[EXCLUDED]) or any(self.done.values())

    def is_new(self, *key: Hashable) -> bool:
        """A dry run stores nothing, so it must remember what an earlier file would have added."""
        if not self.is_dry_run:
            return True
        is_new = key not in self._seen
        self._seen.add(key)
        return is_new

    def count_rows(self, rows: ImportedRows, report: Report) -> None:
        """Count them here by reader, and in the report of their file."""
        for readings, are_new in ((rows.new_readings, True), (rows.continued_readings, False)):
            for reading in readings:
                if self.is_new(*_place(reading.passage), reading.user.username):
                    reader = self._reader(reading.user)
                    reader.readings += 1
                    reader.assisted += reading.is_assisted
                    report.done["readings"] += are_new
        for vote in rows.annotations:
            key = (*_place(vote.passage), vote.user.username, vote.start, vote.end, vote.concepts)
            if not vote.removed and self.is_new(*key):
                self._reader(vote.user).annotations += 1
                report.done["annotations"] += vote.entity_type != UNLABELLED
        for decision in rows.decisions:
            self._reader(decision.curator).decisions += 1
            report.done["decisions"] += 1

    def count_term_decision(self, decision: TermDecision, report: Report) -> None:
        report.done["term decisions"] += 1
        if decision.user:
            self._reader(decision.user).term_decisions += 1

    def summary_lines(self) -> list[str]:
        if not self.files:
            return self.failure_lines()
        read = f"Read {counted(self.files, 'file')}"
        if not self.is_dry_run:
            return [f"{read}. New in {self.corpus}:", *self.lines(), *self.failure_lines()]
        return [
            f"{read}, and stored nothing. Would be new in {self.corpus}:",
            *self.lines(),
            *(f"Would store {reader}." for reader in self.readers.values()),
            *self.failure_lines(),
        ]

    def as_json(self) -> dict[str, object]:
        return {
            "corpus": self.corpus,
            "dry_run": self.is_dry_run,
            "files": self.files,
            **super().as_json(),
            "readers": [reader.as_json() for reader in self.readers.values()],
            "failures": self.failures,
        }

    def add_new_account(self, user: User) -> None:
        self.readers.setdefault(user.username, ReaderSummary(user.username, "new"))

    def _reader(self, user: User) -> ReaderSummary:
        account = "member" if user.can_sign_in else "imported"
        return self.readers.setdefault(user.username, ReaderSummary(user.username, account))


def _place(passage: Passage) -> tuple[str, int]:
    return passage.document.name, passage.line
