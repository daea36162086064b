"""Every linker is this pipeline: detect, find candidates, rank, judge. They differ in the judge."""

from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Protocol

from linking.candidates import CandidateFinder
from linking.detection.detected import Detector
from linking.detection.tokenizer import Tokenizer
from linking.detection.words import TokenizedPassage
from linking.llm.model import Model, ModelUnavailable, TokenUsage
from linking.mention import Mention
from linking.records import DocumentText, LinkedPassage, Provenance


@dataclass(frozen=True)
class Pipeline:
    """To change a stage, use `dataclasses.replace(pipeline, detector=...)`."""

    tokenizer: Tokenizer
    detector: Detector
    candidates: CandidateFinder
    rank: Callable[[Iterable[Mention]], Mention]
    judge: "PassageJudge"
    provenance: Provenance
    model: Model | None = None  # the one that the judge asks

    def link(self, document: DocumentText, wanted: Collection[int | str] | None = None) -> Iterator[LinkedPassage]:
        """Yield each wanted passage (default: all) in document order, as soon as it is done."""
        usage = self.model.usage if self.model else TokenUsage()
        for position in document.positions(wanted):
            before = replace(usage)
            try:
                passage = self.tokenizer.tokenize(document, position)
                mentions = self.find_mentions(passage)
                linked = self.judge.decide(passage, mentions, self)  # 4. judge
            except Exception as error:
                # A model may fail on one passage and manage the next. Any other failure would only recur.
                if self.model is None or isinstance(error, ModelUnavailable):
                    raise
                linked = LinkedPassage(document.passages[position].id, (), error=str(error) or type(error).__name__)
            yield replace(
                linked,
                tokens_evaluated=usage.evaluated - before.evaluated,
                tokens_generated=usage.generated - before.generated,
                model_seconds=usage.seconds - before.seconds,
            )

    def find_mentions(self, passage: TokenizedPassage) -> list[Mention]:
        mentions = []
        for span in self.detector.detect(passage):  # 1. detect
            alternatives = self.candidates.find(span, passage)  # 2. find candidates
            mentions.append(self.rank(alternatives))  # 3. rank
        return mentions


class PassageJudge(Protocol):
    def decide(self, passage: TokenizedPassage, mentions: list[Mention], pipeline: Pipeline) -> LinkedPassage:
        """Link or drop each mention. `pipeline` is there for further candidates, and for other passages' mentions."""
