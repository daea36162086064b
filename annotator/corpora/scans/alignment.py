"""Finding a passage among a PDF's printed lines, which another OCR engine may have read another way.

Texts are compared as runs of a few letters, without spaces, punctuation or case, so lost hyphens cost nothing and a
misread letter costs only the runs that hold it.
"""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Sequence
from difflib import Match, SequenceMatcher
from itertools import accumulate

RUN = 6  # letters
PROBES = 60
# Shares of a passage's letters. Unrelated medical prose of one page matches under 0.15; with one letter in ten
# misread, the right place still matches over 0.6.
ENOUGH = 0.4
DETOUR = 600  # letters of a running head or footnotes that may stand within a passage
SURE = 14  # letters in a row that don't match by chance
SLIP = 25  # letters by which two readings of one stretch may drift apart
NOT_A_LETTER = re.compile(r"[\W_]+")


def letters(text: str) -> str:
    folded = unicodedata.normalize("NFKD", text).casefold().replace("æ", "ae").replace("œ", "oe")
    return NOT_A_LETTER.sub("", folded)


def likeliest_pages(sought: str, pages: Sequence[str], count: int) -> list[int]:
    """Page numbers, best first. Both are given as `letters`."""
    starts = range(0, max(len(sought) - RUN, 1), max(len(sought) // PROBES, 1))
    probes = {sought[start : start + RUN + 2] for start in starts}
    hits = [sum(probe in page for probe in probes) for page in pages]
    best = sorted(range(len(pages)), key=lambda index: -hits[index])[:count]
    return [index + 1 for index in best if hits[index]]


def align(passage: str, lines: Sequence[str], before: str = "", after: str = "") -> tuple[float, list[int]]:
    """How well it matches, and the indexes of its lines: none if it isn't there. All are given as `letters`.

    The text `before` and `after` it tells apart the places of a short passage.
    """
    sought = before + passage + after
    chain = _chain(SequenceMatcher(None, _runs(sought), _runs("".join(lines)), autojunk=False).get_matching_blocks())
    ends = list(accumulate(map(len, lines)))
    own = range(len(before), len(before) + len(passage))
    places = {
        match.a + step: match.b + step
        for match in chain
        for step in range(match.size + RUN - 1)
        if match.a + step in own
    }
    if not places or len(places) < ENOUGH * len(passage):
        return 0, []
    first, last = min(places), max(places)
    # Its first and last words may be too garbled to match, yet stand on a line of their own.
    spare = range(places[first] - min(first - own.start, SLIP), places[last] + min(own[-1] - last, SLIP) + 1)
    held = [0] * len(lines)
    for place in {*places.values(), *spare[: places[first] - spare.start], *range(places[last], spare.stop)}:
        if 0 <= place < ends[-1]:
            held[bisect_right(ends, place)] += 1
    found = [index for index, count in enumerate(held) if count and count >= min(RUN, len(lines[index]), len(passage))]
    return sum(match.size for match in chain) / len(sought), found


def _runs(text: str) -> list[str]:
    return [text[start : start + RUN] for start in range(len(text) - RUN + 1)]


def _chain(matches: Sequence[Match]) -> list[Match]:
    """The longest match, and on each side those that keep step with it."""
    anchor = max(matches, key=lambda match: match.size)
    if not anchor.size:
        return []
    chain, index = [anchor], matches.index(anchor)
    for side in (matches[:index][::-1], matches[index + 1 : -1]):
        last = anchor
        for match in side:
            drift = abs((match.b - match.a) - (last.b - last.a))
            if drift <= SLIP or (drift <= DETOUR and match.size + RUN - 1 >= SURE):
                chain.append(last := match)
    return chain
