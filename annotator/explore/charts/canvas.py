"""Lines, shapes and wrapped text on a matplotlib figure that is as tall as they need. Lengths are in points."""

import io
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from matplotlib.artist import Artist
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.ft2font import FT2Font, LoadFlags
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.text import Text
from matplotlib.transforms import Affine2D
from matplotlib.typing import LineStyleType

DPI = 300
POINTS_AN_INCH = 72
FONT = "DejaVu Sans"  # matplotlib brings it, so no machine lacks it
MEASURED_AT = 100
LEADING = 1.3
HALF_A_DIGIT = 0.36  # of the font's size: from the middle of a label to its baseline
INK = "#000000"
PART_OF_A_NAME = re.compile(r"[^-_/]+[-_/]?|.")  # of a file, say

Places = Sequence[tuple[float, float]]


class Scale(NamedTuple):
    """From a position on an axis to a place on the canvas."""

    start: float
    end: float

    def __call__(self, position: float) -> float:
        return self.start + position * (self.end - self.start)


class Canvas:
    """The origin is at the top left, and what is drawn later lies on top."""

    def __init__(self, width: float, *, keeps_all_letters: bool) -> None:
        self._width = width
        self._keeps_all_letters = keeps_all_letters  # for a file whose viewer has fonts of its own
        self._artists: list[Artist] = []

    def line(
        self,
        places: Places,
        colour: str = INK,
        width: float = 0.6,
        dashes: Sequence[float] = (),
        opacity: float | None = None,
    ) -> None:
        xs, ys = zip(*places, strict=True)
        style: LineStyleType = (0, dashes) if dashes else "-"
        self._artists.append(Line2D(xs, ys, color=colour, linewidth=width, linestyle=style, alpha=opacity))

    def polygon(self, corners: Places, fill: str, edge: str = "none", opacity: float | None = None) -> None:
        self._artists.append(Polygon(corners, facecolor=fill, edgecolor=edge, linewidth=0.7, alpha=opacity))

    def rectangle(
        self, x1: float, y1: float, x2: float, y2: float, fill: str, edge: str = "none", opacity: float | None = None
    ) -> None:
        self.polygon([(x1, y1), (x2, y1), (x2, y2), (x1, y2)], fill, edge, opacity)

    def text(
        self, x: float, y: float, text: str, size: float, *, align: str = "left", is_upright: bool = False
    ) -> None:
        """One line, with its middle at `y`. Users' text must have been through `wrap`."""
        x, y = (x + HALF_A_DIGIT * size, y) if is_upright else (x, y + HALF_A_DIGIT * size)
        self._artists.append(Text(x, y, text, size=size, ha=align, rotation=90 * is_upright, rotation_mode="anchor"))

    def wrap(self, text: str, width: float, size: float) -> list[str]:
        return _wrapped(text if self._keeps_all_letters else _drawable(text), width, size)

    def paragraph(self, x: float, top: float, lines: Sequence[str], size: float) -> float:
        """Returns its lower edge."""
        for index, line in enumerate(lines):
            self.text(x, top + (index + 0.5) * size * LEADING, line, size)
        return top + len(lines) * size * LEADING

    def save(self, height: float, file_format: str, metadata: dict[str, Any]) -> bytes:
        figure = Figure(figsize=(self._width / POINTS_AN_INCH, height / POINTS_AN_INCH))
        to_figure = Affine2D().scale(1 / self._width, -1 / height).translate(0, 1) + figure.transFigure
        for artist in self._artists:
            artist.set(transform=to_figure, zorder=1)
            figure.add_artist(artist)
        file = io.BytesIO()
        figure.savefig(file, format=file_format, dpi=DPI, metadata=metadata)
        return file.getvalue()


def _drawable(text: str) -> str:
    """A letter that the font lacks is given by its number in Unicode, where an empty box would say nothing."""
    return "".join(letter if _advance(letter) is not None else f"[U+{ord(letter):04X}]" for letter in text)


def width_of(text: str, size: float) -> float:
    """A letter that the font lacks is taken to be square, as those of Chinese are."""
    return size * sum(1 if (advance := _advance(letter)) is None else advance for letter in text)


def _wrapped(text: str, width: float, size: float) -> list[str]:
    lines = [""]
    for piece in _unbreakable(text, width, size):
        if lines[-1] and width_of((lines[-1] + piece).rstrip(), size) > width:
            lines.append("")
        lines[-1] += piece
    return [line.rstrip() for line in lines]


def _unbreakable(text: str, width: float, size: float) -> Iterator[str]:
    """Words, each with its space. One that is longer than a line comes in its parts, or else letter by letter."""
    for word in text.split():
        parts = [word] if width_of(word, size) <= width else PART_OF_A_NAME.findall(word)
        pieces = [piece for part in parts for piece in ([part] if width_of(part, size) <= width else part)]
        yield from pieces[:-1]
        yield pieces[-1] + " "


@lru_cache(maxsize=4096)
def _advance(letter: str) -> float | None:
    font: FT2Font = get_font(findfont(FontProperties(family=[FONT])))
    if not font.get_char_index(ord(letter)):
        return None
    font.set_size(MEASURED_AT, POINTS_AN_INCH)
    return font.load_char(ord(letter), LoadFlags.NO_HINTING).linearHoriAdvance / 65536 / MEASURED_AT
