"""A chart with its caption, as a file for an article."""

import os
import threading

from django.conf import settings

from annotator.counting.records import Counts
from annotator.explore.charts.caption import caption
from annotator.explore.charts.description import describe
from ontology.errors import InputError

FORMATS = {"svg": "image/svg+xml", "png": "image/png"}
_DRAWING = threading.Lock()  # matplotlib's settings and fonts belong to the whole process


def draw_figure(counts: Counts, file_format: str) -> bytes:
    """The same counts give the same bytes. Raises `InputError` if there is no value to draw."""
    chart = describe(counts)
    if chart is None:
        raise InputError("There is no figure to draw, since there is nothing to count in this text.")
    text = caption(counts)
    with _DRAWING:
        # Its list of fonts would go in the home folder, which a service may be unable to write.
        os.environ.setdefault("MPLCONFIGDIR", str(settings.DATA_DIR / "cache" / "matplotlib"))
        from annotator.explore.charts.drawing import draw

        return draw(chart, text, file_format)
