"""The passages behind a figure."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from annotator.metrics import acceptance, agreement, ceiling, exhibits
from annotator.metrics.campaign import Campaign, FinishedReading, ReadPassage
from annotator.metrics.comparison import compare
from annotator.metrics.errors import Error, errors_in
from annotator.metrics.exhibits import Exhibit
from annotator.metrics.figures import Measure
from annotator.metrics.judging import MEASURES, JudgedRun, Part
from annotator.models import Run
from linking.scoring import Outcome, bin_bounds, count_outcomes

# What is found: a passage, how much of it counts against the figure, and how to show that.
Finding = tuple[ReadPassage, float, Callable[[], Exhibit]]


@dataclass(frozen=True, slots=True)
class Query:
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


@dataclass(slots=True)
class Entry:
    passage: ReadPassage
    shortfall: float = 0
    exhibits: list[Callable[[], Exhibit]] = field(default_factory=list)


def entries(campaign: Campaign, query: Query) -> list[Entry]:
    """Those that lower the figure most come first."""
    if query.run:
        finders = {"run": _judged, "ceiling": _ceiling, "beside_ceiling": _ceiling, "answers": _answered}
        findings = finders[query.of](JudgedRun(query.run, campaign), query)
    else:
        findings = {"standing": _standing, "agreement": _agreement}[query.of](campaign, query)
    found: dict[int, Entry] = {}
    for passage, shortfall, exhibit in findings:
        entry = found.setdefault(passage.pk, Entry(passage))
        entry.shortfall += shortfall
        entry.exhibits.append(exhibit)
    return sorted(found.values(), key=lambda entry: (-entry.shortfall, entry.passage.number))


def _standing(campaign: Campaign, query: Query) -> Iterator[Finding]:
    for passage in campaign.passages.values():
        if passage.standing == query.standing:
            sides = [("Gold", passage.gold)] if passage.has_gold else _sides(*passage.readings)
            yield passage, 0, partial(exhibits.of_readers, campaign.concepts, sides)


def _agreement(campaign: Campaign, query: Query) -> Iterator[Finding]:
    group = agreement.Group(query.help, tuple(query.readers), tuple(query.expertise))
    measure = _measure(agreement.MEASURES, query.figure.replace("kappa", "agreement").replace("alpha", "agreement"))
    for passage in campaign.passages.values():
        for first, second in passage.pairs():
            if group in agreement.groups_of(first, second):
                yield _compared(campaign, measure, passage, first, second)


def _ceiling(judged: JudgedRun, query: Query) -> Iterator[Finding]:
    for pair in ceiling.scored_pairs(judged):
        other, outcomes = (pair.other, pair.of_expert) if query.of == "ceiling" else ("", pair.of_model)
        outcomes = _narrowed(outcomes, query)
        if query.help in ("", pair.help) and (outcomes or not query.historical):
            shortfall = _measure(MEASURES, query.figure).shortfall(count_outcomes(outcomes))
            yield pair.passage, shortfall, partial(exhibits.of_outcomes, judged.concepts, pair.truth, outcomes, other)


def _judged(judged: JudgedRun, query: Query) -> Iterator[Finding]:
    part = Part(query.against, query.help, query.expert, query.decade, query.namespace)
    narrowed = query.historical or query.error or query.low is not None
    for judgement in judged.judgements():
        for parts, outcomes in judgement.parts():
            if part in parts and ((outcomes := _narrowed(outcomes, query)) or not narrowed):
                shortfall = _measure(MEASURES, query.figure).shortfall(count_outcomes(outcomes))
                exhibit = partial(exhibits.of_outcomes, judged.concepts, judgement.expert or "Gold", outcomes)
                yield judgement.passage, len(outcomes) if query.error else shortfall, exhibit


def _answered(judged: JudgedRun, query: Query) -> Iterator[Finding]:
    wanted = _measure(acceptance.MEASURES, query.figure).part
    for offer, answer in sorted(acceptance.answers(judged)):
        if wanted in ("accepted", answer):
            exhibit = partial(exhibits.of_answer, judged.concepts, offer, answer)
            yield judged.campaign.passages[offer.passage], answer != wanted, exhibit


def _narrowed(outcomes: list[Outcome], query: Query) -> list[Outcome]:
    if query.historical:
        return [outcome for outcome in outcomes if outcome.historical and outcome.kind != "ignored"]
    if query.error:
        return [outcome for outcome in errors_in(outcomes) if Error.of(outcome).key == query.error]
    if query.low is not None:
        guesses = ((o, o.predicted.confidence) for o in outcomes if o.predicted and o.kind != "ignored")
        return [outcome for outcome, confidence in guesses if bin_bounds(confidence)[0] == query.low]
    return list(_kept(outcomes, query.threshold or 0))


def _kept(outcomes: list[Outcome], threshold: float) -> Iterator[Outcome]:
    for outcome in outcomes:
        if not outcome.predicted or outcome.predicted.confidence >= threshold:
            yield outcome
        elif outcome.kind in ("right", "wrong_concept"):
            yield replace(outcome, kind="missed", predicted=None)


def _compared(
    campaign: Campaign, measure: Measure, passage: ReadPassage, first: FinishedReading, second: FinishedReading
) -> Finding:
    shortfall = measure.shortfall(compare(first.marking, second.marking, campaign.concepts.similarity))
    return passage, shortfall, partial(exhibits.of_readers, campaign.concepts, _sides(first, second))


def _sides(*readings: FinishedReading) -> list[tuple[str, Any]]:
    return [(reading.reader, reading.marking.marks) for reading in readings]


def _measure(measures: Sequence[Measure], name: str) -> Measure:
    return next((measure for measure in measures if measure.name == name), measures[0])
