"""The passages behind a figure, each with what its readers, its gold or a run said there, side by side."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from annotator.gold.rule import Vote, apply_rule
from annotator.metrics.acceptance import ACCEPTANCE_RATIOS, AnsweredSuggestion, answered_suggestions
from annotator.metrics.agreement import AGREEMENT_RATIOS, PairGroup, groups_of
from annotator.metrics.comparison import compare_readings
from annotator.metrics.figures import Ratio
from annotator.metrics.glossary import DIFFERENCE_NAMES, OUTCOME_NAMES
from annotator.metrics.readings import MetricsData, ReadPassage
from annotator.metrics.run_scoring import RUN_RATIOS, ErrorPattern, RunScorer, Subset, distinct_errors
from annotator.models import Run
from annotator.web.highlights import Highlight
from linking.scope import ScoringScope
from linking.scoring import Outcome, bin_bounds, count_outcomes
from linking.spans import LinkedSpan


@dataclass(frozen=True, slots=True)
class DrilldownQuery:
    """`of` is standing, agreement, run, ceiling, beside_ceiling or answers. An empty field leaves nothing out."""

    of: str
    figure: str = ""
    standing: str = ""
    help: str = ""
    readers: Sequence[str] = ()
    expertise: Sequence[str] = ()
    run: Run | None = None
    against: str = ""
    expert: str = ""
    decade: str = ""
    namespace: str = ""
    historical: bool = False
    threshold: float | None = None
    low: float | None = None  # of a bin of confidence
    error: str = ""


class SpanCell(NamedTuple):
    span: LinkedSpan
    concepts: list[tuple[str, str]]  # id and label
    tags: Sequence[str]

    @property
    def title(self) -> str:
        return " or ".join(f"{label} ({concept})" for concept, label in self.concepts) or "No suitable concept"

    @property
    def text_slice(self) -> str:
        """For the templates' `slice` filter."""
        return f"{self.span.start}:{self.span.end}"


class SideBySideRow(NamedTuple):
    sides: list[list[SpanCell]]
    verdict: str
    differs: bool


class SideBySide(NamedTuple):
    headings: list[str]
    rows: list[SideBySideRow]

    @property
    def differing_rows(self) -> list[SideBySideRow]:
        return [row for row in self.rows if row.differs]

    @property
    def other_rows(self) -> list[SideBySideRow]:
        return [row for row in self.rows if not row.differs]

    @property
    def highlights(self) -> list[Highlight]:
        return [
            Highlight(cell.span.start, cell.span.end, "differs" if row.differs else "alike", cell.title)
            for row in self.rows
            for side in row.sides
            for cell in side
        ]


@dataclass(slots=True)
class ListedPassage:
    passage: ReadPassage
    shortfall: float = 0  # how much of it counts against the figure
    table_makers: list[Callable[[], SideBySide]] = field(default_factory=list)  # called only for the page shown


Contribution = tuple[ReadPassage, float, Callable[[], SideBySide]]  # one share of a `ListedPassage`


def passages_behind(data: MetricsData, query: DrilldownQuery) -> list[ListedPassage]:
    """Those that lower the figure most come first."""
    if query.run:
        finders = {"run": _of_run, "ceiling": _of_ceiling, "beside_ceiling": _of_ceiling, "answers": _of_acceptance}
        contributions = finders[query.of](RunScorer(query.run, data), query)
    else:
        contributions = {"standing": _of_standing, "agreement": _of_agreement}[query.of](data, query)
    found: dict[int, ListedPassage] = {}
    for passage, shortfall, make_table in contributions:
        listed = found.setdefault(passage.pk, ListedPassage(passage))
        listed.shortfall += shortfall
        listed.table_makers.append(make_table)
    return sorted(found.values(), key=lambda listed: (-listed.shortfall, listed.passage.number))


def _of_standing(data: MetricsData, query: DrilldownQuery) -> Iterator[Contribution]:
    for passage in data.passages.values():
        if passage.standing == query.standing:
            readings = {reading.reader: reading.spans for reading in passage.readings}
            sides = {"Gold": passage.gold} if passage.has_gold else readings
            yield passage, 0, partial(readers_table, data.scope, sides)


def _of_agreement(data: MetricsData, query: DrilldownQuery) -> Iterator[Contribution]:
    group = PairGroup(query.help, tuple(query.readers), tuple(query.expertise))
    # What lowers κ or α is what lowers the plain agreement on the same thing.
    ratio = _named(AGREEMENT_RATIOS, query.figure.replace("kappa", "agreement").replace("alpha", "agreement"))
    for passage in data.passages.values():
        for first, second in passage.pairs():
            if group in groups_of(first, second):
                counts, _ = compare_readings(first.spans, second.spans, data.hierarchy)
                readings = {first.reader: first.spans, second.reader: second.spans}
                yield passage, ratio.shortfall(counts), partial(readers_table, data.scope, readings)


def _of_ceiling(scorer: RunScorer, query: DrilldownQuery) -> Iterator[Contribution]:
    ratio, of_experts = _named(RUN_RATIOS, query.figure), query.of == "ceiling"
    for pair in scorer.scored_pairs():
        outcomes = _narrowed(pair.expert_outcomes if of_experts else pair.model_outcomes, query)
        if query.help not in ("", pair.help) or (query.historical and not outcomes):
            continue
        expert = pair.other_reader if of_experts else ""
        table = partial(_outcomes_table, scorer.data.scope, pair.truth_reader, pair.truth, outcomes, expert)
        yield pair.passage, ratio.shortfall(count_outcomes(outcomes)), table


def _of_run(scorer: RunScorer, query: DrilldownQuery) -> Iterator[Contribution]:
    ratio = _named(RUN_RATIOS, query.figure)
    wanted = Subset(query.against, query.help, query.expert, query.decade, query.namespace)
    needs_outcomes = query.historical or query.error or query.low is not None
    for scored in scorer.scored_passages():
        for subsets, outcomes in scored.by_subset():
            if wanted not in subsets:
                continue
            outcomes = _narrowed(outcomes, query)
            if outcomes or not needs_outcomes:
                shortfall = len(outcomes) if query.error else ratio.shortfall(count_outcomes(outcomes))
                table = partial(_outcomes_table, scorer.data.scope, scored.expert or "Gold", scored.truth, outcomes)
                yield scored.passage, shortfall, table


def _of_acceptance(scorer: RunScorer, query: DrilldownQuery) -> Iterator[Contribution]:
    """Every answer stands behind the acceptance rate; behind the other two, only their own."""
    wanted = _named(ACCEPTANCE_RATIOS, query.figure).part
    for suggestion in answered_suggestions(scorer):
        if wanted in ("accepted", suggestion.answer):
            shortfall = 0 if suggestion.answer == wanted else 1
            table = partial(_answer_table, scorer.data.scope, suggestion)
            yield scorer.data.passages[suggestion.passage], shortfall, table


def _named(ratios: Sequence[Ratio], name: str) -> Ratio:
    return next((ratio for ratio in ratios if ratio.name == name), ratios[0])


def _narrowed(outcomes: list[Outcome], query: DrilldownQuery) -> list[Outcome]:
    scored = (outcome for outcome in outcomes if outcome.kind != "ignored")
    if query.historical:
        return [outcome for outcome in scored if outcome.historical]
    if query.error:
        return [outcome for outcome in distinct_errors(outcomes) if ErrorPattern.of(outcome).key == query.error]
    if query.low is not None:
        return [each for each in scored if each.predicted and bin_bounds(each.predicted.confidence)[0] == query.low]
    return list(_at_threshold(outcomes, query.threshold or 0))


def _at_threshold(outcomes: Iterable[Outcome], threshold: float) -> Iterator[Outcome]:
    for outcome in outcomes:
        if not outcome.predicted or outcome.predicted.confidence >= threshold:
            yield outcome
        elif outcome.kind in ("right", "wrong_concept"):
            yield Outcome("missed", outcome.gold, None)


def readers_table(scope: ScoringScope, readings: dict[str, Sequence[LinkedSpan]]) -> SideBySide:
    """A row for each group of overlapping spans."""
    votes = [Vote(side, span) for side, spans in enumerate(readings.values()) for span in spans]
    rows = []
    for result in apply_rule(votes, range(len(readings)), (), scope.canonical):
        sides: list[list[SpanCell]] = [[] for _ in readings]
        for vote in result.group.votes:
            flags = [vote.span.flag] if vote.span.historical else []
            sides[vote.reader].append(_cell(scope, vote.span, *flags, *vote.span.marks))
        verdict = DIFFERENCE_NAMES[result.kind] if len(readings) > 1 else ""
        rows.append(SideBySideRow(sides, verdict, differs=result.kind != "agreed"))
    return SideBySide(list(readings), rows)


def _outcomes_table(
    scope: ScoringScope, truth_name: str, truth: Sequence[LinkedSpan], outcomes: Iterable[Outcome], expert: str = ""
) -> SideBySide:
    """The outcomes are the model's, unless an `expert` is named."""
    # The scope also makes a label unsure if it can't be scored, which is not to be shown as the reader's doubt.
    doubted = {span.offsets for span in truth if span.unsure}
    rows = []
    for outcome in outcomes:
        sides: list[list[SpanCell]] = [[], []]
        if gold := outcome.gold:
            tags = ["flagged"] if gold.historical else []
            if gold.unsure and gold.offsets in doubted:
                tags.append("unsure")
            sides[0].append(_cell(scope, gold, *tags))
        if predicted := outcome.predicted:
            tags = [] if expert else [f"confidence {predicted.confidence:.2f}"]
            sides[1].append(_cell(scope, predicted, *tags))
        rows.append(SideBySideRow(sides, OUTCOME_NAMES[outcome.kind], differs=outcome.is_error))
    return SideBySide([truth_name, expert or "Model"], rows)


def _answer_table(scope: ScoringScope, suggestion: AnsweredSuggestion) -> SideBySide:
    answer = suggestion.answer
    row = SideBySideRow([[_cell(scope, suggestion.span)]], answer.capitalize(), differs=answer != "accepted")
    return SideBySide([f"Suggested to {suggestion.expert}"], [row])


def _cell(scope: ScoringScope, span: LinkedSpan, *tags: str) -> SpanCell:
    return SpanCell(span, [(concept, scope.label(concept)) for concept in span.concepts], tags)
