"""How series are told apart: by marker and by dashes, so that colour is never needed."""

import math
from typing import NamedTuple

Corners = tuple[tuple[float, float], ...]


class Style(NamedTuple):
    colour: str
    marker: Corners  # around the origin, with y upwards, and of about the area of a circle of radius 1
    dashes: tuple[float, ...]  # in widths of the line


def _polygon(sides: int, radius: float, first_angle: float = 90) -> Corners:
    angles = (math.radians(first_angle + 360 * side / sides) for side in range(sides))
    return tuple((radius * math.cos(angle), radius * math.sin(angle)) for angle in angles)


def _cross(arm: float, half_width: float) -> Corners:
    quarter = ((half_width, arm), (half_width, half_width), (arm, half_width))
    half = (*quarter, *((y, -x) for x, y in quarter))
    return (*half, *((-x, -y) for x, y in half))


# The hues of Okabe and Ito's palette for colour-blind readers, darkened to show as thin lines on white.
STYLES = (
    Style("#0b5cad", _polygon(24, 1), ()),
    Style("#c9500a", _polygon(4, 1.25, 45), (4, 2)),
    Style("#007d5c", _polygon(3, 1.4), (1, 1.5)),
    Style("#a8458c", _polygon(4, 1.3), (5, 1.5, 1, 1.5)),
    Style("#9a7400", _polygon(3, 1.4, 270), (9, 2)),
    Style("#3d3d3d", _cross(1.25, 0.45), (4, 1.5, 1, 1.5, 1, 1.5)),
)
