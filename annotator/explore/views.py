"""The indexes of terms and of concepts, and the page of each."""

from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from annotator import vocabulary
from annotator.corpora.filters import QUERY_LIMIT, FilterForm, number_field, words_field, year_field
from annotator.explore.counts import Side, count_by, index_by
from annotator.explore.downloads import csv_download
from annotator.explore.record import Record
from annotator.explore.usage import Usage, Uses
from annotator.gold.store import recompute_outdated
from annotator.models.spans import term_of
from annotator.web.access import membership_in

ENTRIES_A_PAGE = 50
CONCEPTS_OFFERED = 5


class IndexFilter(FilterForm):
    q = words_field("Name", "phthisis, or tuberculosis")
    flagged = forms.BooleanField(label="Historical or obsolete only", required=False)


class RecordView(FilterForm):
    source = forms.ChoiceField(choices=[("experts", "experts"), ("model", "model")], required=False)
    only = forms.CharField(max_length=QUERY_LIMIT, required=False)
    year = year_field("Year")
    page = number_field()
    descendants = forms.BooleanField(required=False)


def usage_for(request: HttpRequest, corpus_id: int) -> Usage:
    member = membership_in(request, corpus_id)
    if member.curates:  # nobody else is shown gold
        recompute_outdated()
    return Usage(member, vocabulary.current_release(), thorough="thorough" in request.GET)


def terms(request: HttpRequest, corpus_id: int) -> HttpResponse:
    usage, form = usage_for(request, corpus_id), IndexFilter(request)
    query = form.wanted.get("q")
    uses = usage.matching(Q(term__contains=term_of(query) or query) if query else Q())
    return _index(request, usage, form, "term", uses)


def concepts(request: HttpRequest, corpus_id: int) -> HttpResponse:
    usage, form = usage_for(request, corpus_id), IndexFilter(request)
    if query := form.wanted.get("q", "").casefold():
        named = {id_ for id_, each in usage.release.items() if query in each.label.casefold()}
        uses = usage.of_concepts(named | {match.concept.id for match in vocabulary.current_search().look_up(query)})
    else:
        uses = usage.matching(Q())
    return _index(request, usage, form, "concept", uses)


@never_cache
def concept(request: HttpRequest, corpus_id: int, concept_id: str) -> HttpResponseBase:
    usage, wanted = usage_for(request, corpus_id), RecordView(request).wanted
    if not concept_id.isprintable():
        raise Http404
    if (today := usage.today(concept_id)) != concept_id:
        return redirect("concept", corpus_id, today)
    release = usage.release
    below = release.descendants(concept_id)
    uses = usage.of_concepts({concept_id, *(below if "descendants" in wanted else ())})
    found = release.get(concept_id)
    as_linked = [count.title for each in uses if not found for count in count_by("concept", each, usage)]
    if not found and not as_linked:
        raise Http404
    same = release.canonical(concept_id)
    context = {
        "title": found.label if found else as_linked[0],
        "concept_id": concept_id,
        "concept": found,
        "parents": [release[id_] for id_ in (found.parents if found else ()) if id_ in release],
        "children": sorted((release[id_] for id_ in release.children(concept_id)), key=lambda child: child.label),
        "namesakes": [id_ for id_ in release if id_ != concept_id and release.canonical(id_) == same],
        "descendants": len(below),
        "with_descendants": "descendants" in wanted,
    }
    return _record(request, "explore/concept.html", Record(usage, "term", *uses), wanted, context)


@never_cache
def term(request: HttpRequest, corpus_id: int, name: str) -> HttpResponseBase:
    """`name` is a folded term, as the links give it, or any spelling of one."""
    usage = usage_for(request, corpus_id)
    if not name.isprintable():
        raise Http404
    uses = usage.matching(Q(term__in={name, term_of(name)}))
    spellings = list(
        dict.fromkeys(text for each in uses for c in count_by("term", each, usage) for text in c.spellings)
    )
    context = {"title": spellings[0] if spellings else name, "spellings": spellings[1:]}
    return _record(request, "explore/term.html", Record(usage, "concept", *uses), RecordView(request).wanted, context)


def _index(request: HttpRequest, usage: Usage, form: IndexFilter, side: Side, uses: tuple[Uses, Uses]) -> HttpResponse:
    entries = index_by(side, *uses, usage)
    if "flagged" in form.wanted:
        entries = [entry for entry in entries if any(count.flags for count in entry.counts)]
    query = form.wanted.get("q")
    context = {
        "side": side,
        "form": form,
        "step": uses[1].step,
        "page": Paginator(entries, ENTRIES_A_PAGE).get_page(request.GET.get("page")),
        "offered": vocabulary.current_search().search(query, CONCEPTS_OFFERED) if query else [],
    }
    return render(request, "explore/index.html", context)


def _record(
    request: HttpRequest, template: str, record: Record, wanted: dict[str, Any], context: dict[str, Any]
) -> HttpResponseBase:
    if request.GET.get("format") == "csv":
        return csv_download(f"{context['title']} by year", record.table())
    return render(request, template, context | record.page(wanted))
