"""All the figures for some documents, ready for JSON. The command, the page, the API and the export call these."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Q

from annotator.gold.store import recompute_outdated
from annotator.metrics.acceptance import acceptance_figures
from annotator.metrics.agreement import NOTHING_SHARED, Agreement
from annotator.metrics.checked import CheckedScorer
from annotator.metrics.figures import CountsByDocument, Figure, Ratio
from annotator.metrics.readings import HELP_KINDS, MetricsData, ReadPassage
from annotator.metrics.run_scoring import RUN_RATIOS, ErrorPattern, RunScorer, ScoredPassage, Subset, distinct_errors
from annotator.models import Corpus, Role, Run, User
from annotator.models.documents import DocumentQuerySet
from linking.scoring import Counts, Outcome, calibration, confidences, count_outcomes

THRESHOLDS = [step / 20 for step in range(21)]
PRECISION = Ratio("precision", "links_right", ("predicted",), "The run suggested nothing with this confidence.")
RECALL = Ratio("recall", "links_right", ("gold",), "The experts linked nothing here.")
ERRORS_LISTED = 20
EXAMPLES_LISTED = 5


def report(documents: DocumentQuerySet, viewer: User | None = None) -> dict[str, Any]:
    """With a `viewer`, only the passages whose labels they may see; `passages.hidden` counts the rest."""
    recompute_outdated()
    data = MetricsData(documents, viewer)
    curated = list(data.corpora.values())
    if viewer:
        open_to_viewer = set(Corpus.objects.open_to(viewer, Role.CURATOR))
        curated = [corpus for corpus in curated if corpus in open_to_viewer]
    runs = Run.objects.filter(corpus__in=curated)
    return {
        "corpora": [corpus.name for corpus in data.corpora.values()],
        "model_labelled": data.is_model_labelled,
        "passages": data.passage_counts(),
        "gold_mentions": data.gold_counts(),
        "agreement": Agreement(data.passages.values(), data.hierarchy).report(data.hidden_passages),
        "runs": [_run_report(run, data) for run in runs],
        "checked": [_checked_report(corpus, data) for corpus in curated],
    }


def agreement_report(documents: DocumentQuerySet) -> dict[str, Any]:
    """The `agreement` of `report` alone. Its `by_pair` holds user names, which a published file must leave out."""
    data = MetricsData(documents)
    return Agreement(data.stream_without_gold(), data.hierarchy).report()


def _run_report(run: Run, data: MetricsData) -> dict[str, Any]:
    scorer = RunScorer(run, data)
    scored = list(scorer.scored_passages())
    scores = SubsetScores(scored)
    basis = "gold" if scorer.passage_counts["gold"] else "readings"
    on_basis = [each for each in scored if each.against == basis]
    return {
        "id": run.pk,
        "name": str(run),
        "corpus": data.corpora[run.corpus_id].name,
        **{name: getattr(run, name) for name in ("linker", "mode", "detector", "model", "namespaces")},
        "llm_share": _llm_share(run, data),
        "passages": scorer.passage_counts,
        "gold": scores.with_breakdowns("gold"),
        "readings": scores.with_breakdowns("readings"),
        "by_expert": scores.by_expert(),
        "ceiling": _ceiling(scorer),
        **acceptance_figures(scorer),
        "basis": basis,
        "curve": confidence_curve(on_basis),
        "calibration": calibration_bins(on_basis),
        "errors": commonest_errors(on_basis, data.scope.label),
    }


def _checked_report(corpus: Corpus, data: MetricsData) -> dict[str, Any]:
    """`suggested` and `checked` rest on the same passages."""
    scorer, suggested, checked = CheckedScorer(corpus, data), ScoreSums(), ScoreSums()
    for each in scorer.compared_passages():
        _add_to_each([suggested], each.passage, each.suggested)
        _add_to_each([checked], each.passage, each.checked)
    return {
        "corpus": corpus.name,
        "runs": list(scorer.scorers),
        "passages": scorer.passage_counts,
        "reason": scorer.why_no_score or None,
        "suggested": suggested.figures(scorer.why_no_score),
        "checked": checked.figures(scorer.why_no_score),
    }


class ScoreSums:
    """The scorer's counts for some passages, and for their historical terms."""

    def __init__(self) -> None:
        self.whole = CountsByDocument(Counts)
        self.historical = CountsByDocument(Counts)

    def figures(self, when_empty: str) -> dict[str, Any]:
        unflagged = "Nothing here is flagged historical or obsolete." if self.whole else when_empty
        return {
            "passages": self.whole.passages,
            **self.whole.figures(RUN_RATIOS, when_empty),
            "historical": {"passages": self.historical.passages, **self.historical.figures(RUN_RATIOS, unflagged)},
        }


def _add_to_each(all_sums: Iterable[ScoreSums], passage: ReadPassage, outcomes: list[Outcome]) -> None:
    counts, historical = count_outcomes(outcomes), count_outcomes(outcomes, historical_only=True)
    for sums in all_sums:
        sums.whole.add(passage.document, counts, passage.pk)
        if historical.gold or historical.predicted:
            sums.historical.add(passage.document, historical, passage.pk)


class SubsetScores:
    """A run's figures by help, namespace, decade and expert."""

    def __init__(self, scored: Iterable[ScoredPassage]) -> None:
        self._sums: dict[Subset, ScoreSums] = defaultdict(ScoreSums)
        for each in scored:
            for subsets, outcomes in each.by_subset():
                _add_to_each([self._sums[subset] for subset in subsets], each.passage, outcomes)

    def with_breakdowns(self, against: str) -> dict[str, Any]:
        figures = self._by_help(Subset(against))
        for field in ("namespace", "decade"):
            figures[f"by_{field}"] = [
                {field: value, **self._figures(Subset(against, **{field: value}))}
                for value in self._values_of(field, against)
            ]
        return figures

    def by_expert(self) -> list[dict[str, Any]]:
        experts = self._values_of("expert", "readings")
        return [{"expert": expert, **self._by_help(Subset("readings", expert=expert))} for expert in experts]

    def _values_of(self, field: str, against: str) -> list[str]:
        return sorted({getattr(subset, field) for subset in self._sums if subset.against == against} - {""})

    def _by_help(self, subset: Subset) -> dict[str, Any]:
        return self._figures(subset) | {kind: self._figures(subset._replace(help=kind)) for kind in HELP_KINDS}

    def _figures(self, subset: Subset) -> dict[str, Any]:
        truth = {"gold": "gold", "readings": "a finished reading"}[subset.against]
        how = {"": "", "unassisted": " made without help", "assisted": " made with help"}[subset.help]
        return self._sums[subset].figures(f"No passage on which this run can be scored has {truth}{how}.")


def _ceiling(scorer: RunScorer) -> dict[str, Any]:
    """The experts' own figures, and under "model" the run's on the same passages."""
    experts: dict[str, ScoreSums] = defaultdict(ScoreSums)
    model: dict[str, ScoreSums] = defaultdict(ScoreSums)
    for pair in scorer.scored_pairs():
        _add_to_each([experts["any"], experts[pair.help]], pair.passage, pair.expert_outcomes)
        _add_to_each([model["any"], model[pair.help]], pair.passage, pair.model_outcomes)

    def by_help(sums: dict[str, ScoreSums]) -> dict[str, Any]:
        figures = sums["any"].figures("No passage of this run has been finished by two readers.")
        for kind in HELP_KINDS:
            figures[kind] = sums[kind].figures(NOTHING_SHARED[kind].replace("No passage", "No passage of this run"))
        return figures

    return {**by_help(experts), "model": by_help(model)}


@dataclass(frozen=True, slots=True)
class LlmCounts:
    by_llm: int
    links: int


def _llm_share(run: Run, data: MetricsData) -> Figure:
    counts = CountsByDocument(LlmCounts)
    if not run.is_external:
        suggestions = run.suggestions.filter(passage__document__in=data.documents, passage__is_excluded=False)
        by_document = suggestions.values_list("passage__document__name")
        rows = by_document.annotate(by_llm=Count("pk", filter=Q(decided_by="llm")), links=Count("pk"))
        for place, (_, by_llm, links) in enumerate(sorted(rows)):
            counts.add(place, LlmCounts(by_llm, links))
    reason = "Another system made these links." if run.is_external else "The run made no links here."
    return counts.figures([Ratio("llm_share", "by_llm", ("links",), reason)])["llm_share"]


def confidence_curve(scored: Sequence[ScoredPassage]) -> list[dict[str, Any]]:
    """Precision and recall, if only the suggestions from each threshold upward were kept."""
    by_threshold: dict[float, CountsByDocument] = defaultdict(lambda: CountsByDocument(Counts))
    for document, outcomes in _outcomes_by_document(scored).items():
        gold, predictions = count_outcomes(outcomes).gold, confidences(outcomes)
        for threshold in THRESHOLDS:
            kept = [is_right for confidence, is_right in predictions if confidence >= threshold]
            by_threshold[threshold].add(document, Counts(gold=gold, predicted=len(kept), links_right=sum(kept)))
    return [
        {"threshold": threshold, **counts.figures([PRECISION, RECALL])} for threshold, counts in by_threshold.items()
    ]


def calibration_bins(scored: Sequence[ScoredPassage]) -> list[dict[str, Any]]:
    by_bin: dict[float, CountsByDocument] = defaultdict(lambda: CountsByDocument(Counts))
    for document, outcomes in _outcomes_by_document(scored).items():
        for group in calibration(outcomes):
            by_bin[group.low].add(document, Counts(predicted=group.count, links_right=group.right))
    return [
        {
            "low": group.low,
            "high": group.high,
            "confidence": round(group.confidence, 6),
            **by_bin[group.low].figures([PRECISION]),
        }
        for group in calibration(outcome for each in scored for outcome in each.outcomes)
    ]


def _outcomes_by_document(scored: Iterable[ScoredPassage]) -> dict[int, list[Outcome]]:
    outcomes: dict[int, list[Outcome]] = defaultdict(list)
    for each in scored:
        outcomes[each.passage.document] += each.outcomes
    return outcomes


def commonest_errors(scored: Iterable[ScoredPassage], label_of: Callable[[str], str]) -> list[dict[str, Any]]:
    passage_numbers: dict[ErrorPattern, list[int]] = defaultdict(list)
    for each in scored:
        for outcome in distinct_errors(each.outcomes):
            passage_numbers[ErrorPattern.of(outcome)].append(each.passage.number)
    commonest = sorted(passage_numbers, key=lambda error: (-len(passage_numbers[error]), error))
    return [
        {
            "key": error.key,
            "kind": error.kind,
            "text": error.text,
            "suggested": [{"id": error.suggested, "label": label_of(error.suggested)}] if error.suggested else [],
            "expected_text": error.expected_text,
            "expected": [{"id": concept, "label": label_of(concept)} for concept in error.expected],
            "count": len(passage_numbers[error]),
            "examples": list(dict.fromkeys(passage_numbers[error]))[:EXAMPLES_LISTED],
        }
        for error in commonest[:ERRORS_LISTED]
    ]
