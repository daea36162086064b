"""Which names a filter lets through, in the order of the list."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from enum import StrEnum
from functools import reduce
from operator import or_
from typing import Any

from django.db import connection
from django.db.models import Count, Exists, F, Min, OuterRef, Q, QuerySet, Sum
from django.db.models.functions import Collate

from annotator import vocabulary
from annotator.checking.records import Name
from annotator.corpora.filters import NO_LANGUAGE
from annotator.models import Corpus, IndexedName, NameTally, Source
from annotator.models.spans import term_of
from annotator.review.doubt import expected_changes_in

FORECAST = 100  # decisions
FREQUENT = 3  # occurrences, with which a dropped candidate is listed unasked


class State(StrEnum):
    OPEN = "open"  # no decision reaches it
    PARTLY = "partly"  # decisions reach some of its occurrences
    DECIDED = "decided"
    DISPUTED = "disputed"  # reviewers differ


@dataclass(frozen=True, slots=True)
class NameFilter:
    """Language, years and documents narrow the counts too.

    A name's concepts and flags are those that it has anywhere in the corpus, for that is where a decision holds.
    """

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


def matching(corpus: Corpus, wanted: NameFilter) -> QuerySet[IndexedName]:
    """By their words, source, concept and flag."""
    names = IndexedName.objects.filter(corpus=corpus)
    is_reached = Q(unchecked__lt=F("count"))
    # The index may not yet have let go of an added name that was withdrawn.
    added = corpus.term_decisions.filter(source=Source.ADDED, withdrawn_at=None).values("term")
    is_listed = Q(source=Source.SUGGESTED) | is_reached | Q(source=Source.ADDED, term__in=added)
    is_listed |= Q(source=Source.DROPPED, count__gte=1 if wanted.source == Source.DROPPED else FREQUENT)
    names = names.filter(is_listed)
    if wanted.source:
        names = names.filter(source=wanted.source)
    if typed := wanted.words.strip().casefold():
        # A part of a word may fold otherwise than the whole, so both are tried.
        names = names.filter(Q(term__contains=typed) | Q(term__contains=term_of(typed) or typed))
    if wanted.concept:
        names = names.filter(_is_of_concept(corpus, wanted.concept))
    if wanted.flag:
        has_flag = Q(flag=wanted.flag) | Q(new_flag=wanted.flag)
        names = names.filter(Exists(NameTally.objects.filter(has_flag, name=OuterRef("pk"))))
    return names


def of_documents(wanted: NameFilter, path: str = "") -> Q:
    """The tallies or occurrences of its language and years. An undated document is in no span of years."""
    conditions: dict[str, Any] = {}
    if wanted.language:
        conditions["language"] = "" if wanted.language == NO_LANGUAGE else wanted.language
    if wanted.since is not None or wanted.until is not None:
        conditions["year__gte"] = max(wanted.since or 1, 1)
    if wanted.until is not None:
        conditions["year__lte"] = wanted.until
    return Q(**{path + name: value for name, value in conditions.items()})


def in_states(names: QuerySet[IndexedName], wanted: NameFilter, disputed_ids: Collection[int]) -> QuerySet[IndexedName]:
    """By their occurrences in the filter's language and years.

    A disputed name that has unchecked occurrences is also partly decided, so that it stays to be finished.
    """
    is_left, is_reached = Q(unchecked__gt=0), Q(unchecked__lt=F("count"))
    if narrowing := of_documents(wanted):
        tallies = NameTally.objects.filter(narrowing, name=OuterRef("pk"))
        is_left &= Q(Exists(tallies.filter(rule=0)))
        is_reached &= Q(Exists(tallies.exclude(rule=0)))
    is_disputed = Q(pk__in=disputed_ids)
    conditions = {
        State.OPEN: is_left & ~is_reached,
        State.PARTLY: is_left & is_reached,
        State.DECIDED: is_reached & ~is_left & ~is_disputed,
        State.DISPUTED: is_disputed & is_reached,
    }
    chosen = [conditions[state] for state in wanted.states]
    return names.filter(reduce(or_, chosen)) if chosen else names.none()


def ids_in_order(names: QuerySet[IndexedName], wanted: NameFilter) -> QuerySet[Any]:
    """By the doubt and the number of their occurrences in the filter's language and years."""
    # PostgreSQL would otherwise order words as the server's language does.
    by_name = [Collate(column, "C") if connection.vendor == "postgresql" else F(column) for column in Name._fields]
    narrowing = of_documents(wanted, "nametally__")
    if not narrowing:
        doubt = expected_changes_in("unchecked", "unchecked_confidence")
        return names.order_by(doubt.desc(), "-count", *by_name).values_list("pk", flat=True)
    # Grouped by name and not by id, which is the order in which SQLite finds them.
    grouped = names.filter(narrowing).values(*Name._fields).annotate(name_id=Min("pk"))
    is_left = Q(nametally__rule=0)
    counted = grouped.alias(
        total=Sum("nametally__count"),
        left=Sum("nametally__count", filter=is_left, default=0),
        left_confidence=Sum("nametally__confidence_sum", filter=is_left, default=0),
    )
    doubt = expected_changes_in("left", "left_confidence")
    return counted.order_by(doubt.desc(), "-total", *by_name).values_list("name_id", flat=True)


def progress_in(corpus: Corpus) -> ReviewProgress:
    names, is_suggested = matching(corpus, NameFilter()), Q(source=Source.SUGGESTED)
    sums = names.aggregate(
        suggestions=Sum("count", filter=is_suggested, default=0),
        checked=Sum(F("count") - F("unchecked"), filter=is_suggested, default=0),
        names=Count("pk"),
        decided_names=Count("pk", filter=Q(unchecked=0)),
    )
    coming = ids_in_order(names.filter(unchecked__gt=0), NameFilter()).values_list("source", "unchecked")[:FORECAST]
    next_checked = sum(unchecked for source, unchecked in coming if source == Source.SUGGESTED)
    return ReviewProgress(**sums, next_decisions=len(coming), next_checked=next_checked)


def _is_of_concept(corpus: Corpus, concept_id: str) -> Q:
    release = vocabulary.current_release()
    family = set(map(release.canonical, {concept_id, *release.descendants(concept_id)}))

    def in_family(ids: Iterable[str]) -> list[str]:
        return [each for each in ids if release.canonical(each) in family]

    suggested = IndexedName.objects.filter(corpus=corpus).values_list("suggested", flat=True).distinct()
    changed = NameTally.objects.filter(new_concept__gt="")
    decided = in_family(changed.values_list("new_concept", flat=True).distinct())
    return Q(suggested__in=in_family(suggested)) | Q(pk__in=changed.filter(new_concept__in=decided).values("name"))
