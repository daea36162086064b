"""The list of names, ordered by how much doubt one decision would remove."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Count, Exists, OuterRef, QuerySet, Sum
from django.db.models.functions import Substr

from annotator.checking import index
from annotator.checking.history import disputed, histories, scope_of, with_lines_that_count
from annotator.checking.index_statements import BATCH
from annotator.checking.index_tallies import rule_number
from annotator.checking.records import Name, Rule
from annotator.checking.rules import Rules, added_names_in
from annotator.models import Corpus, IndexedName, IndexedOccurrence, NameTally, Passage, ReviewedLine, Source
from annotator.models.name_index import MILLION
from annotator.models.spans import KEY_LIMIT
from annotator.review.doubt import expected_changes
from annotator.review.name_selection import (
    FORECAST,
    FREQUENT,
    NameFilter,
    ReviewProgress,
    State,
    ids_in_order,
    in_states,
    matching,
    of_documents,
    progress_in,
)
from ontology.grouping import batched, group_by_key

__all__ = [
    "FORECAST",
    "FREQUENT",
    "ListedName",
    "NameFilter",
    "NameList",
    "ReviewProgress",
    "State",
    "find_name",
    "list_names",
    "review_progress",
]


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
class NameList:
    rows: list[ListedName]
    total: int  # of the names that the filter lets through
    progress: ReviewProgress  # of the whole corpus
    preparation: index.Preparation = index.COMPLETE  # whether more is still coming in


class _Tally(NamedTuple):
    """Some of a name's occurrences."""

    text: str
    flag: str
    broader: bool
    rule: int  # its `rule_number`, or 0
    size: int
    confidence_sum: int


def list_names(corpus: Corpus, wanted: NameFilter, offset: int = 0, limit: int | None = FORECAST) -> NameList:
    """Raises `index.BeingPrepared`."""
    preparation = index.require(corpus)
    page = slice(offset, None if limit is None else offset + limit)
    names = matching(corpus, wanted)
    if wanted.document_prefix:
        rows = _all_rows_of_documents(corpus, wanted, names)
        return NameList(rows[page], len(rows), progress_in(corpus), preparation)
    minds_disputes = {State.DECIDED, State.DISPUTED} & set(wanted.states) and set(wanted.states) != set(State)
    chosen = in_states(names, wanted, _disputed_ids(corpus) if minds_disputes else ())
    rows = list(_rows(corpus, wanted, list(ids_in_order(chosen, wanted)[page])))
    return NameList(rows, chosen.count(), progress_in(corpus), preparation)


def find_name(corpus: Corpus, name: Name) -> ListedName | None:
    """Raises `index.BeingPrepared`."""
    index.require(corpus)
    if name.source == Source.ADDED and name.term not in added_names_in(corpus):
        return None
    ids = IndexedName.objects.filter(corpus=corpus, **name._asdict()).values_list("pk", flat=True)
    return next(_rows(corpus, NameFilter(), list(ids)), None)


def review_progress(corpus: Corpus) -> ReviewProgress | None:
    """None unless the index is ready, for this builds nothing."""
    return progress_in(corpus) if index.is_ready(corpus) and index.count_decisions(corpus) else None


def _disputed_ids(corpus: Corpus) -> list[int]:
    by_term = corpus.term_decisions.filter(withdrawn_at=None).order_by().values("term")
    decided_again = by_term.annotate(times=Count("pk")).filter(times__gt=1).values_list("term", flat=True)
    ids = []
    for terms in batched(decided_again, BATCH):
        in_dispute = _disputed_names(corpus, terms)
        stored = IndexedName.objects.filter(corpus=corpus, term__in=terms).values_list("pk", *Name._fields)
        ids += [pk for pk, *name in stored if Name(*name) in in_dispute]
    return ids


def _disputed_names(corpus: Corpus, terms: Collection[str]) -> set[Name]:
    return {scope.name for scope in disputed(histories(corpus, terms))}


def _all_rows_of_documents(corpus: Corpus, wanted: NameFilter, names: QuerySet[IndexedName]) -> list[ListedName]:
    """Tallies don't know their documents, so the database can't order these. Only a command asks for them."""
    rows = [
        row
        for row in _rows(corpus, wanted, list(names.values_list("pk", flat=True)))
        if row.state in wanted.states or (row.rules and row.unchecked and State.PARTLY in wanted.states)
    ]
    return sorted(rows, key=lambda row: (-row.doubt, -row.count, row.name))


def _rows(corpus: Corpus, wanted: NameFilter, ids: Sequence[int]) -> Iterator[ListedName]:
    """Of these names, in this order. One that does not occur in the filter's documents is left out."""
    for few in batched(ids, BATCH):
        stored = IndexedName.objects.filter(pk__in=few).values_list("pk", "label", *Name._fields)
        names = {pk: (Name(*name), label) for pk, label, *name in stored}
        rules = Rules.of(corpus, {name.term for name, _ in names.values()})
        decided = {rule.scope.name.term for rule in rules}
        in_dispute, exceptions = _disputed_names(corpus, decided), _exceptions(corpus, decided)
        if wanted.document_prefix:
            tallies = group_by_key(_tallies_of_documents(corpus, wanted, {pk: names[pk][0] for pk in names}, rules))
        else:
            tallies = group_by_key(_stored_tallies(wanted, few))
        for pk in few:
            if pk in names and pk in tallies:
                name, label = names[pk]
                yield _row(pk, name, label, tallies[pk], rules, name in in_dispute, exceptions[name])


def _stored_tallies(wanted: NameFilter, ids: Collection[int]) -> Iterator[tuple[int, _Tally]]:
    rows = NameTally.objects.filter(of_documents(wanted), name__in=ids, count__gt=0)
    sums = rows.values_list("name", "text", "flag", "broader", "rule").annotate(Sum("count"), Sum("confidence_sum"))
    return ((pk, _Tally(*tally)) for pk, *tally in sums)


def _tallies_of_documents(
    corpus: Corpus, wanted: NameFilter, names: dict[int, Name], rules: Rules
) -> Iterator[tuple[int, _Tally]]:
    """One for each occurrence."""
    # `startswith` ignores case on SQLite alone.
    documents = corpus.documents.alias(head=Substr("name", 1, len(wanted.document_prefix)))
    chosen = documents.filter(head=wanted.document_prefix).values("pk")
    rows = IndexedOccurrence.objects.filter(of_documents(wanted), name__in=names, document__in=chosen)
    columns = ("name", "text", "flag", "broader", "before", "after", "confidence")
    for pk, text, flag, broader, before, after, confidence in rows.values_list(*columns):
        rule = rules.reaching(names[pk], text, before, after)
        yield pk, _Tally(text, flag, broader, rule_number(rule) if rule else 0, 1, round(confidence * MILLION))


def _row(
    pk: int, name: Name, label: str, tallies: list[_Tally], rules: Rules, is_disputed: bool, exceptions: int
) -> ListedName:
    forms: Counter[tuple[str, str, bool]] = Counter()
    for each in tallies:
        forms[each.text, each.flag, each.broader] += each.size
    text, flag, broader = min(forms, key=lambda form: (-forms[form], form))
    left = [each for each in tallies if not each.rule]
    count, unchecked = forms.total(), sum(each.size for each in left)
    numbers = {each.rule for each in tallies}
    reaching = [rule for rule in rules.for_term(name.term) if rule_number(rule) in numbers]
    return ListedName(
        name=name,
        text=text if len(text) < KEY_LIMIT else _whole_text(pk, text),
        label=label,
        flag=flag,
        broader=broader,
        count=count,
        unchecked=unchecked,
        confidence=sum(each.confidence_sum for each in tallies) / MILLION / count,
        doubt=expected_changes(name.source, unchecked, sum(each.confidence_sum for each in left)) / MILLION,
        state=_state(count, unchecked, is_disputed),
        rules=tuple(sorted(reaching, key=lambda rule: (rule.scope.words, rule.scope))),
        exceptions=exceptions,
    )


def _state(count: int, unchecked: int, is_disputed: bool) -> State:
    if unchecked == count:
        return State.OPEN
    if is_disputed:
        return State.DISPUTED
    return State.PARTLY if unchecked else State.DECIDED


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
