"""Several detectors as one."""

from collections.abc import Sequence
from dataclasses import replace

from linking.detection.context import ContextReader
from linking.detection.detected import DetectedSpan, Detector, SpanSource, without_overlaps
from linking.detection.dictionary import DictionaryDetector
from linking.detection.words import TokenizedPassage, Word
from linking.evidence import Evidence


class CombinedDetector:
    """Merges the detectors' spans, and keeps those that their context allows.

    `dictionary_detector` gives entries to the other detectors' spans. It detects only if it is among `detectors` too.
    """

    def __init__(self, detectors: Sequence[Detector], dictionary_detector: DictionaryDetector) -> None:
        self.name = " + ".join(detector.name for detector in detectors)
        self._detectors = detectors
        self._dictionary_detector = dictionary_detector

    def detect(self, passage: TokenizedPassage) -> list[DetectedSpan]:
        spans: list[DetectedSpan] = []
        for detector in self._detectors:
            found = detector.detect(passage)
            if detector is not self._dictionary_detector:
                found = self._fit_to_names(found, spans, passage.words)
            spans = without_overlaps([*found, *spans])
        return ContextReader(self._dictionary_detector.dictionary, passage.words).read_all(spans)

    def _fit_to_names(
        self, found: list[DetectedSpan], earlier: list[DetectedSpan], words: Sequence[Word]
    ) -> list[DetectedSpan]:
        """With their entries. A span stands unless it would cut into an earlier name, or join several."""
        name_at = {position: span for span in earlier if span.entries for position in range(span.first, span.stop)}
        kept = []
        for span in found:
            names = {name_at[position] for position in range(span.first, span.stop) if position in name_at}
            if not names:
                kept.append(self._dictionary_detector.look_up(span, words))
            elif len(names) == 1 and (merged := self._merge(span, names.pop(), words)):
                kept.append(merged)
        return kept

    def _merge(self, span: DetectedSpan, name: DetectedSpan, words: Sequence[Word]) -> DetectedSpan | None:
        if name.first < span.first or span.stop < name.stop or name.source is SpanSource.LEARNED:
            return None
        if (name.first, name.stop) == (span.first, span.stop):
            return name.with_evidence(*span.evidence)
        span = self._dictionary_detector.look_up(span, words)
        return span if span.entries else replace(span, entries=name.entries).with_evidence(Evidence.MODIFIED)
