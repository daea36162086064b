"""What the words around a span say about it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from linking.detection.detected import DetectedSpan, Entries, SpanSource
from linking.detection.names import NameDictionary
from linking.detection.words import Word, keys_of
from linking.evidence import Evidence
from ontology.lexicon import Sense

WINDOW, WIDE_WINDOW = 25, 250  # words on either side in which cues count; the wider only chooses among diseases
LONGEST_FRAME = 3  # words
USUAL_ACRONYM = 3  # letters
REPEATED = 3  # times in a passage
EVERYDAY, TECHNICAL, MAY_BE_A_SURNAME = 10, 1, 1  # per million
UNCUED = Sense("", "?")  # stays first among senses unless one of them has a cue
DOUBTS = frozenset(
    {Evidence.ACRONYM, Evidence.ADJECTIVE, Evidence.VAGUE_WORD, Evidence.MISLEADING_WORD, Evidence.USUALLY_NO_DISEASE}
)


class ContextReader:
    """Reads the context of the spans in one passage."""

    def __init__(self, dictionary: NameDictionary, words: Sequence[Word]) -> None:
        self._lists = dictionary.lists
        self._lexicon = dictionary.search.lexicon
        self._words = words

    def read_all(self, spans: Sequence[DetectedSpan]) -> list[DetectedSpan]:
        """Those that may be diseases here, with the evidence of the words and of the other spans around them."""
        return self._with_mutual_support([kept for span in spans if (kept := self.read(span))])

    def read(self, span: DetectedSpan) -> DetectedSpan | None:
        """The span with the likeliest sense first and the context's evidence; None if it is no disease here."""
        if span.source is SpanSource.LEARNED:
            return span
        is_one_word = span.stop - span.first == 1
        if is_one_word and (self._words[span.first].key in self._lists.never_alone or self._is_a_person(span.first)):
            return None
        entries, is_cued = self._ordered_by_cues(span, WINDOW)
        if not is_cued and sum(bool(entry.sense and entry.concept) for entry in entries) > 1:
            diseases = replace(span, entries=tuple(entry for entry in entries if entry.concept))
            reordered = iter(self._ordered_by_cues(diseases, WIDE_WINDOW)[0])
            entries = tuple(next(reordered) if entry.concept else entry for entry in entries)
        evidence = {*self._evidence_of_words(span), *self._evidence_of_neighbours(span)}
        if entries and not entries[0].concept:
            if is_cued or not any(entry.concept for entry in entries):
                return None
            evidence.add(Evidence.USUALLY_NO_DISEASE)
        elif is_cued and (Evidence.MISLEADING_WORD in evidence or Evidence.VAGUE_WORD in evidence):
            evidence.add(Evidence.DOUBT_MET_BY_CUE)
        evidence |= span.evidence
        if Evidence.ILLNESS_FRAME in evidence and evidence & DOUBTS:
            evidence.add(Evidence.DOUBT_MET_BY_FRAME)
        core = span.core and self.read(span.core)
        return replace(span, entries=entries, evidence=frozenset(evidence), core=core)

    def _with_mutual_support(self, spans: list[DetectedSpan]) -> list[DetectedSpan]:
        """A doubtful word is likelier to be a disease in a list of diseases, or if the passage names it in full too."""
        sure = [span for span in spans if span.entries and not span.evidence & DOUBTS]
        named = {span.entries[0].concept for span in sure if span.source is SpanSource.NAME}
        has_acronyms = any(span.source is SpanSource.ACRONYM for span in spans)
        times = Counter(span.entries[:1] for span in spans if has_acronyms)  # entries are slow to hash
        listed = set(self._starts_of_listed(spans))
        supported = []
        for span in spans:
            is_doubtful = bool(span.evidence & DOUBTS)
            if is_doubtful and (entries := [entry for entry in span.entries if entry.concept in named]):
                others = (entry for entry in span.entries if entry not in entries)
                span = replace(span, entries=(*entries, *others)).with_evidence(Evidence.NAMED_NEARBY)
            if span.source is SpanSource.ACRONYM and times[span.entries[:1]] >= REPEATED:
                span = span.with_evidence(Evidence.REPEATED_ACRONYM)
            if span.first in listed:
                span = span.with_evidence(Evidence.DOUBT_MET_BY_LIST if is_doubtful else Evidence.IN_A_LIST)
            supported.append(span)
        return supported

    def _starts_of_listed(self, spans: list[DetectedSpan]) -> Iterator[int]:
        """Of the spans that stand in a list, next to one that is not doubtful."""
        for left, right in pairwise(spans):
            if keys_of(self._words[left.stop : right.first]) in self._lists.list_separators:
                if not right.evidence & DOUBTS:
                    yield left.first
                if not left.evidence & DOUBTS:
                    yield right.first

    def _ordered_by_cues(self, span: DetectedSpan, window: int) -> tuple[Entries, bool]:
        """The entries in the order that the context suggests, and whether it suggests any."""
        by_sense = {entry.sense: entry for entry in span.entries if entry.sense}
        if len(by_sense) < 2:
            return span.entries, False
        keys = keys_of(self._words[span.first : span.stop])
        before = _cue_text(self._words[max(0, span.first - window) : span.first], keys[-1])
        after = _cue_text(self._words[span.stop : span.stop + window], keys[-1])
        name = " ".join(keys) if Evidence.MODIFIED in span.evidence else next(iter(by_sense)).name
        senses = self._lexicon.in_context([UNCUED, *by_sense], f"{before} {name} {after}")
        ordered = [by_sense[sense] for sense in senses if sense is not UNCUED]
        return (*ordered, *(entry for entry in span.entries if not entry.sense)), senses[0] is not UNCUED

    def _is_a_person(self, position: int) -> bool:
        word = self._words[position]
        before = [other for other in self._words[max(0, position - 2) : position] if other.key != "."]
        if not before or not word.text[0].isupper() or not before[-1].text[0].isupper():
            return False
        follows_an_initial = len(before[-1].text) == 1 and self._words[position - 1].key == "."
        if follows_an_initial and self._lists.per_million(word.key) > MAY_BE_A_SURNAME:
            return True
        return before[-1].key in self._lists.titles

    def _evidence_of_words(self, span: DetectedSpan) -> Iterator[Evidence]:
        words = self._words[span.first : span.stop]
        keys = keys_of(words)
        if any(word.correction for word in words):
            yield Evidence.CORRECTED
        if span.source is SpanSource.ACRONYM:
            letters = len("".join(keys))
            if not keys[-1].isalpha():
                yield Evidence.NUMBER_IN_ACRONYM
            elif letters != USUAL_ACRONYM:
                yield Evidence.TWO_LETTERS if letters < USUAL_ACRONYM else Evidence.FOUR_LETTERS
        elif len(keys) == 1 and span.source is not SpanSource.ABBREVIATION:
            yield from self._evidence_of_one_word(keys[0], span.source is SpanSource.SHORTENED)
        elif span.source is SpanSource.NAME and keys in self._lists.misleading_phrases:
            yield Evidence.MISLEADING_WORD

    def _evidence_of_one_word(self, key: str, is_shortened: bool) -> list[Evidence]:
        lists = self._lists
        frequency = lists.per_million(key)
        checks = {
            Evidence.ONE_WORD: True,
            Evidence.EVERYDAY_WORD: frequency >= EVERYDAY,
            Evidence.VAGUE_WORD: key in lists.seldom_alone,
            Evidence.MISLEADING_WORD: key in lists.misleading,
            Evidence.DESCRIBING_WORD: key in lists.modifiers,
            Evidence.SHORTENED_TO_A_WORD: is_shortened,
            Evidence.SHORTENED_TO_A_RARE_WORD: is_shortened and frequency < TECHNICAL,
        }
        return [evidence for evidence, holds in checks.items() if holds]

    def _evidence_of_neighbours(self, span: DetectedSpan) -> Iterator[Evidence]:
        lists = self._lists
        before = keys_of(self._words[max(0, span.first - LONGEST_FRAME) : span.first]) or (".",)
        after = self._words[span.stop].key if span.stop < len(self._words) else "."
        frames = [*((before[start:], ()) for start in range(len(before))), ((), (after,))]
        yield from (lists.frames[frame] for frame in frames if frame in lists.frames)
        checks = {
            Evidence.TECHNICAL_WORD_BEFORE: self._is_technical(before[-1]),
            Evidence.MODIFIER_BEFORE: before[-1] in lists.modifiers,
            Evidence.TECHNICAL_WORD_AFTER: self._is_technical(after),
            Evidence.OF_AFTER: after == lists.of,
            Evidence.HEAD_AFTER: after in lists.never_alone or after == lists.type,
        }
        yield from (evidence for evidence, holds in checks.items() if holds)

    def _is_technical(self, key: str) -> bool:
        return key[0].isalpha() and key not in self._lists.stop_words and self._lists.per_million(key) < TECHNICAL


def _cue_text(words: Sequence[Word], own_key: str) -> str:
    """With an "x" for two things: another use of the word has cues of its own, and no phrase runs across a stop."""
    return " ".join("x" if word.key == own_key or word.key in ".,;:" else word.key for word in words)
