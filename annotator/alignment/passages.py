"""Aligning the passages of a document with those of another transcription of it."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from annotator.alignment.places import Match, letter_offsets, letters_before
from annotator.alignment.sequences import Pair, Words, pair_words
from annotator.alignment.words import WORD, Spelling

SENTENCE_END = re.compile(r"[.!?;:]")
MIN_UNIQUE_LENGTH = 30  # a shorter text, such as a heading, may well stand on two lines
# Unrelated paragraphs share about a fifth of their words in order, and seldom more than three in a row.
LONG_RUN = 6
SHORT_RUN = 3
SMALL_GAP = 2
# A paragraph that has changed places has nothing around it to vouch for it.
MOVED_SHARE, MOVED_WORDS = 0.8, 12
MOST_PASSES = 4


@dataclass(frozen=True, slots=True)
class DocumentAlignment:
    """Passages go by their index in the old or the new list."""

    unchanged: dict[int, int]
    matches: dict[int, list[Match]]  # for each of the other old ones
    heirs: dict[int, int]  # for those of them that were not dropped, the new one that chiefly stands for each
    found_share: float  # of the old words


class Token(NamedTuple):
    passage: int
    start: int
    end: int


class Text:
    """Some passages as one row of words. Those in `whole`, and those that have no letters, are one word each."""

    def __init__(self, texts: Sequence[str], chosen: Sequence[int], whole: Collection[int], spelling: Spelling) -> None:
        self.texts = texts
        self.tokens: list[Token] = []
        self.ranges: dict[int, range] = {}
        keys: list[str] = []
        starts_sentence: list[bool] = []
        for passage in chosen:
            text, first = texts[passage], len(keys)
            words = [] if passage in whole else list(WORD.finditer(text))
            for index, word in enumerate(words):
                self.tokens.append(Token(passage, *word.span()))
                keys.append(spelling.key(word[0]))
                starts_sentence.append(
                    not index or bool(SENTENCE_END.search(text, words[index - 1].end(), word.start()))
                )
            if not words:
                self.tokens.append(Token(passage, 0, len(text)))
                keys.append(f" {text} ")
                starts_sentence.append(True)
            self.ranges[passage] = range(first, len(keys))
        self.words = Words(keys, [*starts_sentence, True])

    def shares_paired(self, paired: Iterator[int]) -> dict[int, float]:
        counts = Counter(self.tokens[index].passage for index in paired)
        return {passage: counts[passage] / len(words) for passage, words in self.ranges.items()}

    def words_to_edges(self, start: int, end: int) -> tuple[int, int]:
        """How many words of their passages come before and after these."""
        first, last = self.ranges[self.tokens[start].passage], self.ranges[self.tokens[end - 1].passage]
        return start - first.start, last.stop - end

    def letters(self, start: int, end: int) -> list[tuple[int, int]]:
        """The passage and the offset of each."""
        tokens = self.tokens[start:end]
        return [(at.passage, each) for at in tokens for each in letter_offsets(self.texts[at.passage], *at[1:])]


def align_passages(old: Sequence[str], new: Sequence[str], spelling: Spelling) -> DocumentAlignment:
    if list(old) == list(new):
        return DocumentAlignment({index: index for index in range(len(old))}, {}, {}, 1.0)
    unchanged = _unique_in_both(old, new)
    matches = _match_words(old, new, unchanged, spelling)
    heirs = _heirs(matches)
    heirs |= _rewritten(len(old), len(new), unchanged | heirs, _targets(matches))
    sources = Counter(target for passage, each in matches.items() for target in {match.target for match in each})
    for passage, heir in list(heirs.items()):
        is_alone = {match.target for match in matches[passage]} <= {heir} and sources[heir] <= 1
        if is_alone and old[passage] == new[heir]:
            unchanged[passage] = heirs.pop(passage)
            del matches[passage]
    found = sum(len(WORD.findall(old[passage])) for passage in unchanged)
    found += sum(len(WORD.findall(old[passage], *match[:2])) for passage, each in matches.items() for match in each)
    return DocumentAlignment(unchanged, matches, heirs, found / max(sum(len(WORD.findall(text)) for text in old), 1))


def _unique_in_both(old: Sequence[str], new: Sequence[str]) -> dict[int, int]:
    in_old, in_new = Counter(old), Counter(new)
    places = {text: index for index, text in enumerate(new)}
    return {
        index: places[text]
        for index, text in enumerate(old)
        if len(text) >= MIN_UNIQUE_LENGTH and in_old[text] == in_new[text] == 1
    }


def _targets(matches: dict[int, list[Match]]) -> set[int]:
    return {match.target for each in matches.values() for match in each}


def _match_words(
    old: Sequence[str], new: Sequence[str], unchanged: dict[int, int], spelling: Spelling
) -> dict[int, list[Match]]:
    """First in order; then among the passages that are left, as when columns were read in the wrong order."""
    matches: dict[int, list[Match]] = {passage: [] for passage in range(len(old)) if passage not in unchanged}
    taken = set(unchanged.values())
    old_text = Text(old, range(len(old)), unchanged, spelling)
    new_text = Text(new, range(len(new)), taken, spelling)

    def is_same(one: str, other: str) -> bool:
        return one == other or (" " not in one + other and spelling.is_same_word(one, other))

    for number in range(MOST_PASSES):
        pairs = pair_words(old_text.words, new_text.words, is_same)
        pairs = _moved_paragraphs(pairs, old_text, new_text) if number else _vouched_for(pairs, old_text, new_text)
        for pair in pairs:
            for passage, match in _as_matches(pair, old_text, new_text):
                if passage in matches and match.target not in taken:
                    _append(matches[passage], match, old[passage], new[match.target])
        if number and not pairs:
            break
        used = taken | _targets(matches)
        old_text = Text(old, [passage for passage, each in matches.items() if not each], (), spelling)
        new_text = Text(new, [passage for passage in range(len(new)) if passage not in used], (), spelling)
    return matches


def _shares(pairs: Sequence[Pair], old: Text, new: Text) -> list[tuple[float, float]]:
    """For each pair, the shares of the words of its old and its new passage that are paired."""
    in_old = old.shares_paired(index for pair in pairs for index in range(pair.start, pair.end))
    in_new = new.shares_paired(index for pair in pairs for index in range(pair.new_start, pair.new_end))
    return [(in_old[old.tokens[pair.start].passage], in_new[new.tokens[pair.new_start].passage]) for pair in pairs]


def _vouched_for(pairs: Sequence[Pair], old: Text, new: Text) -> list[Pair]:
    """Without words that two different paragraphs or sentences merely happen to share."""
    shares = _shares(pairs, old, new)
    starts = [index for index, pair in enumerate(pairs) if not index or not pair.follows(pairs[index - 1])]
    kept: list[Pair] = []
    for first, stop in pairwise([*starts, len(pairs)]):
        run = Pair(pairs[first].start, pairs[stop - 1].end, pairs[first].new_start, pairs[stop - 1].new_end)
        gaps = _gaps(run, pairs[first - 1] if first else None, pairs[stop] if stop < len(pairs) else None, old, new)
        length = stop - first + gaps.count(0)  # the edge of a passage vouches as a word does
        in_both = any(min(each) >= 0.5 for each in shares[first:stop])
        in_either = any(max(each) >= 0.5 for each in shares[first:stop])
        if length >= SHORT_RUN:
            is_vouched_for = in_either or length >= LONG_RUN
        else:
            is_vouched_for = in_both and (min(gaps) if length == 2 else max(gaps)) <= SMALL_GAP
        if is_vouched_for:
            kept += pairs[first:stop]
    return kept


def _gaps(run: Pair, before: Pair | None, after: Pair | None, old: Text, new: Text) -> tuple[int, int]:
    """How many unpaired words of the passage stand on each side of a run, in whichever text has more."""
    left, right = old.words_to_edges(run.start, run.end)
    new_left, new_right = new.words_to_edges(run.new_start, run.new_end)
    if before:
        left, new_left = min(left, run.start - before.end), min(new_left, run.new_start - before.new_end)
    if after:
        right, new_right = min(right, after.start - run.end), min(new_right, after.new_start - run.new_end)
    return max(left, new_left), max(right, new_right)


def _moved_paragraphs(pairs: Sequence[Pair], old: Text, new: Text) -> list[Pair]:
    pairs = _vouched_for(pairs, old, new)
    return [
        pair
        for pair, shares in zip(pairs, _shares(pairs, old, new), strict=True)
        if min(shares) >= MOVED_SHARE and len(old.ranges[old.tokens[pair.start].passage]) >= MOVED_WORDS
    ]


def _as_matches(pair: Pair, old: Text, new: Text) -> Iterator[tuple[int, Match]]:
    """One, unless the word is cut at the end of a passage."""
    first, last = old.tokens[pair.start], old.tokens[pair.end - 1]
    new_first, new_last = new.tokens[pair.new_start], new.tokens[pair.new_end - 1]
    if first.passage == last.passage and new_first.passage == new_last.passage:
        yield first.passage, Match(first.start, last.end, new_first.passage, new_first.start, new_last.end)
        return
    letters, new_letters = old.letters(pair.start, pair.end), new.letters(pair.new_start, pair.new_end)
    spelt = [old.texts[passage][at] for passage, at in letters]
    new_spelt = [new.texts[passage][at] for passage, at in new_letters]
    cuts = {(0, 0), (len(letters), len(new_letters))}
    cuts |= {(cut, letters_before(spelt, new_spelt, cut)) for cut in _passage_starts(letters)}
    cuts |= {(letters_before(new_spelt, spelt, cut), cut) for cut in _passage_starts(new_letters)}
    for (start, new_start), (end, new_end) in pairwise(sorted(cuts)):
        if start < end and new_start < new_end:
            (passage, at), (target, new_at) = letters[start], new_letters[new_start]
            yield passage, Match(at, letters[end - 1][1] + 1, target, new_at, new_letters[new_end - 1][1] + 1)


def _passage_starts(letters: Sequence[tuple[int, int]]) -> list[int]:
    return [index for index in range(1, len(letters)) if letters[index][0] != letters[index - 1][0]]


def _append(matches: list[Match], match: Match, text: str, new_text: str) -> None:
    """Unchanged words in a row make one match."""
    last = matches[-1] if matches else None
    if (
        last
        and last.target == match.target
        and text[last.start : match.end] == new_text[last.new_start : match.new_end]
    ):
        matches[-1] = last._replace(end=match.end, new_end=match.new_end)
    else:
        matches.append(match)


def _heirs(matches: dict[int, list[Match]]) -> dict[int, int]:
    """The first new passage that is mostly made of an old one or, failing that, the one that holds most of it."""
    sizes: dict[int, Counter[int]] = defaultdict(Counter)  # by old passage, then by new
    sources: dict[int, Counter[int]] = defaultdict(Counter)  # the other way round
    for passage, each in matches.items():
        for match in each:
            sizes[passage][match.target] += match.end - match.start
            sources[match.target][passage] += match.end - match.start
    heirs = {}
    for passage, targets in sizes.items():
        own = [target for target in targets if sources[target].most_common(1)[0][0] == passage]
        heirs[passage] = own[0] if own else targets.most_common(1)[0][0]
    return heirs


def _rewritten(count: int, new_count: int, known: dict[int, int], used: set[int]) -> dict[int, int]:
    """Passages that share no words stand for each other where as many were put in as were taken out."""
    used = used | set(known.values())
    heirs: dict[int, int] = {}
    for (before, new_before), (after, new_after) in pairwise([(-1, -1), *sorted(known.items()), (count, new_count)]):
        if after - before > 1:
            added = [passage for passage in range(new_before + 1, new_after) if passage not in used]
            if len(added) == after - before - 1:
                heirs.update(zip(range(before + 1, after), added, strict=True))
                used.update(added)
    return heirs
