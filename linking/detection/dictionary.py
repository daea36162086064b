"""The detector that finds the names of the ontology, the lexicon and the experts, and what is built on them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from linking.detection.abbreviations import Definition, Glossary, LongForm, find_definitions
from linking.detection.detected import DetectedSpan, DictionaryEntry, SpanSource, with_all_forms, without_overlaps
from linking.detection.expansion import SpanExpander
from linking.detection.matcher import NameMatcher
from linking.detection.names import NameDictionary
from linking.detection.phrases import PhraseFinder
from linking.detection.wordlists import RARE_SURNAME
from linking.detection.words import Keys, TokenizedPassage, Word, keys_of
from linking.evidence import Evidence
from linking.records import DocumentText, LearnedName
from ontology.languages import needs_capitals
from ontology.lexicon import Sense


class DictionaryDetector:
    name = "dictionary"

    def __init__(self, dictionary: NameDictionary, learned: Iterable[LearnedName] = ()) -> None:
        self._lists = dictionary.lists
        self.dictionary = dictionary
        self._split = dictionary.tokenizer.split
        self._phrases = PhraseFinder(dictionary)
        self._no_glossary = Glossary({}, self._lists)
        self._last_glossary = ("", self._no_glossary)  # with its document's digest
        self._learned: defaultdict[Keys, list[DictionaryEntry]] = defaultdict(list)
        for name in sorted(learned, key=lambda name: (-name.count, name.concept)):
            keys, concept = keys_of(self._split(name.name)), dictionary.current_id(name.concept)
            if keys and concept:
                form = Sense(name.name, concept, flag=name.flag, from_lead=True)
                self._learned[keys].append(DictionaryEntry(concept, name.name, Evidence.LEARNED_NAME, (form,)))
        self._learned_matcher = NameMatcher(self._learned)

    def detect(self, passage: TokenizedPassage) -> list[DetectedSpan]:
        # The last glossary is kept, since a long document is linked a passage at a time.
        digest, glossary = self._last_glossary
        if digest != passage.document.digest:
            glossary = self.read_glossary(passage.document)
            self._last_glossary = passage.document.digest, glossary
        return self._detect(passage.text, passage.words, glossary)

    def look_up(self, span: DetectedSpan, words: Sequence[Word]) -> DetectedSpan:
        """A span that was found in some other way, with the entries for its words."""
        own_words = words[span.first : span.stop]
        source, entries = self._phrases.look_up(keys_of(own_words))
        if learned := self._learned_entries(own_words):
            span = replace(span, source=SpanSource.LEARNED, entries=with_all_forms([*learned, *entries]))
            return span.with_evidence(Evidence.LEARNED)
        span = replace(span, entries=entries)
        return span if source is SpanSource.NAME else span.with_evidence(Evidence(source))

    def read_glossary(self, document: DocumentText) -> Glossary:
        """Of two definitions for the same abbreviation, the first stands."""
        long_forms: dict[tuple[str, ...], LongForm] = {}
        for passage in document.passages:
            for definition in find_definitions(passage.text):
                short = tuple(word.text for word in self.dictionary.tokenizer.split_as_printed(definition.short))
                if short not in long_forms:
                    words = self._split(definition.long)
                    long_forms[short] = LongForm(keys_of(words), self._defined(definition, words) if words else None)
        return Glossary(long_forms, self._lists)

    def _detect(self, text: str, words: Sequence[Word], glossary: Glossary) -> list[DetectedSpan]:
        abbreviations = {(first, stop): long_form for first, stop, long_form in glossary.abbreviations_in(words)}
        long_forms = {first: long_form.keys for (first, stop), long_form in abbreviations.items() if stop == first + 1}
        spans = list(self._learned_spans(words)) if self._learned else []
        spans += [
            span for span in self._phrases.find(words, long_forms) if (span.first, span.stop) not in abbreviations
        ]
        for (first, stop), long_form in abbreviations.items():
            spans += self._abbreviation_spans(words, first, stop, long_form)
        spans += glossary.long_forms_in(words)
        return SpanExpander(self._phrases, text, words, without_overlaps(spans)).expand()

    def _learned_spans(self, words: Sequence[Word]) -> Iterator[DetectedSpan]:
        for first, stop in self._learned_matcher.find(keys_of(words)):
            if self._learned_entries(words[first:stop]):
                yield self.look_up(DetectedSpan(first, stop, SpanSource.LEARNED), words)

    def _learned_entries(self, words: Sequence[Word]) -> list[DictionaryEntry]:
        entries = self._learned.get(keys_of(words), ())
        return [entry for entry in entries if not needs_capitals(entry.name) or words[0].text[:2].isupper()]

    def _abbreviation_spans(
        self, words: Sequence[Word], first: int, stop: int, long_form: LongForm
    ) -> Iterator[DetectedSpan]:
        if long_form.span:
            span = replace(long_form.span, first=first, stop=stop, source=SpanSource.ABBREVIATION)
            yield span.with_evidence(Evidence.ABBREVIATION)
        # "von Hippel-Lindau (VHL) disease" is one name.
        start = first - 1 - len(long_form.keys)
        after = keys_of(words[stop : stop + 2])
        precedes_a_head = len(after) == 2 and after[0] == ")" and after[1] in self._lists.heads
        if precedes_a_head and start >= 0 and keys_of(words[start : first - 1]) == long_form.keys:
            for name in (long_form.keys, keys_of(words[first:stop])):
                source, entries = self._phrases.look_up((*name, after[1]))
                if entries and source is not SpanSource.WIDER:
                    yield DetectedSpan.found_by(SpanSource.REWORDING, start, stop + 2, entries)
                    break

    def _defined(self, definition: Definition, words: Sequence[Word]) -> DetectedSpan | None:
        """What a long form, split into `words`, means if it is a disease."""
        whole = DetectedSpan(0, len(words), SpanSource.NAME, query=definition.long)
        if (known := self.look_up(whole, words)).entries:
            return known
        if words[-1].text[0].isupper() and self._lists.per_million(words[-1].key) < RARE_SURNAME:
            for head in self._lists.general_heads:
                if entries := self.dictionary.names.get((*keys_of(words), head)):
                    return replace(whole, entries=entries, query=f"{definition.long} {head}")
        inside = self._detect(definition.long, words, self._no_glossary)
        if not inside or not self._is_a_disease(words, inside):
            return None
        unlisted = replace(whole, source=SpanSource.LONG_FORM, entries=inside[-1].entries)
        return self._name_ending(definition.clause, len(words)) or unlisted.with_evidence(Evidence.LONG_FORM)

    def _name_ending(self, clause: str, longer_than: int) -> DetectedSpan | None:
        """The name that ends the clause, if it has more words than the long form."""
        words = self._split(clause)
        for span in self._detect(clause, words, self._no_glossary)[-1:]:
            if span.entries and span.stop == len(words) and span.stop - span.first > longer_than:
                # Its core is a stretch of this clause, and means nothing where the abbreviation is used.
                return replace(span, query=clause[words[span.first].start :], core=None)
        return None

    def _is_a_disease(self, words: Sequence[Word], spans: Sequence[DetectedSpan]) -> bool:
        """Whether a long form is one, and doesn't merely mention one, as "deleted in colorectal cancer" does."""
        lists, last = self._lists, spans[-1]
        if words[last.stop - 1].key in lists.misleading:
            return False
        if any(word.key in lists.stop_words and word.key != lists.and_ for word in words[1 : spans[0].first]):
            return False
        return last.stop == len(words) or words[last.stop].key in (lists.of, lists.with_, lists.type)
