"""What holds for a whole file of annotations. Dumped as JSON, it is the first line of the `jsonl` format."""

from typing import Annotated, Any, Literal
from uuid import UUID

from pydantic import Field

from annotator.formats.annotations.categories import CategoryVersionRecord
from annotator.formats.annotations.count_samples import CountSampleRecord
from annotator.formats.annotations.records import BaseRecord, BigCount, Count, Digest, Moment, Person, Share
from linking.spans import ConceptId, FlagName

Key = Annotated[str, Field(max_length=200)]
WordCount = Annotated[int, Field(gt=-(2**15), lt=2**15)]


class ReplacementRecord(BaseRecord):
    """The concept that curators chose to stand for one that a release changed."""

    concept: ConceptId
    label: str = ""
    release: Digest = ""
    broader: bool = False
    curator: str = ""
    at: str = ""


class EarlierReplacementRecord(ReplacementRecord):
    replaced: ConceptId
    ended_by: str = ""
    ended_at: str = ""


class CorpusRecord(BaseRecord):
    name: str
    is_sample: bool = False
    licence: Annotated[str, Field(max_length=100)] = ""
    authors: str = ""  # one a line
    acknowledgements: str = ""
    guideline: str = ""
    guideline_version: Count = 1
    readings_required: Annotated[int, Field(ge=1, lt=2**15)] = 1
    namespaces: tuple[str, ...] = ()
    suggested_namespaces: tuple[str, ...] = ()
    others_spans: Literal["hidden", "unlabelled"] = "unlabelled"
    suggestions: Literal["on", "on_request", "never"] = "on"
    unassisted_share: Share = 0.2
    sample_size: Count | None = None
    sample_seed: Count = 1
    historical_first: bool = False
    earlier_guidelines: dict[Count, str] = {}  # by version
    settlements: dict[ConceptId, ReplacementRecord] = {}
    earlier_settlements: tuple[EarlierReplacementRecord, ...] = ()


class RunRecord(BaseRecord):
    id: int
    name: Annotated[str, Field(max_length=100)] = ""  # as a lead gave it
    part: Annotated[str, Field(max_length=255)] = ""
    linker: Annotated[str, Field(min_length=1, max_length=100)]
    mode: Annotated[str, Field(max_length=20)] = "default"
    detector: str = ""
    namespaces: tuple[str, ...] = ()
    model: str = ""
    model_hash: Annotated[str, Field(max_length=128)] = ""
    prompts_version: Digest = ""
    seed: Annotated[int, Field(gt=-(2**63), lt=2**63)] = 0
    parameters: dict[str, Any] = {}
    exam: dict[str, Any] = {}
    release: Digest = ""
    is_external: bool = False
    is_chosen: bool = False  # by the lead, as the one whose suggestions experts see
    others_fill_in: bool = False
    is_held: bool = False  # it does not replace the runs before it
    learned_from: tuple[str, ...] = ()  # names of documents
    fingerprint: Digest = ""
    mentions_detected: BigCount = 0
    tokens_evaluated: BigCount = 0
    tokens_generated: BigCount = 0
    seconds: float = 0
    started_at: Moment | None = None  # none where a file of another format names the system and no more


class ReleaseRecord(BaseRecord):
    digest: Digest
    name: str = ""
    version: str = ""
    is_starter: bool = False
    is_active: bool = False


class TermDecisionRecord(BaseRecord):
    """A reviewer's judgement on a name. `models/term_decisions.py` explains the fields; its lines go with passages."""

    key: UUID
    corpus: str = ""
    reviewer: Person | None = None  # none for the command line
    at: Moment
    text: Annotated[str, Field(pattern=r"[^\W_]")]  # a name needs a letter or a digit
    source: Literal["suggested", "dropped", "added"] = "suggested"
    suggested: Key = ""
    before: Key = ""
    after: Key = ""
    other_senses: tuple[tuple[str, Key], ...] = ()
    verdict: Literal["link", "none", "open"]
    concept: Annotated[str, Field(max_length=200, pattern=r"^[^\t\n\r]*$")] = ""
    label: str = ""
    release: Digest = ""
    flags: dict[str, FlagName] = {}
    broader: bool | None = None
    words_before: WordCount = 0
    words_after: WordCount = 0
    comment: str = ""
    is_late: bool = False
    settles: bool = False
    withdrawn_at: Moment | None = None
    withdrawn_by: Person | None = None


class Header(BaseRecord):
    """What holds for a whole export."""

    format: Literal["nosograph"] = "nosograph"
    # 2 only with term review and 3 only with categories or samples, which an earlier reader would drop unsaid.
    version: Literal[1, 2, 3] = 1
    corpora: tuple[CorpusRecord, ...] = ()
    releases: tuple[ReleaseRecord, ...] = ()
    runs: tuple[RunRecord, ...] = ()
    has_text: bool = True
    tier: Literal["", "checked"] = ""  # "checked" if it holds no other labels
    # Oldest first. The lossless format has each name's whole history; any other, only the decisions in force.
    term_decisions: tuple[TermDecisionRecord, ...] = ()
    # Every version of each, the oldest first. Only the lossless format has them.
    categories: Annotated[tuple[CategoryVersionRecord, ...], Field(exclude_if=lambda versions: not versions)] = ()
    count_samples: Annotated[tuple[CountSampleRecord, ...], Field(exclude_if=lambda samples: not samples)] = ()
    # What a spreadsheet must know before its first row: the further columns, and concepts' codes by system.
    column_names: Annotated[tuple[str, ...], Field(exclude=True)] = ()
    codes: Annotated[dict[str, dict[str, list[str]]], Field(exclude=True)] = {}
    # For SSSOM, by a decision's key: the flag and `broader` that its name has wherever the decision sets none.
    suggested_marks: Annotated[dict[UUID, tuple[str, bool]], Field(exclude=True)] = {}

    @property
    def is_sample(self) -> bool:
        return any(corpus.is_sample for corpus in self.corpora)

    @property
    def is_of_another_system(self) -> bool:
        """Whether it heads that system's predictions, beside which any labels are only the gold that it was given."""
        return bool(self.runs) and not self.corpora

    @property
    def licence(self) -> str:
        """The licence that all of its corpora have; otherwise none."""
        licences = {corpus.licence.strip() for corpus in self.corpora}
        return licences.pop() if len(licences) == 1 else ""
