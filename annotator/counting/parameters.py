"""A search as the parameters of an address, and back. Pages, downloads and the API share them."""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from enum import StrEnum
from typing import TypeVar

from django.http import QueryDict

from annotator.counting.details import ORDERED, Details
from annotator.counting.names import MOST_NAMES
from annotator.counting.queries import parse_query
from annotator.counting.records import UNKNOWN, Measure, Query, Search, Selection, Tier
from annotator.counting.series import MOST_SERIES, measures_for
from annotator.models import Corpus, Membership
from ontology.errors import InputError

FACET = "in."  # and a grouping's key
SINGLE = ("name", "names", "by", "measure", "tier", "since", "until")
REPEATED = ("q", "with", "not_name", "show")
TIERS = (Tier.CHECKED, Tier.SUGGESTED, Tier.GOLD)
LONGEST_VALUE = 10_000  # a title or a column's value, with room to spare
MOST_BESIDE = 10  # each is a search of its own
MOST_VALUES = 200  # of facets and names: more would not fit into an address
YEAR = re.compile(r"[0-9]{1,4}")
UNSTORABLE = re.compile("[\0\ud800-\udfff]")
IS_ON = {"on": True, "true": True, "1": True, "yes": True, "off": False, "false": False, "0": False, "no": False}

Choice = TypeVar("Choice", bound=StrEnum)


def read_search(
    parameters: QueryDict, member: Membership, read_query: Callable[[str, Corpus], Query] = parse_query
) -> Search:
    """`with`, `name` and `not_name` narrow every query. Other pages' parameters are ignored. Raises `InputError`."""
    corpus, details = member.corpus, Details(member.corpus)
    for key, values in parameters.lists():
        if key in SINGLE + REPEATED or key.startswith(FACET):
            for text in (key, *values):
                check_text(text)
    single = {key: parameters.get(key, "").strip() for key in SINGLE}
    since, until = read_years(single["since"], single["until"])
    tier = _choice("tier", single["tier"], TIERS) or Tier.CHECKED
    measure = _choice("measure", single["measure"], Measure) or Measure.PER_10K
    by_name = IS_ON.get(single["names"].lower() or "off")
    if by_name is None:
        raise InputError("“names” is either on or off.")
    by = details.key_of(single["by"])
    selection = Selection(corpus, member, tier, since, until, _facets(parameters, details))

    texts = _filled(parameters, "q", MOST_SERIES, "searches in one chart")
    beside = [read_query(text, corpus) for text in _filled(parameters, "with", MOST_BESIDE, "searches beside a hit")]
    without_names = frozenset(_filled(parameters, "not_name", MOST_VALUES, "names left out"))
    queries = tuple(
        replace(query, beside=(*query.beside, *beside), name=single["name"], without_names=without_names)
        for query in (read_query(text, corpus) for text in texts)
    )
    shown = tuple(dict.fromkeys(_filled(parameters, "show", MOST_NAMES, "names in one chart")))
    return Search(selection, queries, by, measure, by_name, shown if by_name else ())


def parameters_of(search: Search) -> QueryDict:
    """What `read_search` reads as this search. It may be changed. What is as by default is left out."""
    selection, parameters = search.selection, QueryDict(mutable=True)
    first = search.queries[0] if search.queries else None
    lists = {
        "q": [query.text for query in search.queries],
        "with": [other.text for other in added_beside(search)],
        "not_name": sorted(first.without_names) if first else [],
        "show": list(search.shown_names) if search.by_name else [],
    }
    values = {
        "name": first and first.name,
        "names": search.by_name and "on",
        "by": search.by,
        "measure": search.measure != Measure.PER_10K and search.measure,
        "tier": selection.tier != Tier.CHECKED and selection.tier,
        "since": selection.since,
        "until": selection.until,
    }
    lists |= {key: [str(value)] for key, value in values.items() if value}
    lists |= {FACET + by: list(groups) for by, groups in selection.facets.items()}
    for key, texts in lists.items():
        if texts:
            parameters.setlist(key, texts)
    return parameters


def added_beside(search: Search) -> tuple[Query, ...]:
    """What `with` asks of every query, without what a query's own text asks."""
    return search.queries[0].narrowed_by if search.queries else ()


def behind(search: Search, query: Query, group: str | None = None) -> Search:
    """The search whose hits are those of one series or, with a group, of one of its points."""
    selection = search.selection
    if group is not None and search.by:
        selection = replace(selection, facets={**selection.facets, search.by: (group,)})
    if search.by_name:  # a name's series is titled by that name, which no address holds
        query = replace(query, title=search.queries[0].title)
    opened = replace(search, selection=selection, queries=(query,), by_name=False, shown_names=())
    return opened if opened.measure in measures_for(opened) else replace(opened, measure=Measure.PER_10K)


def check_text(text: str) -> None:
    """Raises `InputError` for what no database could be asked."""
    if UNSTORABLE.search(text):
        raise InputError("The search holds a character that is not text. Type it again.")
    if len(text) > LONGEST_VALUE:
        raise InputError(f"“{text[:30]}…” has {len(text):,} characters, and the limit is {LONGEST_VALUE:,}.")


def read_years(since: str, until: str) -> tuple[int | None, int | None]:
    """Either may be empty. Raises `InputError`."""
    first, last = (_year(text) if text else None for text in (since, until))
    if first and last and first > last:
        raise InputError(f"The first year, {first}, is after the last, {last}.")
    return first, last


def _year(text: str) -> int:
    if not YEAR.fullmatch(text) or not int(text):
        raise InputError(f"“{text[:30]}” is not a year from 1 to 9999.")
    return int(text)


def _choice(key: str, text: str, choices: Iterable[Choice]) -> Choice | None:
    by_value = {choice.value: choice for choice in choices}
    if text and text.lower() not in by_value:
        raise InputError(f"There is no {key} “{text[:30]}”. The choices are: {', '.join(by_value)}.")
    return by_value.get(text.lower())


def _filled(parameters: QueryDict, key: str, most: int, what: str) -> list[str]:
    texts = [text for text in parameters.getlist(key) if text.strip()]
    if len(texts) > most:
        raise InputError(f"There can be at most {most} {what}, and this has {len(texts)}.")
    return texts


def _facets(parameters: QueryDict, details: Details) -> dict[str, tuple[str, ...]]:
    given = [(key.removeprefix(FACET), groups) for key, groups in parameters.lists() if key.startswith(FACET)]
    if sum(len(groups) for _, groups in given) > MOST_VALUES:
        raise InputError(f"A search can be narrowed to at most {MOST_VALUES} groups.")
    facets: dict[str, tuple[str, ...]] = {}
    for name, groups in given:
        by = details.key_of(name or FACET)
        if by in ORDERED:
            groups = [_period(by, group) for group in groups]
        facets[by] = tuple(dict.fromkeys((*facets.get(by, ()), *groups)))
    return facets


def _period(by: str, group: str) -> str:
    if group == UNKNOWN or (by, group) == ("decade", "0"):
        return group
    year = _year(group.removesuffix("s") if by == "decade" else group)
    if by == "decade" and year % 10:
        raise InputError(f"A decade is known by its first year, such as {year // 10 * 10}.")
    return str(year)
