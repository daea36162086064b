"""Finding phrases in a corpus's text: whole words, in every spelling, hyphenation and ligature."""

import re
from collections.abc import Sequence

from annotator.counting.records import Extent, Hit, PassageHits, Size
from annotator.models import Corpus
from ontology.languages import DEFAULT_LANGUAGE, load_language


def name_key(printed: str) -> str:
    """For `Hit.name`."""
    return load_language(DEFAULT_LANGUAGE).spaceless_key(printed)


def word_hits(corpus: Corpus, phrases: Sequence[str]) -> list[PassageHits]:
    """For each included passage that has any, as many as `find_phrases` finds there."""
    rows = corpus.passages.included().values_list("pk", "document", "text")
    counted = (PassageHits(pk, document, len(find_phrases(phrases, pk, text))) for pk, document, text in rows)
    return [each for each in counted if each.hits]


def find_phrases(phrases: Sequence[str], passage: int, text: str) -> list[Hit]:
    """In the order of the text. No two overlap."""
    pattern = "|".join(re.escape(phrase).replace(r"\*", r"\w*") for phrase in phrases)
    matches = re.finditer(rf"\b(?:{pattern})(?!\w)", text, re.IGNORECASE) if phrases else ()
    return [Hit(passage, *match.span(), match[0], name_key(match[0])) for match in matches]


def text_extents(corpus: Corpus) -> dict[int, Extent]:
    """Of the included passages, by document. A word is what stands between spaces."""
    extents: dict[int, Extent] = {}
    for document, text in corpus.passages.included().values_list("document", "text"):
        extents[document] = extents.get(document, Extent()).plus(Extent(Size(1, len(text.split()))))
    return extents


def passage_text_extents(corpus: Corpus, documents: Sequence[int]) -> dict[int, Extent]:
    """The same by passage, for documents whose passages have details of their own."""
    rows = corpus.passages.included().filter(document__in=documents).values_list("pk", "text")
    return {pk: Extent(Size(1, len(text.split()))) for pk, text in rows}
