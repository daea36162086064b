"""The one record for a span and its concepts: from a linker, an expert, a curator or a file."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Annotated, Any

from pydantic import AfterValidator, ConfigDict, Field
from pydantic.dataclasses import dataclass

from ontology.lexicon import FLAGS

COMMENT_LIMIT = 20_000  # characters, for one person's comment; gold may join several
RECORD_CONFIG = ConfigDict(allow_inf_nan=False, defer_build=True)


def _check_flag(flag: str) -> str:
    if flag not in FLAGS:
        raise ValueError(f"should be one of {', '.join(FLAGS)}")
    return flag


def _check_step(step: Mapping[str, Any]) -> Mapping[str, Any]:
    if not isinstance(step.get("stage"), str):
        raise ValueError("should name its stage")
    return step


Offset = Annotated[int, Field(ge=0, lt=2**31)]
ConceptId = Annotated[str, Field(min_length=1, max_length=200, pattern=r"^[^\t\n\r]+$")]
FlagName = Annotated[str, AfterValidator(_check_flag)]
TrailStep = Annotated[Mapping[str, Any], AfterValidator(_check_step)]


@dataclass(frozen=True, slots=True, config=RECORD_CONFIG)
class LinkedSpan:
    """A span of a passage, in code points with the end exclusive. No concepts means "no suitable concept".

    Values are checked when a record is made, and keywords that are no field are ignored. The fields, in this order,
    are also the keys of the JSON Lines format.
    """

    start: Offset
    end: Offset
    text: str = ""
    concepts: tuple[ConceptId, ...] = ()
    label: str = ""
    release: Annotated[str, Field(max_length=64)] = ""  # the one that the label came from
    flag: FlagName = "none"
    broader: bool = False  # the concept is broader than the term
    unsure: bool = False  # it counts neither way in scores
    typo: Annotated[str, Field(max_length=1000)] = ""  # the words as they should read
    comment: str = ""
    type: Annotated[str, Field(max_length=100)] = ""  # as a file gave it, such as Gene

    @property
    def concept(self) -> str:
        return self.concepts[0] if self.concepts else ""

    @property
    def offsets(self) -> tuple[int, int]:
        return self.start, self.end

    @property
    def key(self) -> tuple[int, int, frozenset[str]]:
        return self.start, self.end, frozenset(self.concepts)

    @property
    def historical(self) -> bool:
        """Whether it has either flag."""
        return self.flag != "none"

    @property
    def marks(self) -> tuple[str, ...]:
        """Those of `MARKS` that are set."""
        return tuple(name for name in MARKS if getattr(self, name))

    def agrees_with(self, other: "LinkedSpan") -> bool:
        """The same offsets, and a concept in common or none at all."""
        shared = set(self.concepts) & set(other.concepts)
        return self.offsets == other.offsets and (bool(shared) or self.concepts == other.concepts)


SPAN_FIELDS = tuple(field.name for field in fields(LinkedSpan))
# The yes-or-no marks. Saves, history, the gold rule, the API and the formats carry whichever stand here.
MARKS = tuple(field.name for field in fields(LinkedSpan) if field.type is bool)


@dataclass(frozen=True, slots=True, config=RECORD_CONFIG)
class Candidate:
    """A concept that a linker considered for a span."""

    concept: str
    label: str = ""
    score: float = 0
    reason: str = ""
    flag: FlagName = "none"


@dataclass(frozen=True, slots=True, config=RECORD_CONFIG)
class Prediction(LinkedSpan):
    """A span that a linker proposes, with its evidence."""

    confidence: Annotated[float, Field(ge=0, le=1)] = 1.0
    reason: str = ""
    decided_by: Annotated[str, Field(max_length=10)] = "external"  # or "retrieval", "llm"
    runners_up: tuple[Candidate, ...] = ()
    trail: tuple[TrailStep, ...] = ()  # JSON: the steps that led to it
    from_lexicon: bool = False  # it rests on the shipped lexicon, which pages mark as model-labelled
