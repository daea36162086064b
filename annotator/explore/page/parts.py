"""The parts that are fetched after the page, or when their panel is opened, because each takes further searches."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import QueryDict

from annotator.corpora.filters import FilterForm, words_field
from annotator.counting.company import company_diseases, company_words
from annotator.counting.concept_ids import Diseases
from annotator.counting.facets import facets
from annotator.counting.finding import Finder
from annotator.counting.linked_names import linked_diseases, linked_names
from annotator.counting.notes import notes
from annotator.counting.offers import offers
from annotator.counting.records import UNKNOWN, Counts, Extent, Query, Row, Search, Series
from annotator.counting.series import count
from annotator.explore.page.addresses import chosen_series
from annotator.explore.page.names import names_in_groups
from annotator.explore.page.numbers import numbers_table
from ontology.errors import InputError

Context = dict[str, Any]

HEADINGS_IN_SIGHT = 2  # of offers; the rest are in a panel
OFFERS_IN_SIGHT = 4  # under each: one row of a laptop's window
COMMONEST_A_PAGE = 30


class CommonestFilter(FilterForm):
    containing = words_field("Containing", "phthisis, or tuberc")
    listed = forms.ChoiceField(label="List", choices=[("", "Diseases"), ("names", "Names")], required=False)
    flagged = forms.BooleanField(label="Historical or obsolete only", required=False)


def _commonest(finder: Finder, search: Search, parameters: QueryDict) -> Context:
    wanted = CommonestFilter(parameters).wanted
    listing = linked_names if "listed" in wanted else linked_diseases
    found: list[Any] = listing(finder, wanted.get("containing", ""), "flagged" in wanted)
    return {
        "wanted": wanted,
        "page": Paginator(found, COMMONEST_A_PAGE).get_page(parameters.get("page")),
        **_left_out(finder),
    }


def _offers(finder: Finder, search: Search, parameters: QueryDict) -> Context:
    query = _chosen(search, parameters)
    found = offers(finder, search, query)
    first = found[:HEADINGS_IN_SIGHT] if len(search.queries) == 1 else []  # whoever compares has chosen already
    in_sight = [replace(group, offers=group.offers[:OFFERS_IN_SIGHT]) for group in first]
    further = [replace(group, offers=group.offers[OFFERS_IN_SIGHT:]) for group in first] + found[len(first) :]
    context = {"query": query, "in_sight": in_sight, "further": [group for group in further if group.offers]}
    if not query.concept:
        return context
    diseases = Diseases(search.selection.corpus)
    concept = diseases.release.get(query.concept)
    offered = {offer.search.queries[0].concept for group in found for offer in group.offers}

    def not_offered(ids: Iterable[str]) -> list[tuple[str, str]]:
        return sorted((diseases.label(id_), id_) for id_ in ids if id_ not in offered)

    return context | {
        "concept": concept,
        "definition": concept.definition.replace("_", " ") if concept else "",  # DO writes "located_in"
        "broader": not_offered(diseases.broader(query.concept)),
        "narrower": not_offered(diseases.narrower(query.concept)),
    }


def _table(finder: Finder, search: Search, parameters: QueryDict) -> Context:
    _chosen(search, parameters)
    return numbers_table(count(search, finder), parameters.get("table_page"))


def _names(finder: Finder, search: Search, parameters: QueryDict) -> Context:
    _chosen(search, parameters)
    return names_in_groups(finder, search)


def _facets(finder: Finder, search: Search, parameters: QueryDict) -> Context:
    return {"facets": facets(finder, search, _chosen(search, parameters))}


def _company_words(finder: Finder, search: Search, parameters: QueryDict) -> Context:
    return {"company": company_words(finder, search, _chosen(search, parameters))}


def _company_diseases(finder: Finder, search: Search, parameters: QueryDict) -> Context:
    query = _chosen(search, parameters)
    context: Context = {"company": company_diseases(finder, search, query)}
    if not query.needs_links:  # the page's own notes are of all the text
        context |= _left_out(finder)
    return context


def _left_out(finder: Finder) -> Context:
    """The selection's text as the tier parts it, and what must be said of that. It is the same for any disease."""
    selection, any_disease = finder.selection, Query("", "", "disease", concepts=frozenset({""}))
    extent = Extent.total(list(finder.extents(any_disease, "").values()))
    series = Series(any_disease, selection.tier, [], Row(UNKNOWN, "", 0, 0, extent))
    return {"extent": extent, "notes": notes(Counts(Search(selection, (any_disease,)), [series]))}


def _chosen(search: Search, parameters: QueryDict) -> Query:
    if not search.queries:
        raise InputError("Search for a word, a disease or a category first.")
    return search.queries[chosen_series(parameters, search)]


# For each part, its template's name and what makes its context. Each may raise `InputError`.
PARTS: dict[str, tuple[str, Callable[[Finder, Search, QueryDict], Context]]] = {
    "commonest": ("commonest", _commonest),
    "offers": ("offers", _offers),
    "table": ("table", _table),
    "names": ("names", _names),
    "facets": ("facets", _facets),
    "company-words": ("company", _company_words),
    "company-diseases": ("company", _company_diseases),
}
