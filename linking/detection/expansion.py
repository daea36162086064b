"""Spans that no dictionary has: a modifier with a head, an unknown eponym, a disease-shaped word."""

import re
from collections.abc import Sequence
from dataclasses import replace

from linking.detection.detected import DetectedSpan, Entries, SpanSource
from linking.detection.phrases import PhraseFinder
from linking.detection.wordlists import SHORTEST_SHAPED
from linking.detection.words import Word, keys_of
from linking.evidence import Evidence

MOST_MODIFIERS = 3
LONGEST_SITE = 4  # words after "of"
RARE, SPECIFIC_ALONE, SPECIFIC = 0.5, 2, 15  # per million words of everyday text
SHORTEST_SPECIFIC = 4  # letters
NUMERAL = re.compile(r"(\d|[IV]{1,4})[A-Da-d]?|[A-D]")
HYPHENS = ("-", "‐", "–")
NEVER_EXPANDED = (SpanSource.LEARNED, SpanSource.ADJECTIVE, SpanSource.ACRONYM)


class SpanExpander:
    """Expands the spans of one passage into the words that no other span has taken."""

    def __init__(self, phrases: PhraseFinder, text: str, words: Sequence[Word], spans: Sequence[DetectedSpan]) -> None:
        self._phrases = phrases
        self._dictionary = phrases.dictionary
        self._lists = phrases.dictionary.lists
        self._text, self._words, self._keys = text, words, keys_of(words)
        self._by_last_word = {span.stop - 1: span for span in spans}
        nouns = [span for span in spans if span.source is not SpanSource.ADJECTIVE]
        self._taken = {position for span in nouns for position in range(span.first, span.stop)}
        self._limit = len(words)  # the words from here on are done

    def expand(self) -> list[DetectedSpan]:
        """From the right, so that an adjective goes to its noun before it stands alone."""
        expanded: list[DetectedSpan] = []
        for position in reversed(range(len(self._words))):
            if position >= self._limit:
                continue
            if core := self._by_last_word.get(position):
                expanded.append(self._from_name(core))
            elif self._phrases.may_be_head(self._keys[position]) and (span := self._from_head(position)):
                expanded.append(span)
            else:
                continue
            self._limit = expanded[-1].first
        return expanded[::-1]

    def _from_name(self, core: DetectedSpan) -> DetectedSpan:
        if core.source in NEVER_EXPANDED or Evidence.HEADLESS in core.evidence:
            return core
        if core.stop - core.first == 1:
            key = self._keys[core.first]
            if key in self._lists.misleading:
                return (self._unknown(core.first) if key in self._lists.heads else None) or core
            if self._follows_a_surname(core.first):
                return self._eponym(core.first, core.entries)
        span = self._with_modifiers(core)
        if span is not core and (entries := self._dictionary.look_up_shortened(self._keys[span.first : span.stop])):
            others = (entry for entry in span.entries if entry.concept != entries[0].concept and not entry.sense)
            span = replace(span, entries=(*entries, *others)).with_evidence(Evidence.LONGER_NAME)
        span = self._with_subtype(self._with_coordinated_site(span))
        return core if span is core else replace(span, core=core.with_evidence(Evidence.CUT_SHORT))

    def _from_head(self, position: int) -> DetectedSpan | None:
        key = self._keys[position]
        if position in self._taken:
            return None
        if not (key in self._lists.heads or self._lists.is_disease_shaped(key)):
            return self._shortened(position)
        if self._follows_a_surname(position):
            return self._eponym(position, self._dictionary.look_up_general(key))
        return self._shortened(position) or self._unknown(position)

    def _shortened(self, head: int) -> DetectedSpan | None:
        """A name with a word left out. It must begin with a word that says something."""
        if self._keys[head] in self._lists.misleading:
            return None
        for first in range(max(head - 2, 0), head + 1):
            keys = self._keys[first : head + 1]
            is_possible = all(map(self._is_free, range(first, head))) and self._is_specific(keys[0], len(keys) == 1)
            if is_possible and (entries := self._dictionary.look_up_shortened(keys)):
                span = DetectedSpan.found_by(SpanSource.SHORTENED, first, head + 1, entries)
                return span if first < head else self._with_modifiers(span)
        return None

    def _unknown(self, position: int) -> DetectedSpan | None:
        """A disease-shaped word; or a head, if the words before it say which disease."""
        key = self._keys[position]
        if self._lists.is_disease_shaped(key):
            entries = self._phrases.look_up_by_ending(key)
            shaped = DetectedSpan.found_by(SpanSource.SHAPE, position, position + 1, entries)
            return self._with_modifiers(shaped)
        span = self._with_modifiers(DetectedSpan.found_by(SpanSource.HEAD, position, position + 1))
        if Evidence.SITE in span.evidence:
            return span
        if self._is_rare(span.first - 1):
            return replace(span, first=self._start_of_hyphenated(span.first - 1))
        return span if Evidence.MODIFIED in span.evidence and key not in self._lists.never_alone else None

    def _eponym(self, head: int, entries: Entries) -> DetectedSpan:
        first = self._start_of_hyphenated(head - 1)
        return DetectedSpan.found_by(SpanSource.EPONYM, first, head + 1, entries)

    def _with_modifiers(self, core: DetectedSpan) -> DetectedSpan:
        first, stop, kinds = core.first, core.stop, set()
        while core.first - first < MOST_MODIFIERS and (kind := self._kind_of_modifier(first - 1)):
            first = self._start_of_hyphenated(first - 1)
            kinds.add(kind)
        if not any(map(self._lists.is_site, self._keys[first:stop])):
            stop = self._end_of_site(stop)
        if stop > core.stop:
            kinds.add(Evidence.SITE)
        return replace(core, first=first, stop=stop).with_evidence(Evidence.MODIFIED, *kinds) if kinds else core

    def _kind_of_modifier(self, position: int) -> Evidence | None:
        if not self._is_free(position):
            return None
        key = self._keys[position]
        if key in self._lists.modifiers:
            return self._lists.modifier_evidence.get(key)
        if self._lists.is_site(key):
            return Evidence.SITE
        if key.endswith(self._lists.adjective_endings) and len(key) >= SHORTEST_SHAPED and self._is_rare(position):
            return Evidence.TECHNICAL_ADJECTIVE
        return None

    def _with_coordinated_site(self, span: DetectedSpan) -> DetectedSpan:
        """In "breast and ovarian cancer" the first part is no mention by itself."""
        keys, is_site = self._keys, self._lists.is_site
        for conjunction in self._lists.conjunctions:
            before = span.first - len(conjunction) - 1
            if not self._is_free(before) or keys[before + 1 : span.first] != conjunction:
                continue
            other_name = (keys[before], *keys[span.first + 1 : span.stop])
            if is_site(keys[before]) and is_site(keys[span.first]) and self._phrases.look_up(other_name)[1]:
                both = self._with_modifiers(replace(span, first=before)).with_evidence(Evidence.COORDINATED)
                source, entries = self._phrases.look_up(keys[both.first : both.stop])
                if source is SpanSource.REWORDING:
                    return replace(both, entries=entries).with_evidence(Evidence.LONGER_NAME)
                return both
        return span

    def _with_subtype(self, span: DetectedSpan) -> DetectedSpan:
        """With a "type II" on either side."""
        first, stop = span.first, span.stop
        if self._is_free(first - 2) and self._is_subtype(first - 2):
            first -= 2
        elif stop + 2 <= self._limit and self._is_subtype(stop):
            stop += 2
        else:
            return span
        return replace(span, first=first, stop=stop).with_evidence(Evidence.MODIFIED, Evidence.SUBTYPE)

    def _end_of_site(self, stop: int) -> int:
        """The end of "of the left kidney", if that follows the span that ends at `stop`."""
        lists, end = self._lists, stop
        following = self._keys[stop] if stop < len(self._keys) else ""
        if following == lists.of or (following == lists.in_ and self._keys[stop - 1] in lists.sensations):
            for position in range(stop + 1, min(stop + 1 + LONGEST_SITE, self._limit)):
                key = self._keys[position]
                if lists.is_site(key):
                    end = end if lists.is_adjective_of_site(key) else position + 1
                elif end > stop or not (key in lists.definite_articles or key in lists.sides):
                    break
        return end

    def _start_of_hyphenated(self, position: int) -> int:
        """The start of "X-linked" or "Smith-Jones's", and of "non suppurative" with its hyphen lost."""
        for first in range(position, position - MOST_MODIFIERS, -1):
            gap = self._text[self._words[first - 1].end : self._words[first].start]
            if not self._is_free(first - 1) or not (gap in HYPHENS or self._keys[first - 1] == self._lists.negation):
                break
        return first

    def _follows_a_surname(self, position: int) -> bool:
        lists, head = self._lists, self._words[position]
        if head.key not in lists.eponym_heads or not self._is_free(position - 1):
            return False
        word = self._words[position - 1]
        is_ordinary = word.key in lists.stop_words or word.key in lists.people or word.key in lists.modifiers
        if is_ordinary or not word.text[0].isupper():
            return False
        if "'" in word.text or "’" in word.text:
            return True
        return head.text in lists.general_heads and word.text.istitle() and not lists.per_million(word.key)

    def _is_subtype(self, position: int) -> bool:
        return self._keys[position] == self._lists.type and bool(NUMERAL.fullmatch(self._words[position + 1].text))

    def _is_specific(self, key: str, is_alone: bool) -> bool:
        lists = self._lists
        is_ordinary = key in lists.never_alone or key in lists.stop_words or key in lists.modifiers_of_the_case
        if is_ordinary or len(key) < SHORTEST_SPECIFIC:
            return False
        if is_alone:
            return lists.per_million(key) < SPECIFIC_ALONE
        return lists.is_site(key) or lists.per_million(key) < SPECIFIC

    def _is_rare(self, position: int) -> bool:
        if not self._is_free(position):
            return False
        key = self._keys[position]
        return key[0].isalpha() and self._lists.per_million(key) < RARE

    def _is_free(self, position: int) -> bool:
        return position >= 0 and position not in self._taken
