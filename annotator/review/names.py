"""The list of names, ordered by how much doubt one decision would remove."""

import uuid
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

from django.db.models import Count, Exists, OuterRef

from annotator import vocabulary
from annotator.checking import index
from annotator.checking.history import disputed, histories, scope_of, with_lines_that_count
from annotator.checking.records import Name, Rule
from annotator.checking.rules import Rules
from annotator.models import Corpus, IndexedName, IndexedOccurrence, NameIndex, Passage, ReviewedLine, Source
from annotator.models.name_index import MILLION
from annotator.models.spans import KEY_LIMIT, term_of
from annotator.review.name_counts import BATCH, NameCount, Subset, count_names, unchecked_counts, with_rules
from ontology.grouping import batched, group_by_key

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
    exceptions: int = 0  # lines that were unticked, in the whole corpus. They count as checked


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
    preparation: index.Preparation = index.COMPLETE  # whether more is still coming in


def list_names(corpus: Corpus, wanted: NameFilter, offset: int = 0, limit: int | None = FORECAST) -> NameList:
    """Raises `index.BeingPrepared`."""
    rules = Rules.of(corpus)
    preparation = index.require(corpus, rules)
    version, whole = _version(corpus), Subset(corpus.pk)
    subset = Subset(corpus.pk, wanted.language, wanted.since, wanted.until, wanted.document_prefix)
    every = count_names(whole, version, rules)
    listed = _listed(every, rules)
    counts = every if wanted.source == Source.DROPPED else listed
    if subset != whole:
        ids = {each.pk for each in counts}
        counts = [each for each in count_names(subset, version, rules) if each.pk in ids]
    in_dispute = _disputed_names(corpus)
    chosen = _in_states(_matching(counts, wanted, subset), wanted.states, in_dispute)
    rows = list(_rows(corpus, subset, chosen[offset:][:limit], in_dispute))
    return NameList(rows, len(chosen), _progress(listed), preparation)


def find_name(corpus: Corpus, name: Name) -> ListedName | None:
    """Raises `index.BeingPrepared`."""
    index.require(corpus)
    whole, rules = Subset(corpus.pk), Rules.of(corpus, [name.term])
    counts = unchecked_counts(IndexedName.objects.filter(corpus=corpus, **name._asdict()))
    if name.source == Source.ADDED and name.term not in rules.added_names():
        return None
    in_dispute = {scope.name for scope in disputed(histories(corpus, [name.term]))}
    return next(_rows(corpus, whole, with_rules(whole, counts, rules), in_dispute), None)


def review_progress(corpus: Corpus) -> ReviewProgress | None:
    """None unless the index is ready, for this builds nothing."""
    if not index.is_ready(corpus):
        return None
    rules = Rules.of(corpus)
    return _progress(_listed(count_names(Subset(corpus.pk), _version(corpus), rules), rules))


def _version(corpus: Corpus) -> uuid.UUID:
    return NameIndex.objects.values_list("version", flat=True).get(corpus=corpus)


def _listed(counts: Sequence[NameCount], rules: Rules) -> list[NameCount]:
    """Without rare dropped candidates that no rule reaches, or added names that the index has yet to let go."""
    added = rules.added_names()
    suggested, dropped = Source.SUGGESTED.value, Source.DROPPED.value
    return [
        each
        for each in counts
        if each.name.source == suggested
        or ((each.rules or each.total >= FREQUENT) if each.name.source == dropped else each.name.term in added)
    ]


def _matching(counts: list[NameCount], wanted: NameFilter, subset: Subset) -> list[NameCount]:
    if wanted.source:
        counts = [each for each in counts if each.name.source == wanted.source]
    if typed := wanted.words.strip().casefold():
        folded = term_of(typed) or typed  # a part of a word may fold otherwise than the whole, so both are tried
        counts = [each for each in counts if folded in each.name.term or typed in each.name.term]
    if wanted.concept:
        counts = _of_concept(counts, wanted.concept)
    if wanted.flag:
        ids = {pk for pk, _, _ in subset.sums("name", flag=wanted.flag)}
        counts = [
            each
            for each in counts
            if each.pk in ids or any(wanted.flag in rule.judgement.flags.values() for rule in each.rules)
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
        if (_state(each, in_dispute) in states or (each.unchecked and wants_partly) if each.rules else wants_open)
    ]


def _state(each: NameCount, in_dispute: set[Name]) -> State:
    if not each.rules:
        return State.OPEN
    if each.name in in_dispute:
        return State.DISPUTED
    return State.PARTLY if each.unchecked else State.DECIDED


def _disputed_names(corpus: Corpus) -> set[Name]:
    by_term = corpus.term_decisions.filter(withdrawn_at=None).order_by().values("term")
    decided_again = by_term.annotate(times=Count("pk")).filter(times__gt=1).values_list("term", flat=True)
    return {scope.name for terms in batched(decided_again, BATCH) for scope in disputed(histories(corpus, terms))}


def _rows(corpus: Corpus, subset: Subset, counts: Sequence[NameCount], in_dispute: set[Name]) -> Iterator[ListedName]:
    for few in batched(counts, BATCH):
        ids = [each.pk for each in few]
        labels = dict(IndexedName.objects.filter(pk__in=ids).values_list("pk", "label"))
        sums = subset.sums("name", "text", "flag", "broader", name__in=ids)
        forms = group_by_key((pk, (-count, *form)) for pk, *form, count, _ in sums)
        exceptions = _exceptions(corpus, [each.name.term for each in few if each.rules])
        for each in few:
            if each.pk not in forms or each.pk not in labels:  # it has left the index this moment
                continue
            _, text, flag, broader = min(forms[each.pk])
            yield ListedName(
                name=each.name,
                text=text if len(text) < KEY_LIMIT else _whole_text(each.pk, text),
                label=labels[each.pk],
                flag=flag,
                broader=broader,
                count=each.total,
                unchecked=each.unchecked,
                confidence=each.confidence_sum / MILLION / each.total,
                doubt=abs(each.minus_doubt),
                state=_state(each, in_dispute),
                rules=each.rules,
                exceptions=exceptions[each.name],
            )


def _whole_text(name_id: int, beginning: str) -> str:
    """Of a name so long that the index has cut it short."""
    for place in IndexedOccurrence.objects.filter(name=name_id, text=beginning)[:1]:
        for text in Passage.objects.filter(pk=place.passage).values_list("text", flat=True):
            return text[place.start : place.end]
    return beginning


def _exceptions(corpus: Corpus, terms: Collection[str]) -> Counter[Name]:
    """A line that was unticked and later seen and ticked is none."""
    if not terms:
        return Counter()
    is_shown = Exists(corpus.passages.included().assisted().filter(pk=OuterRef("passage")))
    lines = ReviewedLine.objects.filter(is_shown, decision__corpus=corpus, decision__term__in=terms)
    with_any = set(lines.filter(is_exception=True).values_list("decision__term", flat=True))
    counting = {
        each.pk: each for history in histories(corpus, with_any).values() for each in with_lines_that_count(history)
    }
    last_words = {}
    for line in lines.filter(decision__term__in=with_any).order_by("decision__at", "decision"):
        if decision := counting.get(line.decision_id):
            last_words[scope_of(decision).name, line.passage_id, line.start] = line.is_exception
    return Counter(name for (name, _, _), is_exception in last_words.items() if is_exception)


def _progress(listed: Sequence[NameCount]) -> ReviewProgress:
    source = Source.SUGGESTED.value
    suggested = [each for each in listed if each.name.source == source]
    waiting = [each for each in listed if each.unchecked]
    suggestions = -sum(each.minus_count for each in suggested)
    return ReviewProgress(
        suggestions=suggestions,
        checked=suggestions - sum(each.unchecked for each in suggested),
        names=len(listed),
        decided_names=len(listed) - len(waiting),
        next_decisions=len(waiting[:FORECAST]),
        next_checked=sum(each.unchecked for each in waiting[:FORECAST] if each.name.source == source),
    )
