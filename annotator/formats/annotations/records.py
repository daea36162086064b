"""Annotated passages as every format gives and takes them. Dumped as JSON, they are the rows of the `jsonl` format."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Annotated, Any, Literal, TypeVar
from uuid import UUID

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field
from pydantic.dataclasses import dataclass

from annotator.formats.texts.boilerplate.kinds import Kind
from annotator.formats.texts.languages import language_code
from linking.spans import MARKS, RECORD_CONFIG, LinkedSpan, Prediction


def _with_zone(moment: datetime) -> datetime:
    moment = moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    if not datetime.min.replace(tzinfo=UTC) <= moment <= datetime.max.replace(tzinfo=UTC):
        raise ValueError("a time must lie in the years 1 to 9999")
    return moment


AnySpan = TypeVar("AnySpan", bound=LinkedSpan)
Count = Annotated[int, Field(ge=0, lt=2**31)]
BigCount = Annotated[int, Field(ge=0, lt=2**63)]
Share = Annotated[float, Field(ge=0, le=1)]
Digest = Annotated[str, Field(max_length=64)]
Moment = Annotated[datetime, AfterValidator(_with_zone)]

NAME_AND_LINE = re.compile(r"(.+)_line_([0-9]{1,10})")  # as in the paper's files
# Those that the first release's exports lack. Such exports must still be recognised.
LATER_MARKS = tuple(mark for mark in MARKS if mark not in ("broader", "unsure"))


def with_from_lexicon(values: Any) -> Any:
    """In a file without the key `from_lexicon`, only a suggestion's reason tells."""
    if not isinstance(values, dict) or "from_lexicon" in values:
        return values
    reason = str(values.get("reason"))
    return values | {"from_lexicon": "period name" in reason or "lexicon name" in reason}


StoredPrediction = Annotated[Prediction, BeforeValidator(with_from_lexicon)]


@dataclass(frozen=True, slots=True, config=RECORD_CONFIG)
class RevisionRecord(LinkedSpan):
    """One line of an annotation's history."""

    flag_source: Literal["expert", "suggestion"] = "expert"
    removed: bool = False
    at: Moment | None = None
    before_correction: bool = False  # its offsets and words are those of a text that has been corrected since


@dataclass(frozen=True, slots=True, config=RECORD_CONFIG)
class AnnotationRecord(LinkedSpan):
    id: UUID | None = None
    flag_source: Literal["expert", "suggestion"] = "expert"
    origin: Literal["manual", "suggestion", "hint", "repeat", "import"] = "import"
    suggestion: tuple[int, Count] | None = None  # a run, and a place among its suggestions for this passage
    removed: bool = False
    created_at: Moment | None = None
    updated_at: Moment | None = None
    history: tuple[RevisionRecord, ...] = ()  # before the present state, oldest first


@dataclass(frozen=True, slots=True, config=RECORD_CONFIG)
class GoldRecord(LinkedSpan):
    experts: Count = 0
    settled: bool = False
    own_dispute: bool = False


@dataclass(frozen=True, slots=True, config=RECORD_CONFIG)
class CheckedRecord(LinkedSpan):
    """A link of the checked tier."""

    basis: Literal["seen", "rule", "suggested"] = "suggested"
    decision: str | None = None  # the key of the term decision that reached it
    reviewer: str | None = None  # the pseudonym of that decision's author
    file: str | None = None  # the team's file of names, if the rule is from one and no decision's
    confidence: float | None = None  # the run's, while no decision has reached it


class BaseRecord(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True, protected_namespaces=())


class Person(BaseRecord):
    pseudonym: Annotated[str, Field(pattern=r"^[\w.@+-]{1,150}$")]
    expertise: Literal["doctor", "historian", "other"] = "other"
    model_labelled: bool = False

    @property
    def shown_expertise(self) -> str:
        return "model-labelled" if self.model_labelled else self.expertise


class RejectionRecord(BaseRecord):
    start: Count
    end: Count
    text: str
    concept: Annotated[str, Field(max_length=200)] = ""
    withdrawn: bool = False
    at: Moment | None = None


class ReadingRecord(BaseRecord):
    annotator: Person
    status: Literal["in_progress", "finished", "skipped"] = "finished"
    skip_reason: Literal["", "unreadable", "not_medical"] = ""
    guideline_version: Count = 1
    saw_suggestions: bool = False
    saw_hints: bool = False
    saw_others: bool = False
    saw_labels: bool = False
    started_at: Moment | None = None
    updated_at: Moment | None = None
    finished_at: Moment | None = None
    entities: tuple[AnnotationRecord, ...] = ()
    rejections: tuple[RejectionRecord, ...] = ()

    @property
    def current(self) -> tuple[AnnotationRecord, ...]:
        return tuple(annotation for annotation in self.entities if not annotation.removed)


class DecisionRecord(BaseRecord):
    curator: Person
    start: Count
    end: Count
    votes_digest: Digest
    links_digest: Digest = ""
    entities: tuple[LinkedSpan, ...] = ()
    own_dispute: bool = False
    is_edit: bool = False
    comment: str = ""
    at: Moment


class ReviewedLineRecord(BaseRecord):
    """An occurrence that a reviewer had before them."""

    decision: UUID  # its key
    start: Count
    end: Count
    text: str
    is_exception: bool = False
    concept: Annotated[str, Field(max_length=200, pattern=r"^[^\t\n\r]*$")] = ""
    label: str = ""


class KeptDifferenceRecord(BaseRecord):
    """A curator saw that a term decision and the passage's gold differ, and left both."""

    decision: UUID | None = None  # its key; none for a rule from a file of names
    digest: Digest
    curator: Person | None = None
    at: Moment


class LabelSet(BaseRecord):
    """Labels from another annotation tool: one user's work, its curation, or what its source document came with."""

    kind: Literal["finished", "in_progress", "curation", "source"]
    reader: str = ""  # the user's name in that tool, which is no pseudonym
    spans: tuple[LinkedSpan, ...] = ()
    is_assisted: bool = False  # they began from the source's labels

    def with_spans(self, spans: Iterable[LinkedSpan]) -> "LabelSet":
        return self.model_copy(update={"spans": tuple(spans)})


class ExportRecord(BaseRecord):
    """An earlier export, in another format, that held a passage's labels."""

    format: Annotated[str, Field(max_length=20)] = ""
    digest: Digest = ""
    marks_digest: Digest = ""
    by_experts: bool = True
    use: Literal["unknown", "training", "test"] = "unknown"
    at: Moment


class DocumentDetails(BaseRecord):
    name: Annotated[str, Field(max_length=255)]
    title: str = ""
    date: Annotated[str, Field(pattern=r"^([0-9]{4}(-[0-9]{2}){0,2})?$")] = ""
    year: Annotated[int, Field(ge=0, le=9999)] | None = None
    journal: Annotated[str, Field(max_length=255)] = ""
    pmc_id: Annotated[str, Field(pattern=r"^(PMC[0-9]{1,17})?$")] = ""
    source: str = ""
    language: Annotated[str, AfterValidator(language_code)] = ""
    columns: dict[str, str] = {}  # further details, by name


class OutlineRecord(BaseRecord):
    page: Annotated[int, Field(ge=1, lt=2**31)]
    box: tuple[Share, Share, Share, Share] | None = None


class AnnotatedPassage(BaseRecord):
    corpus: str = ""
    document: DocumentDetails
    line: Count
    text: str
    text_sha256: Digest = ""  # of its UTF-8, in place of the text in an export without it
    columns: dict[str, str] = {}  # further details of its own, by name
    offset: BigCount = 0
    page: Count | None = None
    box: tuple[float, float, float, float] | None = None
    continues_in: tuple[OutlineRecord, ...] = ()  # the further columns and pages that it runs through
    excluded: bool = False
    exclusion_reason: Kind | None = None  # if it was an import that excluded it, and no lead
    in_sample: bool = True
    rank: Annotated[int, Field(gt=-(2**31), lt=2**31)] = 0
    # What decides whether it is read unassisted, if a correction has parted that from its name and line.
    draw: Annotated[float, Field(ge=0, lt=1)] | None = None
    readings: tuple[ReadingRecord, ...] = ()
    decisions: tuple[DecisionRecord, ...] = ()
    gold: tuple[GoldRecord, ...] | None = None  # None until it has gold; empty when the gold is "nothing here"
    suggestions: dict[int, tuple[StoredPrediction, ...]] = {}  # for each run that covered it
    exports: tuple[ExportRecord, ...] = ()
    dropped: dict[int, tuple[Prediction, ...]] = {}  # candidates that a run did not suggest, if it has any here
    reviewed_lines: tuple[ReviewedLineRecord, ...] = ()
    kept_differences: tuple[KeptDifferenceRecord, ...] = ()
    checked: tuple[CheckedRecord, ...] | None = None  # only in an export that holds the checked tier
    # What a format with room for one set of labels holds. None if the passage is not labelled.
    spans: Annotated[tuple[LinkedSpan, ...] | None, Field(exclude=True)] = None
    label_sets: Annotated[tuple[LabelSet, ...], Field(exclude=True)] = ()  # alike in all that are cut from one text
    # Whether its file holds a document as one text, so that its line and its edges are the reader's choice.
    is_cut_from_whole: Annotated[bool, Field(exclude=True)] = False
    # For a spreadsheet: the confidence and reason of the suggestion that an annotation accepted, by the latter's id.
    evidence: Annotated[dict[UUID, tuple[float, str]], Field(exclude=True)] = {}
    where: Annotated[str, Field(exclude=True)] = ""  # its file and line, for messages

    @property
    def id(self) -> str:
        return f"{self.document.name}_line_{self.line}"

    @property
    def name(self) -> str:
        """What it goes by where it stands as a text of its own. A first line takes its document's name."""
        return self.document.name if self.line == 1 and not NAME_AND_LINE.fullmatch(self.document.name) else self.id

    @property
    def spans_or_gold(self) -> tuple[LinkedSpan, ...] | None:
        """The labels that name no reader."""
        return self.gold if self.spans is None else self.spans

    @property
    def single_opinion(self) -> tuple[LinkedSpan, ...] | None:
        """Those labels, or else another tool's curation, or else the one set that it has."""
        chosen = self.labels_of("curation") or self.labels_of("finished") or self.labels_of("source")
        return chosen[0].spans if len(chosen) == 1 else self.spans_or_gold

    def labels_of(self, *kinds: str) -> list[LabelSet]:
        return [each for each in self.label_sets if each.kind in kinds]

    @property
    def term_decision_keys(self) -> set[UUID]:
        of_lines = {line.decision for line in self.reviewed_lines}
        return of_lines | {kept.decision for kept in self.kept_differences if kept.decision}

    @property
    def place(self) -> tuple[str, int]:
        return self.document.name, self.line

    @property
    def document_key(self) -> tuple[str, str]:
        return self.corpus, self.document.name


def fields_of(span: LinkedSpan) -> dict[str, Any]:
    """With those that its subclass adds. Unlike `asdict`, this copies nothing."""
    return {name: getattr(span, name) for name in span.__dataclass_fields__}


def values_of(source: Any, record: type[BaseRecord], *besides: str) -> dict[str, Any]:
    """Those attributes of `source` that are fields of `record`, but for the ones named."""
    return {name: getattr(source, name) for name in record.model_fields if name not in besides}
