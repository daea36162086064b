"""The checked tier beside the shown run, against the gold of passages that term review cannot have learned from."""

from collections.abc import Iterator
from typing import NamedTuple

from annotator.checking.links import CheckedLink, Checker
from annotator.checking.rules import Rules
from annotator.metrics.glossary import LEFT_OUT_OF_CHECKED
from annotator.metrics.readings import MetricsData, ReadPassage
from annotator.metrics.run_scoring import RunScorer
from annotator.models import Corpus, Coverage, Exposure, Passage, ReviewedLine
from annotator.models.passages import PassageQuerySet
from annotator.runs.learning import known_to_names_files
from linking.scoring import Outcome
from linking.spans import Prediction

NO_RULES = "No name has been decided, so the checked links are the run's suggestions."
NO_GOLD = "No passage has gold yet."


class ComparedPassage(NamedTuple):
    passage: ReadPassage
    suggested: list[Outcome]
    checked: list[Outcome]


class CheckedScorer:
    """For one corpus. Both tiers are scored in the namespaces of the run that is shown for each passage."""

    def __init__(self, corpus: Corpus, data: MetricsData) -> None:
        self.corpus, self.data = corpus, data
        self.rules = Rules.of(corpus)
        self.passage_counts = dict.fromkeys(["scored", *LEFT_OUT_OF_CHECKED], 0)
        self.scorers: dict[int, RunScorer] = {}  # by run
        self._runs_of_scored: dict[int, int] = {}  # by passage
        if self.has_rules:
            self._choose_passages()

    @property
    def has_rules(self) -> bool:
        return any(True for _ in self.rules)

    @property
    def why_no_score(self) -> str:
        if self.passage_counts["scored"]:
            return ""
        if not self.has_rules:
            return NO_RULES
        if not any(self.passage_counts.values()):
            return NO_GOLD
        if not self.corpus.unassisted_share:
            return "The corpus has no unassisted passages, so term review may have shown any of its gold."
        return "No gold passage is both unassisted and fit to score the shown run on."

    def compared_passages(self) -> Iterator[ComparedPassage]:
        unassisted = self._unassisted().filter(standing=Passage.Standing.GOLD).values_list("pk", "text")
        texts = {pk: text for pk, text in unassisted if pk in self._runs_of_scored}
        links = Checker(self.corpus, self.rules).links_in(texts)
        for pk, run_id in self._runs_of_scored.items():
            if pk in links:  # or it has been corrected this moment
                passage, scorer = self.data.passages[pk], self.scorers[run_id]
                checked = scorer.score_other_links(passage, map(as_prediction, links[pk]))
                yield ComparedPassage(passage, scorer.score_gold(passage), checked)

    def _unassisted(self) -> PassageQuerySet:
        return self.corpus.passages.filter(pk__in=self.data.passage_ids, draw__lt=self.corpus.unassisted_share)

    def _choose_passages(self) -> None:
        gold = [each for each in self.data.passages.values() if each.corpus == self.corpus.pk and each.has_gold]
        passages = self._unassisted()
        unassisted = set(passages.values_list("pk", flat=True))
        lines = ReviewedLine.objects.filter(passage__in=passages, decision__corpus=self.corpus)
        shown = Exposure.objects.filter(passage__in=passages, is_from_review=True)
        seen = {pk for rows in (lines, shown) for pk in rows.values_list("passage", flat=True)}
        shown_runs = dict(Coverage.objects.filter(passage__in=passages).shown().values_list("passage", "run"))
        runs = self.corpus.runs.in_bulk(set(shown_runs.values()))
        from_files = known_to_names_files(self.corpus) if shown_runs else set()
        learned = {pk: from_files.union(run.learned_from.values_list("pk", flat=True)) for pk, run in runs.items()}
        for passage in gold:
            run_id = shown_runs.get(passage.pk)
            if passage.pk not in unassisted:
                kind = "assisted"
            elif passage.pk in seen:
                kind = "seen_in_review"
            elif run_id is None or run_id not in runs:
                kind = "not_covered"
            elif passage.document_pk in learned[run_id]:
                kind = "learned_from"
            else:
                kind = "scored"
                self._runs_of_scored[passage.pk] = run_id
            self.passage_counts[kind] += 1
        self.scorers = {pk: RunScorer(runs[pk], self.data) for pk in sorted(set(self._runs_of_scored.values()))}


def as_prediction(link: CheckedLink) -> Prediction:
    return Prediction(link.start, link.end, link.text, link.concepts, flag=link.flag)
