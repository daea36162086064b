"""Finding phrases in a corpus's text: whole words, in every spelling, hyphenation and ligature."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from django.db import connection

from annotator.counting.arrays import Extents, Found
from annotator.counting.records import Extent, Hit, Size
from annotator.fulltext.matching import PhraseMatcher
from annotator.fulltext.phrases import parse_phrase, typed_words
from annotator.fulltext.tokens import lookup_for
from annotator.models import Corpus, Passage, word_index
from ontology.grouping import batched
from ontology.languages import CACHED_WORDS, DEFAULT_LANGUAGE, load_language

BATCH = 500
KEPT_MATCHERS = 16  # a chart's series, with their exclusions


@lru_cache(CACHED_WORDS)
def name_key(printed: str) -> str:
    """For `Hit.name`."""
    return load_language(DEFAULT_LANGUAGE).spaceless_key(printed)


def check_phrases(phrases: Sequence[str]) -> None:
    """Raises the `InputError` that a search for them would, as for a prefix that is too short."""
    for phrase in phrases:
        typed_words(phrase, load_language(DEFAULT_LANGUAGE))


def word_hits(corpus: Corpus, phrases: Sequence[str]) -> Found:
    """For each included passage that has any, as many as `find_phrases` finds there."""
    matcher = _matcher(tuple(phrases))
    lookup = lookup_for(matcher.phrases)
    counted = Found.summed(word_index.count_tokens(connection, corpus.pk, lookup.counted))
    # In any other order, SQLite would go through all of the corpus's passages.
    doubtful = corpus.passages.included().with_tokens(lookup.doubtful).order_by("pk")
    rows = doubtful.values_list("pk", "document", "text").iterator(BATCH)
    read = Found.of([(pk, document, len(matcher.find(text))) for pk, document, text in rows])
    return counted.without(read) + read.where(read.hits > 0)


def find_phrases(phrases: Sequence[str], passage: int, text: str, may_overlap: bool = False) -> list[Hit]:
    """In the order of the text. No two overlap, unless they may; then each start has its longest."""
    spans = _matcher(tuple(phrases)).find(text, may_overlap)
    return [Hit(passage, start, end, text[start:end], name_key(text[start:end])) for start, end in spans]


def text_extents(corpus: Corpus) -> Extents:
    """Of the included passages, by document. A word is what stands between spaces."""
    documents, passages, words = word_index.document_sizes(connection, corpus.pk)
    amounts = np.zeros((9, len(documents)), np.int64)
    amounts[:2] = passages, words
    return Extents(documents, amounts)


def passage_text_extents(corpus: Corpus, documents: Sequence[int]) -> dict[int, Extent]:
    """The same by passage, for documents whose passages have details of their own."""
    extents = {}
    for few in batched(documents, BATCH):
        # Asked for the corpus too, SQLite would go through all of its passages.
        rows = Passage.objects.included().filter(document__in=few).values_list("pk", "corpus", "word_count")
        extents.update({pk: Extent(Size(1, words)) for pk, corpus_id, words in rows if corpus_id == corpus.pk})
    return extents


@lru_cache(KEPT_MATCHERS)
def _matcher(phrases: tuple[str, ...]) -> PhraseMatcher:
    language = load_language(DEFAULT_LANGUAGE)
    return PhraseMatcher([parse_phrase(phrase, language) for phrase in phrases], language)
