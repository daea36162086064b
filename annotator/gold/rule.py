"""The one rule that gives gold, on plain records.

Votes whose spans overlap form a stretch. A stretch is agreed when more than half of the readers gave it the same
spans and concepts, or left it unmarked; otherwise a curator settles it. A passage has gold when every stretch is
agreed or settled. Flags never hold gold back: the commonest wins, and a tie goes to the weaker claim of age.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace

Canonical = Callable[[str], str]
FLAG_TIES = ("historical", "obsolete", "none")


@dataclass(frozen=True, slots=True)
class Opinion:
    start: int
    end: int
    concepts: tuple[str, ...]
    label: str = ""
    release: str = ""
    flag: str = "none"
    broader: bool = False
    unsure: bool = False
    typo: str = ""

    def key(self, canonical: Canonical) -> tuple[int, int, frozenset[str]]:
        return self.start, self.end, frozenset(map(canonical, self.concepts))


@dataclass(frozen=True, slots=True)
class Vote:
    reader: int
    opinion: Opinion


@dataclass(frozen=True, slots=True)
class Stretch:
    start: int
    end: int
    votes: tuple[Vote, ...]

    @property
    def digest(self) -> str:
        """Changes when a span, concept or flag here does. It names no reader, so it survives export and import."""
        opinions = sorted((v.opinion.start, v.opinion.end, v.opinion.concepts, v.opinion.flag) for v in self.votes)
        return hashlib.sha256(json.dumps(opinions).encode()).hexdigest()

    def majority(self, readers: Collection[int], canonical: Canonical) -> list[Opinion] | None:
        """What more than half of the readers say here, which may be nothing; None if there is no such view."""
        views = Counter(frozenset(v.opinion.key(canonical) for v in self.votes if v.reader == r) for r in readers)
        view, holders = views.most_common(1)[0]
        if holders * 2 <= len(readers):
            return None
        return [_merge([v.opinion for v in self.votes if v.opinion.key(canonical) == key]) for key in view]

    def backers(self, opinion: Opinion, canonical: Canonical) -> int:
        start, end, concepts = opinion.key(canonical)
        keys = ((vote.reader, vote.opinion.key(canonical)) for vote in self.votes)
        return len({r for r, (s, e, c) in keys if (s, e) == (start, end) and (c == concepts or c & concepts)})


def stretches(votes: Iterable[Vote]) -> list[Stretch]:
    found: list[Stretch] = []
    for vote in sorted(votes, key=lambda v: (v.opinion.start, v.opinion.end, v.opinion.concepts, v.reader)):
        if found and vote.opinion.start < found[-1].end:
            last = found[-1]
            found[-1] = Stretch(last.start, max(last.end, vote.opinion.end), (*last.votes, vote))
        else:
            found.append(Stretch(vote.opinion.start, vote.opinion.end, (vote,)))
    return found


def _merge(alike: Sequence[Opinion]) -> Opinion:
    concepts = Counter(opinion.concepts for opinion in alike)
    flags = Counter(opinion.flag for opinion in alike)
    return replace(
        max(alike, key=lambda opinion: concepts[opinion.concepts]),
        flag=max(FLAG_TIES, key=lambda flag: flags[flag]),
        broader=2 * sum(opinion.broader for opinion in alike) >= len(alike),
        unsure=2 * sum(opinion.unsure for opinion in alike) > len(alike),
        typo=max(opinion.typo for opinion in alike),
    )
