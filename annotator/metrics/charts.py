"""The page's cards of bars, and its SVG charts. Their colours are classes, so that the page's theme decides them."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import itemgetter
from typing import NamedTuple

from annotator.metrics.glossary import FIGURES, HELP_NAMES, STANDING_NAMES, fraction_text, percentage
from annotator.metrics.layout import (
    RUN_FIGURES,
    Figures,
    agreement_by_help,
    ceiling_sides,
    help_kinds_in,
    run_drilldown,
)
from annotator.metrics.tables import Drilldown, FigureCell, FigureRow, FigureTable

LEFT, RIGHT, TOP, BOTTOM = 48, 424, 12, 232  # of the plot, in the 440 by 280 box of `metrics/plot.html`


class FigureCard(NamedTuple):
    """A figure that the page puts first, and those that it should be read against."""

    bars: list[tuple[str, FigureCell]]

    @property
    def headline(self) -> FigureCell:
        return self.bars[0][1]


class ProgressSegment(NamedTuple):
    kind: str
    left: str
    width: str
    row: FigureRow


class PlotTick(NamedTuple):
    label: str
    x: float
    y: float


class PlotPoint(NamedTuple):
    x: float
    y: float
    low: float
    high: float
    title: str


@dataclass(frozen=True, slots=True)
class PlotSeries:
    kind: str
    name: str
    points: list[PlotPoint]

    @property
    def line(self) -> str:
        return " ".join(f"{point.x},{point.y}" for point in self.points)

    @property
    def band(self) -> str:
        corners = [(p.x, p.high) for p in self.points] + [(p.x, p.low) for p in reversed(self.points)]
        return " ".join(f"{x},{y}" for x, y in corners)


@dataclass(frozen=True, slots=True)
class Plot:
    """Both axes run from 0 to 1."""

    kind: str
    title: str
    x_title: str
    sentence: str
    series: list[PlotSeries]

    @property
    def ticks(self) -> list[PlotTick]:
        return [PlotTick(f"{fifth / 5:g}", _x(fifth / 5), _y(fifth / 5)) for fifth in range(6)]


def agreement_cards(agreement: Figures) -> list[FigureCard]:
    by_help = agreement_by_help(agreement)
    bars = [(HELP_NAMES[kind], by_help[kind], {"of": "agreement", "help": kind}) for kind in by_help]
    return _cards(("span_f1", "link_f1", "hierarchy_f1"), bars)


def run_cards(run: Figures) -> list[FigureCard]:
    """Where some passages were read without help, they give the headline."""
    figures, drilldown = run[run["basis"]], run_drilldown(run, run["basis"])
    bars = [(HELP_NAMES[kind], figures[kind], {**drilldown, "help": kind}) for kind in help_kinds_in(figures)]
    if not bars:
        return []
    _, headline, headline_drilldown = bars[0]
    bars.insert(1, ("Historical terms", headline["historical"], {**headline_drilldown, "historical": "on"}))
    return _cards(RUN_FIGURES, bars)


def ceiling_cards(run: Figures) -> list[FigureCard]:
    """The experts and the model on the passages that two people read: without help, if there are any such."""
    kinds = help_kinds_in(run["ceiling"])
    if not kinds:
        return []
    bars = [(who, figures[kinds[0]], {**drilldown, "help": kinds[0]}) for who, figures, drilldown in ceiling_sides(run)]
    return _cards(RUN_FIGURES, bars)


def checked_cards(checked: Figures) -> list[FigureCard]:
    bars: list[tuple[str, Figures, Drilldown]] = [
        (tier.capitalize(), checked[tier], {}) for tier in ("checked", "suggested")
    ]
    return _cards(RUN_FIGURES, bars) if checked["passages"]["scored"] else []


def _cards(names: Sequence[str], bars: Sequence[tuple[str, Figures, Drilldown]]) -> list[FigureCard]:
    return [
        FigureCard([(label, FigureCell.of(figures, name, drilldown)) for label, figures, drilldown in bars])
        for name in names
    ]


def progress(passages: dict[str, int], table: FigureTable) -> list[ProgressSegment]:
    kinds = {name: kind for kind, name in STANDING_NAMES.items()}
    segments, before = [], 0.0
    for row in table.rows:
        kind = kinds[str(row.labels[0])]
        share = passages[kind] / max(passages["total"], 1)
        segments.append(ProgressSegment(kind, f"{before:.3%}", f"{share:.3%}", row))
        before += share
    return segments


def plots(run: Figures) -> list[Plot]:
    """Empty until a suggestion has been scored."""
    return [_curve(run["curve"]), _calibration(run["calibration"])] if run["calibration"] else []


def _curve(curve: Sequence[Figures]) -> Plot:
    series = [
        PlotSeries(name, f"{FIGURES[name].plain} ({name})", _points(curve, "threshold", name))
        for name in ("precision", "recall")
    ]
    sentence = "A higher threshold shows fewer suggestions: more of them should be right, but more is missed."
    scores = []
    for point in curve:
        precision, recall = point["precision"]["value"], point["recall"]["value"]
        if precision and recall:
            f1 = 2 * precision * recall / (precision + recall)
            scores.append((f1, point["threshold"], precision, recall))
    if scores:
        _, threshold, precision, recall = max(scores, key=itemgetter(0))  # of equals, the lowest threshold
        sentence += (
            f" Here the balance is best at {threshold:g}, where {percentage(precision)} of the suggestions are"
            f" right and {percentage(recall)} of the experts' links are found."
        )
    return Plot("curve", "What a threshold of confidence would do", "Lowest confidence kept (τ)", sentence, series)


def _calibration(bins: Sequence[Figures]) -> Plot:
    largest = max(bins, key=lambda group: group["precision"]["counts"]["predicted"])
    sentence = (
        "On the dashed line, confidence can be taken at its word; below it, the model is too sure. Its commonest"
        f" confidence is about {percentage(largest['confidence'])}, and"
        f" {percentage(largest['precision']['value'])} of those suggestions were right."
    )
    series = [PlotSeries("precision", FIGURES["precision"].plain, _points(bins, "confidence", "precision"))]
    return Plot("calibration", "Whether its confidence can be trusted", "The model's confidence", sentence, series)


def _points(rows: Sequence[Figures], across: str, name: str) -> list[PlotPoint]:
    points = []
    for row in rows:
        if (value := row[name]["value"]) is not None:
            low, high = row[name]["interval"]
            title = f"At {row[across]:.2f}: {value:.2f} ({fraction_text(name, row[name])})"
            points.append(PlotPoint(_x(row[across]), _y(value), _y(low), _y(high), title))
    return points


def _x(share: float) -> float:
    return round(LEFT + share * (RIGHT - LEFT), 1)


def _y(share: float) -> float:
    return round(BOTTOM - share * (BOTTOM - TOP), 1)
