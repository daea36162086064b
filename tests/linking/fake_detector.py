from linking.detection.detected import DetectedSpan, SpanSource
from linking.evidence import Evidence


class FakeDetector:
    """Finds the given phrases, as a trained model might."""

    name = "fake"

    def __init__(self, *phrases):
        self.phrases = phrases

    def detect(self, passage):
        starts = {phrase: passage.text.index(phrase) for phrase in self.phrases}
        places = [passage.words_at(start, start + len(phrase)) for phrase, start in starts.items()]
        return [DetectedSpan(*place, SpanSource.SPACY, frozenset({Evidence.SPACY})) for place in places]
