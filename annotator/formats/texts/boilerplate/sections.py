"""Boilerplate that runs over many passages: an index, a table of contents, and an e-book's licence.

These name diseases, and a line of an index looks just like a row of a table. Only its title and its order tell them
apart.
"""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any

from annotator.formats.texts.boilerplate.kinds import LAST_PAGE, Kind
from annotator.formats.texts.boilerplate.words import NUMERAL, in_any_language, plain_words

LONGEST_TITLE = 40  # characters
LONGEST_GAP_LINE = 100  # characters of a line between entries, such as "PART II."
MOST_LINES_IN_GAP = 3
MOST_WORDS_IN_ENTRY = 25  # from one page number to the next
MIN_SHARE_IN_ORDER = 0.75  # OCR mixes up columns and misreads figures
MANY_ENTRIES = 8  # with so many page numbers, a passage is a whole page or column of entries
MIN_ENTRIES_IN_DOUBT = 30  # for an index that lacks its title, or its page numbers
# With no title, many of its entries must also cite several pages, in rising order.
MIN_SHARE_WITH_PAGE_LISTS = 0.1
MIN_SHARE_OF_LISTS_RISING = 0.9
MOST_HEADER_PASSAGES = 30
TITLES_OF_TABLES = ("table", "register")  # in English. Elsewhere they mean the contents and the index

NUMBER = re.compile(r"\d+")
WORD = re.compile(r"[^\W\d_]{2,}")
ENDS_IN_NUMBER = re.compile(r"\d\W{0,3}$")
PAGE_LIST = re.compile(r"\d+(?:[,.] \d+)+")
ENTRY_START = re.compile(r"(?:^|\d\W+)[_*=\"'“]*([^\W\d_])")
PAGE_AFTER_LEADER = re.compile(r"(?:\s{3}|\t|\.\s?\.\s?\.\s?)(\d{1,4})(?:\s|$)")
ROMAN_PAGE_AFTER_LEADER = re.compile(r"(?:\s{3}|\t|\.\s?\.\s?\.\s?)[ivxl]{1,7}\.?$")
GUTENBERG_MARKER = re.compile(r"\*{3} ?(START|END) OF TH(?:IS|E) PROJECT GUTENBERG")

Found = Iterator[tuple[int, Kind]]


def find_sections(texts: Sequence[str], is_foreign: Callable[[], bool]) -> dict[int, Kind]:
    """The kind of each passage that belongs to one, by its place in `texts`. `is_foreign` is about their prose."""
    found = dict(_untitled_indexes(texts))
    for place, text in enumerate(texts):
        if len(text) <= LONGEST_TITLE and place not in found:
            title = _title(text)
            if title in TITLES_OF_TABLES and not is_foreign():
                continue
            if title in in_any_language("index"):
                found.update(_index_after(texts, place))
            elif title in in_any_language("contents"):
                found.update(_contents_after(texts, place))
    found.update(_gutenberg_licence(texts))
    return found


def _title(text: str) -> str:
    """Without numerals. "Table II" has none: it stands over rows of figures, in French as in English."""
    words = plain_words(text)
    if len(words) > 1 and words[0] in in_any_language("numbered") and NUMERAL.fullmatch(words[1]):
        return ""
    return " ".join(word for word in words if not NUMERAL.fullmatch(word))


def _index_after(texts: Sequence[str], title: int) -> Found:
    in_order = _while_in_order(texts, _run_of_entries(texts, title + 1, _is_index_entry), _initials)
    if len(in_order) < MIN_ENTRIES_IN_DOUBT:  # an e-book may have dropped the page numbers
        without_pages = _while_in_order(texts, _run_of_entries(texts, title + 1, _is_terse), _initials)
        in_order = without_pages if len(without_pages) >= MIN_ENTRIES_IN_DOUBT else in_order
    if in_order:
        yield from ((place, Kind.INDEX) for place in [title, *in_order])


def _contents_after(texts: Sequence[str], title: int) -> Found:
    entries = _run_of_entries(texts, title + 1, _is_contents_entry)
    if in_order := _while_in_order(texts, entries, _pages):
        yield from ((place, Kind.CONTENTS) for place in [title, *in_order])


def _untitled_indexes(texts: Sequence[str]) -> Found:
    """A table of deaths may be in order of the alphabet too, but the figures in its rows don't always rise."""
    place = 0
    while place <= len(texts) - MIN_ENTRIES_IN_DOUBT:
        if not (ENDS_IN_NUMBER.search(texts[place][-5:]) and _is_index_entry(texts[place])):
            place += 1
            continue
        entries = _run_of_entries(texts, place, _is_index_entry)
        place = entries[-1] + 1
        if len(entries) < MIN_ENTRIES_IN_DOUBT:
            continue
        lists = [_numbers(pages) for entry in entries for pages in PAGE_LIST.findall(texts[entry])]
        rising = sum(all(first < second for first, second in pairwise(pages)) for pages in lists)
        if rising >= max(MIN_SHARE_WITH_PAGE_LISTS * len(entries), MIN_SHARE_OF_LISTS_RISING * len(lists)):
            in_order = _while_in_order(texts, entries, _initials)
            if len({initial for entry in in_order for initial in _initials(texts[entry])}) > 1:
                yield from ((entry, Kind.INDEX) for entry in in_order)


def _run_of_entries(texts: Sequence[str], start: int, is_entry: Callable[[str], bool]) -> list[int]:
    """The places of the entries from here on, until prose or several other lines come."""
    entries, gap = [], 0
    for place in range(start, len(texts)):
        if is_entry(texts[place]):
            entries.append(place)
            gap = 0
        elif len(texts[place]) > LONGEST_GAP_LINE or (gap := gap + 1) > MOST_LINES_IN_GAP:
            break
    return entries


def _while_in_order(texts: Sequence[str], entries: list[int], keys_of: Callable[[str], list[Any]]) -> list[int]:
    """The entries up to the last that keeps their order, so without a table that follows. None if few keep it."""
    # The least last key of an ordered choice of each length, as in the usual search for the longest rising subsequence.
    tails: list[Any] = []
    keys_seen = keys_so_far = kept = 0
    for count, place in enumerate(entries, 1):
        keys = keys_of(texts[place])
        keys_seen += len(keys)
        continues = not keys and kept == count - 1
        for key in keys:
            length = bisect_right(tails, key)
            continues |= length == len(tails)
            tails[length : length + 1] = [key]
        if continues and len(tails) >= MIN_SHARE_IN_ORDER * keys_seen:
            kept, keys_so_far = count, keys_seen
    return entries[:kept] if keys_so_far > 1 else []


def _is_index_entry(text: str) -> bool:
    """Words and then their pages, or a reference to other words; or many such entries run together."""
    if not WORD.search(text) or any(len(part.split()) > MOST_WORDS_IN_ENTRY for part in NUMBER.split(text)):
        return False
    words = plain_words(text)
    if not in_any_language("see").isdisjoint(words[1:-1]):
        return True
    while words and words[-1] in in_any_language("after_page"):
        words.pop()
    return _ends_in_page(words) or _is_page_of_entries(text)


def _is_terse(text: str) -> bool:
    return all(len(part.split()) <= MOST_WORDS_IN_ENTRY for part in text.split(";"))


def _is_contents_entry(text: str) -> bool:
    if PAGE_AFTER_LEADER.search(text) or ROMAN_PAGE_AFTER_LEADER.search(text):
        return True
    if not WORD.search(text) or any(len(part.split()) > MOST_WORDS_IN_ENTRY for part in NUMBER.split(text)):
        return False
    return _ends_in_page(plain_words(text)) or _is_page_of_entries(text)


def _ends_in_page(words: Sequence[str]) -> bool:
    return bool(words) and words[-1].isdecimal() and len(words[-1]) <= 4 and int(words[-1]) <= LAST_PAGE


def _is_page_of_entries(text: str) -> bool:
    numbers = len(NUMBER.findall(text))
    return numbers >= MANY_ENTRIES and len(WORD.findall(text)) <= 5 * numbers


def _initials(text: str) -> list[str]:
    """Of its main entries. One that begins with a dash or a small letter belongs to the entry above."""
    letters = ENTRY_START.findall(text) if _is_page_of_entries(text) else ENTRY_START.findall(text[:3])
    return [word[0] for letter in letters if letter.isupper() for word in plain_words(letter)]


def _pages(text: str) -> list[int]:
    if after_leaders := PAGE_AFTER_LEADER.findall(text):
        return [int(page) for page in after_leaders]
    if ROMAN_PAGE_AFTER_LEADER.search(text):
        return [0]
    return _numbers(text) if _is_page_of_entries(text) else _numbers(text)[-1:]


def _numbers(text: str) -> list[int]:
    return [int(digits[:9]) for digits in NUMBER.findall(text)]


def _gutenberg_licence(texts: Sequence[str]) -> Found:
    """What Project Gutenberg puts before and after a book. A file may hold several books, and other texts."""
    markers = [(place, found[1]) for place, text in enumerate(texts) if (found := GUTENBERG_MARKER.match(text))]
    for number, (place, edge) in enumerate(markers):
        if edge == "START":
            around = range(max(place - MOST_HEADER_PASSAGES, 0), place + 1)
        else:
            around = range(place, markers[number + 1][0] if number + 1 < len(markers) else len(texts))
        naming = [each for each in around if "gutenberg" in texts[each].lower()]
        yield from ((each, Kind.LICENCE) for each in range(naming[0], naming[-1] + 1))
