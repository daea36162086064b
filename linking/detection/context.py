"""What the words around a finding say about it."""

from collections.abc import Sequence
from dataclasses import replace

from linking.detection.finding import Entry, Finding
from linking.detection.speller import FUNCTION_WORDS, frequency
from linking.detection.wordlists import SELDOM_ALONE, TITLES
from linking.detection.words import Word
from ontology.sense import in_context

WINDOW = 40  # words on either side in which a sense's cues count
EVERYDAY_FREQUENCY = 1e-5
TECHNICAL_FREQUENCY = 1e-5


def in_its_context(finding: Finding, words: Sequence[Word]) -> Finding | None:
    """The finding with the likeliest sense first and the context's evidence; None if it is no disease here."""
    if _is_a_person(finding, words):
        return None
    entries = _by_cues(finding, words)
    if entries and not entries[0].concept:
        return None
    return replace(finding, entries=entries).noting(*_evidence(finding, words))


def _by_cues(finding: Finding, words: Sequence[Word]) -> tuple[Entry, ...]:
    by_sense = {entry.sense: entry for entry in finding.entries if entry.sense}
    if len(by_sense) < 2:
        return finding.entries
    own = words[finding.stop - 1].key
    # Another use of the same word nearby has cues of its own.
    before, after = (
        " ".join("x" if word.key == own or word.is_mark else word.key for word in side)
        for side in (words[max(0, finding.first - WINDOW) : finding.first], words[finding.stop : finding.stop + WINDOW])
    )
    senses = in_context(list(by_sense), f"{before} {next(iter(by_sense)).name} {after}")
    return (*(by_sense[sense] for sense in senses), *(entry for entry in finding.entries if not entry.sense))


def _is_a_person(finding: Finding, words: Sequence[Word]) -> bool:
    if finding.stop - finding.first > 1 or not words[finding.first].text[0].isupper():
        return False
    before = [word for word in words[max(0, finding.first - 2) : finding.first] if word.key != "."]
    return bool(before) and before[-1].text[0].isupper() and before[-1].key in TITLES


def _evidence(finding: Finding, words: Sequence[Word]) -> list[str]:
    span = words[finding.first : finding.stop]
    before = words[finding.first - 1] if finding.first else None
    after = words[finding.stop] if finding.stop < len(words) else None
    is_word = len(span) == 1 and finding.source not in ("abbreviation", "acronym", "learned")
    checks = {
        "everyday word": is_word and frequency(span[0].text.lower()) >= EVERYDAY_FREQUENCY,
        "vague word": is_word and span[0].key in SELDOM_ALONE,
        "mended": any(word.mended for word in span),
        "technical word before": before is not None and _is_technical(before),
        "of after": after is not None and after.key == "of",
    }
    return [name for name, holds in checks.items() if holds]


def _is_technical(word: Word) -> bool:
    return not word.is_mark and word.key not in FUNCTION_WORDS and frequency(word.text.lower()) < TECHNICAL_FREQUENCY
