"""One run's suggestions, judged by the scorer against gold and against each finished reading."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from annotator.metrics.campaign import Campaign, ReadPassage, help_given
from annotator.metrics.comparison import Mark
from annotator.metrics.figures import Measure, Tally
from annotator.models import Flag, Run
from linking.scoring import Counts, Outcome, Predicted, count_outcomes
from ontology.concept import namespace_of

UNDATED = "undated"
NOTHING_LINKED = "Neither the experts nor the run linked anything here."
MEASURES = (
    Measure("ner_f1", "spans_right", ("gold", "predicted"), NOTHING_LINKED),
    Measure("disambiguation_accuracy", "links_right", ("spans_right",), "The run found none of the experts' spans."),
    Measure("full_f1", "links_right", ("gold", "predicted"), NOTHING_LINKED),
    Measure("precision", "links_right", ("predicted",), "The run suggested nothing here."),
    Measure("recall", "links_right", ("gold",), "The experts linked nothing here."),
)


class Part(NamedTuple):
    """What one row of figures rests on. An empty field leaves nothing out."""

    against: str  # "gold" or "readings"
    help: str = ""
    expert: str = ""
    decade: str = ""
    namespace: str = ""


class Judgement(NamedTuple):
    passage: ReadPassage
    against: str
    help: str
    expert: str
    outcomes: list[Outcome]

    def parts(self) -> Iterator[tuple[list[Part], list[Outcome]]]:
        """The outcomes, with the parts that they count in."""
        year = self.passage.year
        decade = UNDATED if year is None else f"{year // 10 * 10}s"
        whole = [Part(self.against), Part(self.against, self.help), Part(self.against, decade=decade)]
        if self.expert:
            whole += [Part(self.against, expert=self.expert), Part(self.against, self.help, self.expert)]
        yield whole, self.outcomes
        by_namespace = defaultdict(list)
        for outcome in self.outcomes:
            if outcome.kind != "ignored":
                by_namespace[_namespace(outcome)].append(outcome)
        for namespace, outcomes in by_namespace.items():
            yield [Part(self.against, namespace=namespace)], outcomes


class Score:
    """The scorer's counts for some passages, and for their historical terms."""

    def __init__(self) -> None:
        self.whole, self.historical = Tally(Counts), Tally(Counts)

    def figures(self, when_empty: str) -> dict[str, Any]:
        unflagged = "Nothing here is flagged historical or obsolete." if self.whole else when_empty
        return {
            "passages": self.whole.passages,
            **self.whole.figures(MEASURES, when_empty),
            "historical": {"passages": self.historical.passages, **self.historical.figures(MEASURES, unflagged)},
        }


def add_outcomes(scores: Iterable[Score], passage: ReadPassage, outcomes: list[Outcome]) -> None:
    counts, historical = count_outcomes(outcomes), count_outcomes(outcomes, historical_only=True)
    for score in scores:
        score.whole.add(passage.document, counts, passage.pk)
        if historical.gold or historical.predicted:
            score.historical.add(passage.document, historical, passage.pk)


class JudgedRun:
    """`passages` are the read passages that the run covered, outside the documents that it may have learned from."""

    def __init__(self, run: Run, campaign: Campaign) -> None:
        self.run, self.campaign, self.concepts = run, campaign, campaign.concepts
        covered = set(run.coverage.filter(passage__in=campaign.passage_ids).values_list("passage", flat=True))
        learned = set(run.learned_from.values_list("pk", flat=True))
        self.passages: list[ReadPassage] = []
        self.census = Counter(dict.fromkeys(("gold", "without_gold", "learned_from", "not_covered"), 0))
        for passage in campaign.passages.values():
            if passage.corpus != run.corpus_id:
                continue
            if passage.document_pk in learned:
                self.census["learned_from"] += 1
            elif passage.pk not in covered:
                self.census["not_covered"] += 1
            else:
                self.census["gold" if passage.has_gold else "without_gold"] += 1
                self.passages.append(passage)
        self.predictions = self._predictions(campaign)
        self._outcomes: dict[tuple[int, frozenset[Mark]], list[Outcome]] = {}  # readers and gold mostly say the same

    def judgements(self) -> Iterator[Judgement]:
        for passage in self.passages:
            truths = [("gold", help_given(*passage.readings), "", frozenset(passage.gold))] if passage.has_gold else []
            truths += [
                ("readings", help_given(r), r.reader, frozenset(r.marking.links.values())) for r in passage.readings
            ]
            for against, given, expert, marks in truths:
                yield Judgement(passage, against, given, expert, self.outcomes(passage, marks))

    def outcomes(self, passage: ReadPassage, truth: frozenset[Mark]) -> list[Outcome]:
        outcomes = self._outcomes.get((passage.pk, truth))
        if outcomes is None:
            outcomes = self.concepts.judge(truth, self.predictions[passage.pk], self.run.namespaces)
            self._outcomes[passage.pk, truth] = outcomes
        return outcomes

    def may_suggest(self, concept: str) -> bool:
        """Whether it is in the run's namespaces and in the corpus's."""
        scopes = self.run.namespaces, self.campaign.corpora[self.run.corpus_id].namespaces
        return all(self.concepts.within((concept,), scope) for scope in scopes)

    def _predictions(self, campaign: Campaign) -> dict[int, list[Any]]:
        suggestions = self.run.suggestions.filter(passage__in=campaign.passage_ids)
        rows = suggestions.values_list("passage", "start", "end", "concept", "confidence", "flag", "text")
        predictions, settled = defaultdict(list), campaign.settlements[self.run.corpus_id].concept
        for passage, start, end, concept, confidence, flag, text in rows.iterator():
            concept = settled(concept)
            if not concept or self.may_suggest(concept):
                predictions[passage].append(Predicted(start, end, concept, confidence, flag != Flag.NONE, text))
        return predictions


def _namespace(outcome: Outcome) -> str:
    """The experts' where they gave a concept, else the run's, so that the namespaces add up to the whole."""
    concepts = outcome.gold.concepts if outcome.gold else ()
    return namespace_of(concepts[0] if concepts else outcome.predicted.concept if outcome.predicted else "") or "none"
