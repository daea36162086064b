"""The terms for which experts found no suitable concept, for the ontology's maintainers."""

from collections.abc import Iterator, Sequence
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Q
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import render

from annotator.explore.counts import Count, count_by
from annotator.explore.downloads import csv_download
from annotator.explore.usage import Usage, Use
from annotator.explore.views import ENTRIES_A_PAGE, usage_for
from annotator.models import Passage
from annotator.web.highlights import REACH, Highlight, excerpt

COLUMNS = ("term", "spellings", "correction", "flags", "mentions", "first_year", "last_year")
EXAMPLE_COLUMNS = ("example", "document", "line", "pmc_id", "ontology_release")


def unmatched(request: HttpRequest, corpus_id: int) -> HttpResponse:
    page = Paginator(_counts(usage_for(request, corpus_id)), ENTRIES_A_PAGE).get_page(request.GET.get("page"))
    rows = [
        (count, passage, excerpt(passage.text, [Highlight(use.start, use.end)]))
        for count, use, passage in _with_examples(list(page))
    ]
    return render(request, "explore/unmatched.html", {"page": page, "rows": rows})


def unmatched_csv(request: HttpRequest, corpus_id: int) -> FileResponse:
    usage = usage_for(request, corpus_id)
    return csv_download(f"{usage.member.corpus.name} no suitable concept", _table(usage))


def _counts(usage: Usage) -> list[Count]:
    return count_by("term", usage.by_experts(Q(concept="")), usage)


def _with_examples(counts: Sequence[Count]) -> list[tuple[Count, Use, Passage]]:
    examples = [min(count.uses, key=lambda use: use[:3]) for count in counts]
    passages = Passage.objects.select_related("document").in_bulk({use.passage for use in examples})
    return [(count, use, passages[use.passage]) for count, use in zip(counts, examples, strict=True)]


def _table(usage: Usage) -> Iterator[tuple[Any, ...]]:
    yield (*COLUMNS, *EXAMPLE_COLUMNS)
    release = f"{usage.release.name} {usage.release.version}".strip()
    for count, use, passage in _with_examples(_counts(usage)):
        wording = (count.title, "|".join(count.spellings), count.correction, "|".join(count.flags))
        counted = (count.total, min(count.years, default=""), max(count.years, default=""))
        example = passage.text[max(use.start - REACH, 0) : use.end + REACH]
        yield (*wording, *counted, example, passage.document.name, passage.line, passage.document.pmc_id, release)
