"""Uses, counted by term or by concept."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from django.urls import reverse

from annotator.explore.usage import Usage, Use, Uses
from annotator.models import Flag

Side = Literal["term", "concept"]
NO_CONCEPT = "No suitable concept"


@dataclass(frozen=True)
class Count:
    """The uses of one term, or of one concept. `key` is the folded term or the id; empty for no suitable concept."""

    side: Side
    key: str
    uses: Sequence[Use]
    step: int
    usage: Usage

    @property
    def total(self) -> int:
        return len(self.uses) * self.step

    @cached_property
    def by_year(self) -> dict[int | None, int]:
        counts = Counter(use.year for use in self.uses)
        return {year: counts[year] * self.step for year in sorted(counts, key=lambda year: (year is None, year))}

    @property
    def years(self) -> list[int]:
        return [year for year in self.by_year if year is not None]

    @cached_property
    def spellings(self) -> list[str]:
        """The commonest first."""
        counts = Counter(" ".join(use.text.split()) for use in self.uses)
        return sorted(sorted(counts, reverse=True), key=lambda text: -counts[text])

    @property
    def title(self) -> str:
        if self.side == "term":
            return self.spellings[0]
        concept = self.usage.release.get(self.key)
        return concept.label if concept else max(use.label for use in self.uses) or self.key or NO_CONCEPT

    @property
    def url(self) -> str:
        return reverse(self.side, args=[self.usage.member.corpus_id, self.key]) if self.key else ""

    @property
    def flags(self) -> list[str]:
        return sorted({use.flag for use in self.uses} - {Flag.NONE.value})

    @property
    def correction(self) -> str:
        return max(use.typo for use in self.uses)

    @cached_property
    def counterparts(self) -> list["Count"]:
        """A term's concepts, or a concept's terms."""
        return count_by("concept" if self.side == "term" else "term", Uses(list(self.uses), self.step), self.usage)


@dataclass(frozen=True, slots=True)
class Entry:
    """A line of an index."""

    experts: Count | None
    model: Count | None

    @property
    def counts(self) -> list[Count]:
        return [count for count in (self.experts, self.model) if count]


def count_by(side: Side, uses: Uses, usage: Usage) -> list[Count]:
    """The commonest first."""
    groups = defaultdict(list)
    for use in uses.found:
        groups[getattr(use, side)].append(use)
    keys = sorted(groups, key=lambda key: (-len(groups[key]), key))
    return [Count(side, key, groups[key], uses.step, usage) for key in keys]


def index_by(side: Side, experts: Uses, model: Uses, usage: Usage) -> list[Entry]:
    """What experts linked most often, and then what only the model did."""
    by_experts, by_model = ({c.key: c for c in count_by(side, uses, usage) if c.key} for uses in (experts, model))
    return [Entry(by_experts.get(key), by_model.get(key)) for key in by_experts | by_model]
