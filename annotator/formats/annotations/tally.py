"""What a conversion did, and what it could not carry over."""

from collections import Counter
from dataclasses import dataclass, field


@dataclass(slots=True)
class Tally:
    """Each key is a plural noun phrase that a count can follow."""

    done: Counter[str] = field(default_factory=Counter)
    changed: Counter[str] = field(default_factory=Counter)
    left_out: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)

    def add(self, other: "Tally") -> None:
        self.done.update(other.done)
        self.changed.update(other.changed)
        self.left_out.update(other.left_out)
        for sentence in other.notes:
            self.note(sentence)

    def lines(self) -> list[str]:
        lines = _listed(self.done)
        for heading, counts in (("Changed to fit:", +self.changed), ("Left out:", +self.left_out)):
            lines += [heading, *_listed(counts)] if counts else []
        return lines + self.notes

    def as_json(self) -> dict[str, object]:
        counts = {"counts": self.done, "changed": +self.changed, "left_out": +self.left_out}
        return {name: dict(values) for name, values in counts.items()} | {"notes": self.notes}


def _listed(counts: Counter[str]) -> list[str]:
    return [f"  {what}: {count:,}" for what, count in counts.items()]
