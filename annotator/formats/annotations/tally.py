"""What a conversion did, and what it could not carry over."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from annotator.formats.annotations.records import AnnotatedPassage

EXAMPLES = 5


@dataclass(slots=True)
class Tally:
    """Each key is a plural noun phrase that a count can follow."""

    done: Counter[str] = field(default_factory=Counter)
    changed: Counter[str] = field(default_factory=Counter)
    left_out: Counter[str] = field(default_factory=Counter)
    kept: Counter[str] = field(default_factory=Counter)  # as they are, though something is amiss with them
    examples: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    notes: list[str] = field(default_factory=list)

    def count(self, passage: AnnotatedPassage) -> None:
        """Count a passage that is written."""
        self.done["passages"] += 1
        if passage.entities is not None:
            self.done["annotations"] += len(passage.entities)
            return
        self.done["readings"] += len(passage.readings)
        self.done["annotations"] += sum(len(reading.current) for reading in passage.readings)
        if passage.suggestions:
            self.done["suggestions"] += sum(map(len, passage.suggestions.values()))

    def keep(self, what: str, example: str) -> None:
        self.kept[what] += 1
        if len(self.examples[what]) < EXAMPLES and example not in self.examples[what]:
            self.examples[what].append(example)

    def note(self, sentence: str) -> None:
        if sentence.strip() not in self.notes:
            self.notes.append(sentence.strip())

    def add(self, other: "Tally") -> None:
        for name in ("done", "changed", "left_out", "kept"):
            getattr(self, name).update(getattr(other, name))
        for what, examples in other.examples.items():
            self.examples[what] = list(dict.fromkeys(self.examples[what] + examples))[:EXAMPLES]
        for sentence in other.notes:
            self.note(sentence)

    def lines(self) -> list[str]:
        lines = self._listed(self.done)
        for heading, counts in (("Kept:", self.kept), ("Changed to fit:", self.changed), ("Left out:", self.left_out)):
            lines += [heading, *self._listed(+counts)] if +counts else []
        return lines + self.notes

    def as_json(self) -> dict[str, object]:
        counts = {"counts": self.done, "kept": self.kept, "changed": +self.changed, "left_out": +self.left_out}
        return {name: dict(values) for name, values in counts.items()} | {"notes": self.notes}

    def _listed(self, counts: Counter[str]) -> list[str]:
        return [
            f"  {what}: {count:,}" + (f" (such as {', '.join(self.examples[what])})" if what in self.examples else "")
            for what, count in counts.items()
        ]
