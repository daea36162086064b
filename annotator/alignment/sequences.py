"""Pairing the words of two texts, in order. A word that could as well be paired another way is left unpaired.

Words whose surroundings occur once in both texts are paired first. Between those, every best pairing is worked out, and
only what they all agree on is kept. A diff would choose one of them, and so move a span to another of several repeats.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from annotator.alignment.words import MAX_DISTANCE

IsSame = Callable[[str, str], bool]

MOST_PARTS = 3  # into which hyphens and spaces may have cut one word
SMALL = 400  # old words times new ones; a longer stretch is first cut at its sure words
LARGEST = 250_000  # the same, of a stretch whose pairings are all worked out
MOST_CANDIDATES = 1_200
SAME_LETTERS, CORRECTED_LETTERS = 4, 3  # what a pair is worth
UNBROKEN, BROKEN_BETWEEN_SENTENCES = 2, 1  # and the step from one pair to the next


@dataclass(frozen=True, slots=True)
class Words:
    keys: Sequence[str]
    starts_sentence: Sequence[bool]  # with one more, for the end


class Pair(NamedTuple):
    """Old words, and the new ones that are the same. It is one of each, unless a word was cut or joined."""

    start: int
    end: int
    new_start: int
    new_end: int

    def follows(self, other: "Pair") -> bool:
        return (self.start, self.new_start) == (other.end, other.new_end)


def pair_words(old: Words, new: Words, is_same: IsSame) -> list[Pair]:
    pairs: list[Pair] = []
    stretches = [Pair(0, len(old.keys), 0, len(new.keys))]
    while stretches:
        stretch = stretches.pop()
        old_keys, new_keys = old.keys[stretch.start : stretch.end], new.keys[stretch.new_start : stretch.new_end]
        size = len(old_keys) * len(new_keys)
        if old_keys == new_keys:
            pairs += (_single(stretch, index, index) for index in range(len(old_keys)))
        elif size > SMALL and (sure := [_single(stretch, *each) for each in _sure_words(old_keys, new_keys)]):
            pairs += sure
            stretches += _between(stretch, sure)
        elif size:
            candidates = _candidates(stretch, old_keys, new_keys, is_same) if size <= LARGEST else None
            if candidates is not None and len(candidates) <= MOST_CANDIDATES:
                pairs += _agreed(stretch, candidates, old, new)
            else:
                pairs += _word_for_word(stretch, old_keys, new_keys, is_same)
    return sorted(pairs)


def _single(stretch: Pair, index: int, new_index: int) -> Pair:
    start, new_start = stretch.start + index, stretch.new_start + new_index
    return Pair(start, start + 1, new_start, new_start + 1)


def _between(stretch: Pair, pairs: Sequence[Pair]) -> Iterator[Pair]:
    start, new_start = stretch.start, stretch.new_start
    for pair in [*pairs, Pair(stretch.end, 0, stretch.new_end, 0)]:
        if start < pair.start and new_start < pair.new_start:
            yield Pair(start, pair.start, new_start, pair.new_start)
        start, new_start = pair.end, pair.new_end


def _sure_words(old: Sequence[str], new: Sequence[str]) -> list[tuple[int, int]]:
    """Those that both end and begin three words which occur once in each text."""
    in_old, in_new = _unique_triples(old), _unique_triples(new)
    shared = {index: in_new[triple] for triple, index in in_old.items() if triple in in_new}
    return _longest_in_order([(index, there) for index, there in shared.items() if shared.get(index - 2) == there - 2])


def _unique_triples(keys: Sequence[str]) -> dict[tuple[str, str, str], int]:
    triples = list(zip(keys, keys[1:], keys[2:], strict=False))
    counts = Counter(triples)
    return {triple: index for index, triple in enumerate(triples) if counts[triple] == 1}


def _longest_in_order(places: Sequence[tuple[int, int]]) -> list[tuple[int, int]]:
    """The most of them whose second numbers rise, as their first do."""
    lowest_ends: list[int] = []
    lengths = []
    for _, place in places:
        length = bisect_left(lowest_ends, place)
        lowest_ends[length : length + 1] = [place]
        lengths.append(length)
    chosen = []
    wanted = len(lowest_ends) - 1
    for each, length in zip(reversed(places), reversed(lengths), strict=True):
        if length == wanted:
            chosen.append(each)
            wanted -= 1
    return chosen[::-1]


def _candidates(stretch: Pair, old: Sequence[str], new: Sequence[str], is_same: IsSame) -> dict[Pair, int]:
    """Every pair that there might be, with its worth."""
    old_groups, new_groups = _groups(old), _groups(new)
    new_letters = list(new_groups)
    candidates = {}
    for letters, places in old_groups.items():
        most = min(MAX_DISTANCE, len(letters) // 3 + 1)
        near = process.extract(letters, new_letters, scorer=Levenshtein.distance, score_cutoff=most, limit=None)
        for other, distance, _ in near:
            for start, end in places:
                for new_start, new_end in new_groups[other]:
                    if _are_one_word(old[start:end], new[new_start:new_end], distance, is_same):
                        shift, new_shift = stretch.start, stretch.new_start
                        pair = Pair(start + shift, end + shift, new_start + new_shift, new_end + new_shift)
                        candidates[pair] = CORRECTED_LETTERS if distance else SAME_LETTERS
    return candidates


def _groups(keys: Sequence[str]) -> dict[str, list[tuple[int, int]]]:
    """Each word, each few in a row, and each that was s p a c e d out, by their letters."""
    groups = defaultdict(list)
    for start in range(len(keys)):
        for end in range(start + 1, min(start + MOST_PARTS, len(keys)) + 1):
            groups["".join(keys[start:end])].append((start, end))
    for is_letter, run in groupby(range(len(keys)), lambda index: len(keys[index]) == 1 and keys[index].isalpha()):
        indexes = list(run)
        end = indexes[-1] + 1
        for start in indexes[:2] if is_letter else ():  # the first may be a word of its own, such as "a"
            if end - start > MOST_PARTS:
                groups["".join(keys[start:end])].append((start, end))
    return groups


def _are_one_word(parts: Sequence[str], new_parts: Sequence[str], distance: int, is_same: IsSame) -> bool:
    fewer, more = sorted((parts, new_parts), key=len)
    if len(fewer) > 1:
        return not distance and len(more) == 2 and parts[0] != new_parts[0]  # a space in the wrong place
    if len(more) > 1:
        if any(part.isdigit() for part in more) and (distance or fewer[0].isdigit()):
            return False
        # "a fever" is no misreading of "fever".
        if any(Levenshtein.distance("".join(rest), fewer[0]) <= distance for rest in (more[1:], more[:-1])):
            return False
    return is_same("".join(parts), "".join(new_parts))


def _agreed(stretch: Pair, candidates: dict[Pair, int], old: Words, new: Words) -> list[Pair]:
    """The pairs that are part of every best chain through the stretch."""
    first = Pair(stretch.start, stretch.start, stretch.new_start, stretch.new_start)
    last = Pair(stretch.end, stretch.end, stretch.new_end, stretch.new_end)
    chain = [first, *sorted(candidates), last]
    scores = [0]
    on_every_best = [frozenset[Pair]()]  # of the chains that end with each
    for index, pair in enumerate(chain[1:], 1):
        options = [
            (scores[earlier] + _step(before, pair, old, new), earlier)
            for earlier, before in enumerate(chain[:index])
            if before.end <= pair.start and before.new_end <= pair.new_start
        ]
        best, _ = max(options)
        shared = frozenset.intersection(*(on_every_best[earlier] for score, earlier in options if score == best))
        scores.append(best + candidates.get(pair, 0))
        on_every_best.append(shared | {pair})
    return list(on_every_best[-1] - {last})


def _step(before: Pair, after: Pair, old: Words, new: Words) -> int:
    if after.follows(before):
        return UNBROKEN
    in_old = old.starts_sentence[before.end] and old.starts_sentence[after.start]
    in_new = new.starts_sentence[before.new_end] and new.starts_sentence[after.new_start]
    return BROKEN_BETWEEN_SENTENCES if in_old and in_new else 0


def _word_for_word(stretch: Pair, old: Sequence[str], new: Sequence[str], is_same: IsSame) -> list[Pair]:
    """For a long stretch that repeats itself, as a table does. It is paired only if nearly every word stays put."""
    if len(old) != len(new) or 10 * sum(map(str.__eq__, old, new)) < 9 * len(old):
        return []
    return [_single(stretch, index, index) for index in range(len(old)) if is_same(old[index], new[index])]
