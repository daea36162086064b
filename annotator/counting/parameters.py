"""A search as the parameters of an address, and back. Pages, downloads and the API share them."""

from dataclasses import replace

from django import forms
from django.http import QueryDict

from annotator.corpora.filters import FilterForm, year_field
from annotator.counting.queries import parse_query
from annotator.counting.records import Measure, Query, Search, Selection, Tier
from annotator.models import Membership
from ontology.errors import InputError

FACET = "in."  # and a grouping's key


class _Choices(FilterForm):
    tier = forms.ChoiceField(choices=[(tier, tier) for tier in Tier if tier != Tier.TEXT], required=False)
    measure = forms.ChoiceField(choices=[(measure, measure) for measure in Measure], required=False)
    by = forms.CharField(required=False)
    since = year_field("From year")
    until = year_field("To year")
    name = forms.CharField(required=False)
    names = forms.BooleanField(required=False)


def read_search(parameters: QueryDict, member: Membership) -> Search:
    """`with` and `name` narrow every query. Raises `InputError`."""
    form, corpus = _Choices(parameters), member.corpus
    if not form.is_valid():
        raise InputError(" ".join(f"{name}: {errors[0]}" for name, errors in form.errors.items()))
    wanted = form.wanted
    facets = {key.removeprefix(FACET): tuple(groups) for key, groups in parameters.lists() if key.startswith(FACET)}
    tier = Tier(wanted.get("tier", Tier.CHECKED))
    selection = Selection(corpus, member, tier, wanted.get("since"), wanted.get("until"), facets)
    beside = tuple(parse_query(text, corpus) for text in parameters.getlist("with"))
    queries = [parse_query(text, corpus) for text in parameters.getlist("q") if text.strip()]
    narrowed = tuple(replace(query, beside=query.beside + beside, name=wanted.get("name", "")) for query in queries)
    measure = Measure(wanted.get("measure", Measure.PER_10K))
    return Search(selection, narrowed, wanted.get("by", ""), measure, "names" in wanted)


def parameters_of(search: Search) -> QueryDict:
    """It may be changed. What is as by default is left out."""
    selection, parameters = search.selection, QueryDict(mutable=True)
    parameters.setlist("q", [query.text for query in search.queries])
    if search.queries:
        parameters.setlist("with", [other.text for other in search.queries[0].beside])
    values = {
        "name": search.queries and search.queries[0].name,
        "names": search.by_name and "on",
        "by": search.by,
        "measure": search.measure != Measure.PER_10K and search.measure,
        "tier": selection.tier != Tier.CHECKED and selection.tier,
        "since": selection.since,
        "until": selection.until,
    }
    parameters.update({key: str(value) for key, value in values.items() if value})
    for by, groups in selection.facets.items():
        parameters.setlist(FACET + by, list(groups))
    return parameters


def behind(search: Search, query: Query, group: str | None = None) -> Search:
    """The search whose hits are those of one series or, with a group, of one of its points."""
    selection = search.selection
    if group is not None and search.by:
        selection = replace(selection, facets={**selection.facets, search.by: (group,)})
    return replace(search, selection=selection, queries=(query,), by_name=False)
