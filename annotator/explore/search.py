"""Searching a corpus's text. One request looks through one stretch of it, and the page asks for the next."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.safestring import SafeString

from annotator.corpora.filters import TextFilter
from annotator.explore.search_query import Phrase, phrases_of
from annotator.models import Corpus, Passage
from annotator.web.access import corpus_for
from annotator.web.highlights import Highlight, excerpt

HITS = 25  # a request
STRETCH = 50_000  # passages a request


@dataclass(frozen=True, slots=True)
class Hit:
    passage: Passage
    excerpt: SafeString


@dataclass(frozen=True, slots=True)
class Findings:
    hits: list[Hit]
    reached: int  # the number of the last passage that was looked at
    last: int


def text_search(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus = corpus_for(request, corpus_id)
    form = TextFilter(request)
    findings = search(corpus, form.wanted) if form.is_valid() and "q" in form.wanted else None
    template = "explore/hits.html" if request.headers.get("HX-Request") else "explore/search.html"
    return render(request, template, {"corpus": corpus, "form": form, "findings": findings})


def search(corpus: Corpus, wanted: Mapping[str, Any]) -> Findings:
    """The passages after number `after` that hold every word and phrase of `q`, from `since` to `until`."""
    last = corpus.last_number()
    phrases, after = phrases_of(wanted["q"]), wanted.get("after", 0)
    if not phrases:
        return Findings([], last, last)
    end = min(after + STRETCH, last)
    passages = corpus.passages.filter(*(phrase.sieve for phrase in phrases), number__gt=after, number__lte=end)
    for name, lookup in {"since": "document__year__gte", "until": "document__year__lte"}.items():
        if name in wanted:
            passages = passages.filter(**{lookup: wanted[name]})
    rows = passages.order_by("number").values_list("pk", "text").iterator(chunk_size=200)
    excerpts = dict(islice(_matching(rows, phrases), HITS))
    found = Passage.objects.filter(pk__in=excerpts).select_related("document").order_by("number")
    hits = [Hit(passage, excerpts[passage.pk]) for passage in found]
    return Findings(hits, hits[-1].passage.number or 0 if len(hits) == HITS else end, last)


def _matching(rows: Iterator[tuple[int, str]], phrases: Sequence[Phrase]) -> Iterator[tuple[int, SafeString]]:
    for pk, text in rows:
        if all(phrase.pattern.search(text) for phrase in phrases):
            matches = (match for phrase in phrases for match in phrase.pattern.finditer(text))
            yield pk, excerpt(text, [Highlight(*match.span(), "found") for match in matches])
