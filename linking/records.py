"""What goes into a linker and what comes out. Offsets are code points within a passage, end exclusive."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from linking.spans import Prediction
from ontology.checksums import checksum
from ontology.grouping import group_by_key


@dataclass(frozen=True, slots=True)
class PassageText:
    id: int | str
    text: str


@dataclass(frozen=True)
class DocumentText:
    """A whole document, since an abbreviation may be defined anywhere in it."""

    name: str
    passages: tuple[PassageText, ...]
    year: int | None = None

    def positions(self, wanted: Collection[int | str] | None) -> list[int]:
        """Where the passages with these ids (default: all) stand, in order."""
        if wanted is None:
            return list(range(len(self.passages)))
        return sorted(position for id_ in set(wanted) for position in self._positions.get(id_, ()))

    @cached_property
    def digest(self) -> str:
        """Tells in one step whether a linker has met this document, however long it is."""
        return checksum(self)

    @cached_property
    def _positions(self) -> dict[int | str, list[int]]:
        return group_by_key((passage.id, position) for position, passage in enumerate(self.passages))


@dataclass(frozen=True, slots=True)
class Round:
    """One round of CbEL: the mentions still unsure when it began, and how many of them it linked."""

    unsure: int
    rescued: int


@dataclass(frozen=True, slots=True)
class LinkedPassage:
    """One passage's links, and what they cost. With an `error` there are no links, and the passage is tried again."""

    id: int | str
    links: tuple[Prediction, ...]
    mentions_detected: int = 0
    tokens_evaluated: int = 0
    tokens_generated: int = 0
    error: str = ""
    model_seconds: float = 0.0  # spent inside llama.cpp
    rounds: tuple[Round, ...] = ()  # CbEL's, from the first; none after the last that had an unsure mention
    dropped: tuple[Prediction, ...] = ()  # mentions that were not linked, each with its likeliest concept


@dataclass(frozen=True, slots=True)
class LearnedName:
    """A name that experts have linked."""

    name: str
    concept: str
    flag: str = "none"
    count: int = 1


@dataclass(frozen=True, slots=True)
class Provenance:
    """What really ran: all that is needed to repeat it."""

    linker: str
    mode: str = "default"  # or "as-published"
    detector: str = "dictionary"
    namespaces: tuple[str, ...] = ()  # those it looks for; none means all
    model: str = ""  # empty if it took no part
    model_hash: str = ""  # also of a model that only took the exam
    prompts_version: str = ""
    seed: int = 0
    parameters: Mapping[str, Any] = field(default_factory=dict)
    exam: Mapping[str, Any] = field(default_factory=dict)  # with a plain sentence under "summary"
