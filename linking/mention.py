"""A detected span with its candidates: what is ranked and judged."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from linking.detection.detected import SpanSource
from linking.evidence import Evidence
from linking.spans import Candidate, Prediction

RUNNERS_UP = 4


@dataclass(frozen=True, slots=True)
class Mention:
    start: int
    end: int
    text: str
    query: str  # the text with an abbreviation expanded and slips corrected
    candidates: tuple[Candidate, ...] = ()  # best first
    confidence: float = 0.0  # the chance that span and first candidate are both right; set by ranking
    ambiguous: bool = False  # the name has several senses, of which one may be no disease
    typo: str = ""
    source: SpanSource = SpanSource.NAME
    broader: frozenset[str] = frozenset()  # the candidates known to be broader than the term
    from_lexicon: frozenset[Candidate] = frozenset()  # those whose reason cites the shipped lexicon
    evidence: Mapping[Evidence, float] = field(default_factory=dict, hash=False)  # for the first candidate

    def link(
        self,
        candidate: Candidate | None = None,
        confidence: float | None = None,
        *,
        decided_by: str = "retrieval",
        flag: str | None = None,
        trail: Iterable[Mapping[str, Any]] = (),
    ) -> Prediction:
        """Link the span to `candidate` (default: the first). `trail` follows the steps of detection and retrieval."""
        chosen = candidate or self.candidates[0]
        # The choice may have been made for another spelling of the name, whose flag is not this one's.
        own_flag = next((own.flag for own in self.candidates if own.concept == chosen.concept), chosen.flag)
        return Prediction(
            start=self.start,
            end=self.end,
            text=self.text,
            concepts=(chosen.concept,),
            label=chosen.label,
            confidence=round(self.confidence if confidence is None else confidence, 3),
            reason=chosen.reason,
            flag=flag if flag and own_flag == "none" else own_flag,
            typo=self.typo,
            broader=chosen.concept in self.broader,
            from_lexicon=chosen in self.from_lexicon,
            runners_up=tuple(other for other in self.candidates if other.concept != chosen.concept)[:RUNNERS_UP],
            decided_by=decided_by,
            trail=(*self._steps(), *trail),
        )

    def _steps(self) -> tuple[dict[str, Any], ...]:
        scores = [
            {"concept": candidate.concept, "label": candidate.label, "score": round(candidate.score, 3)}
            for candidate in self.candidates[: RUNNERS_UP + 1]
        ]
        return (
            {"stage": "detection", "source": self.source.value, "query": self.query},
            {"stage": "retrieval", "confidence": round(self.confidence, 3), "candidates": scores},
        )
