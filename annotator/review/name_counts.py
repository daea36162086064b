"""Counting each name's occurrences in the index, and how many of them the rules reach.

What is counted is kept in this process, under the version of the index or the name that it was counted from.
"""

import operator
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from typing import Any, NamedTuple

from django.db.models import Count, F, Q, QuerySet, Sum
from django.db.models.functions import Round, Substr

from annotator.checking.records import Name, Rule, Scope
from annotator.checking.rules import Rules
from annotator.corpora.filters import NO_LANGUAGE
from annotator.models import Document, IndexedName, IndexedOccurrence, NameTally, Source
from annotator.models.name_index import MILLION
from annotator.review.doubt import expected_changes
from ontology.grouping import batched, group_by_key

BATCH = 900
SUGGESTED = Source.SUGGESTED.value
MOST_PARTS_IN_A_QUERY = 50  # with more, all of a name's occurrences are read


class NameCount(NamedTuple):
    """These sort in the order of the list."""

    minus_doubt: float
    minus_count: int
    name: Name
    pk: int
    version: str
    confidence_sum: int  # in millionths
    unchecked: int
    rules: tuple[Rule, ...] = ()  # those that reach any of its occurrences

    @property
    def total(self) -> int:
        return -self.minus_count


@dataclass(frozen=True, slots=True)
class Subset:
    """The part of a corpus whose occurrences are counted."""

    corpus_id: int
    language: str = ""
    since: int | None = None
    until: int | None = None
    document_prefix: str = ""

    def narrow(self, rows: QuerySet[Any]) -> QuerySet[Any]:
        """Occurrences or, with no `document_prefix`, tallies. An undated document is in no span of years."""
        if self.language:
            rows = rows.filter(language="" if self.language == NO_LANGUAGE else self.language)
        if self.since is not None or self.until is not None:
            rows = rows.filter(year__gte=max(self.since or 1, 1))
        if self.until is not None:
            rows = rows.filter(year__lte=self.until)
        if self.document_prefix:
            # `startswith` ignores case on SQLite alone.
            documents = Document.objects.alias(head=Substr("name", 1, len(self.document_prefix)))
            chosen = documents.filter(corpus=self.corpus_id, head=self.document_prefix)
            rows = rows.filter(document__in=chosen.values("pk"))
        return rows

    def sums(self, *columns: str, **conditions: Any) -> QuerySet[Any]:
        """Rows of these columns of `IndexedForm`, each with its count and its sum of confidences."""
        if "name__in" not in conditions:
            conditions["name__in"] = IndexedName.objects.filter(corpus=self.corpus_id).values("pk")
        if self.document_prefix:
            rows = self.narrow(IndexedOccurrence.objects.filter(**conditions))
            return rows.values_list(*columns).annotate(Count("pk"), sum=Sum(Round(MILLION * F("confidence"))))
        rows = self.narrow(NameTally.objects.filter(**conditions))
        return rows.values_list(*columns).annotate(Sum("count"), Sum("confidence_sum"))


class Counts:
    """Every name that occurs in a subset, as if nothing were decided."""

    def __init__(self, subset: Subset, counts: list[NameCount]) -> None:
        self.subset = subset
        self.by_term = group_by_key((each.name.term, each) for each in counts)
        self.by_pk = {each.pk: each for each in counts}
        self.suggestions = sum(each.unchecked for each in counts if each.name.source == SUGGESTED)
        self.in_order = sorted(counts)

    def of_decided_terms(self, rules: Rules) -> list[NameCount]:
        """With the rules applied. All other names' counts hold as they are."""
        terms = dict.fromkeys(rule.scope.name.term for rule in rules)
        return with_rules(self.subset, [each for term in terms for each in self.by_term.get(term, ())], rules)


@lru_cache(maxsize=4)
def count_names(subset: Subset, version: uuid.UUID) -> Counts:
    """`version` is the index's."""
    whole = Subset(subset.corpus_id)
    if subset == whole:
        return Counts(subset, unchecked_counts(IndexedName.objects.filter(corpus=subset.corpus_id)))
    by_pk = count_names(whole, version).by_pk
    counts = [
        _unchecked(each.name, pk, each.version, count, int(confidence_sum))
        for pk, count, confidence_sum in subset.sums("name")
        if (each := by_pk.get(pk))
    ]
    return Counts(subset, counts)


def unchecked_counts(names: QuerySet[IndexedName]) -> list[NameCount]:
    """In the whole corpus, as if nothing were decided."""
    rows = names.values_list("term", "source", "suggested", "pk", "version", "count", "confidence_sum")
    return [_unchecked(Name(*row[:3]), *row[3:]) for row in rows]


def with_rules(subset: Subset, counts: Iterable[NameCount], rules: Rules) -> list[NameCount]:
    known, found, new = _known(subset), [], []
    for each in counts:
        of_term = rules.for_term(each.name.term)
        last_rules, last = known.get(each.pk, (None, None))
        if last and last.version == each.version and last_rules == of_term:
            found.append(last)
        else:
            new.append(each)
    for each in _counted_anew(subset, new, rules):
        known[each.pk] = rules.for_term(each.name.term), each
        found.append(each)
    return found


def _unchecked(name: Name, pk: int, version: str, count: int, confidence_sum: int) -> NameCount:
    doubt = expected_changes(name.source, count, confidence_sum / MILLION)
    return NameCount(-doubt, -count, name, pk, version, confidence_sum, count)


@lru_cache(maxsize=4)
def _known(subset: Subset) -> dict[int, tuple[list[Rule], NameCount]]:
    """By name, its last count with the rules that its term then had."""
    return {}


def _counted_anew(subset: Subset, counts: Sequence[NameCount], rules: Rules) -> Iterator[NameCount]:
    by_form = []
    for each in counts:
        of_term = rules.for_term(each.name.term)
        if len(of_term) == 1 and not of_term[0].file and of_term[0].scope == Scope(each.name):
            # By far the commonest case: one decision on the whole name, which leaves no doubt.
            yield each._replace(minus_doubt=0.0, unchecked=0, rules=(of_term[0],))
        elif all(not rule.file and each.name[1:] in rule.other_senses for rule in of_term):
            yield each  # they are about its term's other senses, and leave this one be
        else:
            by_form.append(each)
    for few in batched(by_form, BATCH):
        forms: dict[int, dict[str, list[int]]] = defaultdict(dict)
        for pk, text, count, confidence_sum in subset.sums("name", "text", name__in=[each.pk for each in few]):
            forms[pk][text] = [count, int(confidence_sum)]
        for each in few:
            yield _reached(subset, each, forms[each.pk], rules)


def _reached(subset: Subset, each: NameCount, forms: dict[str, list[int]], rules: Rules) -> NameCount:
    """`forms` has the count and the sum of confidences for each printed text."""
    groups: dict[tuple[str, str, str], list[int]] = defaultdict(lambda: [0, 0])
    groups.update({(text, "", ""): sums for text, sums in forms.items()})
    parts = [rule.scope for rule in rules.for_term(each.name.term) if rule.scope.words]
    for text, before, after, confidence in _in_parts(subset, each.pk, parts):
        for key, sign in (((text, "", ""), -1), ((text, before, after), 1)):
            groups[key][0] += sign
            groups[key][1] += sign * round(confidence * MILLION)
    unchecked = confidence_sum = 0
    reaching = {}
    for (text, before, after), sums in groups.items():
        if sums[0] <= 0:
            continue
        if rule := rules.reaching(each.name, text, before, after):
            reaching[rule.key] = rule
        else:
            unchecked += sums[0]
            confidence_sum += sums[1]
    return _with_unchecked(each, unchecked, confidence_sum, reaching.values())


def _in_parts(subset: Subset, pk: int, parts: Sequence[Scope]) -> Iterator[tuple[str, str, str, float]]:
    """At least the occurrences in these parts, with no more of their neighbours than any part asks about."""
    if not parts:
        return
    rows = subset.narrow(IndexedOccurrence.objects.filter(name=pk))
    if len(parts) <= MOST_PARTS_IN_A_QUERY:
        beside = (Q(before__endswith=part.before, after__startswith=part.after) for part in parts)
        rows = rows.filter(reduce(operator.or_, beside))
    most_before = max(len(part.before.split()) for part in parts)
    most_after = max(len(part.after.split()) for part in parts)
    for text, before, after, confidence in rows.values_list("text", "before", "after", "confidence"):
        nearest_before = " ".join(before.split()[-most_before:]) if most_before else ""
        yield text, nearest_before, " ".join(after.split()[:most_after]), confidence


def _with_unchecked(each: NameCount, unchecked: int, confidence_sum: int, rules: Iterable[Rule]) -> NameCount:
    doubt = expected_changes(each.name.source, unchecked, confidence_sum / MILLION) if unchecked else 0.0
    in_order = tuple(sorted(rules, key=lambda rule: (rule.scope.words, rule.scope)))
    return each._replace(minus_doubt=-doubt, unchecked=unchecked, rules=in_order)
