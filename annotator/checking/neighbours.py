"""The words beside a span, by which a name is split and its span made longer or shorter."""

import re
from itertools import islice

from annotator.models.spans import KEY_LIMIT
from ontology.languages import DEFAULT_LANGUAGE, load_language

MOST_NEIGHBOURS = 3  # words on each side
WINDOW = 120  # characters in which they are looked for
LETTER = r"(?:[^\W_]|[\u0300-\u036f])"
WORD = re.compile(rf"{LETTER}+(?:['’]{LETTER}+)*")
# Any other mark ends the neighbours: in "tuberculosis. Officers were" nothing follows the name.
BETWEEN_WORDS = re.compile(r"(?:['’][sS]?)?[\s\-‐‑]+")


def neighbour_key(words: str) -> str:
    """Folded, with one space between words as they are counted here."""
    fold = load_language(DEFAULT_LANGUAGE).fold_word
    return " ".join(fold(word).replace(" ", "") for word in WORD.findall(words))


def neighbours_of(text: str, start: int, end: int) -> tuple[str, str]:
    """The keys of the words before a span and after it, both in reading order."""
    before, after = words_before(text, start), words_after(text, end)
    return (
        neighbour_key(text[before[-1].start() : start])[-KEY_LIMIT:] if before else "",
        neighbour_key(text[after[0].start() : after[-1].end()])[:KEY_LIMIT] if after else "",
    )


def words_before(text: str, start: int) -> list[re.Match[str]]:
    """The nearest first."""
    found = []
    for word in reversed(list(WORD.finditer(text, max(start - WINDOW, 0), start))[-MOST_NEIGHBOURS:]):
        if not BETWEEN_WORDS.fullmatch(text, word.end(), start):
            break
        found.append(word)
        start = word.start()
    return found


def words_after(text: str, end: int) -> list[re.Match[str]]:
    """The nearest first."""
    found = []
    if possessive := re.match(r"['’][sS]\b", text[end : end + 3]):
        end += possessive.end()
    for word in islice(WORD.finditer(text, end, end + WINDOW), MOST_NEIGHBOURS):
        if not BETWEEN_WORDS.fullmatch(text, end, word.start()):
            break
        found.append(word)
        end = word.end()
    return found


def resized(text: str, start: int, end: int, more_before: int, more_after: int) -> tuple[int, int]:
    """The span with so many more words on each side, or fewer. It keeps its size where there are not so many."""
    before, after = words_before(text, start), words_after(text, end)
    inside = list(WORD.finditer(text, start, end))
    left_out = max(-more_before, 0) + max(-more_after, 0)
    if more_before > len(before) or more_after > len(after) or left_out >= len(inside):
        return start, end
    if more_before:
        start = (before[more_before - 1] if more_before > 0 else inside[-more_before]).start()
    if more_after:
        end = (after[more_after - 1] if more_after > 0 else inside[more_after - 1]).end()
    return start, end
