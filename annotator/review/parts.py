"""The neighbours by which a name is worth splitting."""

from collections import Counter
from collections.abc import Collection, Sequence
from functools import cache
from heapq import nsmallest
from operator import attrgetter
from typing import Literal, NamedTuple

from annotator.checking.neighbours import neighbour_key, words_after, words_before
from annotator.checking.records import Scope
from annotator.models import Corpus, Document
from annotator.review.variety import Use
from ontology.languages import DEFAULT_LANGUAGE

MOST_PARTS = 8  # offered on each side
MOST_SMALL_PARTS = 3  # of those are kept for small words, so that the "of" after "consumption" is offered too
SMALL_WORDS = 100  # the commonest of a language, which say little about a name's sense

Side = Literal["before", "after"]


class Split(NamedTuple):
    scope: Scope
    size: int  # how many occurrences it has
    example: Use
    side: Side

    def printed_in(self, text: str) -> str:
        """Its neighbours on that side, from the passage of its example."""
        key = getattr(self.scope, self.side)
        start, end = self.example.start, self.example.end
        found = (words_before(text, start) if self.side == "before" else words_after(text, end))[: len(key.split())]
        found.sort(key=lambda word: word.start())
        return text[found[0].start() : found[-1].end()] if found else key


def splits(
    scope: Scope, side: Side, uses: Sequence[Use], taken_over: Sequence[Use], small_words: Collection[str]
) -> list[Split]:
    """By one more word on a side: words that recur, then small words that do, then the rest.

    `taken_over` belong to other decided parts, and count where a decision on the split would reach them.
    """
    size = len(getattr(scope, side).split()) + 1
    keys = _keys(uses, side, size)
    counts, further = Counter(filter(None, keys)), Counter(_keys(taken_over, side, size))

    def is_small(key: str) -> bool:
        new_word = key.split()[0 if side == "before" else -1]
        return new_word in small_words or new_word.isdigit()

    def rank(key: str) -> tuple[bool, bool, int, str]:
        return counts[key] == 1, is_small(key), -counts[key], key

    small = nsmallest(MOST_SMALL_PARTS, (key for key in counts if counts[key] > 1 and is_small(key)), key=rank)
    others = nsmallest(MOST_PARTS - len(small), counts.keys() - small, key=rank)
    parts = {
        key: scope._replace(before=key) if side == "before" else scope._replace(after=key) for key in small + others
    }
    return [
        Split(parts[key], counts[key] + further[key], uses[keys.index(key)], side) for key in sorted(parts, key=rank)
    ]


def small_words_of(corpus: Corpus) -> frozenset[str]:
    """Those of its documents' languages, as neighbours' keys."""
    languages = corpus.documents.order_by().values_list("language", flat=True).distinct()
    return frozenset[str]().union(*map(small_words_in, {DEFAULT_LANGUAGE, *languages}))


def warm_small_words() -> None:
    """Or the first concordance after a start would wait for the word lists."""
    for language in {DEFAULT_LANGUAGE, *Document.objects.order_by().values_list("language", flat=True).distinct()}:
        small_words_in(language)


def _keys(uses: Sequence[Use], side: Side, size: int) -> list[str]:
    """Each one's nearest `size` neighbours. Empty where it has fewer."""
    if size == 1 and side == "before":  # much quicker, and whole names are the large ones
        return [use.before.rpartition(" ")[2] for use in uses]
    if size == 1:
        return [use.after.partition(" ")[0] for use in uses]
    nearest = slice(-size, None) if side == "before" else slice(size)
    words = (key.split()[nearest] for key in map(attrgetter(side), uses))
    return [" ".join(each) if len(each) == size else "" for each in words]


@cache
def small_words_in(language: str) -> frozenset[str]:
    import wordfreq  # slow to import

    if language not in wordfreq.available_languages("small"):
        return frozenset()
    return frozenset(map(neighbour_key, wordfreq.top_n_list(language, SMALL_WORDS, wordlist="small")))
