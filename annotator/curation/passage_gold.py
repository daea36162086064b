"""A passage's mentions as they stand, for a curator who may split, join or take back each."""

from collections.abc import Iterator
from dataclasses import dataclass

from annotator import vocabulary
from annotator.curation.dispute_detail import DisputeDetail, ShownSpan
from annotator.curation.draft import as_value, words_in
from annotator.gold.rule import GroupResult, HasOffsets
from annotator.gold.votes import PassageVotes
from annotator.web.highlights import Highlight, concept_title

MOST_WORDS_BETWEEN = 3  # for "Join with the next" to be offered; words further apart can still be selected


@dataclass(frozen=True, slots=True)
class ListedMention:
    """With no `mention`, it stands for a group that is in dispute or was found to hold nothing."""

    detail: DisputeDetail
    mention: ShownSpan | None
    words: str
    split: str  # offsets for the form; empty if there is only one word
    join: str


def listed_mentions(votes: PassageVotes) -> Iterator[ListedMention]:
    text, release = votes.passage.text, vocabulary.current_release()
    found: list[tuple[DisputeDetail, ShownSpan | None, HasOffsets]] = []
    for result in votes.results_so_far:
        detail = DisputeDetail(votes, result, release)
        mentions = detail.shown(result.gold or ())
        found += [(detail, each, each.span) for each in mentions] or [(detail, None, result.group)]
    for detail, mention, place in found:
        following = next((other for _, _, other in found if other.start >= place.end), None)
        join = ""
        if following and len(words_in(text, place.end, following.start)) <= MOST_WORDS_BETWEEN:
            join = as_value(place.start, following.end)
        split = as_value(place.start, place.end) if len(words_in(text, place.start, place.end)) > 1 else ""
        yield ListedMention(detail, mention, text[place.start : place.end], split, join)


def highlights_of(votes: PassageVotes) -> Iterator[Highlight]:
    for result in votes.results_so_far:
        if result.gold is None:
            yield Highlight(result.group.start, result.group.end, "disputed", title_of(result))
        for span in result.gold or ():
            yield Highlight(span.start, span.end, "curated" if result.is_edited else "gold", concept_title(span))


def title_of(result: GroupResult) -> str:
    """What a group's words say on a tap."""
    if result.gold is None:
        voted = dict.fromkeys(concept_title(vote.span) for vote in result.group.votes)
        return f"In dispute: {'; '.join(voted)}" if voted else "In dispute"
    return "; ".join(map(concept_title, result.gold)) or "Nothing is there"
