"""The indexes of terms and of concepts, the page of each, and the terms with no suitable concept."""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from annotator import vocabulary
from annotator.corpora.filters import QUERY_LIMIT, FilterForm, number_field, words_field, year_field
from annotator.explore.counts import CountedBy, NameCount, count_by, index_by
from annotator.explore.detail import DetailPage
from annotator.explore.usage import TermOccurrence, TermOccurrences, TermUsage
from annotator.formats.context import words_around
from annotator.gold.store import recompute_outdated
from annotator.models import Passage
from annotator.models.spans import term_of
from annotator.web.access import membership_in
from annotator.web.downloads import csv_download
from annotator.web.highlights import REACH, Highlight, excerpt

ROWS_A_PAGE = 50
CONCEPTS_OFFERED = 5
UNMATCHED_COLUMNS = (
    *("term", "spellings", "correction", "flags", "mentions", "first_year", "last_year"),
    *("example", "document", "line", "pmc_id", "ontology_release"),
)


class IndexFilter(FilterForm):
    q = words_field("Name", "phthisis, or tuberculosis")
    flagged = forms.BooleanField(label="Historical or obsolete only", required=False)


class DetailFilter(FilterForm):
    source = forms.ChoiceField(choices=[("experts", "experts"), ("model", "model")], required=False)
    only = forms.CharField(max_length=QUERY_LIMIT, required=False)
    year = year_field("Year")
    page = number_field()
    descendants = forms.BooleanField(required=False)


def _usage_for(request: HttpRequest, corpus_id: int) -> TermUsage:
    member = membership_in(request, corpus_id)
    if member.curates:  # nobody else is shown gold
        recompute_outdated()
    return TermUsage(member, vocabulary.current_release(), thorough="thorough" in request.GET)


def terms(request: HttpRequest, corpus_id: int) -> HttpResponse:
    usage, form = _usage_for(request, corpus_id), IndexFilter(request)
    query = form.wanted.get("q")
    occurrences = usage.matching(Q(term__contains=term_of(query) or query) if query else Q())
    return _index(request, usage, form, "term", occurrences)


def concepts(request: HttpRequest, corpus_id: int) -> HttpResponse:
    usage, form = _usage_for(request, corpus_id), IndexFilter(request)
    if query := form.wanted.get("q", "").casefold():
        named = {id_ for id_, each in usage.release.items() if query in each.label.casefold()}
        occurrences = usage.of_concepts(
            named | {match.concept.id for match in vocabulary.current_search().look_up(query)}
        )
    else:
        occurrences = usage.matching(Q())
    return _index(request, usage, form, "concept", occurrences)


@never_cache
def concept(request: HttpRequest, corpus_id: int, concept_id: str) -> HttpResponse:
    usage, wanted = _usage_for(request, corpus_id), DetailFilter(request).wanted
    if not concept_id.isprintable():
        raise Http404
    if (current_id := usage.current_id(concept_id)) != concept_id:
        return redirect("concept", corpus_id, current_id)
    release = usage.release
    below = release.descendants(concept_id)
    occurrences = usage.of_concepts({concept_id, *(below if "descendants" in wanted else ())})
    found = release.get(concept_id)
    as_linked = [count.title for each in occurrences if not found for count in count_by("concept", each, usage)]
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
    return _detail(request, "explore/concept.html", DetailPage(usage, "term", *occurrences), wanted, context)


@never_cache
def term(request: HttpRequest, corpus_id: int, name: str) -> HttpResponse:
    """`name` is a folded term, as the links give it, or any spelling of one."""
    usage = _usage_for(request, corpus_id)
    if not name.isprintable():
        raise Http404
    occurrences = usage.matching(Q(term__in={name, term_of(name)}))
    counts = [count for each in occurrences for count in count_by("term", each, usage)]
    spellings = list(dict.fromkeys(text for count in counts for text in count.spellings))
    context = {"title": spellings[0] if spellings else name, "spellings": spellings[1:]}
    return _detail(
        request, "explore/term.html", DetailPage(usage, "concept", *occurrences), DetailFilter(request).wanted, context
    )


def _index(
    request: HttpRequest,
    usage: TermUsage,
    form: IndexFilter,
    side: CountedBy,
    occurrences: tuple[TermOccurrences, TermOccurrences],
) -> HttpResponse:
    rows = index_by(side, *occurrences, usage)
    if "flagged" in form.wanted:
        rows = [row for row in rows if any(count.flags for count in row.counts)]
    query = form.wanted.get("q")
    context = {
        "side": side,
        "form": form,
        "step": occurrences[1].step,
        "page": Paginator(rows, ROWS_A_PAGE).get_page(request.GET.get("page")),
        "offered": vocabulary.current_search().search(query, CONCEPTS_OFFERED) if query else [],
    }
    return render(request, "explore/index.html", context)


def _detail(
    request: HttpRequest, template: str, detail: DetailPage, wanted: dict[str, Any], context: dict[str, Any]
) -> HttpResponse:
    if request.GET.get("format") == "csv":
        return csv_download(f"{context['title']} by year", detail.csv_rows())
    return render(request, template, context | detail.context(wanted))


def unmatched(request: HttpRequest, corpus_id: int) -> HttpResponse:
    """The terms for which experts found no suitable concept, for the ontology's maintainers."""
    counts = _unmatched_terms(_usage_for(request, corpus_id))
    page = Paginator(counts, ROWS_A_PAGE).get_page(request.GET.get("page"))
    rows = [
        (count, passage, excerpt(passage.text, [Highlight(example.start, example.end, title="No suitable concept")]))
        for count, example, passage in _with_examples(list(page))
    ]
    return render(request, "explore/unmatched.html", {"page": page, "rows": rows})


def unmatched_csv(request: HttpRequest, corpus_id: int) -> HttpResponse:
    usage = _usage_for(request, corpus_id)
    release = f"{usage.release.name} {usage.release.version}".strip()
    rows: list[Sequence[Any]] = [UNMATCHED_COLUMNS]
    for count, example, passage in _with_examples(_unmatched_terms(usage)):
        names = (count.title, "|".join(count.spellings), count.correction, "|".join(count.flags))
        numbers = (count.total, min(count.years, default=""), max(count.years, default=""))
        before, after = words_around(passage.text, example.start, example.end, REACH)
        source = (passage.document.name, passage.line, passage.document.pmc_id)
        rows.append((*names, *numbers, before + example.text + after, *source, release))
    return csv_download(f"{usage.member.corpus.name} no suitable concept", rows)


def _unmatched_terms(usage: TermUsage) -> list[NameCount]:
    return count_by("term", usage.by_experts(Q(concept="")), usage)


def _with_examples(counts: Sequence[NameCount]) -> list[tuple[NameCount, TermOccurrence, Passage]]:
    examples = [min(count.occurrences, key=lambda each: each.place) for count in counts]
    passages = Passage.objects.select_related("document").in_bulk({example.passage for example in examples})
    return [(count, example, passages[example.passage]) for count, example in zip(counts, examples, strict=True)]
