"""The stages of detection, in their order."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from linking.detection.abbreviations import Definition, definitions
from linking.detection.context import in_its_context
from linking.detection.finding import Entry, Finding
from linking.detection.growth import Growth
from linking.detection.matcher import NameMatcher
from linking.detection.names import Keys, NameIndex
from linking.detection.phrases import PhraseFinder
from linking.detection.pipeline import Pipeline
from linking.detection.words import Word, keys_of, split_words
from linking.records import LearnedName

# Which source wins a span that several have found.
PRECEDENCE = ("learned", "abbreviation", "name", "acronym", "rewording", "long form", "wider", "adjective")
LONGEST_SHORT_FORM = 4  # in words: "A-T" has two


@dataclass(frozen=True, slots=True)
class Abbreviation:
    long: Keys
    finding: Finding | None  # of the long form; None if that is no disease


@dataclass(frozen=True, slots=True)
class Glossary:
    """What one document defines."""

    abbreviations: Mapping[tuple[str, ...], Abbreviation]  # by their words as printed
    beginnings: frozenset[str]
    long_forms: Mapping[Keys, Finding]  # those that the vocabulary lacks
    matcher: NameMatcher | None


NO_GLOSSARY = Glossary({}, frozenset(), {}, None)


class Detector:
    def __init__(self, index: NameIndex, learned: Iterable[LearnedName] = (), pipeline: Pipeline | None = None) -> None:
        self._index, self._pipeline = index, pipeline
        self._phrases = PhraseFinder(index)
        self._learned: defaultdict[Keys, list[Entry]] = defaultdict(list)
        for name in sorted(learned, key=lambda name: (-name.count, name.concept)):
            if (keys := index.keys(name.name)) and (concept := index.current(name.concept)):
                self._learned[keys].append(Entry(concept, name.name, "learned name", name.flag, count=name.count))
        self._learned_matcher = NameMatcher(self._learned)

    def words(self, text: str) -> list[Word]:
        return self._index.speller.mend(text, split_words(text))

    def glossary(self, texts: Iterable[str]) -> Glossary:
        """Read a document's definitions. Of two for the same abbreviation, the first stands."""
        abbreviations: dict[tuple[str, ...], Abbreviation] = {}
        for definition in (definition for text in texts for definition in definitions(text)):
            short = tuple(word.text for word in split_words(definition.short))
            if short not in abbreviations:
                abbreviations[short] = Abbreviation(self._index.keys(definition.long), self._long_form(definition))
        long_forms = {
            found.long: found.finding
            for found in abbreviations.values()
            if found.finding and found.finding.source == "long form"
        }
        beginnings = frozenset(short[0] + plural for short in abbreviations for plural in ("", "s"))
        beginnings |= {short[0].removesuffix("s") for short in abbreviations}
        return Glossary(abbreviations, beginnings, long_forms, NameMatcher(long_forms) if long_forms else None)

    def find(self, text: str, words: Sequence[Word], glossary: Glossary) -> list[Finding]:
        """The findings in one passage, in order and without overlaps."""
        findings = self._grown(words, glossary)
        if self._pipeline:
            findings = self._with_entities(findings, words, self._pipeline.spans(text))
        return [kept for finding in findings if (kept := in_its_context(finding, words))]

    def read(self, words: Sequence[Word], first: int, stop: int, source: str) -> Finding:
        """What a span that someone else has chosen can mean."""
        keys = keys_of(words[first:stop])
        if keys in self._learned:
            return Finding(first, stop, "learned", tuple(self._learned[keys]), frozenset({"learned"}))
        how, entries = self._phrases.look_up(keys)
        if entries:
            return Finding(first, stop, source, entries, frozenset({how} - {"name"}))
        return Finding(first, stop, source, (), frozenset({"chosen"}))

    def _grown(self, words: Sequence[Word], glossary: Glossary) -> list[Finding]:
        keys = keys_of(words)
        used = list(_abbreviations_in(words, glossary))
        expansions = {first: found.long for first, stop, found in used if stop == first + 1}
        defined = {(first, stop) for first, stop, _ in used}
        findings = [
            finding for finding in self._phrases.find(words, expansions) if (finding.first, finding.stop) not in defined
        ]
        for first, stop, found in used:
            if found.finding:
                findings.append(
                    replace(found.finding, first=first, stop=stop, source="abbreviation").noting("abbreviation")
                )
        for first, stop in glossary.matcher.find(keys) if glossary.matcher else ():
            findings.append(replace(glossary.long_forms[keys[first:stop]], first=first, stop=stop))
        findings += [self.read(words, first, stop, "learned") for first, stop in self._learned_matcher.find(keys)]
        return Growth(self._phrases, words, _without_overlaps(findings)).findings()

    def _long_form(self, definition: Definition) -> Finding | None:
        words, length = self.words(definition.lead), len(self.words(definition.long))
        inside = [finding for finding in self._grown(words, NO_GLOSSARY) if finding.stop > len(words) - length]
        if not inside or (inside[-1].entries and not inside[-1].entries[0].concept):
            return None
        last = inside[-1]
        if last.stop == len(words) and last.first <= len(words) - length and last.entries:
            return replace(last, query=definition.long, evidence=last.evidence & {"rewording", "wider", "learned"})
        if any(word.key in ("of", "with", "type") for word in words[last.stop : last.stop + 1]) or last.stop == len(
            words
        ):
            return Finding(0, length, "long form", last.entries, frozenset({"long form"}), definition.long)
        return None

    def _with_entities(
        self, findings: list[Finding], words: Sequence[Word], spans: list[tuple[int, int]]
    ) -> list[Finding]:
        """A pipeline's entity stands unless it would cut into a name."""
        named = [finding for finding in findings if finding.entries]
        entities = [self.read(words, *covered, "pipeline") for span in spans if (covered := covering(words, *span))]
        taken = {place: finding for finding in named for place in range(finding.first, finding.stop)}
        whole = [entity for entity in entities if not _cuts(entity, taken)]
        return _without_overlaps([*whole, *findings])


def covering(words: Sequence[Word], start: int, end: int) -> tuple[int, int] | None:
    """The first word that the characters touch, and the one after the last."""
    first = bisect_right(words, start, key=lambda word: word.end)
    stop = bisect_left(words, end, key=lambda word: word.start)
    return (first, stop) if first < stop else None


def _cuts(entity: Finding, taken: Mapping[int, Finding]) -> bool:
    touched = [taken[place] for place in range(entity.first, entity.stop) if place in taken]
    return len(set(touched)) > 1 or any(name.first < entity.first or name.stop > entity.stop for name in touched)


def _abbreviations_in(words: Sequence[Word], glossary: Glossary) -> Iterator[tuple[int, int, Abbreviation]]:
    for first, word in enumerate(words if glossary.beginnings else ()):
        if word.text in glossary.beginnings:
            for stop in range(min(first + LONGEST_SHORT_FORM, len(words)), first, -1):
                *start, last = (word.text for word in words[first:stop])
                spellings = ((*start, form) for form in (last, last.removesuffix("s"), last + "s"))
                if found := next(filter(None, map(glossary.abbreviations.get, spellings)), None):
                    yield first, stop, found
                    break


def _without_overlaps(findings: Iterable[Finding]) -> list[Finding]:
    """The longest first; of equals, the surer source, then the later, since a phrase ends in its head."""

    def rank(finding: Finding) -> tuple[int, int, int]:
        source = PRECEDENCE.index(finding.source) if finding.source in PRECEDENCE else len(PRECEDENCE)
        return finding.first - finding.stop, source, -finding.first

    taken: set[int] = set()
    kept = []
    for finding in sorted(findings, key=rank):
        if taken.isdisjoint(places := range(finding.first, finding.stop)):
            taken.update(places)
            kept.append(finding)
    return sorted(kept, key=lambda finding: finding.first)
