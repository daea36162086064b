"""Which names a filter lets through, in the order of the list."""

import heapq
import uuid
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cache, lru_cache
from itertools import islice
from typing import NamedTuple

from annotator import vocabulary
from annotator.checking.records import Name
from annotator.checking.rules import Rules
from annotator.models import Corpus, IndexedName, Source
from annotator.models.spans import term_of
from annotator.review.name_counts import (
    SUGGESTED,
    Counts,
    NameCount,
    Subset,
    count_names,
)

FORECAST = 100  # decisions
FREQUENT = 3  # occurrences, with which a dropped candidate is listed unasked


class State(StrEnum):
    OPEN = "open"  # no decision reaches it
    PARTLY = "partly"  # decisions reach some of its occurrences
    DECIDED = "decided"
    DISPUTED = "disputed"  # reviewers differ


@dataclass(frozen=True, slots=True)
class NameFilter:
    """Language, years and documents narrow the counts too. A decision holds for the whole corpus all the same."""

    words: str = ""  # in the name
    concept: str = ""  # an id, with its narrower concepts; as suggested or as decided
    flag: str = ""  # of any of its forms, as suggested or as decided
    language: str = ""
    since: int | None = None
    until: int | None = None
    source: str = ""
    document_prefix: str = ""  # only documents whose names start so
    states: tuple[State, ...] = (State.OPEN, State.PARTLY)


@dataclass(frozen=True, slots=True)
class ReviewProgress:
    """Of the suggestions that reviewers may be shown."""

    suggestions: int
    checked: int
    names: int
    decided_names: int
    next_decisions: int  # `FORECAST`, or as many as are left
    next_checked: int  # the suggestions that those would check


class Selection:
    """The names that a filter lets through, whatever their states.

    Most terms have no rule. Which of those pass is remembered, so a request works only on the terms that have one.
    """

    def __init__(self, corpus: Corpus, version: uuid.UUID, wanted: NameFilter, rules: Rules) -> None:
        release = vocabulary.current_release().digest if wanted.concept else ""
        passing = _passing_without_rules(corpus.pk, version, replace(wanted, states=()), release)
        self.counts, self._passing = passing.counts, passing
        decided = self.counts.of_decided_terms(rules)
        self._decided_ids = {each.pk for each in decided}
        added = rules.added_names()
        # The index may not yet have let go of an added name that was withdrawn.
        present = [each for each in decided if each.name.source != Source.ADDED or each.name.term in added]
        self._decided = _matching(present, wanted, passing.rare, passing.flagged)
        self._open_count = len(passing.ids) - len(passing.ids & self._decided_ids)

    def in_states(self, states: Collection[State], in_dispute: set[Name]) -> tuple[Iterator[NameCount], int]:
        """In the order of the list, and their number."""
        decided = sorted(_in_states(self._decided, states, in_dispute))
        if State.OPEN not in states:
            return iter(decided), len(decided)
        others = (each for each in self._passing.in_order if each.pk not in self._decided_ids)
        return heapq.merge(decided, others), len(decided) + self._open_count

    def progress(self) -> ReviewProgress:
        waiting, waiting_count = self.in_states((State.OPEN, State.PARTLY), set())
        coming = list(islice(waiting, FORECAST))
        names = self._open_count + len(self._decided)
        return ReviewProgress(
            suggestions=self.counts.suggestions,
            checked=sum(each.total - each.unchecked for each in self._decided if each.name.source == SUGGESTED),
            names=names,
            decided_names=names - waiting_count,
            next_decisions=len(coming),
            next_checked=sum(each.unchecked for each in coming if each.name.source == SUGGESTED),
        )


class _Passing(NamedTuple):
    counts: Counts
    in_order: list[NameCount]
    ids: set[int]
    rare: set[int]  # the dropped candidates that are listed only if a rule reaches them
    flagged: set[int]  # the names that were suggested with the flag that is wanted


@lru_cache(maxsize=4)
def _passing_without_rules(corpus_id: int, version: uuid.UUID, wanted: NameFilter, release: str) -> _Passing:
    """`version` and `release` say when it must be worked out again."""
    counts = count_names(
        Subset(corpus_id, wanted.language, wanted.since, wanted.until, wanted.document_prefix), version
    )
    rare, flagged = set(), set()
    if wanted.source != Source.DROPPED:
        dropped = IndexedName.objects.filter(corpus=corpus_id, source=Source.DROPPED, count__lt=FREQUENT)
        rare = set(dropped.values_list("pk", flat=True))
    if wanted.flag:
        flagged = {pk for pk, _, _ in counts.subset.sums("name", flag=wanted.flag)}
    added = Source.ADDED.value
    passing = _matching([each for each in counts.in_order if each.name.source != added], wanted, rare, flagged)
    return _Passing(counts, passing, {each.pk for each in passing}, rare, flagged)


def _matching(counts: list[NameCount], wanted: NameFilter, rare: set[int], flagged: set[int]) -> list[NameCount]:
    counts = [each for each in counts if each.rules or each.pk not in rare]
    if wanted.source:
        counts = [each for each in counts if each.name.source == wanted.source]
    if typed := wanted.words.strip().casefold():
        folded = term_of(typed) or typed  # a part of a word may fold otherwise than the whole, so both are tried
        counts = [each for each in counts if folded in each.name.term or typed in each.name.term]
    if wanted.concept:
        counts = _of_concept(counts, wanted.concept)
    if wanted.flag:
        counts = [
            each
            for each in counts
            if each.pk in flagged or any(wanted.flag in rule.judgement.flags.values() for rule in each.rules)
        ]
    return counts


def _of_concept(counts: list[NameCount], concept_id: str) -> list[NameCount]:
    release = vocabulary.current_release()
    canonical = cache(release.canonical)
    family = set(map(canonical, {concept_id, *release.descendants(concept_id)}))
    return [
        each
        for each in counts
        if canonical(each.name.suggested) in family
        or (each.rules and any(canonical(rule.judgement.concept) in family for rule in each.rules))
    ]


def _in_states(counts: list[NameCount], states: Collection[State], in_dispute: set[Name]) -> list[NameCount]:
    """A disputed name that has unchecked occurrences is also partly decided, so that it stays to be finished."""
    wants_open, wants_partly = State.OPEN in states, State.PARTLY in states
    return [
        each
        for each in counts
        if (state_of(each, in_dispute) in states or (each.unchecked and wants_partly) if each.rules else wants_open)
    ]


def state_of(each: NameCount, in_dispute: set[Name]) -> State:
    if not each.rules:
        return State.OPEN
    if each.name in in_dispute:
        return State.DISPUTED
    return State.PARTLY if each.unchecked else State.DECIDED
