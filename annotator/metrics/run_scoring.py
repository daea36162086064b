"""One run's suggestions, scored against gold and against each finished reading; and the experts' own scores.

The experts' own are the ceiling. Of two readings, each is taken as the truth in turn, and the other one and the run are
both scored against it. Gold is never the truth there: it is made of the readings, and leaves out their open disputes.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import permutations
from typing import NamedTuple

from annotator.metrics.comparison import distinct_links, is_unlabelled, where_both_read
from annotator.metrics.figures import Ratio
from annotator.metrics.readings import MetricsData, ReadPassage, help_kind
from annotator.models import Run
from linking.scoring import Outcome
from linking.spans import LinkedSpan, Prediction
from ontology.concept import namespace_of

NOTHING_LINKED = "Neither the experts nor the run linked anything here."
RUN_RATIOS = (
    Ratio("ner_f1", "spans_right", ("gold", "predicted"), NOTHING_LINKED),
    Ratio("disambiguation_accuracy", "links_right", ("spans_right",), "The run found none of the experts' spans."),
    Ratio("full_f1", "links_right", ("gold", "predicted"), NOTHING_LINKED),
    Ratio("precision", "links_right", ("predicted",), "The run suggested nothing here."),
    Ratio("recall", "links_right", ("gold",), "The experts linked nothing here."),
)


class Subset(NamedTuple):
    """What one row of figures rests on. An empty field leaves nothing out."""

    against: str  # "gold" or "readings"
    help: str = ""
    expert: str = ""
    decade: str = ""
    namespace: str = ""


class ScoredPassage(NamedTuple):
    """How the run fared against one passage's gold, or against one reading of it."""

    passage: ReadPassage
    help: str
    expert: str  # empty for gold
    truth: Sequence[LinkedSpan]
    outcomes: list[Outcome]

    @property
    def against(self) -> str:
        return "readings" if self.expert else "gold"

    def by_subset(self) -> Iterator[tuple[list[Subset], list[Outcome]]]:
        """The outcomes, with the subsets that they count in."""
        against, year = self.against, self.passage.year
        decade = "undated" if year is None else f"{year // 10 * 10}s"
        subsets = [Subset(against), Subset(against, self.help), Subset(against, decade=decade)]
        if self.expert:
            subsets += [Subset(against, expert=self.expert), Subset(against, self.help, self.expert)]
        yield subsets, self.outcomes
        by_namespace = defaultdict(list)
        for outcome in self.outcomes:
            if outcome.kind != "ignored":
                by_namespace[_namespace(outcome)].append(outcome)
        for namespace, outcomes in by_namespace.items():
            yield [Subset(against, namespace=namespace)], outcomes


class ScoredPair(NamedTuple):
    """One reading as the truth, and how another reader and the run fared against it."""

    passage: ReadPassage
    help: str
    truth_reader: str
    truth: Sequence[LinkedSpan]
    other_reader: str
    expert_outcomes: list[Outcome]
    model_outcomes: list[Outcome]


class RunScorer:
    """`passages` are the read passages that the run covered, outside the documents that it may have learned from."""

    def __init__(self, run: Run, data: MetricsData) -> None:
        self.run = run
        self.data = data
        self.passages: list[ReadPassage] = []
        self.passage_counts = {"gold": 0, "without_gold": 0, "learned_from": 0, "not_covered": 0}
        covered = set(run.coverage.filter(passage__in=data.passage_ids).values_list("passage", flat=True))
        learned = set(run.learned_from.values_list("pk", flat=True))
        for passage in data.passages.values():
            if passage.corpus != run.corpus_id:
                continue
            if passage.document_pk in learned:
                self.passage_counts["learned_from"] += 1
            elif passage.pk not in covered:
                self.passage_counts["not_covered"] += 1
            else:
                self.passage_counts["gold" if passage.has_gold else "without_gold"] += 1
                self.passages.append(passage)
        self._may_suggest = cache(self._is_in_namespaces)
        self._predictions = self._load_predictions()
        # Readers and gold mostly say the same.
        self._as_prediction = lru_cache(maxsize=1000)(self._make_prediction)
        self._outcomes: dict[tuple[int, frozenset[LinkedSpan]], list[Outcome]] = {}

    def scored_passages(self) -> Iterator[ScoredPassage]:
        for passage in self.passages:
            if passage.has_gold:
                outcomes = self.score_gold(passage)
                yield ScoredPassage(passage, help_kind(*passage.readings), "", passage.gold, outcomes)
            for reading in passage.readings:
                outcomes = self._score_run(passage, self._distinct(reading.spans))
                yield ScoredPassage(passage, help_kind(reading), reading.reader, reading.spans, outcomes)

    def scored_pairs(self) -> Iterator[ScoredPair]:
        for passage in self.passages:
            for truth, other in permutations(passage.readings, 2):
                shared, _ = where_both_read(truth.spans, other.spans)
                labels = [*self._distinct(shared), *filter(is_unlabelled, (*truth.spans, *other.spans))]
                predictions = filter(None, map(self._as_prediction, self._distinct(other.spans)))
                of_expert = self.data.scope.outcomes(labels, predictions, self.run.namespaces)
                of_model = self._score_run(passage, labels)
                kind = help_kind(truth, other)
                yield ScoredPair(passage, kind, truth.reader, labels, other.reader, of_expert, of_model)

    def score_gold(self, passage: ReadPassage) -> list[Outcome]:
        return self._score_run(passage, passage.gold)

    def score_other_links(self, passage: ReadPassage, links: Iterable[Prediction]) -> list[Outcome]:
        """Against the same gold mentions as the run."""
        return self.data.scope.outcomes(passage.gold, links, self.run.namespaces)

    def _score_run(self, passage: ReadPassage, truth: Sequence[LinkedSpan]) -> list[Outcome]:
        key = passage.pk, frozenset(truth)
        outcomes = self._outcomes.get(key)
        if outcomes is None:
            outcomes = self.data.scope.outcomes(truth, self._predictions[passage.pk], self.run.namespaces)
            self._outcomes[key] = outcomes
        return outcomes

    def _distinct(self, spans: Iterable[LinkedSpan]) -> list[LinkedSpan]:
        return list(distinct_links(spans, self.data.scope).values())

    def _is_in_namespaces(self, concept: str) -> bool:
        """Both the run's and the corpus's."""
        limits = self.run.namespaces, self.data.corpora[self.run.corpus_id].namespaces
        return all(self.data.scope.within((concept,), namespaces) for namespaces in limits)

    def _load_predictions(self) -> dict[int, list[Prediction]]:
        suggestions = self.run.suggestions.filter(passage__in=self.data.passage_ids)
        rows = suggestions.values_list("passage", "start", "end", "text", "concept", "flag", "confidence")
        replacements = self.data.replacements[self.run.corpus_id]
        predictions = defaultdict(list)
        for passage, start, end, text, concept, flag, confidence in rows.iterator():
            concepts = (replacements.concept(concept),) if concept else ()
            if all(map(self._may_suggest, concepts)):
                predictions[passage].append(Prediction(start, end, text, concepts, flag=flag, confidence=confidence))
        return predictions

    def _make_prediction(self, span: LinkedSpan) -> Prediction | None:
        """An expert's span as a run would have given it: with one concept, if possible in the run's namespaces."""
        if is_unlabelled(span) or self.data.scope.is_of_another_type(span):
            return None
        concepts = tuple(filter(self._may_suggest, span.concepts)) or span.concepts
        return Prediction(span.start, span.end, span.text, concepts[:1], flag=span.flag)


class ErrorPattern(NamedTuple):
    """What makes two of a run's errors the same, wherever they stand."""

    kind: str
    text: str
    suggested: str
    expected_text: str
    expected: tuple[str, ...]

    @classmethod
    def of(cls, outcome: Outcome) -> "ErrorPattern":
        gold, predicted = outcome.gold, outcome.predicted
        expected_text, expected = (_normalised(gold.text), gold.concepts) if gold else ("", ())
        text, suggested = (_normalised(predicted.text), predicted.concept) if predicted else (expected_text, "")
        return cls(outcome.kind, text, suggested, expected_text, expected)

    @property
    def key(self) -> str:
        """The same in every run and report."""
        return hashlib.sha256(json.dumps(self).encode()).hexdigest()[:12]


def distinct_errors(outcomes: Sequence[Outcome]) -> list[Outcome]:
    """A span with the wrong ends is one error here, though the scorer also counts its mention as missed."""
    overlapped = [outcome.gold for outcome in outcomes if outcome.kind == "wrong_span"]
    errors = (outcome for outcome in outcomes if outcome.is_error)
    return [error for error in errors if not (error.kind == "missed" and error.gold in overlapped)]


def _normalised(text: str) -> str:
    return " ".join(text.lower().split())


def _namespace(outcome: Outcome) -> str:
    """The experts' where they gave a concept, else the run's, so that the namespaces add up to the whole."""
    for span in (outcome.gold, outcome.predicted):
        if span and span.concepts:
            return namespace_of(span.concept) or "none"
    return "none"
