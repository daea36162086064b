"""What the words around a finding say about it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from linking.detection.finding import Entry, Finding
from linking.detection.wordlists import (
    FRAMES,
    FUNCTION_WORDS,
    MISLEADING,
    MODIFIERS,
    NEVER_ALONE,
    NORMAL_PHRASES,
    SELDOM_ALONE,
    TITLES,
    per_million,
)
from linking.detection.words import Word, keys_of
from ontology.sense import Sense, in_context

WINDOW, WIDE_WINDOW = 25, 250  # words on either side in which cues count; the wider only chooses among diseases
LONGEST_FRAME = 3  # words
EVERYDAY, TECHNICAL = 10, 1  # per million
ANY_OTHER = Sense("", "?")
DOUBTS = frozenset({"acronym", "adjective", "vague word", "misleading word", "usually no disease"})
BETWEEN_ITEMS = frozenset({(",",), ("and",), ("or",), (",", "and"), (",", "or")})


def in_its_context(finding: Finding, words: Sequence[Word]) -> Finding | None:
    """The finding with the likeliest sense first and the context's evidence; None if it is no disease here."""
    is_word = finding.stop - finding.first == 1 and finding.source != "learned"
    if is_word and (words[finding.first].key in NEVER_ALONE or _is_a_person(words, finding.first)):
        return None
    if finding.source == "learned":
        return finding
    entries, cued = _by_cues(finding, words, WINDOW)
    if not cued and sum(bool(entry.sense and entry.concept) for entry in entries) > 1:
        diseases = replace(finding, entries=tuple(entry for entry in entries if entry.concept))
        chosen = iter(_by_cues(diseases, words, WIDE_WINDOW)[0])
        entries = tuple(next(chosen) if entry.concept else entry for entry in entries)
    evidence = [*_of_the_words(finding, words), *_of_the_neighbours(finding, words)]
    if entries and not entries[0].concept:
        if cued or not any(entry.concept for entry in entries):
            return None
        evidence.append("usually no disease")
    elif cued and ("misleading word" in evidence or "vague word" in evidence):
        evidence.append("doubt met by cue")
    if "illness frame" in evidence and (DOUBTS.intersection(evidence) or DOUBTS & finding.evidence):
        evidence.append("doubt met by frame")
    return replace(finding, entries=entries, evidence=finding.evidence.union(evidence))


def with_support(findings: list[Finding], words: Sequence[Word]) -> list[Finding]:
    """A doubtful word is likelier to be a disease in a list of diseases, or if the passage also names it in full."""
    sure = [finding for finding in findings if finding.entries and not finding.evidence & DOUBTS]
    named = {finding.entries[0].concept for finding in sure if finding.source == "name"}
    listed, times = set(), Counter(finding.entries[:1] for finding in findings)
    for left, right in pairwise(findings):
        if right.first - left.stop <= 2 and keys_of(words[left.stop : right.first]) in BETWEEN_ITEMS:
            listed |= {one.first for one, other in ((left, right), (right, left)) if not other.evidence & DOUBTS}
    supported = []
    for finding in findings:
        is_doubtful = bool(finding.evidence & DOUBTS)
        if is_doubtful and (entries := [entry for entry in finding.entries if entry.concept in named]):
            others = (entry for entry in finding.entries if entry not in entries)
            finding = replace(finding, entries=(*entries, *others)).noting("named nearby")
        if finding.source == "acronym" and times[finding.entries[:1]] > 2:
            finding = finding.noting("repeated acronym")
        if finding.first in listed:
            finding = finding.noting("doubt met by list" if is_doubtful else "in a list")
        supported.append(finding)
    return supported


def _by_cues(finding: Finding, words: Sequence[Word], window: int) -> tuple[tuple[Entry, ...], bool]:
    """The entries in the order that the context suggests, and whether it suggests any."""
    by_sense = {entry.sense: entry for entry in finding.entries if entry.sense}
    if len(by_sense) < 2:
        return finding.entries, False
    span = words[finding.first : finding.stop]
    own = keys_of(span)
    # Another use of the same word nearby has cues of its own, and no phrase runs across a stop.
    before, after = (
        " ".join("x" if word.key == own[-1] or word.key in ".,;:" else word.key for word in side)
        for side in (words[max(0, finding.first - window) : finding.first], words[finding.stop : finding.stop + window])
    )
    name = " ".join(own) if "modified" in finding.evidence else next(iter(by_sense)).name
    senses = in_context([ANY_OTHER, *by_sense], f"{before} {name} {after}")
    ordered = [by_sense[sense] for sense in senses if sense is not ANY_OTHER]
    return (*ordered, *(entry for entry in finding.entries if not entry.sense)), senses[0] is not ANY_OTHER


def _is_a_person(words: Sequence[Word], position: int) -> bool:
    before = [word for word in words[max(0, position - 2) : position] if word.key != "."]
    if not before or not words[position].text[0].isupper() or not before[-1].text[0].isupper():
        return False
    is_initial = len(before[-1].text) == 1 and words[position - 1].key == "." and per_million(words[position].key) > 1
    return is_initial or before[-1].key in TITLES


def _of_the_words(finding: Finding, words: Sequence[Word]) -> Iterator[str]:
    span = words[finding.first : finding.stop]
    if any(word.mended for word in span):
        yield "mended"
    if finding.source == "acronym" and not span[-1].key.isalpha():
        yield "number in acronym"
    elif finding.source == "acronym" and (letters := len("".join(keys_of(span)))) != 3:
        yield "two letters" if letters < 3 else "four letters"
    if finding.source in ("abbreviation", "acronym"):
        return
    if len(span) > 1:
        if finding.source == "name" and " ".join(keys_of(span)) in NORMAL_PHRASES:
            yield "misleading word"
        return
    key = span[0].key
    checks = {
        "one word": True,
        "everyday word": per_million(key) >= EVERYDAY,
        "vague word": key in SELDOM_ALONE,
        "misleading word": key in MISLEADING,
        "describing word": key in MODIFIERS,
        "shortened to a word": finding.source == "shortened",
        "shortened to a rare word": finding.source == "shortened" and per_million(key) < TECHNICAL,
    }
    yield from (name for name, holds in checks.items() if holds)


def _of_the_neighbours(finding: Finding, words: Sequence[Word]) -> Iterator[str]:
    before = keys_of(words[max(0, finding.first - LONGEST_FRAME) : finding.first]) or (".",)
    after = keys_of(words[finding.stop : finding.stop + 1]) or (".",)
    frames = [*((before[start:], ()) for start in range(len(before))), ((), after)]
    yield from (f"{FRAMES[frame]} frame" for frame in frames if frame in FRAMES)
    checks = {
        "technical word before": _is_technical(before[-1]),
        "modifier before": before[-1] in MODIFIERS,
        "technical word after": _is_technical(after[0]),
        "of after": after[0] == "of",
        "head after": after[0] in NEVER_ALONE or after[0] == "type",
    }
    yield from (name for name, holds in checks.items() if holds)


def _is_technical(key: str) -> bool:
    return key[0].isalpha() and key not in FUNCTION_WORDS and per_million(key) < TECHNICAL
