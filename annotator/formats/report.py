"""What an import or an export did, and what it could not carry over."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from ontology.errors import InputError

EXAMPLES = 5


@dataclass
class Report:
    """Each key of a counter is a plural noun phrase that a count can follow."""

    done: Counter[str] = field(default_factory=Counter)
    kept: Counter[str] = field(default_factory=Counter)  # as they are, though something is amiss with them
    changed: Counter[str] = field(default_factory=Counter)
    left_out: Counter[str] = field(default_factory=Counter)
    examples: dict[str, list[str]] = field(default_factory=dict)  # of what was kept
    notes: list[str] = field(default_factory=list)

    def keep(self, what: str, example: str) -> None:
        self.kept[what] += 1
        self._add_example(what, example)

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)

    def merge(self, other: "Report") -> None:
        self.done.update(other.done)
        self.kept.update(other.kept)
        self.changed.update(other.changed)
        self.left_out.update(other.left_out)
        for what, examples in other.examples.items():
            for example in examples:
                self._add_example(what, example)
        for sentence in other.notes:
            self.note(sentence)

    def lines(self) -> list[str]:
        """For a terminal or a job's summary."""
        lines = [f"  {phrase}" for phrase in self._phrases(self.done)]
        for heading, phrases in self._sections().items():
            if phrases:
                lines += [f"{heading}:", *(f"  {phrase}" for phrase in phrases)]
        return lines + self.notes

    def warnings(self) -> list[str]:
        """All but what was done, as sentences for a caller of the API."""
        sections = self._sections().items()
        return [f"{heading}: {phrase}." for heading, phrases in sections for phrase in phrases] + self.notes

    def as_json(self) -> dict[str, object]:
        return {
            "counts": dict(self.done),
            "kept": dict(self.kept),
            "changed": dict(+self.changed),
            "left_out": dict(+self.left_out),
            "notes": self.notes,
        }

    def _add_example(self, what: str, example: str) -> None:
        examples = self.examples.setdefault(what, [])
        if len(examples) < EXAMPLES and example not in examples:
            examples.append(example)

    def _sections(self) -> dict[str, list[str]]:
        counters = {"Kept": self.kept, "Changed to fit": self.changed, "Left out": self.left_out}
        return {heading: self._phrases(+counts) for heading, counts in counters.items()}

    def _phrases(self, counts: Counter[str]) -> list[str]:
        phrases = []
        for what, count in counts.items():
            such_as = f" (such as {', '.join(self.examples[what])})" if what in self.examples else ""
            phrases.append(f"{what}: {count:,}{such_as}")
        return phrases


@dataclass(kw_only=True)
class ImportReport(Report):
    """An import goes on past a bad file, and may be a dry run."""

    corpus: str
    is_dry_run: bool = False
    failures: list[str] = field(default_factory=list)  # a sentence for each file that was not stored

    @contextmanager
    def recording_failure(self) -> Iterator[None]:
        """An `InputError` inside is listed, and stops nothing else."""
        try:
            yield
        except InputError as error:
            if str(error) not in self.failures[-1:]:  # a damaged zip fails alike for each of its files
                self.failures.append(str(error))

    def failure_lines(self) -> list[str]:
        return ["Not imported:", *(f"  {failure}" for failure in self.failures)] if self.failures else []


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"
