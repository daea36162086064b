"""From what the box or the chart's controls sent, or from an address that is wrong, to a search."""

from contextlib import suppress
from dataclasses import replace

from django.http import QueryDict

from annotator.counting.details import Details
from annotator.counting.finding import Finder
from annotator.counting.parameters import FACET, MOST_BESIDE, REPEATED, SINGLE, check_text, read_search
from annotator.counting.queries import interpret
from annotator.counting.records import Search
from annotator.counting.series import MOST_SERIES, check
from annotator.models import Membership
from ontology.errors import InputError

OF_ONE_QUERY = ("name", "not_name", "names", "show")
MOST_TRIED = 3 * MOST_BESIDE  # parameters of a wrong address; each takes a reading of the search


def search_sent(parameters: QueryDict, member: Membership) -> Search:
    """`typed` takes the place of the queries, or with `compare` joins them. Raises `InputError`."""
    parameters = parameters.copy()
    if "typed" in parameters:
        _put_typed(parameters, member)
    search = read_search(parameters, member)
    return with_grouping(search, Details(member.corpus)) if search.queries else search


def _put_typed(parameters: QueryDict, member: Membership) -> None:
    typed, is_compared = parameters.get("typed", "").strip(), "compare" in parameters
    check_text(typed)
    if is_compared and not typed:
        return
    texts = parameters.getlist("q") if is_compared else []
    if typed:
        texts = list(dict.fromkeys([*texts, interpret(typed, member.corpus).text]))
    if len(texts) > MOST_SERIES:
        raise InputError(f"A chart compares up to {MOST_SERIES} searches. Take one away before you add another.")
    parameters.setlist("q", texts)
    for key in OF_ONE_QUERY if is_compared else (*OF_ONE_QUERY, "with"):
        parameters.pop(key, None)


def with_grouping(search: Search, details: Details) -> Search:
    """By year unless the address says otherwise, or by document where nothing is dated."""
    if search.by:
        return search
    return replace(search, by="year" if any(details.of_documents("year").values()) else "document")


def what_is_right(parameters: QueryDict, member: Membership) -> tuple[Search, str]:
    """The search of a wrong address without what is wrong in it, and the first query that could not be read."""
    given = [("tier", parameters.get("tier", ""))]  # first, since it decides which ids can be counted
    given += [(key, value) for key in REPEATED for value in parameters.getlist(key)]
    given += [(key, parameters.get(key, "")) for key in SINGLE if key in parameters]
    given += [(key, value) for key, values in parameters.lists() if key.startswith(FACET) for value in values]
    kept, unread = QueryDict(mutable=True), ""
    search = read_search(kept, member)
    for key, value in given[:MOST_TRIED]:
        trial = kept.copy()
        trial.appendlist(key, value)
        with suppress(InputError):
            read = read_search(trial, member)
            _check(read)
            kept, search = trial, read
        if key == "q" and kept is not trial:
            unread = unread or value
    return search, unread


def _check(search: Search) -> None:
    """Raises `InputError` where counting would. Only the links can tell whether an id outside the release is known."""
    check(search)
    for query in search.queries:
        if any(each.unknown_ids for each in (query, *query.beside)):
            Finder(search.selection).passages(query)
