"""Running a linker on gold passages, and the figures that come of it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from itertools import zip_longest
from typing import Any

from linking.pipeline import Pipeline
from linking.records import DocumentText, LinkedPassage, PassageText, Provenance, Round
from linking.scope import ScoringScope
from linking.scoring import Counts, Outcome, calibration, count_outcomes, is_required, ratio
from linking.spans import LinkedSpan
from ontology.errors import InputError
from ontology.grouping import group_by_key
from ontology.release import Release

Figures = dict[str, Any]


@dataclass(frozen=True, slots=True)
class GoldPassage:
    document: str
    name: str  # as the file has it, for lists of errors
    text: str
    mentions: tuple[LinkedSpan, ...]


def documents_of(passages: Sequence[GoldPassage]) -> list[DocumentText]:
    """What a linker is given. A passage's id is its index in `passages`."""
    grouped = group_by_key((each.document, PassageText(index, each.text)) for index, each in enumerate(passages))
    return [DocumentText(name, tuple(texts), _year(name)) for name, texts in grouped.items()]


def _year(name: str) -> int | None:
    return next((int(part) for part in name.split("_")[1:] if len(part) == 4 and part.isdecimal()), None)


@dataclass(frozen=True, slots=True)
class BenchmarkResult:
    """One linker's work on the gold passages. The lists run parallel to them."""

    provenance: Provenance
    linked: list[LinkedPassage]
    outcomes: list[list[Outcome]]
    seconds: float


class Benchmark:
    def __init__(self, passages: Sequence[GoldPassage], release: Release) -> None:
        self.passages = passages
        self.release = release
        self.scope = ScoringScope(release)
        mentions = (mention for passage in passages for mention in self.scope.gold(passage.mentions, ()))
        required = list(filter(is_required, mentions))
        self.unknown_mentions = sum(self.scope.lacks(mention.concepts) for mention in required)
        if required and self.unknown_mentions == len(required):
            example = required[0].concepts[0]
            raise InputError(f"The ontology has none of the gold file's concepts, such as {example}; use --ontology.")

    def run(self, linker: Pipeline, progress: Callable[[int, int], None] = lambda done, total: None) -> BenchmarkResult:
        results: dict[int | str, LinkedPassage] = {}
        started = time.perf_counter()
        for document in documents_of(self.passages):
            for result in linker.link(document):
                results[result.id] = result
                progress(len(results), len(self.passages))
        seconds = time.perf_counter() - started
        linked = [results[index] for index in range(len(self.passages))]
        outcomes = [
            self.scope.outcomes(passage.mentions, result.links, linker.provenance.namespaces)
            for passage, result in zip(self.passages, linked, strict=True)
        ]
        return BenchmarkResult(linker.provenance, linked, outcomes, seconds)

    def candidate_recall(self, retrieval: Pipeline) -> float | None:
        """The share of gold mentions that are detected exactly, with a right concept among their candidates.

        Give a linker whose threshold is 0, since any other finds no candidates for a hopeless span.
        """
        reached = []
        for document in documents_of(self.passages):
            for position, passage in enumerate(document.passages):
                offered = self._candidate_links(retrieval, document, position)
                gold = self.scope.gold(self.passages[int(passage.id)].mentions, retrieval.provenance.namespaces)
                for mention in filter(is_required, gold):
                    concepts = self.scope.canonical_ids(mention.concepts)
                    reached.append(any((mention.start, mention.end, concept) in offered for concept in concepts))
        return ratio(sum(reached), len(reached))

    def _candidate_links(self, linker: Pipeline, document: DocumentText, position: int) -> set[tuple[int, int, str]]:
        mentions = linker.find_mentions(linker.tokenizer.tokenize(document, position))
        return {
            (mention.start, mention.end, self.scope.canonical(candidate.concept))
            for mention in map(linker.candidates.widen, mentions)
            for candidate in mention.candidates
        }

    def figures(self, result: BenchmarkResult) -> Figures:
        """Plain values, fit for JSON. An undefined figure is None."""
        outcomes = [outcome for outcomes in result.outcomes for outcome in outcomes]
        words = sum(len(passage.text.split()) for passage in self.passages)
        return {
            "linker": result.provenance.linker,
            **_scores(count_outcomes(outcomes)),
            "historical": _scores(count_outcomes(outcomes, historical_only=True)),
            "calibration": [asdict(group) | {"accuracy": group.accuracy} for group in calibration(outcomes)],
            "passages": len(self.passages),
            "passages_failed": sum(bool(passage.error) for passage in result.linked),
            "words": words,
            "seconds": result.seconds,
            "words_per_second": ratio(words, result.seconds),
            **_costs(result),
            "ontology": {"name": self.release.name, "version": self.release.version, "digest": self.release.digest},
            "provenance": asdict(result.provenance),
        }

    def errors(self, result: BenchmarkResult) -> list[Figures]:
        return [
            _error(passage, outcome)
            for passage, outcomes in zip(self.passages, result.outcomes, strict=True)
            for outcome in outcomes
            if outcome.is_error
        ]


def _error(passage: GoldPassage, outcome: Outcome) -> Figures:
    gold, predicted = outcome.gold, outcome.predicted
    return {
        "passage": passage.name,
        "kind": outcome.kind,
        "gold": _fields(gold, "start", "end", "text", "concepts") if gold else None,
        "predicted": _fields(predicted, "start", "end", "text", "concept", "confidence") if predicted else None,
    }


def _scores(counts: Counts) -> Figures:
    return _fields(counts, "ner_f1", "disambiguation_accuracy", "full_f1", "precision", "recall") | asdict(counts)


def _costs(result: BenchmarkResult) -> Figures:
    detected = sum(passage.mentions_detected for passage in result.linked)
    evaluated = sum(passage.tokens_evaluated for passage in result.linked)
    generated = sum(passage.tokens_generated for passage in result.linked)
    model_seconds = sum(passage.model_seconds for passage in result.linked)
    links = [link for passage in result.linked for link in passage.links]
    rounds = [
        Round(sum(each.unsure for each in same), sum(each.rescued for each in same))
        for same in zip_longest(*(passage.rounds for passage in result.linked), fillvalue=Round(0, 0))
    ]
    return {
        "mentions_detected": detected,
        "tokens_evaluated": evaluated,
        "tokens_generated": generated,
        "tokens_per_mention": ratio(evaluated + generated, detected),
        "share_decided_by_llm": ratio(sum(link.decided_by == "llm" for link in links), len(links)),
        "share_of_time_outside_llm": ratio(result.seconds - model_seconds, result.seconds) if model_seconds else None,
        "rounds": [asdict(each) | {"share_rescued": ratio(each.rescued, each.unsure)} for each in rounds],
    }


def _fields(record: object, *names: str) -> Figures:
    return {name: getattr(record, name) for name in names}
