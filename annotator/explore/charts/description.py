"""What a chart shows, as plain records from which both the page and the figure are drawn."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, pairwise
from typing import NamedTuple

from annotator.counting.groups import ORDERED, grouping_label
from annotator.counting.records import UNKNOWN, Counts, Measure, Query, Row, Search, Series
from annotator.explore.charts.axes import LONGEST_GAP, TimeAxis, ValueAxis, value_axis
from annotator.explore.charts.measures import (
    CORRECTABLE,
    FEW_FOR_A_SHARE,
    FEW_WORDS,
    WORDINGS,
    Wording,
    measure_title,
    number,
)
from annotator.explore.charts.styles import STYLES, Style
from annotator.formats.report import counted

# What fits on one page of a journal, above the caption.
MOST_GROUPS = 20
MOST_BARS = 48
LONGEST_LABEL = 120
# Series stand side by side within a year, so that equal values don't hide each other.
SPREAD = 0.7  # of the year's width
WIDEST_SHIFT = 0.02  # of the axis: about one marker
CROWDED = 40  # years with text: about as many markers as stand side by side in a figure


class Corrected(NamedTuple):
    value: float
    low: float
    high: float


class Point(NamedTuple):
    row: Row
    value: float
    denominator: int
    is_thin: bool  # it rests on very little
    corrected: Corrected | None


@dataclass(frozen=True, slots=True)
class Plotted:
    """One series. It has an entry for each of the chart's groups, which is None for a gap."""

    query: Query
    label: str
    style: Style
    points: list[Point | None]
    words: list[int]


class Line(NamedTuple):
    positions: list[tuple[float, float]]
    is_faint: bool  # it leads to a thin point, whose chance height must not pass for a trend


class Strip(NamedTuple):
    """The words in each group, for the series that have these as their text."""

    tier: str  # empty if all series have the same text
    words: list[int]

    @property
    def title(self) -> str:
        return f"Words counted ({self.tier})" if self.tier else "Words counted"


@dataclass(frozen=True, slots=True)
class Chart:
    """With `time` it has points along a time axis, and without it horizontal bars."""

    title: str
    wording: Wording
    grouping: str  # such as "Year"; empty for a single row
    groups: list[str]
    labels: list[str]  # of the groups
    series: list[Plotted]
    values: ValueAxis
    time: TimeAxis | None
    places: list[float]  # of the groups on the time axis
    strips: list[Strip]
    notes: list[str]  # on how to read it

    @property
    def has_corrected(self) -> bool:
        return any(point and point.corrected for series in self.series for point in series.points)

    @property
    def share_thin(self) -> float:
        thin = [point.is_thin for series in self.series for point in series.points if point]
        return sum(thin) / len(thin)

    @property
    def is_crowded(self) -> bool:
        """Markers are then smaller, or they would hide the lines."""
        return len(self.places) > CROWDED

    @property
    def words_title(self) -> str:
        return f"Words ({' / '.join(strip.tier for strip in self.strips)})" if len(self.strips) > 1 else "Words"

    def words_in(self, group: int) -> str:
        """The words behind the group with this index: a number for each strip."""
        return " / ".join(f"{strip.words[group]:,}" for strip in self.strips)

    def places_of(self, series: int) -> list[float]:
        """Where the points of the series with this index stand on the time axis."""
        width = self.time.column_width if self.time else 0
        shift = min(SPREAD * width / len(self.series), WIDEST_SHIFT) * (series - (len(self.series) - 1) / 2)
        return [place + shift for place in self.places]

    def lines_of(self, series: int) -> list[Line]:
        """A line joins only years that follow each other. If every point is thin, no line is fainter than another."""
        has_firm_points = self.share_thin < 1
        step = self.time.step if self.time else 0
        lines: list[Line] = []
        dated = [
            (int(group), (place, self.values.position(point.value)), point.is_thin)
            for group, place, point in zip(self.groups, self.places_of(series), self.series[series].points, strict=True)
            if point and group != UNKNOWN
        ]
        for (year, start, starts_thin), (next_year, end, ends_thin) in pairwise(dated):
            if next_year != year + step:
                continue
            is_faint = (starts_thin or ends_thin) and has_firm_points
            if lines and lines[-1].positions[-1] == start and lines[-1].is_faint == is_faint:
                lines[-1].positions.append(end)
            else:
                lines.append(Line([start, end], is_faint))
        return lines

    def in_words(self, point: Point) -> str:
        """The value, and what it rests on."""
        row, wording = point.row, self.wording
        hits, words = counted(row.hits, "hit"), counted(row.words, "word")
        unit = wording.unit + wording.after_value
        if wording.unit:
            part = row.passages if wording.denominator == "passage" else row.hits
            whole = counted(point.denominator, wording.denominator)
            text = f"{number(point.value)}{unit} ({part:,} of {whole}, in {words})"
        elif wording is WORDINGS[Measure.HITS]:
            text = f"{hits} in {words}"
        else:
            text = f"{number(point.value)}{unit} ({hits} in {words})"
        if point.corrected:
            value, low, high = map(number, point.corrected)
            text += f", uncorrected. Corrected: {value}{unit} (95% interval {low} to {high})"
        return f"{text}. It rests on very little." if point.is_thin else f"{text}."


def describe(counts: Counts) -> Chart | None:
    """None if there is no value to draw."""
    if not counts.series:
        return None
    by, measure = counts.search.by, counts.search.measure
    wording, all_rows = WORDINGS[measure], counts.series[0].rows
    shown = range(len(all_rows)) if by in ORDERED else _with_most_hits(counts)
    plotted = [_plotted(counts, series, style, shown) for series, style in zip(counts.series, cycle(STYLES))]
    points = [point for series in plotted for point in series.points if point]
    if not points:
        return None
    highest = max(max(point.value, *(point.corrected or (0,))) for point in points)
    quantity = measure_title(measure, counts.search.by_name)
    grouping = printable(grouping_label(by), LONGEST_LABEL)
    groups = [all_rows[index].group for index in shown]
    time, places = _time_axis(by, groups) if by in ORDERED else (None, [])
    chart = Chart(
        title=_title(quantity, grouping, counts.search),
        wording=wording,
        grouping=grouping,
        groups=groups,
        labels=[printable(counts.dated_label(all_rows[index]), LONGEST_LABEL) for index in shown],
        series=plotted,
        values=value_axis(quantity, highest, is_whole=measure == Measure.HITS, unit=wording.unit),
        time=time,
        places=places,
        strips=_strips(counts.series, plotted),
        notes=[],
    )
    chart.notes.extend(_notes(chart, counts, points))
    return chart


def printable(text: str, longest: int | None = None) -> str:
    """On one line, without what XML forbids or what turns the direction of writing. A long text loses its middle."""
    text = " ".join(text.split())
    if not text.isprintable():
        text = "".join(letter for letter in text if letter.isprintable() or letter in "\u200c\u200d")
    text = unicodedata.normalize("NFC", text)
    if longest is None or len(text) <= longest:
        return text
    end = longest // 3  # the names of a journal's issues differ at their ends
    return f"{text[: longest - end - 1]}…{text[-end:]}"


def _title(quantity: str, grouping: str, search: Search) -> str:
    title = f"{quantity}, by {grouping.lower()}" if grouping else quantity
    if search.by_name:
        return f"The names of {printable(search.queries[0].title, LONGEST_LABEL)}: {title[0].lower()}{title[1:]}"
    return title


def _with_most_hits(counts: Counts) -> Sequence[int]:
    """The indexes of the rows that get bars.

    If not all do, those with no hits don't, but `UNKNOWN` still does. Documents are in the order of their years, and
    other groups have the highest first.
    """
    series = counts.series
    rows, most = series[0].rows, min(MOST_GROUPS, MOST_BARS // len(series))
    unknown = [len(rows) - 1] if rows and rows[-1].group == UNKNOWN else []
    if len(rows) - len(unknown) <= most:
        return counts.in_reading_order
    hits = [sum(row.hits for row in same) for same in zip(*(each.rows for each in series), strict=True)]
    known = sorted(range(len(rows) - len(unknown)), key=lambda index: (-hits[index], -rows[index].words))
    shown = [index for index in known[:most] if hits[index]] or known[:most]
    if counts.document_years:
        return [index for index in counts.in_reading_order if index in shown]
    return sorted(shown, key=lambda index: -(counts.value(series[0], rows[index]) or 0)) + unknown


def _plotted(counts: Counts, series: Series, style: Style, shown: Sequence[int]) -> Plotted:
    label = printable(series.query.title, LONGEST_LABEL)
    if len({each.tier for each in counts.series}) > 1:
        label += f" ({series.tier})"
    rows = [series.rows[index] for index in shown]
    points = [_point(counts, series, row) for row in rows]
    return Plotted(series.query, label, style, points, [row.words for row in rows])


def _point(counts: Counts, series: Series, row: Row) -> Point | None:
    value, measure = counts.value(series, row), counts.search.measure
    if value is None:
        return None
    denominator = counts.denominator(series, row)
    is_thin = row.words < FEW_WORDS or denominator < FEW_FOR_A_SHARE
    corrected = None
    if row.corrected and measure in CORRECTABLE:
        estimates = (row.corrected.hits, row.corrected.low, row.corrected.high)
        corrected = Corrected(*(counts.value(series, row, max(hits, 0)) or 0 for hits in estimates))
    return Point(row, value, denominator, is_thin, corrected)


def _time_axis(by: str, groups: Sequence[str]) -> tuple[TimeAxis, list[float]]:
    years = [int(group) for group in groups if group != UNKNOWN]
    axis = TimeAxis(years, 10 if by == "decade" else 1, has_undated=UNKNOWN in groups)
    return axis, [*map(axis.position, years), *([] if axis.undated is None else [axis.undated])]


def _strips(series: Sequence[Series], plotted: Sequence[Plotted]) -> list[Strip]:
    """All series of one tier have the same text."""
    words = {each.tier: drawn.words for each, drawn in zip(series, plotted, strict=True)}
    if all(each == plotted[0].words for each in words.values()):
        return [Strip("", plotted[0].words)]
    return [Strip(tier, each) for tier, each in words.items()]


def _notes(chart: Chart, counts: Counts, points: Sequence[Point]) -> list[str]:
    notes = []
    wording, rows = chart.wording, counts.series[0].rows
    if chart.time:
        columns = len(chart.time.columns()) + (UNKNOWN in chart.groups)
        if len(points) < columns * len(chart.series):
            lacking = f"no {wording.denominator}s to count" if wording.unit else "no counted text"
            notes.append(f"A {chart.grouping.lower()} with {lacking} is a gap, not a zero.")
        if chart.time.cuts:
            notes.append(f"The time axis is cut (//) where over {LONGEST_GAP} years have no text.")
    elif len(chart.groups) < len(rows):
        unknown = UNKNOWN in chart.groups
        kind = "documents" if counts.search.by == "document" else "groups"
        shown = len(chart.groups) - unknown
        which = "the one with most hits is" if shown == 1 else f"the {shown} with most hits are"
        notes.append(f"Of {len(rows) - unknown:,} {kind}, {which} shown.")
    if any(point.is_thin for point in points):
        few = f" or {FEW_FOR_A_SHARE} {wording.denominator}s" if wording.unit else ""
        notes.append(f"Hollow {'markers' if chart.time else 'bars'} rest on fewer than {FEW_WORDS:,} words{few}.")
    if chart.has_corrected and not all(point.corrected for point in points):
        notes.append(f"A {'marker' if chart.time else 'bar'} with no band has no corrected value.")
    return notes
