"""Mentions that no dictionary has: a modifier with a head, an unknown eponym, a disease-shaped word."""

from collections.abc import Sequence
from dataclasses import replace

from linking.detection.finding import Finding
from linking.detection.meaning import is_disease_shaped
from linking.detection.phrases import PhraseFinder
from linking.detection.speller import FUNCTION_WORDS, frequency
from linking.detection.wordlists import EPONYM_HEADS, HEADS, MODIFIERS, SITES
from linking.detection.words import Word, keys_of

MOST_MODIFIERS = 3
RARE_FREQUENCY = 3e-6
SIDES = ("the", "left", "right", "both")


class Growth:
    """Grows the findings of one passage into the words that no other finding has taken."""

    def __init__(self, phrases: PhraseFinder, words: Sequence[Word], findings: Sequence[Finding]) -> None:
        self._phrases, self._words, self._keys = phrases, words, keys_of(words)
        self._findings = {finding.stop - 1: finding for finding in findings}
        self._taken = {place for finding in findings for place in range(finding.first, finding.stop)}
        self._adjectives = {finding.first for finding in findings if finding.source == "adjective"}

    def findings(self) -> list[Finding]:
        """From the right, so that an adjective goes to its noun before it stands alone."""
        grown: list[Finding] = []
        self._limit = len(self._words)
        for position in reversed(range(len(self._words))):
            if position < self._limit and (finding := self._at(position)):
                grown.append(finding)
                self._limit = finding.first
        return grown[::-1]

    def _at(self, position: int) -> Finding | None:
        core, key = self._findings.get(position), self._keys[position]
        if core and (core.source in ("learned", "adjective") or (core.entries and not core.entries[0].concept)):
            return core
        if core is None and (position in self._taken or not (key in HEADS or is_disease_shaped(key))):
            return None
        if (core is None or core.first == position) and key in EPONYM_HEADS and self._is_surname(position - 1):
            return self._eponym(position, core)
        if core:
            return self._coordinated(self._modified(core))
        bare = self._modified(Finding(position, position + 1, "shape" if is_disease_shaped(key) else "head"))
        if bare.source == "shape" or any(self._keys[place] in SITES for place in range(bare.first, bare.stop)):
            return bare
        return replace(bare, first=bare.first - 1) if self._is_rare(bare.first - 1) else None

    def _modified(self, core: Finding) -> Finding:
        first = core.first
        while core.first - first < MOST_MODIFIERS and self._modifies(first - 1):
            first -= 1
        stop = (
            self._site_after(core.stop) if not any(key in SITES for key in self._keys[first : core.stop]) else core.stop
        )
        if (first, stop) == (core.first, core.stop):
            return core
        added = [*self._keys[first : core.first], *self._keys[core.stop : stop]]
        kinds = {MODIFIERS.get(key, "site") for key in added}
        return replace(core, first=first, stop=stop).noting("modified", *kinds)

    def _coordinated(self, finding: Finding) -> Finding:
        """In "breast and ovarian cancer" the first part is no mention by itself."""
        before = finding.first - 2
        if before < 0 or self._keys[before + 1] not in ("and", "or") or before in self._taken:
            return finding
        if self._keys[before] in SITES and self._keys[finding.first] in SITES:
            if self._phrases.look_up((self._keys[before], *self._keys[finding.first + 1 : finding.stop]))[1]:
                return replace(finding, first=before).noting("coordinated")
        return finding

    def _eponym(self, head: int, core: Finding | None) -> Finding:
        first = head - 1
        while head - first < MOST_MODIFIERS and self._is_hyphened(first) and self._words[first - 1].text[0].isupper():
            first -= 1
        return Finding(first, head + 1, "eponym", core.entries if core else (), frozenset({"eponym"}))

    def _site_after(self, stop: int) -> int:
        if self._keys[stop : stop + 1] == ("of",):
            for position in range(stop + 1, min(stop + 4, self._limit)):
                if self._keys[position] in SITES and not self._is_adjective_of_next(position):
                    return position + 1
                if self._keys[position] not in SIDES and self._keys[position] not in SITES:
                    break
        return stop

    def _is_adjective_of_next(self, position: int) -> bool:
        key = self._keys[position]
        following = self._keys[position + 1] if position + 1 < len(self._keys) else ""
        return following in SITES or (SITES[key] != key and key.endswith(("al", "ic", "ar", "ary", "ous")))

    def _is_free(self, position: int) -> bool:
        return position >= 0 and (position not in self._taken or position in self._adjectives)

    def _modifies(self, position: int) -> bool:
        return self._is_free(position) and (self._keys[position] in MODIFIERS or self._keys[position] in SITES)

    def _is_hyphened(self, position: int) -> bool:
        return (
            position > 0
            and position - 1 not in self._taken
            and self._words[position].start - self._words[position - 1].end == 1
        )

    def _is_surname(self, position: int) -> bool:
        if not self._is_free(position):
            return False
        word = self._words[position]
        is_possessive = "'" in word.text or "’" in word.text
        return is_possessive and word.text[0].isupper() and word.key not in FUNCTION_WORDS | PEOPLE

    def _is_rare(self, position: int) -> bool:
        if not self._is_free(position) or self._words[position].is_mark or self._keys[position].isdigit():
            return False
        return frequency(self._words[position].text.lower()) < RARE_FREQUENCY


PEOPLE = frozenset({"patient", "child", "children", "man", "men", "woman", "women", "mother", "father", "king"})
