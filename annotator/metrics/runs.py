"""A run against the experts, with their own agreement as the ceiling."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Q

from annotator.metrics import agreement, confidence
from annotator.metrics.acceptance import acceptance_rate
from annotator.metrics.campaign import Campaign, ReadPassage, help_given
from annotator.metrics.comparison import Marking, Matches, compare, flagged_by_either
from annotator.metrics.errors import commonest
from annotator.metrics.figures import Figure, Measure, Tally
from annotator.metrics.judging import JudgedRun, Judgement, Part
from annotator.models import Run
from linking.scoring import Counts, ratio, tally

NOTHING_LINKED = "Neither the experts nor the run linked anything here."
MEASURES = (
    Measure("ner_f1", ("spans_right",), ("gold", "predicted"), NOTHING_LINKED),
    Measure("disambiguation_accuracy", ("links_right",), ("spans_right",), "The run found none of the experts' spans."),
    Measure("full_f1", ("links_right",), ("gold", "predicted"), NOTHING_LINKED),
    Measure("precision", ("links_right",), ("predicted",), "The run suggested nothing here."),
    Measure("recall", ("links_right",), ("gold",), "The experts linked nothing here."),
)
NOTHING_TO_SCORE = {"gold": "has gold", "readings": "has a finished reading"}
CEILINGS = {"span_f1": "ner_f1", "concept_agreement": "disambiguation_accuracy", "link_f1": "full_f1"}
HELP = ("unassisted", "assisted")


@dataclass(frozen=True, slots=True)
class Links:
    by_llm: int
    links: int

    @property
    def llm_share(self) -> float | None:
        return ratio(self.by_llm, self.links)


def run_report(run: Run, campaign: Campaign) -> dict[str, Any]:
    judged = JudgedRun(run, campaign)
    judgements = list(judged.judgements())
    scores = Scores(judgements)
    basis = "gold" if judged.census["gold"] else "readings"
    on_basis = [judgement for judgement in judgements if judgement.against == basis]
    return {
        "id": run.pk,
        "name": str(run),
        "corpus": campaign.corpora[run.corpus_id].name,
        **{name: getattr(run, name) for name in ("linker", "mode", "detector", "model", "namespaces")},
        "llm_share": _llm_share(run, campaign),
        "passages": dict(judged.census),
        "gold": scores.broken_down("gold"),
        "readings": scores.broken_down("readings"),
        "by_expert": [
            {"expert": expert, **scores.by_help(Part("readings", expert=expert))}
            for expert in scores.values_of("readings", "expert")
        ],
        "ceiling": _ceiling(judged),
        "acceptance_rate": acceptance_rate(run, campaign, {passage.pk for passage in judged.passages}),
        "basis": basis,
        "curve": confidence.curve(on_basis),
        "calibration": confidence.bins(on_basis),
        "errors": commonest(on_basis, campaign.concepts),
    }


class Scores:
    def __init__(self, judgements: list[Judgement]) -> None:
        self.whole: dict[Part, Tally] = defaultdict(lambda: Tally(Counts))
        self.historical: dict[Part, Tally] = defaultdict(lambda: Tally(Counts))
        for judgement in judgements:
            passage = judgement.passage
            for parts, outcomes in judgement.parts():
                counts, historical = tally(outcomes), tally(outcomes, historical_only=True)
                for part in parts:
                    self.whole[part].add(passage.document, counts, passage.pk)
                    if historical.gold or historical.predicted:
                        self.historical[part].add(passage.document, historical, passage.pk)

    def values_of(self, against: str, field: str) -> list[str]:
        return sorted({getattr(part, field) for part in self.whole if part.against == against} - {""})

    def broken_down(self, against: str) -> dict[str, Any]:
        figures = self.by_help(Part(against))
        for field in ("namespace", "decade"):
            values = self.values_of(against, field)
            figures[f"by_{field}"] = [{field: v, **self._figures(Part(against, **{field: v}))} for v in values]
        return figures

    def by_help(self, part: Part) -> dict[str, Any]:
        return {**self._figures(part), **{given: self._figures(part._replace(help=given)) for given in HELP}}

    def _figures(self, part: Part) -> dict[str, Any]:
        whole, historical = self.whole[part], self.historical[part]
        how = {"": "", "unassisted": " made without help", "assisted": " made with help"}[part.help]
        empty = f"No passage on which this run can be scored {NOTHING_TO_SCORE[part.against]}{how}."
        unflagged = "Nothing here is flagged historical or obsolete." if whole else empty
        return {
            "passages": len(whole.passages),
            **whole.figures(MEASURES, empty),
            "historical": {"passages": len(historical.passages), **historical.figures(MEASURES, unflagged)},
        }


def ceiling_pairs(judged: JudgedRun) -> Iterator[tuple[ReadPassage, str, Marking, Marking]]:
    """The pairs of readings of the run's passages, in its namespaces. Disputed ones count, or the ceiling would be 1."""
    for passage in judged.passages:
        markings = {}
        for reading in passage.readings:
            marks = judged.looked_for(reading.marking.marks)
            markings[reading.reader] = reading.marking if len(marks) == len(reading.marking.marks) else Marking(marks)
        for first, second in passage.pairs():
            yield passage, help_given(first, second), markings[first.reader], markings[second.reader]


def _ceiling(judged: JudgedRun) -> dict[str, Any]:
    tallies: dict[tuple[str, bool], Tally] = defaultdict(lambda: Tally(Matches))
    for passage, given, first, second in ceiling_pairs(judged):
        views = {False: (first, second)}
        if any(mark.historical for mark in (*first.marks, *second.marks)):
            views[True] = flagged_by_either(first, second)
        for historical, pair in views.items():
            matches = compare(*pair, judged.concepts.similarity)
            for key in ("", given):
                tallies[key, historical].add(passage.document, matches, passage.pk)

    def figures(given: str, historical: bool) -> dict[str, Any]:
        reason = agreement.NOTHING_SHARED.get(given, "No passage has been finished by two readers.")
        reason = reason.replace("No passage", "No passage of this run")
        if tallies[given, False]:
            reason = "Neither reader flagged anything historical or obsolete."
        found = tallies[given, historical].figures([m for m in agreement.MEASURES if m.name in CEILINGS], reason)
        return {"passages": len(tallies[given, historical].passages), **{CEILINGS[n]: found[n] for n in CEILINGS}}

    whole, *by_help = ({**figures(given, False), "historical": figures(given, True)} for given in ("", *HELP))
    return {**whole, **dict(zip(HELP, by_help, strict=True))}


def _llm_share(run: Run, campaign: Campaign) -> Figure:
    suggestions = run.suggestions.filter(passage__document__in=campaign.documents)
    counts = {"by_llm": Count("pk", filter=Q(decided_by="llm")), "links": Count("pk")}
    rows = suggestions.values("passage__document__name").annotate(**counts)
    links = Tally(Links)
    if not run.is_external:
        for place, (_, *row) in enumerate(sorted(rows.values_list("passage__document__name", *counts))):
            links.add(place, Links(*row))
    reason = "Another system made these links." if run.is_external else "The run made no links here."
    return links.figures([Measure("llm_share", ("by_llm",), ("links",), reason)])["llm_share"]
