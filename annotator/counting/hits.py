"""The rule for a query's hits in one passage."""

import re
from collections.abc import Sequence

from annotator.counting.records import Hit, Query
from annotator.counting.words import find_phrases

FIRST_TO_LAST_LETTER = re.compile(r"[^\W_](?:.*[^\W_])?", re.DOTALL)


def hits_of(query: Query, passage: int, text: str, links: Sequence[Hit]) -> list[Hit]:
    """Under any name, in the order of the text. Words that overlap a link which is a hit are that hit."""
    concepts = query.wanted_concepts
    linked = [link for link in links if not concepts.isdisjoint(link.concepts)]
    worded = find_phrases(query.phrases, passage, text) if query.phrases else []
    # Two of them may overlap, as "hay fever" and "fever hospital" do.
    excluded = find_phrases(query.without_phrases, passage, text, may_overlap=True) if query.without_phrases else []
    linked = [link for link in linked if not _is_within(link, excluded)]
    excluded += [link for link in links if not query.without_concepts.isdisjoint(link.concepts)]
    worded = [hit for hit in worded if not _is_within(hit, excluded) and not _overlaps(hit, linked)]
    return sorted(linked + worded, key=lambda hit: (hit.start, hit.end))


def _is_within(hit: Hit, others: Sequence[Hit]) -> bool:
    """By its words: a link may take in a mark at either end, as in "Graves'", and a phrase does not."""
    words = FIRST_TO_LAST_LETTER.search(hit.text) if others else None
    start, end = (hit.start + words.start(), hit.start + words.end()) if words else (hit.start, hit.end)
    return any(other.start <= start and end <= other.end for other in others)


def _overlaps(hit: Hit, others: Sequence[Hit]) -> bool:
    return any(other.start < hit.end and hit.start < other.end for other in others)
