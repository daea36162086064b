"""Occurrences, counted by term or by concept."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from django.urls import reverse

from annotator.explore.usage import TermOccurrence, TermOccurrences, TermUsage

CountedBy = Literal["term", "concept"]
NO_CONCEPT = "No suitable concept"


@dataclass(frozen=True)
class NameCount:
    """The occurrences of one term or concept. `key` is the folded term or the id; empty for no suitable concept."""

    side: CountedBy
    key: str
    occurrences: Sequence[TermOccurrence]
    step: int
    usage: TermUsage

    @property
    def total(self) -> int:
        return len(self.occurrences) * self.step

    @cached_property
    def by_year(self) -> dict[int | None, int]:
        counts = Counter(each.year for each in self.occurrences)
        return {year: counts[year] * self.step for year in sorted(counts, key=lambda year: (year is None, year))}

    @property
    def years(self) -> list[int]:
        return [year for year in self.by_year if year is not None]

    @cached_property
    def spellings(self) -> list[str]:
        """The commonest first."""
        counts = Counter(" ".join(each.text.split()) for each in self.occurrences)
        return sorted(sorted(counts, reverse=True), key=lambda text: -counts[text])

    @property
    def title(self) -> str:
        if self.side == "term":
            return self.spellings[0]
        if concept := self.usage.release.get(self.key):
            return concept.label
        return max(each.label for each in self.occurrences) or self.key or NO_CONCEPT

    @property
    def url(self) -> str:
        return reverse(self.side, args=[self.usage.member.corpus_id, self.key]) if self.key else ""

    @property
    def flags(self) -> list[str]:
        return sorted({each.flag for each in self.occurrences if each.historical})

    @property
    def correction(self) -> str:
        return max(each.typo for each in self.occurrences)

    @cached_property
    def counterparts(self) -> list["NameCount"]:
        """A term's concepts, or a concept's terms."""
        return count_by(
            "concept" if self.side == "term" else "term", TermOccurrences(list(self.occurrences), self.step), self.usage
        )


@dataclass(frozen=True, slots=True)
class IndexRow:
    experts: NameCount | None
    model: NameCount | None

    @property
    def counts(self) -> list[NameCount]:
        return [count for count in (self.experts, self.model) if count]


def count_by(side: CountedBy, occurrences: TermOccurrences, usage: TermUsage) -> list[NameCount]:
    """The commonest first."""
    groups = defaultdict(list)
    for each in occurrences.found:
        groups[getattr(each, side)].append(each)
    keys = sorted(groups, key=lambda key: (-len(groups[key]), key))
    return [NameCount(side, key, groups[key], occurrences.step, usage) for key in keys]


def index_by(side: CountedBy, experts: TermOccurrences, model: TermOccurrences, usage: TermUsage) -> list[IndexRow]:
    """What experts linked most often, and then what only the model did."""
    by_experts = {count.key: count for count in count_by(side, experts, usage) if count.key}
    by_model = {count.key: count for count in count_by(side, model, usage) if count.key}
    return [IndexRow(by_experts.get(key), by_model.get(key)) for key in by_experts | by_model]
