"""The words beside a span, by which a name is split and its span made longer or shorter."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, islice

from annotator.fulltext.words import INITIALS, LETTERS, LINE_BREAK
from annotator.models.spans import KEY_LIMIT, term_of
from ontology.languages import CACHED_WORDS

MOST_NEIGHBOURS = 3  # words on each side
WINDOW = 120  # characters in which they are looked for
NUMBER = r"\d+(?:[.,·]\d+)+"
WORD = re.compile(rf"{INITIALS}\.?|{NUMBER}|{LETTERS}(?:(?:['’ʼ]|{LINE_BREAK}){LETTERS})*")
# Any other mark ends the neighbours, and so does a dash: in "tuberculosis. Officers were" nothing follows the name.
BETWEEN_WORDS = re.compile(r"['’ʼ]?(?:\s+|[-‐‑]\s*)|['’ʼ]")
POSSESSIVE = re.compile(r"['’ʼ][sS]\b")
ENDS_IN_INITIALS = re.compile(rf"(?<!\w){INITIALS}$")


def neighbour_key(words: str) -> str:
    """Folded, with one space between words as they are counted here."""
    return " ".join(filter(None, map(_word_key, WORD.findall(words))))


def neighbours_of(text: str, start: int, end: int) -> tuple[str, str]:
    """The keys of the words before a span and after it, both in reading order."""
    before = [_word_key(word[0]) for word in reversed(words_before(text, start))]
    after = [_word_key(word[0]) for word in words_after(text, end)]
    return " ".join(before)[-KEY_LIMIT:].lstrip(), " ".join(after)[:KEY_LIMIT].rstrip()


def words_before(text: str, start: int) -> list[re.Match[str]]:
    """The nearest first."""
    edge = max(start - WINDOW, 0)
    words = list(WORD.finditer(text, edge, start))
    found = []
    for word in reversed(words[1 if edge else 0 :][-MOST_NEIGHBOURS:]):  # the edge may cut the first
        if not BETWEEN_WORDS.fullmatch(text, word.end(), start) or not _word_key(word[0]):
            break
        found.append(word)
        start = word.start()
    return found


def words_after(text: str, end: int) -> list[re.Match[str]]:
    """The nearest first."""
    if possessive := POSSESSIVE.match(text, end):
        end = possessive.end()
    elif text.startswith(".", end) and ENDS_IN_INITIALS.search(text, max(end - WINDOW, 0), end):
        end += 1
    edge = end + WINDOW
    found = []
    for word in islice(WORD.finditer(text, end, edge), MOST_NEIGHBOURS):
        if word.end() == edge or not BETWEEN_WORDS.fullmatch(text, end, word.start()) or not _word_key(word[0]):
            break
        found.append(word)
        end = word.end()
    return found


def resized(text: str, start: int, end: int, more_before: int, more_after: int, name: str = "") -> tuple[int, int]:
    """The span with so many more words on each side, or fewer. It keeps its size where there are not so many.

    Words that are left out are counted in `name`, if it is given: another form of it may be parted otherwise.
    """
    if not more_before and not more_after:
        return start, end
    before, after = words_before(text, start), words_after(text, end)
    inside = list(WORD.finditer(text, start, end))
    counted = list(WORD.finditer(name)) if name else inside
    first = _as_many(counted[: max(-more_before, 0)], inside)
    last = _as_many(counted[::-1][: max(-more_after, 0)], inside[::-1])
    if more_before > len(before) or more_after > len(after):
        return start, end
    if first is None or last is None or first + last >= len(inside):
        return start, end
    if more_before:
        start = (before[more_before - 1] if more_before > 0 else inside[first]).start()
    if more_after:
        end = (after[more_after - 1] if more_after > 0 else inside[-last - 1]).end()
    return start, end


def _as_many(wanted: Sequence[re.Match[str]], words: Sequence[re.Match[str]]) -> int | None:
    """How many of `words` hold as much of the term as `wanted` does. None if that would cut one."""
    size = sum(len(term_of(word[0]).split()) for word in wanted)
    sizes = list(accumulate((len(term_of(word[0]).split()) for word in words), initial=0))
    return sizes.index(size) if size in sizes else None


@lru_cache(CACHED_WORDS)
def _word_key(word: str) -> str:
    return term_of(re.sub(LINE_BREAK, "", word)).replace(" ", "")
