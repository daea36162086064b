"""Mentions that no dictionary has: a modifier with a head, an unknown eponym, a disease-shaped word."""

import re
from collections.abc import Sequence
from dataclasses import replace

from linking.detection.finding import Finding
from linking.detection.meaning import is_disease_shaped, is_site
from linking.detection.phrases import PhraseFinder, is_adjective_of_site
from linking.detection.wordlists import (
    ADJECTIVE_ENDINGS,
    EPONYM_HEADS,
    FELT,
    FUNCTION_WORDS,
    HEADS,
    MISLEADING,
    MODIFIERS,
    NEVER_ALONE,
    PEOPLE,
    per_million,
)
from linking.detection.words import Word, keys_of

MOST_MODIFIERS = 3
RARE, TELLING_ALONE, TELLING = 0.5, 2, 15  # per million words of English
CONJUNCTIONS = (("and", "/", "or"), ("and",), ("or",), ("/",))
NUMERAL = re.compile(r"(\d|[IV]{1,4})[A-Da-d]?|[A-D]")
KEPT_AS_FOUND = ("learned", "adjective", "acronym")


class Growth:
    """Grows the findings of one passage into the words that no other finding has taken."""

    def __init__(self, phrases: PhraseFinder, text: str, words: Sequence[Word], findings: Sequence[Finding]) -> None:
        self._phrases, self._text, self._words, self._keys = phrases, text, words, keys_of(words)
        self._findings = {finding.stop - 1: finding for finding in findings}
        self._taken = {at for f in findings if f.source != "adjective" for at in range(f.first, f.stop)}
        self._limit = len(words)

    def findings(self) -> list[Finding]:
        """From the right, so that an adjective goes to its noun before it stands alone."""
        grown: list[Finding] = []
        for position in reversed(range(len(self._words))):
            if position < self._limit and (finding := self._at(position)):
                grown.append(finding)
                self._limit = finding.first
        return grown[::-1]

    def _at(self, position: int) -> Finding | None:
        core, key = self._findings.get(position), self._keys[position]
        if core and (core.source in KEPT_AS_FOUND or "headless" in core.evidence):
            return core
        if core and core.first == position and key in MISLEADING:
            return (self._unknown(position) if key in HEADS else None) or core
        if core is None and position in self._taken:
            return None
        if core is None and not (key in HEADS or is_disease_shaped(key)):
            return self._shortened(position) if self._phrases.is_head(key) else None
        if (core is None or core.first == position) and key in EPONYM_HEADS and self._is_surname(position - 1):
            return self._eponym(position, core)
        if core is None:
            return self._shortened(position) or self._unknown(position)
        grown = self._modified(core)
        if grown is not core and (entries := self._phrases.shortened(self._keys[grown.first : grown.stop])):
            others = (entry for entry in grown.entries if entry.concept != entries[0].concept and not entry.sense)
            grown = replace(grown, entries=(*entries, *others)).noting("longer name")
        grown = self._subtyped(self._coordinated(grown))
        return core if grown is core else replace(grown, core=core.noting("cut short"))

    def _shortened(self, head: int) -> Finding | None:
        """A name with a word left out. It must begin with a word that says something."""
        for first in range(max(head - 2, 0), head + 1) if self._keys[head] not in MISLEADING else ():
            keys = self._keys[first : head + 1]
            may_be = all(map(self._is_free, range(first, head))) and _is_telling(keys[0], is_alone=first == head)
            if may_be and (entries := self._phrases.shortened(keys)):
                found = Finding(first, head + 1, "shortened", entries, frozenset({"shortened"}))
                return found if first < head else self._modified(found)
        return None

    def _unknown(self, position: int) -> Finding | None:
        source = "shape" if is_disease_shaped(self._keys[position]) else "head"
        entries = self._phrases.by_ending(self._keys[position]) if source == "shape" else ()
        found = self._modified(Finding(position, position + 1, source, entries, frozenset({source})))
        if source == "shape" or "site" in found.evidence:
            return found
        if self._is_rare(found.first - 1):
            return replace(found, first=self._hyphened_from(found.first - 1))
        return found if "modified" in found.evidence and self._keys[position] not in NEVER_ALONE else None

    def _modified(self, core: Finding) -> Finding:
        first, kinds = core.first, set()
        while core.first - first < MOST_MODIFIERS and (kind := self._kind_of_modifier(first - 1)):
            first = self._hyphened_from(first - 1)
            kinds.add(kind)
        stop = core.stop if any(map(is_site, self._keys[first : core.stop])) else self._site_after(core)
        kinds |= {"site"} if stop > core.stop else set()
        return replace(core, first=first, stop=stop).noting("modified", *kinds) if kinds else core

    def _kind_of_modifier(self, position: int) -> str:
        if not self._is_free(position):
            return ""
        key = self._keys[position]
        if key in MODIFIERS:
            return "" if MODIFIERS[key] in ("course", "side") else MODIFIERS[key]
        if is_site(key):
            return "site"
        return (
            "technical adjective"
            if key.endswith(ADJECTIVE_ENDINGS) and len(key) > 6 and self._is_rare(position)
            else ""
        )

    def _coordinated(self, finding: Finding) -> Finding:
        """In "breast and ovarian cancer" the first part is no mention by itself."""
        for conjunction in CONJUNCTIONS:
            before = finding.first - len(conjunction) - 1
            if self._is_free(before) and self._keys[before + 1 : finding.first] == conjunction:
                other = (self._keys[before], *self._keys[finding.first + 1 : finding.stop])
                if is_site(other[0]) and is_site(self._keys[finding.first]) and self._phrases.look_up(other)[1]:
                    both = self._modified(replace(finding, first=before)).noting("coordinated")
                    how, entries = self._phrases.look_up(self._keys[both.first : both.stop])
                    return replace(both, entries=entries).noting("longer name") if how == "rewording" else both
        return finding

    def _subtyped(self, finding: Finding) -> Finding:
        """With a "type II" on either side."""
        first, stop = finding.first, finding.stop
        if self._is_free(first - 2) and self._is_subtype(first - 2):
            first -= 2
        elif stop + 2 <= self._limit and self._is_subtype(stop):
            stop += 2
        else:
            return finding
        return replace(finding, first=first, stop=stop).noting("modified", "subtype")

    def _is_subtype(self, position: int) -> bool:
        return self._keys[position] == "type" and bool(NUMERAL.fullmatch(self._words[position + 1].text))

    def _eponym(self, head: int, core: Finding | None) -> Finding:
        entries = core.entries if core else self._phrases.general(self._keys[head])
        return Finding(self._hyphened_from(head - 1), head + 1, "eponym", entries, frozenset({"eponym"}))

    def _site_after(self, core: Finding) -> int:
        """The end of "of the left kidney", if that follows."""
        end = stop = core.stop
        after = self._keys[stop : stop + 1]
        if after == ("of",) or (after == ("in",) and self._keys[stop - 1] in FELT):
            for position in range(stop + 1, min(stop + 5, self._limit)):
                key = self._keys[position]
                if is_site(key):
                    end = end if is_adjective_of_site(key) else position + 1
                elif end > stop or not (key == "the" or MODIFIERS.get(key) == "side"):
                    break
        return end

    def _hyphened_from(self, position: int) -> int:
        """The start of "X-linked" or "Smith-Jones's", and of "non suppurative" with its hyphen lost."""
        for first in range(position, position - MOST_MODIFIERS, -1):
            gap = self._text[self._words[first - 1].end : self._words[first].start]
            if not self._is_free(first - 1) or not (gap in ("-", "‐", "–") or self._keys[first - 1] == "non"):
                break
        return first

    def _is_free(self, position: int) -> bool:
        return position >= 0 and position not in self._taken

    def _is_surname(self, position: int) -> bool:
        if not self._is_free(position):
            return False
        word = self._words[position]
        if not word.text[0].isupper() or word.key in FUNCTION_WORDS or word.key in PEOPLE or word.key in MODIFIERS:
            return False
        if "'" in word.text or "’" in word.text:
            return True
        head = self._words[position + 1]
        return head.text in ("disease", "syndrome") and word.text.istitle() and not per_million(word.key)

    def _is_rare(self, position: int) -> bool:
        return (
            self._is_free(position) and self._keys[position][0].isalpha() and per_million(self._keys[position]) < RARE
        )


def _is_telling(key: str, is_alone: bool) -> bool:
    if key in NEVER_ALONE or key in FUNCTION_WORDS or len(key) < 4 or MODIFIERS.get(key) in ("course", "side"):
        return False
    return per_million(key) < TELLING_ALONE if is_alone else is_site(key) or per_million(key) < TELLING
