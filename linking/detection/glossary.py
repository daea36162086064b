"""The abbreviations that one document defines, and what they stand for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from linking.detection.finding import Finding
from linking.detection.matcher import NameMatcher
from linking.detection.words import Keys, Word, keys_of

LONGEST_SHORT_FORM = 4  # in words: "A-T" has two
CAUSED = frozenset({"induced", "associated", "related"})  # the cause in "drug-induced fever" is no part of the name


@dataclass(frozen=True, slots=True)
class Abbreviation:
    long: Keys
    finding: Finding | None  # what the long form means; None if it is no disease


class Glossary:
    def __init__(self, abbreviations: Mapping[tuple[str, ...], Abbreviation]) -> None:
        """`abbreviations` are filed under their words as printed."""
        plurals = {
            (*short[:-1], form): found
            for short, found in abbreviations.items()
            for form in (short[-1] + "s", short[-1].removesuffix("s"))
        }
        self._abbreviations = plurals | dict(abbreviations)
        self._beginnings = {short[0] for short in self._abbreviations}
        self._unknown_names = {
            found.long: found.finding
            for found in abbreviations.values()
            if found.finding and found.finding.source == "long form" and CAUSED.isdisjoint(found.long)
        }
        self._matcher = NameMatcher(self._unknown_names) if self._unknown_names else None

    def used_in(self, words: Sequence[Word]) -> Iterator[tuple[int, int, Abbreviation]]:
        for first, word in enumerate(words if self._beginnings else ()):
            if word.text in self._beginnings:
                for stop in range(min(first + LONGEST_SHORT_FORM, len(words)), first, -1):
                    if found := self._abbreviations.get(tuple(word.text for word in words[first:stop])):
                        yield first, stop, found
                        break

    def long_forms_in(self, words: Sequence[Word]) -> Iterator[Finding]:
        """What a document abbreviates is a name there, even if no vocabulary has it."""
        keys = keys_of(words)
        for first, stop in self._matcher.find(keys) if self._matcher else ():
            yield replace(self._unknown_names[keys[first:stop]], first=first, stop=stop)
