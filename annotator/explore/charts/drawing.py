"""Drawing a chart with matplotlib, from the top of the figure downwards. Lengths are in points."""

from collections.abc import Sequence
from typing import Any

import matplotlib as mpl

from annotator.explore.charts.axes import TimeAxis
from annotator.explore.charts.canvas import FONT, INK, LEADING, Canvas, Scale, width_of
from annotator.explore.charts.description import Chart, Point
from annotator.explore.charts.measures import number
from annotator.explore.charts.styles import Style

WIDTH = 120 / 25.4 * 72  # a history journal's column; at the 90 mm of a page with two, labels are still 6 points
MARGIN = 6
RIGHT = WIDTH - MARGIN
LABEL_SIZE, SMALL_SIZE = 8, 7
PLOT_HEIGHT, STRIP_HEIGHT = 150, 20
BAR_HEIGHT, BAR_PITCH, INTERVAL_PITCH = 6, 9, 7
MARKER_RADIUS = 2.4
TICK_DISTANCE = 0.085  # between the labels of years, as a share of the axis
MOST_MINOR_TICKS = 60
GREY, PALE = "#8c8c8c", "#e2e2e2"
INTERVAL_OPACITY, FAINT_OPACITY = 0.28, 0.35
SETTINGS: dict[Any, Any] = {
    # Unless the last resort is named, matplotlib warns of each letter that an SVG leaves to its viewer's fonts.
    "font.family": ["sans-serif", "Last Resort High-Efficiency"],
    # The later ones are for whoever opens an SVG without the first.
    "font.sans-serif": [FONT, "Verdana", "Arial"],
    "text.parse_math": False,
    "text.hinting": "no_hinting",
    "path.snap": False,
    "svg.fonttype": "none",  # text stays text, which a typesetter can change
    "svg.hashsalt": "nosograph",  # or else its ids are random
}


def draw(chart: Chart, caption: str, file_format: str) -> bytes:
    """Only one thread may do so at a time."""
    defaults: dict[Any, Any] = {key: value for key, value in mpl.rcParamsDefault.items() if key != "backend"}
    with mpl.rc_context(defaults | SETTINGS):
        canvas = Canvas(WIDTH, keeps_all_letters=file_format == "svg")
        y = _legend(canvas, chart, MARGIN)
        y = _over_time(canvas, chart, chart.time, y) if chart.time else _bars(canvas, chart, y)
        y = canvas.paragraph(MARGIN, y + 8, canvas.wrap(caption, RIGHT - MARGIN, SMALL_SIZE), SMALL_SIZE)
        undated = {"Date": None} if file_format == "svg" else {}
        return canvas.save(y + MARGIN, file_format, {"Title": chart.title, "Description": caption, **undated})


def _legend(canvas: Canvas, chart: Chart, top: float) -> float:
    """Entries follow each other along a line, for as long as they fit."""
    key_width, x, y, bottom = 30 if chart.time else 10, MARGIN * 1.0, top, top
    for series in chart.series:
        lines = canvas.wrap(series.label, RIGHT - MARGIN - key_width, LABEL_SIZE)
        width = key_width + max(width_of(line, LABEL_SIZE) for line in lines)
        if x > MARGIN and x + width > RIGHT:
            x, y = MARGIN, bottom + 1
        middle = y + LABEL_SIZE * LEADING / 2
        if chart.time:
            canvas.line([(x, middle), (x + key_width - 4, middle)], series.style.colour, 0.9, series.style.dashes)
        _marker(canvas, x + (key_width - 4) / 2, middle, series.style)
        bottom = max(bottom, canvas.paragraph(x + key_width, y, lines, LABEL_SIZE))
        x += width + 12
    if chart.has_corrected:
        middle = bottom + 2 + LABEL_SIZE * LEADING / 2
        if chart.time:
            _upright_interval(canvas, MARGIN + 13, (middle, middle + 5, middle - 5), INK, 5)
        else:
            _level_interval(canvas, (MARGIN + 13, MARGIN + 2, MARGIN + 24), middle, INK)
        plain = "markers" if chart.time else "bars"
        canvas.text(MARGIN + 30, middle, f"Corrected, with 95% interval; {plain} are uncorrected", LABEL_SIZE)
        bottom = middle + LABEL_SIZE * LEADING / 2
    return bottom + 8


def _over_time(canvas: Canvas, chart: Chart, time: TimeAxis, top: float) -> float:
    most_words = f"{max(max(strip.words) for strip in chart.strips):,}"
    tick_width = max(width_of(tick.label, LABEL_SIZE) for tick in chart.values.ticks)
    left = MARGIN + 5 + max(tick_width + 14, width_of(most_words, SMALL_SIZE))
    across, up = Scale(left, RIGHT - 6), Scale(top + 4 + PLOT_HEIGHT, top + 4)
    canvas.text(MARGIN + 4, up(0.5), chart.values.title, LABEL_SIZE, align="center", is_upright=True)
    for position, label in chart.values.ticks:
        for start, end in time.parts:
            canvas.line([(across(start), up(position)), (across(end), up(position))], PALE, 0.4)
        canvas.line([(left - 3, up(position)), (left, up(position))])
        canvas.text(left - 5, up(position), label, LABEL_SIZE, align="right")
    canvas.line([(left, up(0)), (left, up(1))])
    _time_axis(canvas, time, across, up(0))
    _series(canvas, chart, across, up)
    return _strips(canvas, chart, time, across, up(0) + 20)


def _time_axis(canvas: Canvas, time: TimeAxis, across: Scale, y: float) -> None:
    for start, end in time.parts:
        canvas.line([(across(start), y), (across(end), y)])
    if len(columns := time.columns()) <= MOST_MINOR_TICKS:
        for position in columns:
            canvas.line([(across(position), y), (across(position), y + 1.6)], width=0.4)
    for position, label in [*time.ticks(TICK_DISTANCE), *time.undated_tick]:
        canvas.line([(across(position), y), (across(position), y + 3.5)])
        canvas.text(across(position), y + 10, label, LABEL_SIZE, align="center")
    for cut in time.cuts:
        x = across(cut)
        canvas.polygon([(x - 3, y + 3), (x, y - 3), (x + 3, y - 3), (x, y + 3)], "white")
        for start in (x - 3, x):
            canvas.line([(start, y + 3), (start + 3, y - 3)])


def _series(canvas: Canvas, chart: Chart, across: Scale, up: Scale) -> None:
    """All intervals lie under all lines, and those under all markers."""
    position, scale = chart.values.position, 0.55 if chart.is_crowded else 1
    points = [
        (across(place), point, series.style)
        for index, series in enumerate(chart.series)
        for place, point in zip(chart.places_of(index), series.points, strict=True)
        if point
    ]
    for x, point, style in points:
        if point.corrected:
            heights = [up(position(each)) for each in point.corrected]
            _upright_interval(canvas, x, heights, style.colour, 2 if chart.is_crowded else 5)
    for index, series in enumerate(chart.series):
        for positions, is_faint in chart.lines_of(index):
            places = [(across(x), up(y)) for x, y in positions]
            canvas.line(places, series.style.colour, 0.9, series.style.dashes, FAINT_OPACITY if is_faint else None)
    for x, point, style in points:
        _marker(canvas, x, up(position(point.value)), style, scale, is_hollow=point.is_thin)


def _strips(canvas: Canvas, chart: Chart, time: TimeAxis, across: Scale, y: float) -> float:
    most, half = max(max(strip.words) for strip in chart.strips), 0.4 * time.column_width
    for strip in chart.strips:
        top = canvas.paragraph(across(0), y, [strip.title], SMALL_SIZE) + 2
        floor = top + STRIP_HEIGHT
        for place, words in zip(chart.places, strip.words, strict=True):
            if words:
                height = max(STRIP_HEIGHT * words / most, 0.8)
                canvas.rectangle(across(place - half), floor - height, across(place + half), floor, GREY)
        for start, end in time.parts:
            canvas.line([(across(start), floor), (across(end), floor)], width=0.4)
        canvas.line([(across(0) - 3, top), (across(0), top), (across(0), floor), (across(0) - 3, floor)], width=0.4)
        canvas.text(across(0) - 5, top, f"{most:,}", SMALL_SIZE, align="right")
        canvas.text(across(0) - 5, floor, "0", SMALL_SIZE, align="right")
        y = floor + 5
    return y


def _bars(canvas: Canvas, chart: Chart, top: float) -> float:
    """Each group has its label on the left, and its words on the right."""
    labels = [canvas.wrap(label, 0.36 * WIDTH, SMALL_SIZE) for label in chart.labels]
    words = [chart.words_in(group) for group in range(len(chart.groups))]
    label_width = max(width_of(line, SMALL_SIZE) for lines in labels for line in lines)
    words_width = max(width_of(text, SMALL_SIZE) for text in [*words, chart.words_title])
    left = MARGIN + label_width + (14 if len(chart.series) > 1 else 6)
    across = Scale(left, RIGHT - words_width - width_of(chart.values.ticks[-1].label + ".00", SMALL_SIZE) - 6)
    canvas.text(RIGHT, top + 3, chart.words_title, SMALL_SIZE, align="right")
    if chart.grouping:
        heading = canvas.wrap(chart.grouping, RIGHT - MARGIN - words_width - 12, SMALL_SIZE)
        top = canvas.paragraph(MARGIN, top - 1.5, heading, SMALL_SIZE) - 8
    y = top = top + 10
    for group, lines in enumerate(labels):
        canvas.line([(MARGIN, y), (RIGHT, y)], PALE, 0.4)
        bottom = canvas.paragraph(MARGIN, y + 2, lines, SMALL_SIZE)
        y += 2
        canvas.text(RIGHT, y + BAR_PITCH / 2, words[group], SMALL_SIZE, align="right")
        for series in chart.series:
            if len(chart.series) > 1:
                _marker(canvas, left - 6, y + BAR_PITCH / 2, series.style)
            y = _bar(canvas, chart, series.points[group], series.style, across, y)
        y = max(y, bottom) + 2
    canvas.line([(left, top), (left, y), (across(1), y)])
    ticks = chart.values.ticks
    fit = width_of(ticks[-1].label, SMALL_SIZE) + 4 < across(ticks[1].position) - left
    for index, (position, label) in enumerate(ticks):
        canvas.line([(across(position), y), (across(position), y + 3)])
        if fit or index % 2 == 0:
            canvas.text(across(position), y + 9, label, SMALL_SIZE, align="center")
    canvas.text(across(0.5), y + 21, chart.values.title, LABEL_SIZE, align="center")
    return y + 27


def _bar(canvas: Canvas, chart: Chart, point: Point | None, style: Style, across: Scale, top: float) -> float:
    middle, position = top + BAR_PITCH / 2, chart.values.position
    if point is None:
        canvas.text(across(0) + 3, middle, "nothing to count", SMALL_SIZE)
        return top + BAR_PITCH
    end, fill = across(position(point.value)), "white" if point.is_thin else style.colour
    if point.value:
        canvas.rectangle(across(0), middle - BAR_HEIGHT / 2, end, middle + BAR_HEIGHT / 2, fill, style.colour)
    canvas.text(end + 3, middle, number(point.value) + chart.wording.unit, SMALL_SIZE)
    if not point.corrected:
        return top + BAR_PITCH
    places = [across(position(each)) for each in point.corrected]
    _level_interval(canvas, places, top + BAR_PITCH + INTERVAL_PITCH / 2 - 0.5, style.colour)
    return top + BAR_PITCH + INTERVAL_PITCH


def _marker(canvas: Canvas, x: float, y: float, style: Style, scale: float = 1, *, is_hollow: bool = False) -> None:
    radius = MARKER_RADIUS * scale
    corners = [(x + radius * right, y - radius * up) for right, up in style.marker]
    canvas.polygon(corners, "white" if is_hollow else style.colour, style.colour)


def _upright_interval(canvas: Canvas, x: float, heights: Sequence[float], colour: str, width: float) -> None:
    value, low, high = heights
    canvas.rectangle(x - width / 2, low, x + width / 2, high, colour, opacity=INTERVAL_OPACITY)
    canvas.rectangle(x - width * 0.9, value - 0.6, x + width * 0.9, value + 0.6, colour)


def _level_interval(canvas: Canvas, places: Sequence[float], y: float, colour: str) -> None:
    value, low, high = places
    canvas.rectangle(low, y - 2, high, y + 2, colour, opacity=INTERVAL_OPACITY)
    canvas.rectangle(value - 0.6, y - 3, value + 0.6, y + 3, colour)
