"""The metrics page, its tables as CSV, and the passages behind each figure."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from django import forms
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from annotator.annotating.exposure import record_help
from annotator.metrics import charts, glossary
from annotator.metrics.drilldown import DrilldownQuery, ListedPassage, passages_behind
from annotator.metrics.figures import ONE_DOCUMENT
from annotator.metrics.glossary import FIGURES, HELP_NAMES, STANDING_NAMES, TRUTH_NAMES
from annotator.metrics.layout import Figures, checked_table, corpus_tables, run_tables
from annotator.metrics.readings import MetricsData
from annotator.metrics.report import report
from annotator.metrics.tables import FigureTable
from annotator.models import Corpus, Help, Passage, Role, Run
from annotator.web.access import corpus_for, signed_in
from annotator.web.downloads import csv_download
from annotator.web.highlights import marked

PASSAGES_A_PAGE = 20
OF_A_RUN = ("run", "ceiling", "beside_ceiling", "answers")
COMPARED = {
    "agreement": "Readers with each other",
    "ceiling": "Readers with each other",
    "beside_ceiling": "Against each reading of passages read twice",
}


def _one_of(values: Iterable[str], required: bool = False) -> forms.ChoiceField:
    return forms.ChoiceField(choices=[(value, value) for value in values], required=required)


class DrilldownForm(forms.Form):
    """The address of a list of passages behind a figure."""

    of = _one_of(("standing", "agreement", *OF_A_RUN), required=True)
    figure = _one_of(FIGURES)
    standing = _one_of(STANDING_NAMES)
    help = _one_of(HELP_NAMES)
    readers = forms.Field(required=False, widget=forms.MultipleHiddenInput)
    expertise = forms.Field(required=False, widget=forms.MultipleHiddenInput)
    run = forms.ModelChoiceField(Run.objects.none(), required=False)
    against = _one_of(TRUTH_NAMES)
    expert = forms.CharField(required=False)
    decade = forms.CharField(required=False)
    namespace = forms.CharField(required=False)
    historical = forms.BooleanField(required=False)
    threshold = forms.FloatField(required=False)
    low = forms.FloatField(required=False)
    error = forms.CharField(required=False)

    def __init__(self, data: QueryDict, corpus: Corpus) -> None:
        super().__init__(data)
        self.fields["run"].queryset = corpus.runs.all()  # type: ignore[attr-defined]

    def query(self) -> DrilldownQuery | None:
        """None for an address that no figure has."""
        if self.is_valid() and (self.cleaned_data["of"] in OF_A_RUN) == bool(self.cleaned_data["run"]):
            return DrilldownQuery(**self.cleaned_data)
        return None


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
        "agreement_cards": charts.agreement_cards(figures["agreement"]),
        "notes": {"one_document": ONE_DOCUMENT, "model_labelled": glossary.MODEL_LABELLED},
    }
    if run:
        context |= {
            "run": run,
            "run_label": glossary.run_label(run),
            "run_coverage": glossary.run_coverage(run),
            "run_cards": charts.run_cards(run),
            "ceiling_cards": charts.ceiling_cards(run),
            "plots": charts.plots(run),
        }
    for checked in figures["checked"]:  # none, in a corpus with no documents
        context |= {
            "checked_coverage": glossary.checked_coverage(checked),
            "checked_cards": charts.checked_cards(checked),
        }
    return render(request, "metrics/metrics.html", context)


@require_safe
@never_cache
def table(request: HttpRequest, corpus_id: int, key: str) -> HttpResponse:
    _, run, tables = _report(request, corpus_for(request, corpus_id, Role.CURATOR))
    if key not in tables:
        raise Http404
    name = f"metrics-run-{run['id']}-{key}" if run and "run" in request.GET else f"metrics-{key}"
    return csv_download(name, tables[key].csv_rows())


@require_safe
@never_cache
def passages(request: HttpRequest, corpus_id: int) -> HttpResponse:
    user, corpus = signed_in(request), corpus_for(request, corpus_id, Role.CURATOR)
    query = DrilldownForm(request.GET, corpus).query()
    if query is None:
        raise Http404
    found = passages_behind(MetricsData(corpus.documents.all(), user), query)
    page = Paginator(found, PASSAGES_A_PAGE).get_page(request.GET.get("page"))
    if query.of in ("run", "beside_ceiling", "answers"):
        record_help(user, (listed.passage.pk for listed in page), [Help.SUGGESTIONS])
    context = {
        "corpus": corpus,
        "query": query,
        "title": _title(query),
        "meaning": query.figure and FIGURES[query.figure].meaning,
        "narrowed_to": _filters_in_words(query),
        "lowering": sum(listed.shortfall > 0 for listed in found) if query.figure else 0,
        "page": page,
        "shown": _with_text_and_tables(list(page)),
    }
    return render(request, "metrics/passages.html", context)


def _report(request: HttpRequest, corpus: Corpus) -> tuple[Figures, Figures | None, dict[str, FigureTable]]:
    """The figures, the run asked for or else the likeliest to be wanted, and the tables of both."""
    figures = report(corpus.documents.all(), signed_in(request))
    runs = figures["runs"]
    if "run" in request.GET:
        runs = [run for run in runs if str(run["id"]) == request.GET["run"]]
        if not runs:
            raise Http404
    run = max(runs, key=lambda run: (run["readings"]["passages"] > 0, run["id"] == corpus.shown_run_id), default=None)
    tables = corpus_tables(figures) + (run_tables(run) if run else [])
    tables += map(checked_table, figures["checked"])
    return figures, run, {table.key: table for table in tables}


def _title(query: DrilldownQuery) -> str:
    if query.figure:
        return FIGURES[query.figure].title
    return STANDING_NAMES.get(query.standing, "One of the commonest errors")


def _filters_in_words(query: DrilldownQuery) -> list[str]:
    parts = [
        COMPARED.get(query.of),
        query.run and str(query.run),
        query.against and f"Against {TRUTH_NAMES[query.against].lower()}",
        query.help and HELP_NAMES[query.help],
        " and ".join([*query.readers, *query.expertise]),
        query.expert,
        query.decade,
        query.namespace,
        query.historical and "Historical terms",
        query.threshold is not None and f"Confidence {query.threshold} or more",
        query.low is not None and f"Confidence from {query.low}",
    ]
    return [part for part in parts if isinstance(part, str) and part]


def _with_text_and_tables(page: Sequence[ListedPassage]) -> Iterator[dict[str, Any]]:
    stored = Passage.objects.select_related("document").in_bulk([listed.passage.pk for listed in page])
    for listed in page:
        passage = stored[listed.passage.pk]
        tables = [make_table() for make_table in listed.table_makers]
        highlights = [highlight for table in tables for highlight in table.highlights]
        yield {"passage": passage, "text": marked(passage.text, highlights), "tables": tables}
