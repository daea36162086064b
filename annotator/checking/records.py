"""The plain records of term review."""

import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from ontology.languages import DEFAULT_LANGUAGE, load_language, printed_form


class Name(NamedTuple):
    """A row of the list: a term, with the concept that the shown run gave it. An added name has none."""

    term: str
    source: str  # a value of `Source`
    suggested: str


class Scope(NamedTuple):
    """What one decision is about: a name or, with neighbours, a part of it. These are `neighbour_key`s."""

    name: Name
    before: str = ""
    after: str = ""

    def has_neighbours(self, before: str, after: str) -> bool:
        follows = not self.before or f" {before}".endswith(f" {self.before}")
        precedes = not self.after or f"{after} ".startswith(f"{self.after} ")
        return follows and precedes

    @property
    def words(self) -> int:
        return len(self.before.split()) + len(self.after.split())


class Occurrence(NamedTuple):
    """One place where a name stands, before any decision."""

    passage: int
    start: int
    end: int
    text: str
    name: Name
    before: str  # the keys of its neighbours
    after: str
    label: str = ""
    flag: str = "none"
    broader: bool = False
    typo: str = ""
    confidence: float = 0.0


@dataclass(frozen=True, slots=True)
class Judgement:
    """What a decision makes of its occurrences. Two reviewers agree if theirs are equal."""

    verdict: str  # a value of `Verdict`
    concept: str = ""
    flags: Mapping[str, str] = field(default_factory=dict, hash=False)  # by `printed_form`; see `Rule.flag_of`
    broader: bool | None = None  # None leaves it as it was suggested
    words_before: int = 0  # taken into the span or, if negative, left out of it
    words_after: int = 0


class Line(NamedTuple):
    """An occurrence that a reviewer had before them."""

    passage: int
    start: int
    end: int
    text: str
    is_exception: bool = False
    concept: str = ""  # what an exception is instead, if the reviewer said


@dataclass(frozen=True, slots=True)
class Rule:
    """A term decision that is in force."""

    key: uuid.UUID
    scope: Scope
    judgement: Judgement
    text: str
    label: str = ""
    release: str = ""
    other_senses: frozenset[tuple[str, str]] = frozenset()  # each a source and a suggested concept
    file: str = ""  # of names, if that is its author. No `TermDecision` then has its key
    sources: tuple[str, ...] = ()  # for a file's plain row, which holds in these whatever concept the run gave

    def flag_of(self, printed: str) -> str:
        """Empty if it leaves the flag of these words as it was. That under "" is for the forms as old as its text."""
        flags = self.judgement.flags
        if not flags:
            return ""
        if own := flags.get(printed_form(printed)):
            return own
        return flags.get("", "") if self.file or is_as_old(printed, self.text) else ""


def is_as_old(printed: str, other: str) -> bool:
    language = load_language(DEFAULT_LANGUAGE)
    return language.age_key(printed) == language.age_key(other)
