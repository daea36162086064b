"""The addresses of the Explore page. Besides a search, one says whose lines are shown, and which panels are open."""

import re
from dataclasses import replace
from urllib.parse import urlencode

from django import template
from django.http import QueryDict
from django.urls import reverse

from annotator.counting.concordance import Line
from annotator.counting.parameters import parameters_of
from annotator.counting.records import Measure, Query, Search
from annotator.counting.series import measures_for
from annotator.models.categories import CATEGORY

register = template.Library()


@register.simple_tag(name="explore_url")
def address_of(search: Search, *, route: str = "explore", series: int = 0, **more: object) -> str:
    """`series` is the position of the query whose lines are shown. Of `more`, what is empty is left out."""
    parameters = parameters_of(with_sensible_measure(search))
    if 0 < series < len(search.queries):
        parameters["series"] = str(series)
    parameters.update({key: str(value) for key, value in more.items() if value})
    return reverse(route, args=[search.selection.corpus.pk], query=parameters)


def with_sensible_measure(search: Search) -> Search:
    """Taking a series away, or adding words, may leave a share with nothing to be a share of."""
    return search if search.measure in measures_for(search) else replace(search, measure=Measure.PER_10K)


def chosen_series(parameters: QueryDict, search: Search) -> int:
    """The first, if the address names none that the search has."""
    positions = [str(position) for position in range(len(search.queries))]
    asked = parameters.get("series")
    return positions.index(asked) if asked in positions else 0


@register.inclusion_tag("explore/page/hidden_fields.html")
def search_fields(search: Search, *but: str) -> dict[str, list[tuple[str, str]]]:
    """Hidden fields that send the search along with a form, except for those that the form has itself."""
    parameters = parameters_of(search)
    return {"fields": [(key, value) for key, values in parameters.lists() if key not in but for value in values]}


@register.filter
def without_queries(search: Search) -> Search:
    """The same text and grouping, for another query."""
    return Search(search.selection, (), search.by)


@register.filter
def single_spaced(text: str) -> str:
    """A space at either end stays, since it parts the text from the hit."""
    return re.sub(r"\s+", " ", text)


@register.filter
def place_of_hit(line: Line) -> str:
    """The parameters with which the page of its passage marks it."""
    return urlencode({"start": line.hit.start, "end": line.hit.end, "text": line.passage.pk})


@register.filter
def category_reference(query: Query) -> str:
    """As the category's own page is addressed. The query's text may go on with words beside it."""
    return query.text.split()[0].removeprefix(CATEGORY)
