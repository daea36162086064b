from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from annotator.annotating.exposure import record_help
from annotator.models import Help, OntologyRelease, Role, Suggestion
from annotator.runs.forms import PrelinkForm
from annotator.runs.names import rename
from annotator.runs.shown import choose_run, passages_by_shown_run, what_annotators_see, why_held
from annotator.web.access import corpus_for, signed_in
from ontology.errors import InputError


def runs(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus = corpus_for(request, corpus_id, Role.LEAD)
    form = PrelinkForm(request.POST if request.method == "POST" else None, user=signed_in(request))
    if form.is_valid():
        return redirect(form.start(corpus))
    # Runs pass over excluded passages, so with those counted a complete run would look partial.
    is_included = Q(coverage__passage__corpus=corpus, coverage__passage__is_excluded=False)
    listed = corpus.runs.annotate(passages=Count("coverage", filter=is_included)).order_by("-pk")
    shown = passages_by_shown_run(corpus)
    context = {
        "corpus": corpus,
        "runs": [(each, shown.get(each.pk, 0), "" if corpus.shown_run_id else why_held(each)) for each in listed],
        "seen": what_annotators_see(corpus, shown),
        "form": form,
        "total": corpus.passages.included().count(),
    }
    return render(request, "runs/list.html", context)


@require_POST
def show_run(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus = corpus_for(request, corpus_id, Role.LEAD)
    sent = request.POST
    chosen, others_fill_in = sent.get("run", ""), "others_fill_in" in sent
    # On a page that was left open, only what was changed counts.
    if chosen != sent.get("shown") or (chosen and others_fill_in != ("others_filled_in" in sent)):
        found = get_object_or_404(corpus.runs, pk=int(chosen)) if chosen.isdecimal() else None
        choose_run(corpus, found, others_fill_in)
    messages.success(request, f"The choice is {corpus.shown_run or 'left to the rule'}.")
    return redirect("runs", corpus.pk)


@require_POST
def rename_run(request: HttpRequest, corpus_id: int, run_id: int) -> HttpResponse:
    found = get_object_or_404(corpus_for(request, corpus_id, Role.LEAD).runs, pk=run_id)
    try:
        rename(found, request.POST.get("name", ""))
    except InputError as error:
        messages.error(request, str(error))
    else:
        messages.success(request, f"It is now called “{found.title}”.")
    return redirect("run", corpus_id, run_id)


def run(request: HttpRequest, corpus_id: int, run_id: int) -> HttpResponse:
    corpus = corpus_for(request, corpus_id, Role.LEAD)
    found = get_object_or_404(corpus.runs, pk=run_id)
    visible = found.suggestions.visible_to(signed_in(request)).select_related("passage").defer("trail")
    page = Paginator(visible.order_by("pk"), 50).get_page(request.GET.get("page"))
    record_help(signed_in(request), (suggestion.passage_id for suggestion in page), [Help.SUGGESTIONS])
    context = {
        "run": found,
        "page": page,
        "hidden": found.suggestions.present().count() - page.paginator.count,
        "release": OntologyRelease.objects.filter(digest=found.release).first(),
        "parameters": found.open_parameters,
    }
    return render(request, "runs/run.html", context)


def trail(request: HttpRequest, corpus_id: int, suggestion_id: int) -> HttpResponse:
    corpus = corpus_for(request, corpus_id, Role.LEAD)
    visible = Suggestion.objects.filter(run__corpus=corpus).visible_to(signed_in(request))
    suggestion = get_object_or_404(visible, pk=suggestion_id)
    record_help(signed_in(request), [suggestion.passage_id], [Help.SUGGESTIONS])
    text = suggestion.passage.text
    context = {
        "suggestion": suggestion,
        "before": text[: suggestion.start],
        "after": text[suggestion.end :],
        "steps": [_step(**step) for step in suggestion.trail],
    }
    return render(request, "runs/trail.html", context)


def _step(stage: str, **details: Any) -> dict[str, Any]:
    """A step of a trail for the page: its lists of records as tables, and the rest as plain facts."""
    facts, tables = [], []
    for name, value in details.items():
        if isinstance(value, list) and value and isinstance(value[0], dict):
            columns = list(value[0])
            rows = [[_plain(record.get(column)) for column in columns] for record in value]
            tables.append((columns, rows))
        else:
            facts.append((name.replace("_", " "), _plain(value)))
    return {"stage": stage, "facts": facts, "tables": tables}


def _plain(value: Any) -> str:
    if isinstance(value, dict):
        return "; ".join(f"{key}: {_plain(item)}" for key, item in value.items())
    if isinstance(value, list):
        return ", ".join(map(_plain, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:.3g}"
    return "none" if value is None else str(value)
