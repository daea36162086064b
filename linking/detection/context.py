"""What the words around a finding say about it."""

from collections.abc import Sequence
from dataclasses import replace

from linking.detection.finding import Entry, Finding
from linking.detection.wordlists import FUNCTION_WORDS, NEVER_ALONE, SELDOM_ALONE, TITLES, per_million
from linking.detection.words import Word
from ontology.sense import Sense, in_context

WINDOW = 40  # words on either side in which a sense's cues count
EVERYDAY, TECHNICAL = 3, 0.5  # per million
ANY_OTHER = Sense("", "?")


def in_its_context(finding: Finding, words: Sequence[Word]) -> Finding | None:
    """The finding with the likeliest sense first and the context's evidence; None if it is no disease here."""
    is_word = finding.stop - finding.first == 1 and finding.source != "learned"
    if is_word and (words[finding.first].key in NEVER_ALONE or _is_a_person(words, finding.first)):
        return None
    entries, cued = _by_cues(finding, words)
    evidence = _evidence(finding, words)
    if entries and not entries[0].concept:
        if cued or not any(entry.concept for entry in entries):
            return None
        evidence.append("usually no disease")
    return replace(finding, entries=entries).noting(*evidence)


def _by_cues(finding: Finding, words: Sequence[Word]) -> tuple[tuple[Entry, ...], bool]:
    """The entries in the order that the context suggests, and whether it suggests any."""
    by_sense = {entry.sense: entry for entry in finding.entries if entry.sense}
    if len(by_sense) < 2:
        return finding.entries, False
    name = next(iter(by_sense)).name
    # Another use of the same word nearby has cues of its own.
    own = words[finding.stop - 1].key
    before, after = (
        " ".join("x" if word.key == own or word.key in ".,;:" else word.key for word in side)
        for side in (words[max(0, finding.first - WINDOW) : finding.first], words[finding.stop : finding.stop + WINDOW])
    )
    senses = in_context([ANY_OTHER, *by_sense], f"{before} {name} {after}")
    ordered = [by_sense[sense] for sense in senses if sense is not ANY_OTHER]
    return (*ordered, *(entry for entry in finding.entries if not entry.sense)), senses[0] is not ANY_OTHER


def _is_a_person(words: Sequence[Word], position: int) -> bool:
    before = [word for word in words[max(0, position - 2) : position] if word.key != "."]
    return words[position].text.istitle() and bool(before) and before[-1].text.istitle() and before[-1].key in TITLES


def _evidence(finding: Finding, words: Sequence[Word]) -> list[str]:
    span = words[finding.first : finding.stop]
    before = words[finding.first - 1].key if finding.first else "."
    after = words[finding.stop].key if finding.stop < len(words) else "."
    is_word = len(span) == 1 and finding.source not in ("abbreviation", "acronym", "learned")
    checks = {
        "one word": is_word,
        "everyday word": is_word and per_million(span[0].key) >= EVERYDAY,
        "vague word": is_word and span[0].key in SELDOM_ALONE,
        "mended": any(word.mended for word in span),
        "technical word before": _is_technical(before),
        "technical word after": _is_technical(after),
        "of after": after == "of",
        "number in acronym": finding.source == "acronym" and not span[-1].key.isalpha(),
    }
    return [name for name, holds in checks.items() if holds]


def _is_technical(key: str) -> bool:
    return key[0].isalpha() and key not in FUNCTION_WORDS and per_million(key) < TECHNICAL
