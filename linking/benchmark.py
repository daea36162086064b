"""Running a linker on gold passages, and the figures that come of it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from linking.records import DocumentText, LinkedPassage, Linker, PassageText, Provenance, Round
from linking.scope import Scope
from linking.scoring import Counts, Outcome, calibration, count_outcomes, is_required, ratio
from linking.spans import LinkedSpan, Prediction
from ontology.errors import InputError
from ontology.release import Release

if TYPE_CHECKING:  # it brings in spaCy, which reading a gold file shouldn't wait for
    from linking.retrieval import RetrievalLinker

Figures = dict[str, Any]


@dataclass(frozen=True, slots=True)
class GoldPassage:
    document: str
    name: str  # as the file has it, for lists of errors
    text: str
    mentions: tuple[LinkedSpan, ...]


def documents_of(passages: Sequence[GoldPassage]) -> list[DocumentText]:
    """What a linker is given. A passage's id is its index in `passages`."""
    grouped: dict[str, list[PassageText]] = {}
    for index, passage in enumerate(passages):
        grouped.setdefault(passage.document, []).append(PassageText(index, passage.text))
    return [DocumentText(name, tuple(texts), _year(name)) for name, texts in grouped.items()]


def _year(name: str) -> int | None:
    years = [int(part) for part in name.split("_")[1:] if len(part) == 4 and part.isdecimal()]
    return years[0] if years else None


@dataclass(frozen=True, slots=True)
class Trial:
    """One linker's work on the gold passages. The lists run parallel to them."""

    provenance: Provenance
    linked: list[LinkedPassage]
    outcomes: list[list[Outcome]]
    seconds: float


class Benchmark:
    def __init__(self, passages: Sequence[GoldPassage], release: Release) -> None:
        self.passages, self.release, self.scope = passages, release, Scope(release)
        mentions = (mention for passage in passages for mention in self.scope.gold(passage.mentions, ()))
        required = list(filter(is_required, mentions))
        self.unknown = sum(self.scope.lacks(mention.concepts) for mention in required)
        if required and self.unknown == len(required):
            example = required[0].concepts[0]
            raise InputError(f"The ontology has none of the gold file's concepts, such as {example}; use --ontology.")

    def run(self, linker: Linker, progress: Callable[[int, int], None] = lambda done, total: None) -> Trial:
        results: dict[int | str, LinkedPassage] = {}
        started = time.perf_counter()
        for document in documents_of(self.passages):
            for result in linker.link(document):
                results[result.id] = result
                progress(len(results), len(self.passages))
        seconds = time.perf_counter() - started
        linked = [results[index] for index in range(len(self.passages))]
        outcomes = [
            self.scope.outcomes(passage.mentions, map(_as_prediction, result.links), linker.provenance.namespaces)
            for passage, result in zip(self.passages, linked, strict=True)
        ]
        return Trial(linker.provenance, linked, outcomes, seconds)

    def candidate_recall(self, retrieval: "RetrievalLinker") -> float | None:
        """The share of gold mentions that are detected exactly, with a right concept among their candidates."""
        reached = total = 0
        namespaces = retrieval.provenance.namespaces
        for document in documents_of(self.passages):
            for passage, mentions in retrieval.propose(document):
                offered = {
                    (mention.start, mention.end, self.release.canonical(candidate.concept))
                    for mention in mentions
                    for candidate in mention.candidates
                }
                for gold in self.scope.gold(self.passages[int(passage.id)].mentions, namespaces):
                    total += is_required(gold)
                    right = {(gold.start, gold.end, self.release.canonical(concept)) for concept in gold.concepts}
                    reached += is_required(gold) and not offered.isdisjoint(right)
        return ratio(reached, total)

    def figures(self, trial: Trial) -> Figures:
        """Plain values, fit for JSON. An undefined figure is None."""
        outcomes = [outcome for outcomes in trial.outcomes for outcome in outcomes]
        words = sum(len(passage.text.split()) for passage in self.passages)
        return {
            "linker": trial.provenance.linker,
            **_scores(count_outcomes(outcomes)),
            "historical": _scores(count_outcomes(outcomes, historical_only=True)),
            "calibration": [asdict(group) | {"accuracy": group.accuracy} for group in calibration(outcomes)],
            "passages": len(self.passages),
            "passages_failed": sum(bool(result.error) for result in trial.linked),
            "words": words,
            "seconds": trial.seconds,
            "words_per_second": ratio(words, trial.seconds),
            **_costs(trial),
            "ontology": {"name": self.release.name, "version": self.release.version, "digest": self.release.digest},
            "provenance": asdict(trial.provenance),
        }

    def errors(self, trial: Trial) -> list[Figures]:
        return [
            {
                "passage": passage.name,
                "kind": outcome.kind,
                "gold": outcome.gold and _fields(outcome.gold, "start", "end", "text", "concepts"),
                "predicted": outcome.predicted
                and _fields(outcome.predicted, "start", "end", "text", "concept", "confidence"),
            }
            for passage, outcomes in zip(self.passages, trial.outcomes, strict=True)
            for outcome in outcomes
            if outcome.is_error
        ]


def _as_prediction(link: Any) -> Prediction:
    return Prediction(link.start, link.end, link.text, (link.concept,), flag=link.flag, confidence=link.confidence)


def _scores(counts: Counts) -> Figures:
    return _fields(counts, "ner_f1", "disambiguation_accuracy", "full_f1", "precision", "recall") | asdict(counts)


def _costs(trial: Trial) -> Figures:
    detected = sum(result.mentions_detected for result in trial.linked)
    evaluated = sum(result.tokens_evaluated for result in trial.linked)
    generated = sum(result.tokens_generated for result in trial.linked)
    inside = sum(result.model_seconds for result in trial.linked)
    links = [link for result in trial.linked for link in result.links]
    rounds = [
        Round(sum(each.unsure for each in same), sum(each.rescued for each in same))
        for same in zip_longest(*(result.rounds for result in trial.linked), fillvalue=Round(0, 0))
    ]
    return {
        "mentions_detected": detected,
        "tokens_evaluated": evaluated,
        "tokens_generated": generated,
        "tokens_per_mention": ratio(evaluated + generated, detected),
        "share_decided_by_llm": ratio(sum(link.decided_by == "llm" for link in links), len(links)),
        "share_of_time_outside_llm": ratio(trial.seconds - inside, trial.seconds) if inside else None,
        "rounds": [asdict(each) | {"share_rescued": ratio(each.rescued, each.unsure)} for each in rounds],
    }


def _fields(record: object, *names: str) -> Figures:
    return {name: getattr(record, name) for name in names}
