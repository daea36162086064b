"""The list of names, ordered by how much doubt one decision would remove."""

from collections import Counter
from dataclasses import dataclass
from enum import StrEnum

from annotator.checking import index
from annotator.checking.records import Name, Occurrence, Rule
from annotator.checking.rules import Rules
from annotator.models import Corpus, Source
from ontology.grouping import group_by_key

FORECAST = 100  # decisions


class State(StrEnum):
    OPEN = "open"  # no decision reaches it
    PARTLY = "partly"  # decisions reach some of its occurrences
    DECIDED = "decided"
    DISPUTED = "disputed"  # reviewers differ


@dataclass(frozen=True, slots=True)
class NameFilter:
    """Language and years narrow the counts too. A decision holds for the whole corpus all the same."""

    words: str = ""  # in the name
    concept: str = ""  # an id, with its narrower concepts; as suggested or as decided
    flag: str = ""
    language: str = ""
    since: int | None = None
    until: int | None = None
    source: str = ""
    document_prefix: str = ""  # only documents whose names start so
    states: tuple[State, ...] = (State.OPEN, State.PARTLY)


@dataclass(frozen=True, slots=True)
class ListedName:
    name: Name
    text: str  # the commonest printed form
    label: str  # of the suggested concept
    flag: str
    broader: bool
    count: int
    unchecked: int
    confidence: float  # the mean
    doubt: float  # how many of the unchecked occurrences a decision is expected to change
    state: State
    rules: tuple[Rule, ...]  # those that reach any of its occurrences


@dataclass(frozen=True, slots=True)
class ReviewProgress:
    """Of the suggestions that reviewers may be shown."""

    suggestions: int
    checked: int
    names: int
    decided_names: int
    next_decisions: int  # `FORECAST`, or as many as are left
    next_checked: int  # the suggestions that those would check


@dataclass(frozen=True, slots=True)
class NameList:
    rows: list[ListedName]
    total: int  # of the names that the filter lets through
    progress: ReviewProgress  # of the whole corpus


def list_names(corpus: Corpus, wanted: NameFilter, offset: int = 0, limit: int | None = FORECAST) -> NameList:
    rules = Rules.of(corpus)
    by_name = group_by_key((occurrence.name, occurrence) for occurrence in index.all_occurrences(corpus))
    rows = sorted((_row(each, rules) for each in by_name.values()), key=lambda row: (-row.doubt, -row.count, row.name))
    chosen = [row for row in rows if row.state in wanted.states]
    return NameList(chosen[offset:][:limit], len(chosen), _progress(rows))


def find_name(corpus: Corpus, name: Name) -> ListedName | None:
    occurrences = index.occurrences_of(corpus, name)
    return _row(occurrences, Rules.of(corpus, [name.term])) if occurrences else None


def _row(occurrences: list[Occurrence], rules: Rules) -> ListedName:
    text = Counter(each.text for each in occurrences).most_common(1)[0][0]
    first = next(each for each in occurrences if each.text == text)
    reached = [rules.reaching(each.name, each.text, each.before, each.after) for each in occurrences]
    unchecked = [each.confidence for each, rule in zip(occurrences, reached, strict=True) if rule is None]
    doubt = len(unchecked) - sum(unchecked) if first.name.source == Source.SUGGESTED else sum(unchecked)
    state = State.OPEN if len(unchecked) == len(occurrences) else State.PARTLY if unchecked else State.DECIDED
    confidence = sum(each.confidence for each in occurrences) / len(occurrences)
    reaching = tuple({rule.key: rule for rule in reached if rule}.values())
    counts = len(occurrences), len(unchecked)
    return ListedName(
        first.name, text, first.label, first.flag, first.broader, *counts, confidence, doubt, state, reaching
    )


def _progress(rows: list[ListedName]) -> ReviewProgress:
    suggested = [row for row in rows if row.name.source == Source.SUGGESTED]
    waiting = [row for row in rows if row.unchecked]
    return ReviewProgress(
        suggestions=sum(row.count for row in suggested),
        checked=sum(row.count - row.unchecked for row in suggested),
        names=len(rows),
        decided_names=len(rows) - len(waiting),
        next_decisions=len(waiting[:FORECAST]),
        next_checked=sum(row.unchecked for row in waiting[:FORECAST] if row.name.source == Source.SUGGESTED),
    )
