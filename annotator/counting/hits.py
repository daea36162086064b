"""The rule for a query's hits in one passage."""

from collections.abc import Sequence

from annotator.counting.records import Hit, Query
from annotator.counting.words import find_phrases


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
    return any(other.start <= hit.start and hit.end <= other.end for other in others)


def _overlaps(hit: Hit, others: Sequence[Hit]) -> bool:
    return any(other.start < hit.end and hit.start < other.end for other in others)
