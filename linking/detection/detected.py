"""What a detector is, and the spans that it returns."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Protocol

from linking.detection.words import TokenizedPassage
from linking.evidence import Evidence
from ontology.lexicon import Relation, Sense

# By name, the detectors that can't have learned from a site's labels.
UNTRAINED_DETECTORS = ("dictionary", "en_ner_bc5cdr_md")


def may_be_trained(run_detector: str) -> bool:
    """`run_detector` is as a run records it: its detectors' names with " + " between, or empty for none."""
    return any(name not in UNTRAINED_DETECTORS for name in run_detector.split(" + ") if name)


class SpanSource(StrEnum):
    """How a span was found, the surest first. A suggestion's trail shows the value."""

    LEARNED = "learned"
    ABBREVIATION = "abbreviation"
    NAME = "name"
    ACRONYM = "acronym"
    REWORDING = "rewording"
    LONG_FORM = "long form"
    WIDER = "wider"
    SPACY = "pipeline"
    ADJECTIVE = "adjective"
    EPONYM = "eponym"
    SHORTENED = "shortened"
    SHAPE = "shape"
    HEAD = "head"
    DISCOVERED = "discovered"  # quoted by the language model


SOURCE_ORDER = {source: place for place, source in enumerate(SpanSource)}


@dataclass(frozen=True, slots=True)
class DictionaryEntry:
    """One thing that a name can mean."""

    concept: str  # empty for no disease
    name: str
    kind: Evidence  # LABEL, SYNONYM, LOOSE_SYNONYM, PERIOD_NAME, BORROWED_NAME or LEARNED_NAME
    forms: tuple[Sense, ...] = ()  # the name's spellings, of which the one that is printed gives the flag
    relation: Relation = Relation.EXACT
    sense: Sense | None = None


Entries = tuple[DictionaryEntry, ...]


@dataclass(frozen=True, slots=True)
class DetectedSpan:
    """A stretch of a passage's words that may name a disease. A detector need fill in only the first four fields."""

    first: int
    stop: int  # the index after its last word
    source: SpanSource
    evidence: frozenset[Evidence] = frozenset()
    entries: Entries = ()  # what the dictionary has for it, best first; none leaves it to the search
    query: str = ""  # where it is not the text itself
    core: "DetectedSpan | None" = None  # the name that it was expanded from

    @classmethod
    def found_by(cls, source: SpanSource, first: int, stop: int, entries: Entries = ()) -> "DetectedSpan":
        """With the evidence that has the same value as `source`."""
        return cls(first, stop, source, frozenset({Evidence(source)}), entries)

    def with_evidence(self, *evidence: Evidence) -> "DetectedSpan":
        return replace(self, evidence=self.evidence.union(evidence))


class Detector(Protocol):
    name: str  # as a run records it

    def detect(self, passage: TokenizedPassage) -> list[DetectedSpan]:
        """The passage's spans, in order and without overlaps."""


def without_overlaps(spans: Iterable[DetectedSpan]) -> list[DetectedSpan]:
    """The longest wins; of equals, the surer source, then the later, since a phrase ends in its head."""

    def priority(span: DetectedSpan) -> tuple[int, int, int]:
        return span.first - span.stop, SOURCE_ORDER[span.source], -span.first

    taken: set[int] = set()
    kept = []
    for span in sorted(spans, key=priority):
        positions = range(span.first, span.stop)
        if taken.isdisjoint(positions):
            taken.update(positions)
            kept.append(span)
    return sorted(kept, key=lambda span: span.first)


def with_all_forms(entries: Sequence[DictionaryEntry]) -> Entries:
    """The entries of one name, each with every form that any of them gives its concept."""
    forms: dict[str, list[Sense]] = defaultdict(list)
    for entry in entries:
        forms[entry.concept] += entry.forms
    return tuple(replace(entry, forms=tuple(forms[entry.concept])) for entry in entries)
