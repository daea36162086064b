"""The list of names, ordered by how much doubt one decision would remove."""

import uuid
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from django.db.models import Count, Exists, OuterRef

from annotator.checking import index
from annotator.checking.history import disputed, histories, scope_of, with_lines_that_count
from annotator.checking.records import Name, Rule
from annotator.checking.rules import Rules
from annotator.models import Corpus, IndexedName, IndexedOccurrence, NameIndex, Passage, ReviewedLine, Source
from annotator.models.name_index import MILLION
from annotator.models.spans import KEY_LIMIT
from annotator.review.name_counts import BATCH, NameCount, Subset, unchecked_counts, with_rules
from annotator.review.name_selection import FORECAST, FREQUENT, NameFilter, ReviewProgress, Selection, State, state_of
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


def list_names(corpus: Corpus, wanted: NameFilter, offset: int = 0, limit: int | None = FORECAST) -> NameList:
    """Raises `index.BeingPrepared`."""
    rules = Rules.of(corpus)
    preparation = index.require(corpus, rules)
    version = _version(corpus)
    everything = Selection(corpus, version, NameFilter(), rules)
    is_narrowed = replace(wanted, states=()) != NameFilter(states=())
    selection = Selection(corpus, version, wanted, rules) if is_narrowed else everything
    in_dispute = _disputed_names(corpus)
    chosen, total = selection.in_states(wanted.states, in_dispute)
    page = list(islice(chosen, offset, None if limit is None else offset + limit))
    rows = list(_rows(corpus, selection.counts.subset, page, in_dispute))
    return NameList(rows, total, everything.progress(), preparation)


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
    return Selection(corpus, _version(corpus), NameFilter(), Rules.of(corpus)).progress()


def _version(corpus: Corpus) -> uuid.UUID:
    return NameIndex.objects.values_list("version", flat=True).get(corpus=corpus)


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
                state=state_of(each, in_dispute),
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
