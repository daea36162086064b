"""Searching a corpus's text. One request looks through one part of it, and the page asks for the next."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any
from unicodedata import normalize

from django.db.models import F, Lookup, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.safestring import SafeString

from annotator.corpora.filters import TextFilter
from annotator.models import Corpus, Passage
from annotator.web.access import corpus_for
from annotator.web.highlights import Highlight, excerpt
from ontology.languages import DEFAULT_LANGUAGE, load_language

HITS_A_REQUEST = 25
PASSAGES_A_REQUEST = 50_000
PHRASE = re.compile(r'["“”„]([^"“”„]*)["“”„]|(\S+)')
LETTERS = re.compile(r"[ao]e|.")
POSSESSIVE = r"(?:['’`´]s)?"
# May be empty: OCR loses hyphens and joins words.
BETWEEN = POSSESSIVE + r"[\W_]{0,4}"
LIGATURES = {"ae": "æ", "oe": "œ"}
ACCENTED = {"a": "àáâãäå", "c": "ç", "e": "èéêë", "i": "ìíîï", "n": "ñ", "o": "øòóôõö", "u": "ùúûü", "y": "ýÿ"}
KNOWN = "".join([*ACCENTED.values(), *LIGATURES.values()])


@dataclass(frozen=True, slots=True)
class SearchHit:
    passage: Passage
    excerpt: SafeString


@dataclass(frozen=True, slots=True)
class SearchResults:
    hits: list[SearchHit]
    reached: int  # the number of the last passage that was looked at
    last: int


def text_search(request: HttpRequest, corpus_id: int) -> HttpResponse:
    corpus = corpus_for(request, corpus_id)
    form = TextFilter(request, corpus)
    results = search(corpus, form.wanted, form.passage_condition()) if form.is_valid() and "q" in form.wanted else None
    template = "explore/hits.html" if request.headers.get("HX-Request") else "explore/search.html"
    context = {"corpus": corpus, "form": form, "results": results, "as_name": _as_name(form.wanted.get("q", ""))}
    return render(request, template, context)


def _as_name(query: str) -> str:
    """What a reviewer might add as a name: the first phrase in quotation marks, or else all the words."""
    phrases = [quoted.strip() for quoted, _ in PHRASE.findall(query) if quoted.strip()]
    name = phrases[0] if phrases else query.strip('"“”„ ')
    return name if phrases_of(name) else ""


def search(corpus: Corpus, wanted: Mapping[str, Any], details: Q | None = None) -> SearchResults:
    """The passages after number `after` that hold every word and phrase of `q`, from `since` to `until`."""
    last = corpus.last_number()
    phrases, after = phrases_of(wanted["q"]), wanted.get("after", 0)
    if not phrases:
        return SearchResults([], last, last)
    end = min(after + PASSAGES_A_REQUEST, last)
    passages = corpus.passages.filter(*(phrase.prefilter for phrase in phrases), number__gt=after, number__lte=end)
    if "since" in wanted:
        passages = passages.filter(document__year__gte=wanted["since"])
    if "until" in wanted:
        passages = passages.filter(document__year__lte=wanted["until"])
    if details:
        passages = passages.filter(details)
    rows = passages.order_by("number").values_list("pk", "text").iterator(chunk_size=200)
    excerpts = dict(islice(_matching(rows, phrases), HITS_A_REQUEST))
    found = Passage.objects.filter(pk__in=excerpts).select_related("document").order_by("number")
    hits = [SearchHit(passage, excerpts[passage.pk]) for passage in found]
    if len(hits) == HITS_A_REQUEST:
        end = hits[-1].passage.number or 0
    return SearchResults(hits, end, last)


def _matching(rows: Iterator[tuple[int, str]], phrases: Sequence["Phrase"]) -> Iterator[tuple[int, SafeString]]:
    for pk, text in rows:
        if all(phrase.pattern.search(text) for phrase in phrases):
            matches = (match for phrase in phrases for match in phrase.pattern.finditer(text))
            yield pk, excerpt(text, [Highlight(*match.span(), "found") for match in matches])


class Like(Lookup):
    """SQL's own pattern, with its wildcards, whatever the case of ASCII letters."""

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        text, text_parameters = self.process_lhs(compiler, connection)
        pattern, parameters = self.process_rhs(compiler, connection)
        operator = "ILIKE" if connection.vendor == "postgresql" else "LIKE"
        return f"{text} {operator} {pattern}", (*text_parameters, *parameters)


@dataclass(frozen=True, slots=True)
class Phrase:
    """`prefilter` lets the database pass over most passages quickly; `pattern` decides about the rest."""

    pattern: re.Pattern[str]
    prefilter: Like


def phrases_of(query: str) -> list[Phrase]:
    """Each word, or each quoted phrase. Case, accents, ligatures, punctuation and the possessive don't matter."""
    texts = [normalize("NFC", quoted or word) for quoted, word in PHRASE.findall(query)]
    return [_phrase(words) for text in texts if (words := _words(text))]


def _words(text: str) -> list[list[str]]:
    """As letters. Beyond the accents that `_spellings` knows, a letter stands only for itself."""
    is_western = all(letter.isascii() or letter in KNOWN for letter in text.lower() if letter.isalnum())
    words = load_language(DEFAULT_LANGUAGE).plain_words(text) if is_western else re.findall(r"[^\W_]+", text)
    return [LETTERS.findall(word) for word in words]


def _phrase(words: list[list[str]]) -> Phrase:
    pattern = BETWEEN.join("".join(map(_spellings, word)) for word in words) + POSSESSIVE
    prefilter = "%".join("".join(map(_wildcard, word)) for word in words)
    return Phrase(re.compile(pattern, re.IGNORECASE), Like(F("text"), f"%{prefilter}%"))


def _spellings(letter: str) -> str:
    if letter in LIGATURES:
        return f"(?:{LIGATURES[letter]}|{''.join(map(_spellings, letter))})"
    return f"[{letter}{ACCENTED.get(letter, '')}]"


def _wildcard(letter: str) -> str:
    if letter in LIGATURES:
        return "%"
    return letter if letter.isascii() and letter not in ACCENTED else "_"
