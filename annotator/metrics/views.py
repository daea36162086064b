from collections.abc import Iterator, Sequence
from typing import Any

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from annotator.annotating.exposure import record_help
from annotator.formats.spreadsheet import write_csv
from annotator.metrics import cards, charts, wording
from annotator.metrics.campaign import Campaign
from annotator.metrics.evidence import Entry, entries
from annotator.metrics.figures import ONE_DOCUMENT
from annotator.metrics.forms import QueryForm, described, title_of
from annotator.metrics.report import report
from annotator.metrics.table import Table
from annotator.metrics.tables import corpus_tables, run_tables
from annotator.models import Corpus, Help, Passage, Role
from annotator.web.access import corpus_for, signed_in
from annotator.web.highlights import Highlight, marked

PASSAGES_A_PAGE = 20


@require_safe
@never_cache
def metrics(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus = corpus_for(request, corpus_id, Role.CURATOR)
    figures, run, tables = _report(request, corpus)
    context = {
        "corpus": corpus,
        "report": figures,
        "tables": tables,
        "progress": charts.progress(figures["passages"], tables["passages"]),
        "agreement_cards": cards.agreement_cards(figures["agreement"]),
        "notes": {"one_document": ONE_DOCUMENT, "model_labelled": wording.MODEL_LABELLED},
    }
    if run:
        context |= {"run": run, "run_label": wording.run_label(run), "run_coverage": wording.run_coverage(run)}
        context |= {"ceiling_cards": cards.ceiling_cards(run)}
        context |= {"run_cards": cards.run_cards(run), "plots": charts.plots(run)}
    return render(request, "metrics/metrics.html", context)


@require_safe
@never_cache
def table(request: HttpRequest, corpus_id: int, key: str) -> HttpResponse:
    _, run, tables = _report(request, corpus_for(request, corpus_id, Role.CURATOR))
    if key not in tables:
        raise Http404
    name = f"metrics-run-{run['id']}-{key}.csv" if run and "run" in request.GET else f"metrics-{key}.csv"
    response = HttpResponse(content_type="text/csv; charset=utf-8")
    response["Content-Disposition"] = str(content_disposition_header(True, name))
    response.write("\N{BYTE ORDER MARK}")
    write_csv(response, tables[key].csv_rows())  # type: ignore[arg-type]
    return response


@require_safe
@never_cache
def passages(request: HttpRequest, corpus_id: int) -> HttpResponse:
    user, corpus = signed_in(request), corpus_for(request, corpus_id, Role.CURATOR)
    query = QueryForm(request.GET, corpus).query()
    if query is None:
        raise Http404
    found = entries(Campaign(corpus.documents.all(), user), query)
    page = Paginator(found, PASSAGES_A_PAGE).get_page(request.GET.get("page"))
    if query.of in ("run", "beside_ceiling", "answers"):
        record_help(user, (entry.passage.pk for entry in page), [Help.SUGGESTIONS])
    context = {
        "corpus": corpus,
        "query": query,
        "title": title_of(query),
        "meaning": query.figure and wording.FIGURES[query.figure].meaning,
        "narrowed_to": described(query),
        "lowering": sum(entry.shortfall > 0 for entry in found) if query.figure else 0,
        "page": page,
        "shown": _shown(list(page)),
    }
    return render(request, "metrics/passages.html", context)


def _report(request: HttpRequest, corpus: Corpus) -> tuple[dict[str, Any], dict[str, Any] | None, dict[str, Table]]:
    """The figures, the run asked for or else the likeliest to be wanted, and the tables of both."""
    figures = report(corpus.documents.all(), signed_in(request))
    runs = sorted(figures["runs"], key=lambda run: (not run["readings"]["passages"], run["id"] != corpus.shown_run_id))
    run = next((run for run in runs if request.GET.get("run") in (None, str(run["id"]))), None)
    if run is None and "run" in request.GET:
        raise Http404
    return figures, run, {table.key: table for table in corpus_tables(figures) + (run_tables(run) if run else [])}


def _shown(listed: Sequence[Entry]) -> Iterator[dict[str, Any]]:
    stored = Passage.objects.select_related("document").in_bulk([entry.passage.pk for entry in listed])
    for entry in listed:
        passage, exhibits = stored[entry.passage.pk], [make() for make in entry.exhibits]
        highlights = {
            Highlight(said.start, said.end, "differs" if line.differs else "alike")
            for exhibit in exhibits
            for line in exhibit.lines
            for side in line.sides
            for said in side
        }
        yield {"passage": passage, "text": marked(passage.text, highlights), "exhibits": exhibits}
