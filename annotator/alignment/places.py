"""Where a span of one passage stands in the passages that took its place."""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from annotator.alignment.words import WORD


class Match(NamedTuple):
    """Characters of an old passage, and those of the new passage `target` that are the same words."""

    start: int
    end: int
    target: int
    new_start: int
    new_end: int


class Place(NamedTuple):
    target: int
    start: int
    end: int
    text: str


@dataclass(frozen=True, slots=True)
class PassageAlignment:
    text: str
    matches: Sequence[Match]  # in the order of the text
    new_texts: Mapping[int, str]  # by target

    def place(self, start: int, end: int, typo: str = "") -> Place | None:
        """None unless all its words, and no others, stand together in one new passage.

        `typo` is how the span's author said that it should read. Words that were corrected to just that are the same.
        """
        words = list(WORD.finditer(self.text, start, end))
        if not words:
            return self._place_of_signs(start, end)
        first, last = words[0].start(), words[-1].end()
        found = self._place_of_words(first, last) or (self._place_of_typo(first, last, typo) if typo else None)
        if found is None:
            return None
        # Such as the last stop of "T.B.".
        before, after = self.text[start:first], self.text[last:end]
        new_text = self.new_texts[found.target]
        new_start = found.start - len(before) if new_text.endswith(before, 0, found.start) else found.start
        new_end = found.end + len(after) if new_text.startswith(after, found.end) else found.end
        return self._place(found.target, new_start, new_end)

    def targets_near(self, start: int, end: int) -> list[int]:
        """The new passages that hold a span's words, or the words on either side of it."""
        first, last = self._overlapping(start, end)
        near = self.matches[first:last] or self.matches[max(first - 1, 0) : last + 1]
        return list(dict.fromkeys(match.target for match in near))

    def _overlapping(self, start: int, end: int) -> tuple[int, int]:
        first = bisect_right(self.matches, start, key=attrgetter("end"))
        return first, bisect_left(self.matches, end, key=attrgetter("start"))

    def _place(self, target: int, start: int, end: int) -> Place:
        return Place(target, start, end, self.new_texts[target][start:end])

    def _place_of_signs(self, start: int, end: int) -> Place | None:
        """A span with no letters has nothing to be known by, unless all around it is unchanged."""
        first, last = self._overlapping(start, end)
        for match in self.matches[first:last]:
            if match.start <= start and end <= match.end and self._is_unchanged(match):
                shift = match.new_start - match.start
                return self._place(match.target, start + shift, end + shift)
        return None

    def _place_of_words(self, start: int, end: int) -> Place | None:
        matches = self.matches[slice(*self._overlapping(start, end))]
        if not matches or start < matches[0].start or matches[-1].end < end:
            return None
        target = matches[0].target
        for before, after in pairwise(matches):
            if after.target != target or after.new_start < before.new_end:
                return None
            if WORD.search(self.text, before.end, after.start):
                return None
            if WORD.search(self.new_texts[target], before.new_end, after.new_start):
                return None
        found = self._place(target, self._moved(start, matches[0], False), self._moved(end, matches[-1], True))
        letters, new_letters = _letters(self.text[start:end]), _letters(found.text)
        cuts_a_changed_word = any(
            match.start < edge < match.end and not self._is_unchanged(match)
            for edge, match in ((start, matches[0]), (end, matches[-1]))
        )
        if cuts_a_changed_word and Levenshtein.distance(letters, new_letters) > len(letters) // 4:
            return None
        return found if new_letters else None

    def _place_of_typo(self, start: int, end: int, typo: str) -> Place | None:
        found = self.words_in_place_of(start, end)
        return found if found and _letters(found.text) == _letters(typo) else None

    def words_in_place_of(self, start: int, end: int) -> Place | None:
        """Whatever new words stand between the span's neighbours."""
        words_before, word_after = list(WORD.finditer(self.text, 0, start)), WORD.search(self.text, end)
        before = self._place_of_words(*words_before[-1].span()) if words_before else None
        after = self._place_of_words(*word_after.span()) if word_after else None
        targets = {place.target for place in (before, after) if place}
        if len(targets) != 1 or bool(before) != bool(words_before) or bool(after) != bool(word_after):
            return None
        target = targets.pop()
        text = self.new_texts[target]
        words = list(WORD.finditer(text, before.end if before else 0, after.start if after else len(text)))
        return self._place(target, words[0].start(), words[-1].end()) if words else None

    def _is_unchanged(self, match: Match) -> bool:
        return self.text[match.start : match.end] == self.new_texts[match.target][match.new_start : match.new_end]

    def _moved(self, offset: int, match: Match, is_end: bool) -> int:
        if offset == (match.end if is_end else match.start):
            return match.new_end if is_end else match.new_start
        if self._is_unchanged(match):
            return offset + match.new_start - match.start
        new_text = self.new_texts[match.target]
        letters = letter_offsets(self.text, match.start, match.end)
        new_letters = letter_offsets(new_text, match.new_start, match.new_end)
        count = letters_before(
            [self.text[at] for at in letters], [new_text[at] for at in new_letters], bisect_left(letters, offset)
        )
        if is_end:
            return new_letters[count - 1] + 1 if count else match.new_start
        return new_letters[count] if count < len(new_letters) else match.new_end


def letter_offsets(text: str, start: int, end: int) -> list[int]:
    return [at for word in WORD.finditer(text, start, end) for at in range(*word.span())]


def letters_before(old: Sequence[str], new: Sequence[str], count: int) -> int:
    """How many of a word's new letters stand for the first `count` of its old ones."""
    for edit in Levenshtein.opcodes([letter.lower() for letter in old], [letter.lower() for letter in new]):
        if edit.src_start <= count < edit.src_end:
            return min(edit.dest_start + count - edit.src_start, edit.dest_end)
    return len(new)


def _letters(text: str) -> str:
    return "".join(WORD.findall(text)).casefold()
