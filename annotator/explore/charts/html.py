"""A chart as the page draws it. Positions are percentages, so that it fits any width and its text keeps its size."""

from collections.abc import Iterator
from dataclasses import dataclass
from html import escape
from typing import NamedTuple
from urllib.parse import quote_plus

from django.urls import reverse
from django.utils.safestring import SafeString, mark_safe

from annotator.counting.parameters import behind, parameters_of
from annotator.counting.records import Counts, Query, Search
from annotator.explore.charts.axes import Tick
from annotator.explore.charts.description import Chart, Plotted, Point, describe
from annotator.explore.charts.measures import number

MARKER_RADIUS = 4.5  # px
LINE_WIDTH = 1.5  # px, as in chart.css
# Between the labels of years, as a share of the axis, by the class that chart.css shows at each width.
TICK_DISTANCES = {"chart-narrow": 0.18, "chart-wide": 0.075}
ANY_GROUP = "\0"


class Key(NamedTuple):
    """A series in the legend."""

    label: str
    colour: str
    corners: str
    dashes: str


class Bar(NamedTuple):
    series: int
    colour: str
    address: str
    label: str
    shapes: SafeString


class BarGroup(NamedTuple):
    label: str
    words: str
    bars: list[Bar]


@dataclass(frozen=True, slots=True)
class PageChart:
    """For explore/chart.html. The marks are written here, since a template is slow at hundreds of points."""

    described: Chart
    search: Search

    def keys(self) -> Iterator[Key]:
        for series in self.described.series:
            corners = " ".join(f"{x * MARKER_RADIUS:.1f},{-y * MARKER_RADIUS:.1f}" for x, y in series.style.marker)
            yield Key(series.label, series.style.colour, corners, _dashes(series))

    def value_ticks(self) -> list[tuple[str, str]]:
        return [(_down(position), label) for position, label in self.described.values.ticks]

    def time_parts(self) -> list[tuple[str, str]]:
        time = self.described.time
        return [(_along(start), _along(end)) for start, end in time.parts] if time else []

    @property
    def longest_tick(self) -> str:
        """It sets the width of the margin."""
        labels = [tick.label for tick in self.described.values.ticks]
        return max(*labels, *(f"{max(strip.words):,}" for strip in self.described.strips), key=len)

    def time_axis(self) -> SafeString:
        time = self.described.time
        if time is None:
            return SafeString()
        marks = [f'<line x1="{start}" x2="{end}"/>' for start, end in self.time_parts()]
        marks += map(_tick, time.undated_tick)
        marks += [f'<use href="#chart-cut" x="{_along(cut)}"/>' for cut in time.cuts]
        for kind, distance in TICK_DISTANCES.items():
            marks += [f'<g class="{kind}">', *map(_tick, time.ticks(distance)), "</g>"]
        return _joined(marks)

    def strips(self) -> Iterator[tuple[str, str, SafeString]]:
        """The title of each, the words at its top, and its bars. All have one scale."""
        chart = self.described
        most = max(max(strip.words) for strip in chart.strips)
        width = 0.8 * chart.time.column_width if chart.time else 0
        for strip in chart.strips:
            heights = (max(words / most, 0.03) if words else 0 for words in strip.words)  # a pixel at least
            bars = "".join(
                f"M{place - width / 2:.4f} 1v-{height:.3f}h{width:.4f}V1z"
                for place, height in zip(chart.places, heights, strict=True)
            )
            yield strip.title, f"{most:,}", _joined([f'<path d="{bars}"/>'])

    def lines(self) -> SafeString:
        marks = []
        for index, series in enumerate(self.described.series):
            marks.append(f'<g color="{series.style.colour}" stroke-dasharray="{_dashes(series)}">')
            for positions, is_faint in self.described.lines_of(index):
                path = " ".join(f"{x:.4f},{1 - y:.4f}" for x, y in positions)
                faint = ' class="chart-faint"' if is_faint else ""
                marks.append(f'<path{faint} d="M{path}"/>')
            marks.append("</g>")
        return _joined(marks)

    def intervals(self) -> SafeString:
        chart, marks = self.described, []
        for index, series in enumerate(chart.series):
            for place, point in zip(chart.places_of(index), series.points, strict=True):
                if point and point.corrected:
                    x, (y, low, high) = _along(place), (_down(chart.values.position(each)) for each in point.corrected)
                    marks.append(
                        f'<g color="{series.style.colour}"><line class="chart-interval" x1="{x}" x2="{x}" '
                        f'y1="{low}" y2="{high}"/><use href="#chart-estimate" x="{x}" y="{y}"/></g>'
                    )
        return _joined(marks)

    def points(self) -> SafeString:
        """Links, of which only the first is a tab stop; chart.js moves it with the arrow keys."""
        chart, marks, tab_index = self.described, [], 0
        for index, series in enumerate(chart.series):
            before, after = map(escape, self._address_around_group(series.query))
            name = escape(series.label)
            marks.append(f'<g color="{series.style.colour}" data-series>')
            for label, place, point in zip(chart.labels, chart.places_of(index), series.points, strict=True):
                if point:
                    thin = ' class="chart-thin"' if point.is_thin else ""
                    y = _down(chart.values.position(point.value))
                    marks.append(
                        f'<a href="{before}{point.row.group}{after}" tabindex="{tab_index}"{thin} '
                        f'aria-label="{name}, {escape(label)}: {chart.in_words(point)}">'
                        f'<use href="#chart-marker-{index}" x="{_along(place)}" y="{y}"/></a>'
                    )
                    tab_index = -1
            marks.append("</g>")
        return _joined(marks)

    def bar_groups(self) -> Iterator[BarGroup]:
        chart = self.described
        addresses = [self._address_around_group(series.query) for series in chart.series]
        for row, (group, label) in enumerate(zip(chart.groups, chart.labels, strict=True)):
            bars = []
            for index, (series, around) in enumerate(zip(chart.series, addresses, strict=True)):
                point = series.points[row]
                address = quote_plus(group).join(around)
                text = f"{series.label}, {label}: {chart.in_words(point) if point else 'nothing to count.'}"
                bars.append(Bar(index, series.style.colour, address, text, self._bar(point)))
            yield BarGroup(label, chart.words_in(row), bars)

    def _bar(self, point: Point | None) -> SafeString:
        if point is None:
            return _joined(['<text x="6" y="12">nothing to count</text>'])
        position = self.described.values.position
        thin = ' class="chart-thin"' if point.is_thin else ""
        end, value = _along(position(point.value)), number(point.value) + self.described.wording.unit
        marks = [f'<rect{thin} y="5" height="14" width="{end}"/><text x="{end}" dx="6" y="12">{value}</text>']
        if point.corrected:
            x, low, high = (_along(position(each)) for each in point.corrected)
            marks.append(f'<line class="chart-interval" x1="{low}" x2="{high}" y1="28" y2="28"/>')
            marks.append(f'<line class="chart-estimate" x1="{x}" x2="{x}" y1="21" y2="35"/>')
        return _joined(marks)

    def _address_around_group(self, query: Query) -> list[str]:
        """The address of a point's lines, in the pieces between which its group goes."""
        page = reverse("explore", args=[self.search.selection.corpus.pk])
        parameters = parameters_of(behind(self.search, query, ANY_GROUP)).urlencode()
        return f"{page}?{parameters}#lines".rsplit(quote_plus(ANY_GROUP), 1)


def page_chart(counts: Counts) -> PageChart | None:
    """None if there is no value to draw."""
    described = describe(counts)
    return PageChart(described, counts.search) if described else None


def _along(position: float) -> str:
    return f"{100 * position:.2f}%"


def _down(position: float) -> str:
    return _along(1 - position)


def _dashes(series: Plotted) -> str:
    return " ".join(f"{length * LINE_WIDTH:g}" for length in series.style.dashes) or "none"


def _tick(tick: Tick) -> str:
    x = _along(tick.position)
    return f'<line x1="{x}" x2="{x}" y2="5"/><text x="{x}" y="21">{tick.label}</text>'


def _joined(marks: list[str]) -> SafeString:
    return mark_safe("".join(marks))
