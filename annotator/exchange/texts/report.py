"""What an import did, or would do."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from annotator.exchange.texts.storing import Comparison
from ontology.errors import InputError

NAMES_LISTED = 50
LINES_LISTED = 10


@dataclass
class Names:
    """Any number of names, of which the first are kept."""

    count: int = 0
    first: list[str] = field(default_factory=list)

    def add(self, name: str) -> None:
        self.count += 1
        if len(self.first) < NAMES_LISTED:
            self.first.append(name)

    def lines(self, heading: str) -> list[str]:
        more = [f"and {self.count - len(self.first):,} more"] if self.count > len(self.first) else []
        return [heading, *(f"  {name}" for name in self.first + more)] if self.count else []


@dataclass
class Report:
    corpus: str
    is_dry_run: bool
    documents: int = 0  # that gained passages
    passages: int = 0
    known: int = 0
    scans: int = 0
    described: int = 0
    without_scan: Names = field(default_factory=Names)
    passed_over: Names = field(default_factory=Names)
    undescribed: Names = field(default_factory=Names)  # rows of the details table that name no document
    notes: Names = field(default_factory=Names)
    failures: list[str] = field(default_factory=list)

    @property
    def changes_something(self) -> bool:
        return bool(self.passages or self.scans or self.described)

    def fail(self, error: InputError) -> None:
        self.failures.append(str(error))

    @contextmanager
    def carrying_on(self) -> Iterator[None]:
        """A bad file is listed, and stops nothing else."""
        try:
            yield
        except InputError as error:
            self.fail(error)

    def add(self, name: str, comparison: Comparison) -> None:
        self.passages += len(comparison.new)
        if comparison.changed:
            lines = ", ".join(map(str, comparison.changed[:LINES_LISTED]))
            lines += " and more" if len(comparison.changed) > LINES_LISTED else ""
            withheld = f", and {counted(comparison.withheld, 'other passage')} left out" if comparison.withheld else ""
            self.failures.append(
                f"{name} differs from the document of that name at line {lines}. The earlier text is kept{withheld}; "
                "to import this text as well, rename it."
            )

    def headline(self) -> str:
        def did(verb: str, past: str) -> str:
            return f"Would {verb}" if self.is_dry_run else past

        added = f"{counted(self.passages, 'passage')} in {counted(self.documents, 'document')}"
        parts = [f"{did('add', 'Added')} {added if self.passages else 'no passages'} to “{self.corpus}”."]
        if self.known:
            parts.append(f"{counted(self.known, 'passage')} {'was' if self.known == 1 else 'were'} there already.")
        if self.scans:
            parts.append(f"{did('attach', 'Attached')} {counted(self.scans, 'scan')}.")
        if self.described:
            parts.append(f"{did('set', 'Set')} the details of {counted(self.described, 'document')}.")
        return " ".join(parts)

    def remarks(self) -> list[str]:
        return [
            *self.without_scan.lines(f"No scan for {counted(self.without_scan.count, 'document')}:"),
            *self.undescribed.lines("In the table of details, but not in the corpus:"),
            *self.passed_over.lines("Passed over, as not of a kind that holds texts:"),
            *self.notes.lines("Notes:"),
        ]

    def summary(self) -> str:
        failures = ["Not imported:", *(f"  {failure}" for failure in self.failures)] if self.failures else []
        return "\n".join([self.headline(), *self.remarks(), *failures])


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"
